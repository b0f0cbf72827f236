//! The few files that the facade reads and writes itself.

use std::{
    fs::{self, File, TryLockError},
    io::{ErrorKind, Read, Write},
    path::Path,
    time::Duration,
};

use harness_core::{Error, Result, Source};

use crate::Harness;

/// Reads a file that a person wrote, such as a contract. Errors name it as `path` is written.
pub fn read_source(path: impl AsRef<Path>) -> Result<Source> {
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(Source::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause))?;
    Source::decode(path.display().to_string(), &bytes)
}

/// A file's bytes, or `None` if it is not there.
pub(crate) fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, cause)),
    }
}

/// Replaces a file, so that a crash leaves either the old one or the new one.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(|cause| Error::io("write", path, cause))
}

impl Harness {
    /// Waits for a named lock of this worktree, which is held until the result is dropped.
    pub(crate) fn lock(&self, name: &str) -> Result<Option<File>> {
        let Some(dir) = &self.parts.state_dir else { return Ok(None) };
        harness_evidence::ensure_state_dir(dir)?;
        let path = dir.join(format!("{name}.lock"));
        let file = File::create(&path).map_err(|cause| Error::io("write", &path, cause))?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(file)),
                Err(TryLockError::Error(cause)) => return Err(Error::io("lock", &path, cause)),
                Err(_) if self.parts.cancel.is_cancelled() => return Err(Error::Cancelled),
                Err(_) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }
}
