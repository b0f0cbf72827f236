//! Putting files into the copy, without ever writing through a link that leads out of it.

use std::{fs, io, path::Path, time::SystemTime};

use harness_core::{Error, Result};
use walkdir::WalkDir;

use super::Replica;
use crate::os;

impl Replica {
    /// Copies a file or a link. A link that spelt out the worktree leads into the copy.
    pub(super) fn copy_file(&self, from: &Path, to: &Path) -> Result<()> {
        if let Ok(target) = fs::read_link(from) {
            return link(&self.remap(&target).unwrap_or(target), to);
        }
        let copy = || {
            create_parent(to)?;
            fs::copy(from, to)?;
            // Some systems copy the time too, and build tools would take the file for an old one.
            fs::File::open(to)?.set_modified(SystemTime::now())
        };
        // Nothing but a plain file is opened: a pipe would never end.
        if from.is_file() { copy().map_err(|cause| Error::io("copy", from, cause)) } else { Ok(()) }
    }

    pub(super) fn copy_folder(&self, from: &Path, to: &Path) -> Result<()> {
        for item in WalkDir::new(from) {
            let item = item.map_err(|cause| Error::io("read", from, cause))?;
            if let Ok(rest) = item.path().strip_prefix(from) {
                self.copy_file(item.path(), &to.join(rest))?;
            }
        }
        Ok(())
    }
}

/// Makes a path in the worktree `to` as it is in the worktree `from`: a file, a link or nothing.
pub fn mirror(from: &Path, to: &Path, name: &str) -> Result<()> {
    let relative = crate::git::names::join(Path::new(""), name);
    let (source, target) = (from.join(&relative), to.join(&relative));
    if obstacle(from, &relative).is_some() || !(source.is_symlink() || source.is_file()) {
        return remove_file(to, &relative, true);
    }
    make_way(to, &relative)?;
    if let Ok(points_to) = fs::read_link(&source) {
        return link(&points_to, &target);
    }
    let copied = create_parent(&target).and_then(|()| fs::copy(&source, &target));
    copied.map(drop).map_err(|cause| Error::io("copy", &source, cause))
}

pub fn link(target: &Path, at: &Path) -> Result<()> {
    let linked = create_parent(at).and_then(|()| os::symlink(target, at));
    linked.map_err(|cause| Error::io("create", at, cause))
}

/// Whether nothing is at a path below `root`, and nothing but folders on the way to it.
pub fn is_free(root: &Path, relative: &Path) -> bool {
    obstacle(root, relative).is_none() && root.join(relative).symlink_metadata().is_err()
}

/// Removes whatever is at a path below `root`, or in the way of it.
pub fn make_way(root: &Path, relative: &Path) -> Result<()> {
    let path = root.join(obstacle(root, relative).unwrap_or(relative));
    let removed = match path.symlink_metadata() {
        Ok(was) if was.is_dir() => fs::remove_dir_all(&path),
        Ok(_) => fs::remove_file(&path),
        Err(_) => Ok(()),
    };
    removed.map_err(|cause| Error::io("remove", &path, cause))
}

/// Removes what is at a path below `root`. With `keep_folder`, a folder there stays.
pub fn remove_file(root: &Path, relative: &Path, keep_folder: bool) -> Result<()> {
    let is_folder = root.join(relative).symlink_metadata().is_ok_and(|was| was.is_dir());
    if obstacle(root, relative).is_some() || is_folder && keep_folder {
        return Ok(());
    }
    make_way(root, relative)
}

/// The outermost file or link that stands where a folder above this path should be.
fn obstacle<'a>(root: &Path, relative: &'a Path) -> Option<&'a Path> {
    let blocks = |above: &&Path| root.join(above).symlink_metadata().is_ok_and(|was| !was.is_dir());
    relative.ancestors().skip(1).filter(blocks).last()
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
