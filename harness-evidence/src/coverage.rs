//! Which changes accepted records cover, path by path.

use std::collections::{HashMap, HashSet};

use harness_core::{
    Digest, End,
    evidence::{Blob, FileChange},
};

use crate::Record;

/// What is left of some changes once accepted records are laid over them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// For each path that is not covered, the gap between the furthest that records reach from
    /// its content before and from its content after.
    pub gaps: Vec<FileChange>,
    /// Paths whose base has moved, and whose patch is still the one that was accepted.
    pub carried: Vec<String>,
}

type Version<'a> = &'a Option<Blob>;

impl Coverage {
    /// A path is covered when records lead from its blob before to its blob after.
    pub fn of(changes: &[FileChange], records: &[Record]) -> Self {
        let mut accepted: HashMap<&str, Vec<&FileChange>> = HashMap::new();
        for file in records.iter().filter(|r| r.end == Some(End::Accepted)).flat_map(|r| &r.changed)
        {
            accepted.entry(&file.path).or_default().push(file);
        }
        let mut coverage = Self::default();
        for change in changes {
            let steps = accepted.get(&*change.path).map_or(&[][..], Vec::as_slice);
            let from = reach(&change.before, steps.iter().map(|step| (&step.before, &step.after)));
            let to = reach(&change.after, steps.iter().map(|step| (&step.after, &step.before)));
            if from.contains(&&change.after) {
                continue;
            }
            // Where a record starts from this very content, the base has not moved.
            if from.len() == 1 && is_same_patch(change, steps) {
                coverage.carried.push(change.path.clone());
                continue;
            }
            let furthest =
                |versions: &[Version<'_>]| versions.last().and_then(|&version| version.clone());
            coverage.gaps.push(FileChange::new(&change.path, furthest(&from), furthest(&to)));
        }
        coverage
    }
}

/// Every version that steps lead to from `start`, nearest first.
fn reach<'a>(
    start: Version<'a>,
    steps: impl Iterator<Item = (Version<'a>, Version<'a>)> + Clone,
) -> Vec<Version<'a>> {
    let (mut found, mut seen, mut done) = (vec![start], HashSet::from([start]), 0);
    while let Some(&from) = found.get(done) {
        found.extend(steps.clone().filter(|&(a, b)| a == from && seen.insert(b)).map(|(_, b)| b));
        done += 1;
    }
    found
}

/// Whether a change has the hunks of one accepted change, or of all of them together.
fn is_same_patch(change: &FileChange, steps: &[&FileChange]) -> bool {
    let mode = |file: &FileChange| file.after.as_ref().map(|blob| blob.mode);
    let sorted = |files: &[&FileChange]| {
        let mut hunks: Vec<Digest> = files.iter().flat_map(|file| file.hunks.clone()).collect();
        hunks.sort();
        hunks
    };
    !change.hunks.is_empty()
        && steps.iter().any(|step| mode(step) == mode(change))
        && (steps.iter().any(|step| step.hunks == change.hunks)
            || sorted(steps) == sorted(&[change]))
}
