//! Making text fit for a record: the same on every machine, and safe to show.

use std::{borrow::Cow, path::Path};

use harness_core::Site;

use crate::Redactor;

/// Takes colours, secrets, the site's root and the home folder out of text.
pub(super) struct Scrubber {
    pub redactor: Redactor,
    /// Each folder, longest first, with what stands for it alone and before a path.
    folders: Vec<(String, &'static str, &'static str)>,
}

impl Scrubber {
    pub fn new(site: &Site<'_>) -> Self {
        let mut folders = Vec::new();
        let mut add = |folder: &Path, alone, before| {
            for path in [std::path::absolute(folder), folder.canonicalize()].into_iter().flatten() {
                let path = path.to_string_lossy().trim_end_matches('/').to_owned();
                let escaped = percent_encoding::utf8_percent_encode(&path, IN_URL).to_string();
                if !path.is_empty() {
                    let spellings = [format!("file://{escaped}"), escaped, path];
                    folders.extend(spellings.map(|spelling| (spelling, alone, before)));
                }
            }
        };
        add(site.root, ".", "");
        std::env::home_dir().iter().for_each(|home| add(home, "~", "~/"));
        folders.sort_by_key(|folder| std::cmp::Reverse(folder.0.len()));
        folders.dedup_by(|a, b| a.0 == b.0);
        Self { redactor: Redactor::from_env_and(site.env), folders }
    }

    pub fn clean(&self, text: &str) -> String {
        // Colours go first, as they may split a secret or a path.
        let plain = anstream::adapter::strip_str(text).to_string();
        let plain = plain.replace("\r\n", "\n").replace('\r', "\n");
        self.without_folders(&self.redactor.redact(&plain)).into_owned()
    }

    fn without_folders<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for (folder, alone, before) in &self.folders {
            if text.contains(folder) {
                text = replace_folder(&text, folder, alone, before).into();
            }
        }
        text
    }
}

const IN_URL: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b' ');

/// Replaces a folder, but not a longer name that holds it, such as `/home/al` in `/home/alice`.
fn replace_folder(text: &str, folder: &str, alone: &str, before: &str) -> String {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let (mut clean, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(folder) {
        let (head, rest) = (&text[..start], &text[start + folder.len()..]);
        // A one-word folder such as `/app` is also a common end of other paths.
        let is_inner = head.ends_with(is_name) && !folder[1..].contains('/');
        if start < copied || is_inner || rest.strip_prefix('.').unwrap_or(rest).starts_with(is_name)
        {
            continue;
        }
        let has_path = rest.starts_with('/');
        clean.extend([&text[copied..start], if has_path { before } else { alone }]);
        copied = start + folder.len() + usize::from(has_path);
    }
    clean + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folder_itself_is_replaced() {
        let text = "/app/a.py, '/app'. /app. /apple /app.old src/app/b.py";
        let clean = "a.py, '.'. .. /apple /app.old src/app/b.py";
        assert_eq!(replace_folder(text, "/app", ".", ""), clean);
    }
}
