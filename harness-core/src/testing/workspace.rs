//! A worktree and its checks, with no disk, git or shell.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{
    Digest, Error, Executor, Overlay, Result, Scratch, Site, Workspace,
    evidence::{
        Attempt, Base, Blob, Check, CheckRun, Environment, File, FileChange, Mode, Origin, Outcome,
        Snapshot, View,
    },
};

/// Files by path.
type Files = BTreeMap<String, Blob>;

/// A [`Workspace`] in memory. Clones share it.
///
/// ```
/// # use harness_core::testing::MemoryWorkspace;
/// let workspace = MemoryWorkspace::new([("price.txt", "10.04")]);
/// workspace.write("price.txt", "10.05");
/// let executor = workspace.executor(|_check, read| read("price.txt").as_deref() == Some("10.05"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryWorkspace(Arc<Mutex<Contents>>);

#[derive(Debug, Default)]
struct Contents {
    now: Files,
    commits: Vec<Files>,
    copies: Vec<Files>,
    texts: HashMap<String, String>,
}

impl Contents {
    fn keep(&mut self, text: &str) -> Blob {
        let id = Digest::of(text).to_string();
        self.texts.insert(id.clone(), text.into());
        Blob { mode: Mode::File, id }
    }

    fn commit(&self, name: Option<&String>) -> Files {
        let index = name.and_then(|name| name.parse::<usize>().ok());
        index.and_then(|index| self.commits.get(index)).cloned().unwrap_or_default()
    }
}

fn snapshot(files: Files) -> Snapshot {
    Snapshot::new(
        files.into_iter().map(|(path, blob)| File { path, blob, tracked: true }).collect(),
    )
}

impl MemoryWorkspace {
    /// A workspace whose first commit holds these files.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let workspace = Self::default();
        files.into_iter().for_each(|(path, text)| workspace.write(path, text));
        workspace.commit();
        workspace
    }

    /// Writes a file.
    pub fn write(&self, path: &str, text: &str) {
        let mut contents = self.contents();
        let blob = contents.keep(text);
        contents.now.insert(path.into(), blob);
    }

    /// Removes a file.
    pub fn remove(&self, path: &str) {
        self.contents().now.remove(path);
    }

    /// Commits everything.
    pub fn commit(&self) {
        let mut contents = self.contents();
        let now = contents.now.clone();
        contents.commits.push(now);
    }

    /// An executor for this workspace. A check passes if `passes` says so, given the check and a
    /// way to read the files it runs on.
    pub fn executor<F>(&self, passes: F) -> FakeExecutor<F>
    where
        F: Fn(&Check, &dyn Fn(&str) -> Option<String>) -> bool + Send + Sync,
    {
        FakeExecutor { workspace: self.clone(), passes }
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Workspace for MemoryWorkspace {
    fn root(&self) -> &Path {
        Path::new("memory")
    }

    fn origin(&self, base: Option<&str>) -> Result<Origin> {
        let head = self.contents().commits.len().checked_sub(1).map(|index| index.to_string());
        Ok(Origin { commit: base.map(str::to_owned).or(head), ..Origin::default() })
    }

    fn snapshot(&self, _: &Origin, _: &View) -> Result<Snapshot> {
        Ok(snapshot(self.contents().now.clone()))
    }

    fn base(&self, origin: &Origin, _: &View) -> Result<Base> {
        let files = snapshot(self.contents().commit(origin.commit.as_ref()));
        Ok(Base { revision: origin.commit.clone(), files, commits: Vec::new() })
    }

    fn earlier(&self, _: &Origin) -> Result<Vec<FileChange>> {
        Ok(Vec::new())
    }

    fn read(&self, files: &[(&str, &Blob)]) -> Result<Vec<Option<Vec<u8>>>> {
        let contents = self.contents();
        Ok(files
            .iter()
            .map(|(_, blob)| contents.texts.get(&blob.id).cloned().map(Vec::from))
            .collect())
    }

    fn copy(&self, base: &Base, overlay: &[(String, Overlay)]) -> Result<Box<dyn Scratch>> {
        let mut contents = self.contents();
        let mut files = contents.commit(base.revision.as_ref());
        for (path, with) in overlay {
            let blob = match with {
                Overlay::Current => contents.now.get(path).cloned(),
                Overlay::Text(text) => Some(contents.keep(text)),
            };
            match blob {
                Some(blob) => files.insert(path.clone(), blob),
                None => files.remove(path),
            };
        }
        contents.copies.push(files);
        Ok(Box::new(Copied((contents.copies.len() - 1).to_string())))
    }
}

/// A copy, whose root is its number.
struct Copied(String);

impl Scratch for Copied {
    fn root(&self) -> &Path {
        Path::new(&self.0)
    }

    fn env(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    fn unfaithful(&self, _: &str) -> Option<String> {
        None
    }
}

/// An [`Executor`] that asks a closure, made by [`MemoryWorkspace::executor`].
#[derive(Debug)]
pub struct FakeExecutor<F> {
    workspace: MemoryWorkspace,
    passes: F,
}

impl<F> Executor for FakeExecutor<F>
where
    F: Fn(&Check, &dyn Fn(&str) -> Option<String>) -> bool + Send + Sync,
{
    fn environments(&self, checks: &[&Check], _: &Site<'_>) -> Result<Vec<Environment>> {
        Ok(vec![Environment::new(); checks.len()])
    }

    fn run(&self, check: &Check, site: &Site<'_>) -> Result<CheckRun> {
        if site.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let copy = site.root.to_str().and_then(|root| root.parse::<usize>().ok());
        let read = |path: &str| {
            let contents = self.workspace.contents();
            let files = copy.and_then(|index| contents.copies.get(index)).unwrap_or(&contents.now);
            contents.texts.get(&files.get(path)?.id).cloned()
        };
        let passed = (self.passes)(check, &read);
        let outcome = if passed { Outcome::Passed } else { Outcome::Failed };
        let attempt = Attempt { outcome, exit: Some(i32::from(!passed)), ..Attempt::default() };
        Ok(CheckRun { outcome, attempts: vec![attempt], ..CheckRun::of(check) })
    }
}
