//! Whether the policy and the task let a file of the worktree change.

use harness_core::{Summary, Writes};

use super::Judge;
use crate::{
    Policy, Risk,
    guard::{
        Preset, Rule, Verdict,
        disk::{Kind, name_of, work_at},
        effect::{Change, Work},
        kinds,
        shell::fuel::{self, Step},
        wildcard,
    },
    manifests_of, role_of,
};

impl Judge<'_> {
    /// Whether the task may now write this path.
    pub(super) fn may_write(&self, inside: &str) -> bool {
        self.scene
            .task
            .is_some_and(|task| in_scope(task, inside) && task.writes.allows(role_of(inside)))
    }

    pub(super) fn permission(&mut self, how: Change, path: &str, inside: &str) -> Step<()> {
        let (policy, root) = (self.policy, self.scene.root.unwrap_or_default());
        if self.disk.kind(path) != Kind::Folder {
            return self.file_permission(how, inside, false);
        }
        let has_limits = !(policy.domains.is_empty()
            && policy.protected.is_empty()
            && policy.guard.rules.is_empty());
        if (has_limits || self.scene.task.is_some()) && !kinds::is_cache(inside) {
            let arguments =
                ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", path];
            for file in self.disk.git(root, &arguments)?.unwrap_or_default().split_terminator('\0')
            {
                self.file_permission(how, file, true)?;
            }
        }
        Ok(())
    }

    fn file_permission(&mut self, how: Change, file: &str, is_listed: bool) -> Step<()> {
        let (policy, act) = (self.policy, format!("it {} {file}", how.verb()));
        self.disk.fuel.burn(fuel::WORD + policy.domains.len() * 20)?;
        if is_listed && Policy::is_file(file) {
            self.stop(Rule::Settings, &act);
        }
        for rule in policy.guard.rules.iter().filter(|rule| rule.writes.contains(file)) {
            self.object(rule.verdict());
        }
        if let Some(rule) = policy.protection(file) {
            let verdict =
                Verdict::by(Rule::Protected, format!("{act}, which is protected: {}", rule.reason));
            self.object(Verdict { remedy: rule.remedy.clone(), ..verdict });
        }
        if policy.guard.presets.contains(&Preset::Migrations)
            && crate::triage::surface_of(file) == Some("a migration")
        {
            self.stop(Rule::Migration, format_args!("{act}, a migration"));
        }
        let objection = match self.scene.task {
            Some(_) if self.may_write(file) => None,
            Some(task) if task.writes != Writes::Nothing && !in_scope(task, file) => {
                Some((Rule::Scope, format!("{act}, and the task's scope is {}", task.scope)))
            }
            Some(Summary { stage, writes, .. }) => {
                Some((Rule::Stage, format!("{act}, and at `{stage}` the task may write {writes}")))
            }
            None => {
                policy.domains_of(file).find(|domain| domain.risk >= Risk::Medium).map(|domain| {
                    (
                        Rule::NeedsTask,
                        format!(
                            "{act}, in the {}-risk domain {}, with no task",
                            domain.risk, domain.name
                        ),
                    )
                })
            }
        };
        if let Some((rule, reason)) = objection.filter(|(rule, _)| !self.has_stopped(*rule))
            && !self.is_no_part_of_the_change(how, file)?
        {
            self.stop(rule, reason);
        }
        Ok(())
    }

    fn is_no_part_of_the_change(&self, how: Change, file: &str) -> Step<bool> {
        let root = self.scene.root.unwrap_or_default();
        let path = format!("{root}/{file}");
        let is_nothing = how == Change::Delete && self.disk.kind(&path) == Kind::Missing;
        if is_nothing
            || kinds::is_cache(file)
            || self.policy.view.without.contains(file)
            || file.starts_with(".git/")
        {
            return Ok(true);
        }
        let exists = self.disk.kind(&path) != Kind::Missing;
        match if exists { work_at(&self.disk.status(root, &path)?, &path) } else { None } {
            Some(Work::Ignored) => return Ok(true),
            // Removing a stray file that the task made is the way back into its scope.
            Some(Work::Untracked) if how == Change::Delete && self.is_tasks_own(&path) => {
                return Ok(true);
            }
            _ => {}
        }
        let is_contract =
            wildcard::any("*contract*.toml *contract*.json task.toml task.json", name_of(file))
                || wildcard::any(".harness/*.toml .harness/*.json", file);
        if is_contract
            && self.disk.git(root, &["ls-files", "--error-unmatch", "--", file])?.is_none()
        {
            return Ok(true);
        }
        Ok(!exists
            && self
                .disk
                .git(root, &["--no-literal-pathspecs", "check-ignore", "-q", "--", &path])?
                .is_some())
    }
}

/// A lockfile goes with its manifests.
fn in_scope(task: &Summary, file: &str) -> bool {
    let folder = &file[..file.len() - name_of(file).len()];
    task.scope.contains(file)
        || manifests_of(file)
            .iter()
            .any(|manifest| task.scope.contains(&format!("{folder}{manifest}")))
}
