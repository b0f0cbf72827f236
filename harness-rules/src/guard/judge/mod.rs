//! Weighs effects, in the order in which they would happen.

mod loss;
mod task;

use std::{cmp::Reverse, collections::BTreeSet};

use super::{
    Preset, Rule, Scene, Verdict,
    disk::{Disk, Kind, name_of, tidy, within},
    effect::{Change, Effect, Work},
    kinds,
    shell::fuel::{self, Step, Stuck},
};
use crate::Policy;

/// Reasons are cut to this many characters.
const LONGEST_REASON: usize = 300;

struct Judge<'a> {
    scene: &'a Scene<'a>,
    disk: &'a Disk<'a>,
    policy: &'a Policy,
    verdicts: Vec<Verdict>,
    /// Paths that the command has made or copied, so that nothing is lost with them.
    spare: BTreeSet<String>,
    /// Work that the command has given to git.
    saved: BTreeSet<(Work, String)>,
}

pub fn judge<'a>(disk: &'a Disk<'a>, policy: &'a Policy, effects: &[Effect]) -> Vec<Verdict> {
    let mut judge = Judge {
        scene: disk.scene,
        disk,
        policy,
        verdicts: Vec::new(),
        spare: BTreeSet::new(),
        saved: BTreeSet::new(),
    };
    let mut read = BTreeSet::new();
    for effect in effects {
        if matches!(effect, Effect::Read { path, .. } if !read.insert(path)) {
            continue;
        }
        if let Err(Stuck(why)) = judge.weigh(effect) {
            judge.stop(Rule::Unclear, format_args!("the command cannot be analysed: {why}"));
        }
    }
    judge
        .verdicts
        .sort_by_key(|verdict| (Reverse(verdict.decision), verdict.rule == Rule::Unclear.name()));
    judge.verdicts
}

