//! Reading many small files fast: what was parsed is kept in the state folder, and is used again
//! for as long as each file's size and time stay the same. Losing it is harmless.

use std::{
    fs::{self, DirEntry},
    path::PathBuf,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use harness_core::{Digest, Error, Problem, Result, Source, to_json};
use harness_rules::knowledge::Disk;
use serde::{Serialize, de::DeserializeOwned};

use super::shelf::MOST_DEPTH;
use crate::{Harness, files::write_whole};

/// Raise it when a reader's results change.
const FORMAT: &str = concat!(env!("CARGO_PKG_VERSION"), "-1");
/// Fewer files are read as fast as an index is.
const LEAST_FILES: usize = 20;
/// A file this young could change again within the same tick of its clock.
const SETTLED: Duration = Duration::from_secs(2);

/// A file's size, and its time in nanoseconds.
type Stamp = (u64, u64);

impl Harness {
    /// Parses the `wanted` files in and below a folder.
    pub(super) fn read_all<T: Serialize + DeserializeOwned>(
        &self,
        disk: &Disk,
        folder: &str,
        wanted: fn(&str) -> bool,
        problems: &mut Vec<Problem>,
        parse: impl Fn(&Source) -> Result<T>,
    ) -> Vec<T> {
        let mut files = files_in(disk, folder, MOST_DEPTH, SystemTime::now());
        files.sort();
        let index = self.index_of(folder).filter(|_| files.len() >= LEAST_FILES);
        let stored = index.as_ref().and_then(|path| fs::read_to_string(path).ok());
        let known = stored.and_then(|text| {
            serde_json::from_str::<Vec<(String, Option<Stamp>, Box<T>)>>(&text).ok()
        });
        let mut known = known.unwrap_or_default().into_iter().peekable();
        let (mut read, mut is_stale) = (Vec::with_capacity(files.len()), false);
        for (path, stamp) in files {
            while known.next_if(|(old, ..)| *old < path).is_some() {}
            let item = match known
                .next_if(|(old, then, _)| stamp.is_some() && (old, then) == (&path, &stamp))
            {
                Some((.., item)) => Ok(item),
                None if !wanted(&path) => continue,
                None => disk
                    .read(&path)
                    .and_then(|source| parse(&source))
                    .map(Box::new)
                    .inspect(|_| is_stale |= stamp.is_some()),
            };
            match item {
                Ok(item) => read.push((path, stamp, item)),
                Err(error) => problems.extend(problems_of(&path, &error)),
            }
        }
        if let (Some(index), Some(state), true) = (&index, &self.parts.state_dir, is_stale) {
            // A worktree that cannot be written is only slower.
            let _ = harness_evidence::ensure_state_dir(state)
                .is_ok_and(|_| write_whole(index, &to_json(&read)).is_ok());
        }
        read.into_iter().map(|(.., item)| *item).collect()
    }

    fn index_of(&self, name: &str) -> Option<PathBuf> {
        Some(
            self.parts
                .state_dir
                .as_ref()?
                .join(format!("knowledge/{}.json", Digest::of_all([FORMAT, name]))),
        )
    }
}

fn stamp(entry: &DirEntry, now: SystemTime) -> Option<Stamp> {
    let about = entry.metadata().ok().filter(fs::Metadata::is_file)?;
    let time = about.modified().ok().filter(|time| *time + SETTLED < now)?;
    Some((about.len(), time.duration_since(UNIX_EPOCH).ok()?.as_nanos() as u64))
}

fn files_in(
    disk: &Disk,
    folder: &str,
    depth: usize,
    now: SystemTime,
) -> Vec<(String, Option<Stamp>)> {
    let mut found = Vec::new();
    for (name, entry) in disk.list(folder).into_iter().filter(|(name, _)| !name.starts_with('.')) {
        let path = [folder, &name].concat();
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true if depth > 0 => found.extend(files_in(disk, &format!("{path}/"), depth - 1, now)),
            true => {}
            false => found.push((path, stamp(&entry, now))),
        }
    }
    found
}

/// An error's problems. Those that name no file are put down to `path`.
pub(super) fn problems_of(path: &str, error: &Error) -> Vec<Problem> {
    error
        .problems()
        .into_iter()
        .map(|it| if it.file.is_some() { it } else { it.at(path, None) })
        .collect()
}
