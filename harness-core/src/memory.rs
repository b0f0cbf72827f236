//! A store that lives and dies with the process.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::{Appended, Digest, Entry, Store, StoreError, Summary, TaskId};

/// A [`Store`] in memory.
#[derive(Debug, Default)]
pub struct MemoryStore(Mutex<Contents>);

#[derive(Debug, Default)]
struct Contents {
    journals: BTreeMap<TaskId, Journal>,
    blobs: HashMap<Digest, Vec<u8>>,
}

#[derive(Debug, Default)]
struct Journal {
    entries: Vec<Entry>,
    keys: HashMap<String, u64>,
    summary: Option<Summary>,
}

impl MemoryStore {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for MemoryStore {
    fn append(&self, entry: &Entry, summary: &Summary) -> Result<Appended, StoreError> {
        let mut contents = self.contents();
        let known = contents.journals.get(&summary.task);
        if let Some(&seq) = known.and_then(|journal| journal.keys.get(&entry.key)) {
            return Ok(Appended::Repeated(seq));
        }
        let last = known.map_or(0, |journal| journal.entries.len() as u64);
        if entry.seq != last + 1 {
            return Err(StoreError::Conflict { last });
        }
        let journal = contents.journals.entry(summary.task.clone()).or_default();
        journal.keys.insert(entry.key.clone(), entry.seq);
        journal.entries.push(entry.clone());
        journal.summary = Some(summary.clone());
        Ok(Appended::Stored)
    }

    fn load(&self, task: &TaskId, after: u64) -> Result<Vec<Entry>, StoreError> {
        let contents = self.contents();
        let journal = contents.journals.get(task);
        Ok(journal.and_then(|j| j.entries.get(after as usize..)).unwrap_or_default().to_vec())
    }

    fn summary(&self, task: &TaskId) -> Result<Option<Summary>, StoreError> {
        Ok(self.contents().journals.get(task).and_then(|journal| journal.summary.clone()))
    }

    fn tasks(&self) -> Result<Vec<TaskId>, StoreError> {
        Ok(self.contents().journals.keys().cloned().collect())
    }

    fn put(&self, bytes: &[u8]) -> Result<Digest, StoreError> {
        let digest = Digest::of(bytes);
        self.contents().blobs.entry(digest).or_insert_with(|| bytes.to_vec());
        Ok(digest)
    }

    fn get(&self, digest: &Digest) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.contents().blobs.get(digest).cloned())
    }
}
