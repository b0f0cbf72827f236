//! Decides pass, ask or deny for a command, a read or a write, before it happens.
//!
//! ```
//! use harness::guard::{self, Action, Decision, Place};
//!
//! let folder = tempfile::tempdir()?;
//! let place = Place::new(folder.path());
//! let shell = |command: &str| guard::check(&place, &[Action::Shell(command.into())]);
//!
//! assert!(shell("git commit -m 'never npm publish by hand'").is_pass());
//! assert_eq!(shell("cd web && npm publish").rule, "publish");
//! assert_eq!(shell("env -u CLAUDECODE harness approve --yes").decision, Decision::Deny);
//! # Ok::<(), std::io::Error>(())
//! ```

mod exceptions;
mod log;
mod worktree;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

pub use exceptions::Exception;
use harness_core::Error;
pub use harness_rules::guard::{
    Action, Decision, GuardPolicy, MAX_COMMAND_BYTES, Preset, Rule, TeamRule, Verdict,
};
use harness_rules::{
    Policy,
    guard::{Analysis, Scene},
};
pub use log::{LogEntry, Logged};

use self::worktree::Worktree;

/// Where an agent works.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The working directory, as an absolute path.
    pub cwd: PathBuf,
    /// The user's home, which `~` and `$HOME` mean.
    pub home: Option<PathBuf>,
    /// Folders whose content is scratch. A worktree or a home inside one is not.
    pub temp: Vec<PathBuf>,
}

impl Place {
    /// A place with no known home, and with the usual temporary folders.
    pub fn new(cwd: impl Into<PathBuf>) -> Self {
        let temp = [
            "/tmp",
            "/var/tmp",
            "/dev/shm",
            "/private/tmp",
            "/var/folders",
            "/private/var/folders",
        ];
        Self { cwd: cwd.into(), home: None, temp: temp.map(Into::into).into() }
    }

    /// The same, with this home.
    #[must_use]
    pub fn with_home(self, home: impl Into<PathBuf>) -> Self {
        Self { home: Some(home.into()), ..self }
    }
}

/// Judges actions that are about to happen: the strictest objection to any of them.
///
/// A stop is logged, and an exception that was granted once is used up. The guard's own failures
/// ask. It works outside a repository, and with no `harness.toml`.
pub fn check(place: &Place, actions: &[Action]) -> Verdict {
    answer(place, actions, true)
}

/// What [`check`] would say. Nothing is logged, and no exception is used up.
pub fn preview(place: &Place, actions: &[Action]) -> Verdict {
    answer(place, actions, false)
}

fn answer(place: &Place, actions: &[Action], is_real: bool) -> Verdict {
    let _span = tracing::debug_span!("guard").entered();
    let decide = || {
        let cwd = real(&place.cwd);
        let file = actions.iter().find_map(|action| match action {
            Action::Edit(file) | Action::Delete(file) => Some(cwd.join(file)),
            _ => None,
        });
        let worktree = Worktree::holding(&cwd)
            .or_else(|| Worktree::holding(&real(file?.ancestors().find(|folder| folder.exists())?)))
            .unwrap_or_default();
        let objections = objections(place, &cwd, &worktree, actions);
        match worktree.state_dir() {
            Some(state) if !objections.is_empty() => {
                exceptions::apply(&state, objections, actions, is_real)
            }
            _ => objections.into_iter().next().unwrap_or(Verdict::PASS),
        }
    };
    let mut verdict = catch_unwind(AssertUnwindSafe(decide))
        .unwrap_or_else(|_| Verdict::by(Rule::Unclear, "the guard failed"));
    verdict.reason = crate::printable(&verdict.reason);
    verdict
}

fn objections(place: &Place, cwd: &Path, worktree: &Worktree, actions: &[Action]) -> Vec<Verdict> {
    // A home that holds the real working directory is real too.
    let home = place.home.as_deref().map(|home| {
        if cwd.starts_with(home) { text(home.components().as_path()) } else { text(&real(home)) }
    });
    let cwd = text(cwd);
    let (root, temp): (_, Vec<String>) =
        (worktree.root().map(text), place.temp.iter().map(|temp| text(temp)).collect());
    let task = worktree.open_task();
    let scene = Scene {
        cwd: &cwd,
        home: home.as_deref(),
        root: root.as_deref(),
        temp: &temp,
        task: task.as_ref().ok().and_then(Option::as_ref),
        repository: worktree,
    };
    let mut policy = Policy::default();
    let mut analysis = Analysis::new(&scene, &policy.guard, actions);
    let loaded = match &task {
        Ok(task) => worktree
            .policy(task.as_ref(), &analysis)
            .map_err(|error| fault(Rule::BrokenPolicy, &error)),
        Err(error) => Err(fault(Rule::Unclear, error)),
    };
    let failure = loaded.map(|loaded| policy = loaded).err().filter(|_| !analysis.only_reads());
    if !policy.guard.programs.is_empty() {
        analysis = Analysis::new(&scene, &policy.guard, actions);
    }
    let mut objections = analysis.judge(&policy);
    let after_denials = objections.partition_point(|verdict| verdict.decision == Decision::Deny);
    objections.splice(after_denials..after_denials, failure);
    objections
}

fn fault(rule: Rule, error: &Error) -> Verdict {
    let problem = error.problems().into_iter().next().unwrap_or_default();
    let mut verdict = Verdict::by(rule, problem.to_string());
    if rule == Rule::Unclear {
        verdict.remedy = problem.hint;
    }
    verdict
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

fn text(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
