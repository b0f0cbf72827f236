//! Reading many small files fast: what was parsed is kept in the state folder, and is used again
//! for as long as each file's size and time stay the same. Losing it is harmless.

use std::{
    collections::HashMap,
    fs::{self, DirEntry},
    path::PathBuf,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use harness_core::{Digest, Problem, Result, Source, to_json};
use harness_rules::knowledge::Disk;
use serde::{Serialize, de::DeserializeOwned};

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
    /// Parses files that are usually read together, and that go by `name`.
    pub(super) fn read_all<T: Serialize + DeserializeOwned>(
        &self,
        disk: &Disk,
        name: &str,
        files: Vec<(String, DirEntry)>,
        problems: &mut Vec<Problem>,
        parse: impl Fn(&Source) -> Result<T>,
    ) -> Vec<T> {
        let index = self.index_of(name).filter(|_| files.len() >= LEAST_FILES);
        let stored =
            index.as_ref().and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        let known: Vec<(String, Option<Stamp>, T)> =
            serde_json::from_str(&stored).unwrap_or_default();
        let mut known: HashMap<_, _> =
            known.into_iter().map(|(path, stamp, item)| (path, (stamp, item))).collect();
        let (mut read, mut is_stale, now) =
            (Vec::with_capacity(files.len()), false, SystemTime::now());
        for (path, entry) in files {
            let stamp = stamp(&entry, now);
            let item = match known.remove(&path).filter(|(old, _)| stamp.is_some() && *old == stamp)
            {
                Some((_, item)) => Ok(item),
                None => disk
                    .read(&path)
                    .and_then(|source| parse(&source))
                    .inspect(|_| is_stale |= stamp.is_some()),
            };
            match item {
                Ok(item) => read.push((path, stamp, item)),
                Err(error) => problems.extend(
                    error
                        .problems()
                        .into_iter()
                        .map(|it| if it.file.is_some() { it } else { it.at(&path, None) }),
                ),
            }
        }
        if let (Some(index), Some(state), true) = (&index, &self.parts.state_dir, is_stale) {
            // A worktree that cannot be written is only slower.
            let _ = harness_evidence::ensure_state_dir(state)
                .is_ok_and(|_| write_whole(index, &to_json(&read)).is_ok());
        }
        read.into_iter().map(|(.., item)| item).collect()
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
