//! A settings file as someone saved it: its byte order mark, its permissions and any link to it are kept.

use std::{
    fs,
    path::{Path, PathBuf},
};

use harness_core::{Error, Problem, Result, Source};

use super::Edit;
use crate::files::write_whole;

const BOM: &str = "\u{feff}";

pub(super) struct SettingsFile {
    pub name: &'static str,
    /// Without a byte order mark. It is empty if there is no file.
    pub text: String,
    path: PathBuf,
    pub has_bom: bool,
}

impl SettingsFile {
    pub fn read(root: &Path, name: &'static str) -> Result<Self> {
        let mut file = Self { name, text: String::new(), path: root.join(name), has_bom: false };
        let refuse =
            |message: &str, hint: &str| Err(Problem::new(message, hint).at(name, None).into());
        match fs::metadata(&file.path) {
            Err(_) if file.path.is_symlink() => {
                return refuse("it is a link to nothing", "mend or remove the link");
            }
            Err(_) => return Ok(file),
            Ok(found) if !found.is_file() || found.len() > Source::MAX_BYTES as u64 => {
                return refuse("it is no ordinary file, or is larger than 16 MiB", "move it away");
            }
            Ok(_) => {}
        }
        let bytes = fs::read(&file.path).map_err(|cause| Error::io("read", &file.path, cause))?;
        let text = str::from_utf8(&bytes).map_err(|fault| {
            let line = bytes[..fault.valid_up_to()].split(|&byte| byte == b'\n').count();
            Problem::new("the text is not UTF-8", "save the file as UTF-8").at(name, Some(line))
        })?;
        (file.has_bom, file.text) = (text.starts_with(BOM), text.trim_start_matches(BOM).into());
        Ok(file)
    }

    pub fn problem(&self, line: usize, message: impl Into<String>, hint: &str) -> Error {
        Source::new(self.name, &self.text).at_line(Problem::new(message, hint), line).into()
    }

    /// The line that holds a byte.
    pub fn line_at(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
    }

    /// Writes the new text. With none left the file goes, and its folder if that is then empty.
    pub fn replace(&self, text: &str) -> Result<Edit> {
        if text == self.text {
            return Ok(Edit::Kept);
        }
        if text.is_empty() && !self.path.is_symlink() {
            fs::remove_file(&self.path).map_err(|cause| Error::io("remove", &self.path, cause))?;
            let folders = self.path.ancestors().skip(1).take(self.name.matches('/').count());
            folders.for_each(|folder| drop(fs::remove_dir(folder)));
            return Ok(Edit::Removed);
        }
        let target = self.path.canonicalize().ok();
        let text = if text.is_empty() && self.name.ends_with(".json") { "{}\n" } else { text };
        let bytes = [if self.has_bom { BOM } else { "" }, text].concat();
        write_whole(target.as_ref().unwrap_or(&self.path), bytes.as_bytes())?;
        Ok(if target.is_some() { Edit::Updated } else { Edit::Created })
    }
}
