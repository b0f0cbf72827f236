//! Whether the hooks are alive. Hosts skip them silently, so each call leaves a mark.

use std::{
    ffi::OsStr,
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{HOOKS_DIR, Hook, Host, install};
use crate::{Harness, Problem, STATE_DIR};

/// How Harness stands with one host.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HostHealth {
    /// The host.
    pub host: Host,
    /// Each hook that Harness needs of it.
    pub hooks: Vec<HookHealth>,
    /// What keeps the hooks from running, as far as files can tell. Trust shows only in their firing.
    pub problems: Vec<Problem>,
}

/// How one hook stands.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HookHealth {
    /// The hook.
    pub hook: Hook,
    /// The host's name for it.
    pub event: &'static str,
    /// Whether the project's settings hold it.
    pub registered: bool,
    /// Whether the program that it names can be found.
    pub runnable: bool,
    /// When it was last called for this worktree.
    pub last_fired: Option<DateTime<Utc>>,
}

impl Harness {
    /// How the hooks stand, for each host that has any registered or has ever called one.
    /// Programs are looked for on this process's `PATH`.
    pub fn hook_health(&self) -> Vec<HostHealth> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let all = Host::ALL.iter().map(|&host| host_health(self.root(), host, &path));
        let in_use = |health: &HostHealth| {
            let named = || {
                fs::read_to_string(self.root().join(health.host.hooks_file()))
                    .is_ok_and(|text| text.contains("harness hook"))
            };
            health.hooks.iter().any(|hook| hook.registered || hook.last_fired.is_some()) || named()
        };
        all.filter(in_use).collect()
    }
}

impl Host {
    /// Whether the worktree's settings have this host call Harness at `hook`.
    pub fn is_registered(self, root: &Path, hook: Hook) -> bool {
        install::registered(root, self).is_ok_and(|found| found.programs.contains_key(&hook))
    }
}

fn host_health(root: &Path, host: Host, path: &OsStr) -> HostHealth {
    let install::Registered { programs, mut problems } = install::registered(root, host)
        .unwrap_or_else(|error| install::Registered {
            problems: error.problems(),
            ..Default::default()
        });
    let mut report = |message: String, hint: String| {
        let problem = Problem::new(message, hint).at(host.hooks_file(), None);
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    };
    let mut hooks = Vec::new();
    for &(hook, event) in host.hooks() {
        let program = programs.get(&hook);
        let runnable =
            program.is_some_and(|program| which::which_in(program, Some(path), root).is_ok());
        match program {
            None => report(
                format!("Harness is not registered for {event}"),
                format!("run `harness init --host {host}`"),
            ),
            Some(program) if !runnable => {
                report(format!("`{program}` cannot be found"), "put it on PATH".into())
            }
            Some(_) => {}
        }
        hooks.push(HookHealth {
            hook,
            event,
            registered: program.is_some(),
            runnable,
            last_fired: last_fired(root, host, hook),
        });
    }
    HostHealth { host, hooks, problems }
}

fn mark(root: &Path, host: Host, hook: Hook) -> PathBuf {
    root.join(format!("{STATE_DIR}/{HOOKS_DIR}/{host}.{hook}"))
}

/// One byte written in place, whose time is the record. A worktree that is read-only goes without.
pub(super) fn mark_fired(root: &Path, host: Host, hook: Hook) {
    let _ = open_in_state(&mark(root, host, hook), File::options().write(true))
        .and_then(|mut file| file.write_all(b"\n"));
}

pub(crate) fn last_fired(root: &Path, host: Host, hook: Hook) -> Option<DateTime<Utc>> {
    Some(fs::metadata(mark(root, host, hook)).ok()?.modified().ok()?.into())
}

/// Opens a file below the state folder. The folders are made only if it turns out to be missing.
pub(super) fn open_in_state(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.open(path).or_else(|_| {
        let state =
            path.ancestors().find(|dir| dir.ends_with(STATE_DIR)).ok_or(io::ErrorKind::NotFound)?;
        harness_evidence::ensure_state_dir(state).map_err(io::Error::other)?;
        fs::create_dir_all(path.parent().unwrap_or(state))?;
        options.create(true).open(path)
    })
}

/// Drops a host's marks, so that hooks which were removed on purpose are not reported as broken.
pub(super) fn forget(root: &Path, host: Host) {
    host.hooks().iter().for_each(|&(hook, _)| drop(fs::remove_file(mark(root, host, hook))));
}
