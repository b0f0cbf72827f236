//! Decides whether a command, a read or a write may happen, from what it would do here.
//!
//! `shell` follows a command and `programs` knows what each program does; together they list
//! effects. `judge` weighs those against the disk, the policy and the task. Most callers want
//! `harness::guard::check`, which finds all that a [`Scene`] needs.

mod disk;
mod effect;
mod judge;
mod kinds;
mod programs;
mod rules;
mod section;
mod shell;
mod wildcard;

use std::{collections::BTreeSet, fmt, path::PathBuf};

use harness_core::{Summary, keywords};
pub use rules::Rule;
use schemars::JsonSchema;
pub use section::{GuardPolicy, Preset, TeamRule};
use serde::Serialize;

use self::{
    disk::Disk,
    effect::{Change, Effect},
    shell::Shell,
};
use crate::Policy;

/// The longest command that is analysed. A longer one asks.
pub const MAX_COMMAND_BYTES: usize = 2 << 20;

/// Something that an agent is about to do. A relative path starts at the working directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Running a shell command.
    Shell(String),
    /// Reading a file.
    Read(PathBuf),
    /// Changing or creating a file with an edit or write tool, which counts as no loss.
    Edit(PathBuf),
    /// Deleting a file or a folder.
    Delete(PathBuf),
    /// Calling the MCP tool of this name.
    Tool(String),
}

keywords! {
    /// The guard's answer, mildest first. There is no "allow": the host's own checks still follow.
    #[derive(Default)]
    pub enum Decision {
        /// No objection.
        Pass = "pass",
        /// A person decides.
        #[default]
        Ask = "ask",
        /// It must not happen.
        Deny = "deny",
    }
}

/// A decision, and why. On a pass, the texts are empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Verdict {
    /// The decision.
    pub decision: Decision,
    /// The name of the rule that made it.
    pub rule: String,
    /// What the action would do.
    pub reason: String,
    /// What to do instead.
    pub remedy: String,
}

impl Verdict {
    /// No objection.
    pub const PASS: Self = Self {
        decision: Decision::Pass,
        rule: String::new(),
        reason: String::new(),
        remedy: String::new(),
    };

    /// A stop by a built-in rule.
    pub fn by(rule: Rule, reason: impl Into<String>) -> Self {
        Self {
            decision: rule.decision(),
            rule: rule.name().into(),
            reason: reason.into(),
            remedy: rule.remedy().into(),
        }
    }

    /// Whether there is no objection.
    pub fn is_pass(&self) -> bool {
        self.decision == Decision::Pass
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rule, reason, remedy, .. } = self;
        let answer = match self.decision {
            Decision::Pass => return f.write_str("Harness has no objection."),
            Decision::Ask => "needs a person for this",
            Decision::Deny => "denies this",
        };
        let [reason, remedy] = [reason, remedy].map(|text| text.trim_end_matches('.'));
        write!(f, "Harness {answer} [{rule}]: {reason}. Instead: {remedy}.")?;
        if Rule::named(rule).is_none_or(Rule::has_exceptions) {
            write!(f, " If the rule is wrong here: `harness guard dispute {rule} --reason TEXT`.")?;
        }
        Ok(())
    }
}

/// The questions that only git or a journal can answer. Each is asked only when an effect needs it.
pub trait Repository {
    /// What git prints in the worktree at `root`, or `None` if it fails or says no.
    fn git(&self, root: &str, arguments: &[&str]) -> Option<String>;

    /// Whether a path, relative to the root, was already uncommitted when the task began.
    fn predates_task(&self, path: &str) -> bool;

    /// Whether a person has accepted the worktree's present content at G1.
    fn is_accepted(&self) -> bool;
}

