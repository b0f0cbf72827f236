//! What the hooks remember of one conversation in one worktree. Losing it is harmless.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use harness_core::{Digest, Error, Result, to_json};
use serde::{Deserialize, Serialize};

use super::{HOOKS_DIR, Host, chat::Shown, turn::Turn};
use crate::STATE_DIR;

const VERSION: u32 = 1;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    v: u32,
    #[serde(skip)]
    path: PathBuf,
    /// How the worktree stood at the person's prompt.
    pub turn: Option<Turn>,
    /// Whether a prompt has come since the last stop.
    pub prompted: bool,
    /// How often the stop was blocked since the person's prompt.
    pub blocks: u8,
    /// The agent's last message, where the stop will not carry it.
    pub message: Option<String>,
    /// The length and digest of the message at the last stop.
    pub heard: Option<(usize, Digest)>,
    /// The gate that the person was last shown.
    pub shown: Option<Shown>,
    /// Whether the agent may have scheduled a prompt. Only a stop can say that it has not.
    pub prompts_in_doubt: bool,
}

impl Session {
    pub fn path(root: &Path, host: Host, id: &str) -> PathBuf {
        let name = format!("{host}-{}.json", Digest::of_all([id]));
        root.join(STATE_DIR).join(HOOKS_DIR).join("sessions").join(name)
    }

    pub fn load(root: &Path, host: Host, id: &str) -> Self {
        let path = Self::path(root, host, id);
        let stored =
            fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        Self { v: VERSION, path, ..stored.filter(|stored| stored.v == VERSION).unwrap_or_default() }
    }

    pub fn save(&self) -> Result<()> {
        overwrite(&self.path, &to_json(self))
    }

    pub fn forget_old_ones(&self) {
        let files = self
            .path
            .parent()
            .and_then(|dir| fs::read_dir(dir).ok())
            .into_iter()
            .flatten()
            .flatten();
        let age = |file: &fs::DirEntry| file.metadata().ok()?.modified().ok()?.elapsed().ok();
        for file in files.filter(|file| age(file) > Some(KEPT_FOR)) {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// Writes over the old bytes: some file systems flush a file that was emptied or replaced.
pub(super) fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = super::health::open_in_state(path, fs::File::options().write(true))?;
        std::io::Write::write_all(&mut file, bytes)?;
        file.set_len(bytes.len() as u64)
    };
    write().map_err(|cause| Error::io("write", path, cause))
}
