//! What is on disk and what git says of it. Each question is asked once, and only when needed.

use std::{cell::RefCell, collections::BTreeMap, fs, path::Path, rc::Rc};

use harness_core::is_within;

use super::{
    Scene,
    effect::Work,
    shell::{
        fuel::{self, Fuel, Step, Stuck},
        value::{has_marks, plain},
    },
    wildcard,
};

const MOST_LINKS: usize = 16;
/// After this many questions on single paths, one on the whole worktree is quicker.
const MOST_NARROW_QUESTIONS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Missing,
    /// A file with nothing in it.
    Empty,
    File,
    Folder,
    Link,
}

/// Uncommitted work, in order of absolute path. A folder stands for all that is in it.
pub type Status = Rc<[(String, Work)]>;

pub struct Disk<'a> {
    pub scene: &'a Scene<'a>,
    pub fuel: Fuel,
    kinds: RefCell<BTreeMap<String, Kind>>,
    statuses: RefCell<Vec<(String, String, Status)>>,
}

impl<'a> Disk<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        Self {
            scene,
            fuel: Fuel::default(),
            kinds: RefCell::default(),
            statuses: RefCell::default(),
        }
    }

    pub fn kind(&self, path: &str) -> Kind {
        if within(self.scene.cwd, path) {
            return Kind::Folder;
        }
        if let Some(&known) = self.kinds.borrow().get(path) {
            return known;
        }
        // The next step that can fail notices an empty tank.
        let _ = self.fuel.burn(fuel::FILE_ACCESS + path.len() * fuel::BYTE);
        let kind =
            fs::symlink_metadata(path).map_or(Kind::Missing, |file| match file.file_type() {
                kind if kind.is_symlink() => Kind::Link,
                kind if kind.is_dir() => Kind::Folder,
                kind if kind.is_file() && file.len() == 0 => Kind::Empty,
                _ => Kind::File,
            });
        self.kinds.borrow_mut().insert(path.into(), kind);
        kind
    }

    /// A path with its links followed. Its end need not exist.
    pub fn real(&self, path: &str, follows_last: bool) -> String {
        let mut pending: Vec<String> = path.rsplit('/').map(Into::into).collect();
        let (mut real, mut links, mut exists) =
            (String::new(), 0, !is_within(path, "/dev") && !is_within(path, "/proc"));
        while let Some(part) = pending.pop() {
            let _ = self.fuel.burn(2 * fuel::PART);
            let parent = real.len();
            match &*part {
                "" | "." => continue,
                ".." => real.truncate(real.rfind('/').unwrap_or(0)),
                _ if real.is_empty() && part.ends_with(':') => real = part,
                _ => real.extend(["/", &part]),
            }
            if real.len() < parent {
                exists = true;
            } else if exists && (follows_last || !pending.is_empty()) {
                let kind = self.kind(&real);
                exists = kind != Kind::Missing;
                if let Some(target) = (kind == Kind::Link && links < MOST_LINKS)
                    .then(|| fs::read_link(&real).ok())
                    .flatten()
                {
                    let _ = self.fuel.burn(fuel::FILE_ACCESS);
                    links += 1;
                    real.truncate(if target.has_root() { 0 } else { parent });
                    pending.extend(target.to_string_lossy().rsplit('/').map(Into::into));
                }
            }
        }
        if real.is_empty() { "/".into() } else { real }
    }

    /// The names in a folder, each with whether it is a folder itself.
    pub fn entries(&self, folder: &str) -> Step<Vec<(String, bool)>> {
        self.fuel.burn(3 * fuel::FILE_ACCESS)?;
        let entry = |entry: fs::DirEntry| {
            self.fuel.burn(fuel::FOLDER_ENTRY)?;
            Ok((
                entry.file_name().to_string_lossy().into_owned(),
                entry.file_type().is_ok_and(|kind| kind.is_dir()),
            ))
        };
        fs::read_dir(format!("{folder}/")).into_iter().flatten().flatten().map(entry).collect()
    }

    /// The paths that match a value with live glob characters in it. `**` is taken to cross folders.
    pub fn glob(&self, pattern: &str) -> Step<Vec<String>> {
        let mut found = vec![String::new()];
        for part in pattern.split('/').skip(1) {
            self.fuel.burn(found.len() * (fuel::PART + part.len()))?;
            if !has_marks(part) {
                found.iter_mut().for_each(|path| path.extend(["/", part]));
                continue;
            }
            let (part, mut folders) = (plain(part), std::mem::take(&mut found));
            while let Some(folder) = folders.pop() {
                for (name, is_folder) in self.entries(&folder)? {
                    self.fuel.burn(part.len() * name.len())?;
                    if (name.starts_with('.') && !part.starts_with('.'))
                        || !wildcard::matches(&part, &name)
                    {
                        continue;
                    }
                    let path = format!("{folder}/{name}");
                    let descends = part == "**"
                        && is_folder
                        && !super::kinds::is_made(&name)
                        && self.fuel.is_ample();
                    folders.extend(descends.then(|| path.clone()));
                    found.extend((part != "**" || is_folder).then_some(path));
                }
                found.extend((part == "**").then_some(folder));
            }
        }
        if !pattern.rsplit('/').next().is_some_and(has_marks) {
            found.retain(|path| self.kind(path) != Kind::Missing);
        }
        Ok(found)
    }

    /// The root of the worktree that holds a real path.
    pub fn worktree_of(&self, path: &str) -> Option<String> {
        let is_root = |folder: &&str| {
            Some(*folder) == self.scene.root
                || self.kind(&format!("{folder}/.git")) != Kind::Missing
        };
        Path::new(path).ancestors().filter_map(Path::to_str).find(is_root).map(Into::into)
    }

    /// What git prints in the worktree at `root`, or `None` if it fails or says no.
    pub fn git(&self, root: &str, arguments: &[&str]) -> Step<Option<String>> {
        self.fuel.burn(fuel::GIT)?;
        Ok(self.scene.repository.git(root, arguments))
    }

    /// The paths that a git command lists.
    pub fn listed(&self, folder: &str, arguments: &[String]) -> Step<Option<Vec<String>>> {
        let Some(root) = self.worktree_of(&self.real(folder, true)) else { return Ok(None) };
        let mut all = vec!["-C", folder, "--no-literal-pathspecs"];
        all.extend(arguments.iter().map(String::as_str));
        let absolute = |names: String| {
            names.split_terminator('\0').map(|name| format!("{folder}/{name}")).collect()
        };
        Ok(self.git(&root, &all)?.map(absolute))
    }

    /// The uncommitted work of the worktree at `root`: at least all that is at or below `path`.
    pub fn status(&self, root: &str, path: &str) -> Step<Status> {
        let mut known = self.statuses.borrow_mut();
        if let Some((.., status)) =
            known.iter().find(|(of, below, _)| of == root && within(path, below))
        {
            return Ok(status.clone());
        }
        let path = if known.len() < MOST_NARROW_QUESTIONS { path } else { root };
        let arguments = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "-uall",
            "--ignored=matching",
            "--",
            path,
        ];
        let text =
            self.git(root, &arguments)?.ok_or(Stuck("git could not say what is uncommitted"))?;
        let mut work = Vec::new();
        for (code, name) in text.split('\0').filter_map(|line| line.split_at_checked(3)) {
            let kinds: &[Work] = match code.as_bytes() {
                [b'?', ..] => &[Work::Untracked],
                [b'!', ..] => &[Work::Ignored],
                [b' ' | b'D', b' ' | b'D', _] => &[],
                [b' ', ..] => &[Work::Unstaged],
                [_, b' ' | b'D', _] => &[Work::Staged],
                _ => &[Work::Unstaged, Work::Staged],
            };
            work.extend(
                kinds.iter().map(|&kind| (format!("{root}/{}", name.trim_end_matches('/')), kind)),
            );
        }
        work.sort();
        let status = Status::from(work);
        known.push((root.into(), path.into(), status.clone()));
        Ok(status)
    }
}

/// The kind of work that a status lists for a path, or for a folder that holds it.
pub fn work_at(status: &Status, path: &str) -> Option<Work> {
    let listed = |path: &str| status.binary_search_by(|(file, _)| file.as_str().cmp(path)).ok();
    Path::new(path).ancestors().filter_map(Path::to_str).find_map(listed).map(|at| status[at].1)
}

/// Whether an absolute path is `folder` or lies below it.
pub fn within(path: &str, folder: &str) -> bool {
    folder == "/" || is_within(path, folder)
}

/// An absolute path without `.`, `..` and spare slashes. Links are not looked at.
pub fn tidy(path: &str) -> String {
    let mut parts = path.split('/');
    let mut tidy = String::from(parts.next().unwrap_or_default());
    for part in parts {
        match part {
            "" | "." => {}
            ".." => tidy.truncate(tidy.rfind('/').unwrap_or(tidy.len())),
            _ => tidy.extend(["/", part]),
        }
    }
    if tidy.is_empty() { "/".into() } else { tidy }
}

/// The last part of a path.
pub fn name_of(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