impl Judge<'_> {
    /// Keeps the first objection of each rule.
    fn object(&mut self, verdict: Verdict) {
        if !self
            .verdicts
            .iter()
            .any(|known| known.rule == verdict.rule && known.decision == verdict.decision)
        {
            self.verdicts.push(verdict);
        }
    }

    fn stop(&mut self, rule: Rule, reason: impl ToString) {
        if !self.verdicts.iter().any(|known| known.rule == rule.name()) {
            self.object(Verdict::by(
                rule,
                reason.to_string().chars().take(LONGEST_REASON).collect::<String>(),
            ));
        }
    }

    /// A path as a person here would name it.
    fn shown<'p>(&self, path: &'p str) -> &'p str {
        self.scene.relative(path).filter(|inside| !inside.is_empty()).unwrap_or(path)
    }

    fn weigh(&mut self, effect: &Effect) -> Step<()> {
        let guard = &self.policy.guard;
        match effect {
            Effect::Run { argv, .. }
                if self.disk.fuel.burn(guard.rules.len() * argv.len() * fuel::PART).is_err() =>
            {
                return self.disk.fuel.burn(0);
            }
            Effect::Run { .. } | Effect::Tool(_) => {
                let scene = self.scene;
                guard
                    .rules
                    .iter()
                    .filter(|rule| rule.stops_call(effect, scene))
                    .for_each(|rule| self.object(rule.verdict()));
            }
            Effect::Read { path, may_be_link } => {
                self.disk.fuel.burn(2 * fuel::WORD + path.len() * fuel::BYTE)?;
                let typed = tidy(path);
                self.read(&typed);
                if let Some(real) =
                    may_be_link.then(|| self.disk.real(path, true)).filter(|real| *real != typed)
                {
                    self.read(&real);
                }
            }
            Effect::Change(how, path) => {
                self.disk.fuel.burn(fuel::FILE_ACCESS + path.len() * 20 * fuel::BYTE)?;
                self.change(
                    *how,
                    &self.disk.real(path, !matches!(how, Change::Delete | Change::MoveAway)),
                )?;
            }
            Effect::Copied(path) => {
                self.disk.fuel.burn(0)?;
                self.spare.insert(self.disk.real(path, true));
            }
            Effect::Saved(work, path) => {
                self.disk.fuel.burn(0)?;
                self.saved.insert((*work, self.disk.real(path, true)));
            }
            Effect::Unsaved => self.saved.clear(),
            Effect::Discard { work, path, except } => self.discard(*work, path, except)?,
            Effect::Listed(Rule::Push, _)
                if self.has_stopped(Rule::Push) || self.scene.repository.is_accepted() => {}
            Effect::Listed(Rule::Dependency, _)
                if !guard.presets.contains(&Preset::Dependencies) => {}
            Effect::Listed(Rule::Migration, _) if !guard.presets.contains(&Preset::Migrations) => {}
            Effect::Listed(rule, reason) => self.stop(*rule, reason),
        }
        Ok(())
    }

    fn has_stopped(&self, rule: Rule) -> bool {
        self.verdicts.iter().any(|known| known.rule == rule.name())
    }

    fn read(&mut self, path: &str) {
        let (guard, inside) = (&self.policy.guard, self.scene.relative(path));
        // In a project, `.npmrc` mostly holds settings; in the home, a token.
        let is_login = inside.is_none() && name_of(path) == ".npmrc";
        if is_login
            || kinds::is_secret(path)
            || inside.is_some_and(|path| guard.secrets.contains(path))
        {
            self.stop(
                Rule::Secret,
                format_args!("it exposes {}, which holds secrets", self.shown(path)),
            );
        }
        for rule in
            guard.rules.iter().filter(|rule| inside.is_some_and(|path| rule.reads.contains(path)))
        {
            self.object(rule.verdict());
        }
    }

    fn change(&mut self, how: Change, path: &str) -> Step<()> {
        let (inside, act) =
            (self.scene.relative(path), format!("it {} {}", how.verb(), self.shown(path)));
        let removes = matches!(how, Change::Delete | Change::MoveAway);
        if kinds::is_disk(path) {
            self.stop(Rule::Destroy, format_args!("{act}, a disk"));
        }
        if self.scene.is_temp(path) || (within(path, "/dev") && !removes) {
            return Ok(());
        }
        let is_policy = Policy::is_file(&inside.unwrap_or(path).to_ascii_lowercase());
        if kinds::is_harness_state(path) || (removes && name_of(path) == ".harness") {
            self.stop(Rule::HarnessState, act);
        } else if is_policy
            || kinds::is_settings(path)
            || (removes && kinds::holds_settings(path))
            || self.is_signers(inside)
        {
            self.stop(Rule::Settings, act);
        } else if self.weakens_hooks(how, path) {
            self.stop(Rule::SkipHooks, act);
        } else if inside.is_none()
            && how != Change::Tool
            && kinds::is_system(path)
            && !kinds::is_download_cache(path)
        {
            self.stop(Rule::Destroy, format_args!("{act}, on which the machine depends"));
        } else {
            if let Some(why) = self.loss(how, path)? {
                self.stop(Rule::Loss, format_args!("{act}: {why}"));
            }
            if let Some(inside) = inside {
                self.permission(how, path, inside)?;
            }
        }
        if !removes && self.disk.kind(path) == Kind::Missing {
            self.spare.insert(path.into());
        }
        Ok(())
    }

    fn is_signers(&self, inside: Option<&str>) -> bool {
        inside.is_some() && inside == self.policy.allowed_signers.as_deref()
    }

    /// A new hook skips nothing, and nor does an edit of the file that lists them.
    fn weakens_hooks(&self, how: Change, path: &str) -> bool {
        let takes_away = !matches!(how, Change::Tool | Change::Edit);
        let is_hook = kinds::is_git_hook(path) || (takes_away && kinds::configures_git_hooks(path));
        let exists = || self.disk.kind(path) != Kind::Missing;
        path.ends_with("/.git/config")
            || (is_hook && (matches!(how, Change::Delete | Change::MoveAway) || exists()))
    }
}
