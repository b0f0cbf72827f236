//! Real processes: checks, their schedule, and the secrets that they print.

mod executor;
mod process;
mod runners;
mod schedule;
mod secrets;

use std::{fs, path::Path};

use harness_core::{
    Cancel, Digest, Executor, MemoryStore, PathSet, Site, Store,
    evidence::{Check, CheckRun, ReportSource, Results},
};
use harness_evidence::ShellExecutor;
use tempfile::TempDir;

/// A folder in which checks run.
struct Project {
    root: TempDir,
    env: Vec<(String, String)>,
    store: MemoryStore,
    cancel: Cancel,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let root = TempDir::with_prefix("환불 shop ").unwrap();
        let project = Self {
            root,
            env: Vec::new(),
            store: MemoryStore::default(),
            cancel: Cancel::default(),
        };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    fn path(&self) -> &Path {
        self.root.path()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn site(&self) -> Site<'_> {
        Site { root: self.path(), env: &self.env, store: &self.store, cancel: &self.cancel }
    }

    fn executor(&self) -> ShellExecutor {
        ShellExecutor::new(self.path().join(".harness/state"))
    }

    fn run(&self, check: &Check) -> CheckRun {
        self.executor().run(check, &self.site()).unwrap()
    }

    fn blob(&self, digest: &Digest) -> String {
        String::from_utf8(self.store.get(digest).unwrap().unwrap()).unwrap()
    }

    fn results(&self, run: &CheckRun) -> Results {
        serde_json::from_str(&self.blob(&run.results.unwrap())).unwrap()
    }
}

/// A check whose report is in these files, on `stdout`, or (if empty) nowhere.
fn check(command: &str, report: &str) -> Check {
    let report = match report {
        "" => None,
        "stdout" => Some(ReportSource::Stdout),
        glob => Some(ReportSource::Files(PathSet::new([glob]))),
    };
    Check { report, ..Check::new("test", command) }
}

/// Letters and digits that look random.
fn noise(seed: &str, length: usize) -> String {
    let alphabet: Vec<_> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let pick = |place| u32::from_str_radix(&Digest::of(format!("{seed}{place}")).short(), 16);
    (0..length).map(|place| alphabet[pick(place).unwrap() as usize % alphabet.len()]).collect()
}
