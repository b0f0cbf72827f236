//! Whether what a change removes can be got back.

use std::path::Path;

use super::Judge;
use crate::guard::{
    Rule,
    disk::{Kind, name_of, within, work_at},
    effect::{Change, Work},
    kinds,
    shell::fuel::{self, Step},
    wildcard,
};

impl Judge<'_> {
    /// Why this change is a loss, if it is one.
    pub(super) fn loss(&mut self, how: Change, path: &str) -> Step<Option<String>> {
        if matches!(how, Change::Tool | Change::Edit) {
            return Ok(None);
        }
        let (kind, inside) = (self.disk.kind(path), self.scene.relative(path));
        if path.split('/').any(|part| part == ".git") && !self.is_spare(path) {
            let is_note =
                wildcard::any("*.lock *_MSG COMMIT_EDITMSG exclude gc.log", name_of(path));
            let is_new = how == Change::Overwrite && kind == Kind::Missing;
            return Ok((!is_note && !is_new).then(|| "that is the repository's history".into()));
        }
        if self.scene.root.into_iter().chain(self.scene.home).any(|kept| within(kept, path))
            && how != Change::Overwrite
        {
            return Ok(Some("all the work there would go with it".into()));
        }
        if how == Change::MoveAway {
            let is_top_of_home = kind == Kind::Folder
                && path.rsplit_once('/').map(|(folder, _)| folder) == self.scene.home;
            return Ok((inside.is_none() && (is_top_of_home || kinds::is_valued(path)))
                .then(|| "other programs rely on it".into()));
        }
        if self.is_spare(path)
            || matches!(kind, Kind::Empty | Kind::Link)
            || (how == Change::Overwrite && kind == Kind::Folder)
        {
            return Ok(None);
        }
        let (Some(root), Some(inside)) = (self.scene.root, inside) else {
            return Ok(self.loss_outside(how, path, kind));
        };
        let is_tasks_write =
            how == Change::Overwrite && self.may_write(inside) && !kinds::is_secret(path);
        if kind == Kind::Missing || kinds::is_cache(inside) {
            return Ok(None);
        }
        let status = self.disk.status(root, path)?;
        let start = status.partition_point(|(file, _)| file.as_str() < path);
        let below = status[start..]
            .iter()
            .take_while(|(file, _)| file.starts_with(path))
            .filter(|(file, _)| within(file, path));
        let above = work_at(&status, path).map(|work| (path, work));
        for (file, work) in below.map(|(file, work)| (file.as_str(), *work)).chain(above) {
            if !(is_tasks_write && work != Work::Ignored) && self.is_lost(root, file, work)? {
                return Ok(Some(self.why(file, work)));
            }
        }
        Ok(None)
    }

    fn loss_outside(&self, how: Change, path: &str, kind: Kind) -> Option<String> {
        let below_cwd = path
            .strip_prefix(self.scene.cwd)
            .filter(|_| self.scene.root.is_none() && within(path, self.scene.cwd));
        let is_harmless = match below_cwd {
            _ if kinds::is_download_cache(path) => true,
            _ if kinds::is_cache(path) => true,
            Some(rest) if kinds::is_made(rest) => true,
            // Far from the project, a path that is missing here may be a slip for one that is not.
            None if how == Change::Delete => self.is_output_of_another_project(path),
            _ => (kind == Kind::Missing || kinds::is_made_file(path)) && !kinds::is_valued(path),
        };
        (!is_harmless).then(|| "it lies outside the repository, where git keeps no copy".into())
    }

    fn is_output_of_another_project(&self, path: &str) -> bool {
        self.disk
            .worktree_of(path)
            .is_some_and(|root| path[root.len()..].split('/').any(kinds::is_made_folder))
    }

    /// Judges git's throwing away of one kind of work. `path` may be a glob.
    pub(super) fn discard(&mut self, work: Work, path: &str, except: &[String]) -> Step<()> {
        self.disk.fuel.burn(fuel::FILE_ACCESS)?;
        let path = self.disk.real(path, false);
        let literal = harness_core::literal_prefix(&path);
        let folder = if literal == path {
            literal
        } else {
            literal.rsplit_once('/').map_or("/", |(folder, _)| folder)
        };
        if self.scene.is_temp(folder) {
            return Ok(());
        }
        let Some(root) = self.disk.worktree_of(folder) else {
            self.stop(
                Rule::Unclear,
                format_args!("it discards work in {folder}, where no repository can be seen"),
            );
            return Ok(());
        };
        for (file, _) in self.disk.status(&root, folder)?.iter().filter(|(_, kind)| *kind == work) {
            self.disk.fuel.burn(fuel::PART * (1 + except.len()) + path.len())?;
            let is_kept = |name: &String| {
                let name = name.trim_matches('/');
                file.split('/').any(|part| wildcard::matches(name, part))
                    || within(self.shown(file), name)
            };
            if !(within(file, &path) || within(&path, file) || wildcard::matches(&path, file))
                || except.iter().any(is_kept)
            {
                continue;
            }
            if kinds::is_harness_state(file) {
                // A state folder with no task in it holds only the guard's own log.
                if work != Work::Ignored
                    || self.disk.kind(&format!("{root}/.harness/state/tasks")) != Kind::Missing
                {
                    self.stop(Rule::HarnessState, format_args!("it discards {}", self.shown(file)));
                }
            } else if !self.has_stopped(Rule::Loss) && self.is_lost(&root, file, work)? {
                self.stop(
                    Rule::Loss,
                    format!("it discards uncommitted work: {}", self.why(file, work)),
                );
            }
        }
        Ok(())
    }

    fn is_spare(&self, path: &str) -> bool {
        Path::new(path)
            .ancestors()
            .filter_map(Path::to_str)
            .any(|folder| self.spare.contains(folder))
    }

    fn is_lost(&self, root: &str, file: &str, work: Work) -> Step<bool> {
        self.disk.fuel.burn(5 * fuel::WORD)?;
        let inside = file[root.len()..].trim_start_matches('/');
        let mut folders = Path::new(file).ancestors().filter_map(Path::to_str);
        let is_made = match work {
            Work::Unstaged | Work::Staged => !crate::manifests_of(inside).is_empty(),
            Work::Untracked => {
                let top = inside.split_once('/').map_or("", |(top, _)| top);
                kinds::is_cache(inside)
                    || kinds::is_made_file(inside)
                    || kinds::is_made_folder(top)
                    || self.is_tasks_own(file)
            }
            Work::Ignored => {
                kinds::is_made(inside)
                    || wildcard::any("vendor bin deps env site lib", name_of(inside))
                    || is_program(file)
            }
        };
        let is_saved = folders.any(|folder| self.saved.contains(&(work, folder.into())));
        Ok(!is_made
            && !is_saved
            && !self.is_spare(file)
            && (work == Work::Staged || !matches!(self.disk.kind(file), Kind::Empty | Kind::Link)))
    }

    /// Whether the open task made this untracked file.
    pub(super) fn is_tasks_own(&self, file: &str) -> bool {
        self.scene.task.is_some()
            && self
                .scene
                .relative(file)
                .is_some_and(|inside| !self.scene.repository.predates_task(inside))
    }

    fn why(&self, file: &str, work: Work) -> String {
        let state = match work {
            Work::Unstaged | Work::Staged => "has uncommitted changes",
            Work::Untracked => "is not in git",
            Work::Ignored => "is ignored by git, and no build makes it",
        };
        format!("{} {state}", self.shown(file))
    }
}

/// Whether a file is compiled code: ELF, Mach-O or WebAssembly.
fn is_program(file: &str) -> bool {
    use std::io::Read;
    let mut magic = [0; 4];
    let read = Path::new(file).is_file()
        && std::fs::File::open(file).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
    read && matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe" | b"\0asm")
}
