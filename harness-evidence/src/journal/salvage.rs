//! The way back from a damaged or diverged journal. Nothing is deleted.

use std::{
    fs,
    path::{Path, PathBuf},
};

use harness_core::{Entry, Error, Result, TaskId};

use super::chain::Chain;

/// Moves a task's folder out of the store in `state_dir`, and gives its new place.
pub fn set_aside(state_dir: &Path, task: &TaskId) -> Result<PathBuf> {
    let (from, folder) = (state_dir.join("tasks").join(task.as_str()), state_dir.join("set-aside"));
    let to = (1..)
        .map(|n| folder.join(format!("{task}-{n}")))
        .find(|place| !place.exists())
        .unwrap_or_default();
    fs::create_dir_all(&folder)
        .and_then(|()| fs::rename(&from, &to))
        .map_err(|cause| Error::io("move", &from, cause))?;
    Ok(to)
}

/// The entries of the journal in `folder`, up to the first that is damaged.
pub fn sound_entries(folder: &Path, task: &TaskId) -> Result<Vec<Entry>> {
    let path = folder.join("journal.jsonl");
    let bytes = super::found(fs::read(&path))
        .map_err(|cause| Error::io("read", &path, cause))?
        .unwrap_or_default();
    let mut chain = Chain::new(task);
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    Ok(lines.map_while(|line| chain.follow(line, &path).ok().flatten()).collect())
}
