//! The tracked content of a copy, and the small repository around it.

use std::{fs, path::Path};

use harness_core::{
    Error, Result,
    evidence::{Mode, Snapshot},
};

use super::{Gap, Replica, ignored};
use crate::git::{Git, GitWorkspace, history, listing::Status, names, objects, snapshot, write};

/// How a file begins when git has only a pointer to it.
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// Writes a commit's content into `dir`.
pub fn fill(
    replica: &mut Replica,
    source: &GitWorkspace,
    commit: Option<&str>,
    dir: &Path,
) -> Result<()> {
    let (now, status) = snapshot::plain(source)?;
    write_all(replica, source, &objects::tree(source, commit)?, (&now, &status), dir)?;
    init(source, commit, dir)
}

/// Writes a nested repository's present content into `dir`.
pub fn fill_as_it_is(replica: &mut Replica, source: &GitWorkspace, dir: &Path) -> Result<()> {
    let (now, status) = snapshot::plain(source)?;
    write_all(replica, source, &now, (&now, &status), dir)?;
    init(source, history::commit(source, "HEAD")?.as_deref(), dir)
}

fn write_all(
    replica: &mut Replica,
    source: &GitWorkspace,
    wanted: &Snapshot,
    (now, status): (&Snapshot, &Status),
    dir: &Path,
) -> Result<()> {
    fs::create_dir_all(dir).map_err(|cause| Error::io("create", dir, cause))?;
    let mut stored = Vec::new();
    for file in wanted.files() {
        let (from, to) = (source.path(&file.path), names::join(dir, &file.path));
        let unchanged = now.get(&file.path).is_some_and(|now| now.blob == file.blob);
        match (file.blob.mode, unchanged) {
            (Mode::Submodule, _) => match source.nested(&file.path) {
                Some(nested) if unchanged => fill_as_it_is(replica, &nested, &to)?,
                Some(nested) if history::commit(&nested, &file.blob.id)?.is_some() => {
                    fill(replica, &nested, Some(&file.blob.id), &to)?;
                }
                None if unchanged => stored.push(file),
                _ => replica
                    .lacks(format!("the base's commit of the submodule {} is not here", file.path)),
            },
            // The worktree has it as filters left it, and a sparse checkout may not have it at all.
            (_, true) => replica.copy_file(&from, &to)?,
            (_, false) => stored.push(file),
        }
    }
    objects::check_out(source, &stored, dir)?;
    for file in stored {
        let path = names::join(dir, &file.path);
        if file.blob.mode != Mode::Symlink && is_lfs_pointer(&path) {
            replica.lacks(format!("{} is kept in Git LFS, and the task changed it", file.path));
        }
    }
    replica.modules.extend([wanted, now].into_iter().flat_map(Snapshot::files).map(|f| &*f.path));
    ignored::bring(replica, source, status, &wanted.diff(now), dir)
}

impl Replica {
    fn lacks(&mut self, cause: String) {
        self.gaps.push(Gap { cause, affects: |_| true });
    }
}

fn is_lfs_pointer(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() < 1024)
        && fs::read(path).is_ok_and(|bytes| bytes.starts_with(LFS_POINTER))
}

/// Makes `dir` a repository at `commit`, which borrows the source's objects and has its tags.
fn init(source: &GitWorkspace, commit: Option<&str>, dir: &Path) -> Result<()> {
    let git = Git::new(dir);
    let format = if commit.is_some_and(|id| id.len() == 64) { "sha256" } else { "sha1" };
    git.clone()
        .variable("GIT_DEFAULT_HASH", format)
        .variable("GIT_DEFAULT_REF_FORMAT", "files")
        .run(&["init", "--quiet", "--template="])?;
    let Some(commit) = commit else { return Ok(()) };

    let stores = [source.common_dir.join("objects"), objects::own_store(source)];
    let stores =
        stores.iter().filter(|store| store.is_dir()).map(|store| names::quote(store) + "\n");
    write(&dir.join(".git/objects/info/alternates"), String::from_iter(stores))?;
    if let Ok(shallow) = fs::read(source.common_dir.join("shallow")) {
        write(&dir.join(".git/shallow"), shallow)?;
    }
    let tags =
        source.git().run(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"])?;
    write(&dir.join(".git/packed-refs"), tags)?;
    git.run(&["update-ref", "HEAD", commit])?;
    git.run(&["read-tree", "HEAD"]).map(drop)
}