/// Where actions happen. Paths are absolute, with `/` between their parts and with no links in them.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// The working directory.
    pub cwd: &'a str,
    /// The user's home.
    pub home: Option<&'a str>,
    /// The root of the worktree.
    pub root: Option<&'a str>,
    /// The temporary folders.
    pub temp: &'a [String],
    /// The open task.
    pub task: Option<&'a Summary>,
    /// The source of costly facts.
    pub repository: &'a dyn Repository,
}

impl Scene<'_> {
    /// Whether a path is scratch. The worktree and the home are not, wherever they lie.
    fn is_temp(&self, path: &str) -> bool {
        let meets = |kept: &str| {
            !self.temp.iter().any(|temp| disk::within(temp, kept))
                && (disk::within(path, kept) || disk::within(kept, path))
        };
        self.temp.iter().any(|temp| path != temp && disk::within(path, temp))
            && !self.root.into_iter().chain(self.home).any(meets)
    }

    /// A path as the policy names it, if it lies in the worktree.
    fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = path.strip_prefix(self.root?.trim_end_matches('/'))?;
        if rest.is_empty() { Some("") } else { rest.strip_prefix('/') }
    }
}

/// What some actions would do.
pub struct Analysis<'a> {
    disk: Disk<'a>,
    effects: Vec<Effect>,
}

impl<'a> Analysis<'a> {
    /// Follows the actions, with the programs that the policy describes. Nothing is run.
    pub fn new(scene: &'a Scene<'a>, policy: &GuardPolicy, actions: &[Action]) -> Self {
        let (disk, mut effects) = (Disk::new(scene), Vec::new());
        let absolute = |path: &PathBuf| {
            let in_home = path
                .strip_prefix("~")
                .ok()
                .zip(scene.home)
                .map(|(rest, home)| PathBuf::from(home).join(rest));
            let path = in_home.unwrap_or_else(|| PathBuf::from(scene.cwd).join(path));
            path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        for action in actions {
            match action {
                Action::Shell(command) => effects.extend(Shell::effects_of(command, policy, &disk)),
                Action::Read(path) => {
                    effects.push(Effect::Read { path: absolute(path), may_be_link: true })
                }
                Action::Edit(path) => effects.push(Effect::Change(Change::Tool, absolute(path))),
                Action::Delete(path) => {
                    effects.push(Effect::Change(Change::Delete, absolute(path)))
                }
                Action::Tool(name) => effects.push(Effect::Tool(name.clone())),
            }
        }
        Self { disk, effects }
    }

    /// Whether the actions are known to change nothing.
    pub fn only_reads(&self) -> bool {
        self.effects
            .iter()
            .all(|effect| matches!(effect, Effect::Read { .. } | Effect::Run { looks: true, .. }))
    }

    /// The subfolders whose policy files could bear on the actions, relative to the root.
    pub fn folders(&self) -> BTreeSet<String> {
        let paths: BTreeSet<&str> = self
            .effects
            .iter()
            .filter_map(|effect| match effect {
                Effect::Run { cwd, .. } => Some(&**cwd),
                Effect::Change(_, path) | Effect::Read { path, may_be_link: true } => Some(path),
                _ => None,
            })
            .collect();
        let mut folders = BTreeSet::new();
        for path in paths.into_iter().take_while(|_| self.disk.fuel.burn(0).is_ok()) {
            let real = self.disk.real(path, true);
            let ends = real.match_indices('/').map(|(at, _)| at).chain([real.len()]);
            let inside = ends
                .filter_map(|end| Some((&real[..end], self.disk.scene.relative(&real[..end])?)));
            let existing =
                inside.take_while(|(folder, _)| self.disk.kind(folder) == disk::Kind::Folder);
            folders.extend(
                existing.filter(|(_, name)| !name.is_empty()).map(|(_, name)| name.to_owned()),
            );
        }
        folders
    }

    /// Every objection to the actions, the strictest first. None means that they pass.
    pub fn judge(&self, policy: &Policy) -> Vec<Verdict> {
        judge::judge(&self.disk, policy, &self.effects)
    }
}
