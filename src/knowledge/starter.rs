//! The files that a project starts with. None that exists is ever changed.

use std::{fs, path::Path};

use harness_core::{Error, Result};

use crate::{Harness, STATE_DIR, files::write_whole};

const ROUTER: &str = "\
# Working here

This file only routes. Keep it short, and put details in the documents that own them.

- A question needs no task. Before you change files, open one with `harness start`.
- `harness status` names the next command. `harness verify` runs the checks.
- `harness context PATH` gives the rules, decisions and instructions for what you are about to touch.
- Only a person runs `harness approve` and `harness accept`. If you cannot go on, `harness escalate`.

Checks and domains are in `harness.toml`. `harness rule list` and `harness adr list` show the rest.
";

impl Harness {
    /// Writes a short AGENTS.md, and files that point Claude Code and Gemini to it, where there are
    /// none. It gives the names of those that it wrote.
    pub fn init_instructions(&self) -> Result<Vec<String>> {
        let disk = self.require_disk()?;
        let names: Vec<String> = disk.list("").into_iter().map(|(name, _)| name).collect();
        // On some file systems, a name in another case is the same file.
        let has = |name: &str| {
            names.iter().any(|there| there.eq_ignore_ascii_case(name))
                || disk.at(&format!(".claude/{name}")).exists()
        };
        let older =
            ["CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"]
                .into_iter()
                .filter(|name| disk.at(name).exists());
        let router = older.fold(ROUTER.to_owned(), |text, name| {
            text + &format!("\nRead [{name}]({name}) too.\n")
        });
        let files = [
            ("AGENTS.md", &*router),
            ("CLAUDE.md", "@AGENTS.md\n"),
            ("GEMINI.md", "@./AGENTS.md\n"),
        ];
        let missing = files.into_iter().filter(|(name, _)| !has(name));
        missing
            .map(|(name, text)| write_whole(&disk.at(name), text.as_bytes()).map(|()| name.into()))
            .collect()
    }

    /// Copies a team's template folder into the worktree, but for files that are already there, and
    /// gives the paths that it wrote. Links, and the template's own history, are left behind.
    pub fn init_from(&self, template: &Path) -> Result<Vec<String>> {
        let (disk, mut folders, mut files) =
            (self.require_disk()?, vec![String::new()], Vec::new());
        while let Some(folder) = folders.pop() {
            let unreadable = |cause| Error::io("read", template.join(&folder), cause);
            for entry in fs::read_dir(template.join(&folder)).map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                let (path, kind) = (
                    format!("{folder}{}", entry.file_name().to_string_lossy()),
                    entry.file_type().map_err(unreadable)?,
                );
                let is_history = entry.file_name() == ".git"
                    || [STATE_DIR, harness_evidence::RECORDS].contains(&&*path);
                if kind.is_dir() && !is_history && !disk.at(&path).is_symlink() {
                    folders.push(path + "/");
                } else if kind.is_file()
                    && !is_history
                    && disk.at(&path).symlink_metadata().is_err()
                {
                    files.push(path);
                }
            }
        }
        files.sort();
        for path in &files {
            let to = disk.at(path);
            let copy = fs::create_dir_all(to.parent().unwrap_or(&to))
                .and_then(|()| fs::copy(template.join(path), &to));
            copy.map_err(|cause| Error::io("write", &to, cause))?;
        }
        Ok(files)
    }
}
