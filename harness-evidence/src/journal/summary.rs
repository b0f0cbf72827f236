//! The summary beside a journal. It can be rebuilt, so it is written in place and never synced.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::Path,
};

use harness_core::{Digest, FORMAT, StoreError, Summary};
use serde::{Deserialize, Serialize};

use super::{chain::newer_format, failed, found, seal};

/// Summaries are padded to a multiple of this, so that the file seldom changes size.
const BLOCK: usize = 512;

/// A summary, with the length of the journal that it describes.
#[derive(Serialize, Deserialize)]
pub struct Kept<S> {
    v: u32,
    pub journal_bytes: u64,
    pub summary: S,
}

/// The summary at `path`, unless it is missing or torn.
pub fn read(path: &Path) -> Result<Option<Kept<Summary>>, StoreError> {
    let bytes = found(fs::read(path)).map_err(failed("read", path))?.unwrap_or_default();
    let text = bytes.trim_ascii_end();
    if seal::verify(&Digest::default(), text).is_none() {
        return Ok(None);
    }
    match serde_json::from_slice::<Kept<Summary>>(text) {
        Ok(kept) if kept.v <= FORMAT => Ok(Some(kept)),
        _ => newer_format(text, || path.display().to_string()).map_or(Ok(None), Err),
    }
}

/// An open summary file.
#[derive(Debug)]
pub struct Writer {
    file: File,
    len: usize,
}

impl Writer {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        Ok(Self { file, len: 0 })
    }

    pub fn write(&mut self, summary: &Summary, journal_bytes: u64) -> io::Result<()> {
        let kept = Kept { v: FORMAT, journal_bytes, summary };
        let (mut text, _) = seal::seal(&Digest::default(), &kept);
        text.resize((text.len() + 1).next_multiple_of(BLOCK) - 1, b' ');
        text.push(b'\n');
        self.file.rewind()?;
        self.file.write_all(&text)?;
        if self.len != text.len() {
            self.file.set_len(text.len() as u64)?;
            self.len = text.len();
        }
        Ok(())
    }
}
