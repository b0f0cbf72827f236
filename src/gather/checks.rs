//! Running the policy's checks in the worktree, and telling their outputs from a tree that moved.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::{Instant, SystemTime},
};

use harness_core::{
    Activity, Digest, Result, Site, State,
    evidence::{CheckRun, Listing, Outcome, Results, Run, Snapshot},
};
use harness_evidence::{Progress, Schedule};
use harness_rules::Policy;

use super::Look;
use crate::Harness;

/// A task whose checks are to run.
pub(crate) struct Job<'a> {
    pub harness: &'a Harness,
    pub state: &'a State,
    pub policy: &'a Policy,
    pub look: Look,
}

impl Job<'_> {
    /// Runs checks at `root`, which is the worktree's or a copy's.
    pub fn schedule(
        &self,
        wanted: &[&str],
        earlier: &[&CheckRun],
        root: &Path,
        env: &[(String, String)],
    ) -> Result<Vec<CheckRun>> {
        let parts = &self.harness.parts;
        let in_copy = root != self.harness.root();
        let processors = || std::thread::available_parallelism().map_or(1, usize::from);
        let schedule = Schedule {
            checks: &self.policy.checks,
            wanted,
            content: &self.look.content,
            inert: &self.policy.inert,
            earlier,
            jobs: self.policy.jobs.unwrap_or_else(processors).max(1),
        };
        let site = Site { root, env, store: &*parts.store, cancel: &parts.cancel };
        schedule.run(&*parts.executor, &site, &|progress| {
            let activity = match progress {
                Progress::Started(check) => Activity::CheckStarted(check, in_copy),
                Progress::Finished(run) => Activity::CheckFinished(run, in_copy),
            };
            self.harness.publish(&self.state.id, activity);
        })
    }

    /// Runs checks in the worktree, and looks at it again if they left anything there.
    pub fn run_here(&mut self, wanted: &[&str], earlier: &[&CheckRun]) -> Result<Run> {
        let (started, written_at) = (Instant::now(), self.times_of_strays());
        let mut checks = self.schedule(wanted, earlier, self.harness.root(), &[])?;
        let after =
            self.harness.content(&self.state.opening.origin, self.policy, &self.state.outputs)?;
        let (outputs, disturbed) = self.sort_changes(&after, &written_at);

        if !disturbed.is_empty() {
            for check in &mut checks {
                check.outcome = Outcome::Inconclusive;
                check.reason = Some(format!("these changed while it ran: {disturbed}"));
                check.unblock = Some(
                    "let the edits finish and run it again; a check must not rewrite its inputs"
                        .into(),
                );
                check.key = Digest::default();
            }
        } else if !outputs.is_empty() || after.caches != self.look.content.caches {
            let mut state = self.state.clone();
            state.outputs.extend(outputs.clone());
            let look =
                self.harness.look(&state, &state.contract, self.policy, Some(state.policy))?;
            // Anything else that differs by now came after the run, and the engine will find it stale.
            let mut expected = after;
            expected.retain(|file| !outputs.contains_key(&file.path));
            if look.change.tree == expected.id() {
                self.look = look;
            }
        }
        let millis = started.elapsed().as_millis() as u64;
        Ok(Run { checks, outputs, disturbed, millis, ..self.empty_run() })
    }

    pub fn empty_run(&self) -> Run {
        Run { tree: self.look.change.tree, base: self.look.base.revision.clone(), ..Run::default() }
    }

    /// When each file that may be an output was last written. A check may rewrite one byte for byte.
    fn times_of_strays(&self) -> BTreeMap<String, Option<SystemTime>> {
        let change = &self.look.change;
        // A run by hand may have made one first. Source that a formatter rewrites is still source.
        const DATA: [&str; 9] =
            [".log", ".xml", ".db", ".sqlite", ".sqlite3", ".lcov", ".info", ".out", ".profraw"];
        let is_data = |path: &&String| DATA.iter().any(|ending| path.ends_with(ending));
        let loose = change.out_of_scope.iter().chain(&change.excused).filter(is_data);
        let strays = loose.chain(self.state.outputs.keys());
        let untracked =
            strays.filter(|path| self.look.content.get(path).is_some_and(|file| !file.tracked));
        let modified = |path| {
            self.harness.root().join(path).symlink_metadata().and_then(|file| file.modified()).ok()
        };
        untracked.map(|path| (path.clone(), modified(path))).collect()
    }

    /// Splits what a run changed into its outputs, and files that it had no business changing.
    fn sort_changes(
        &self,
        after: &Snapshot,
        written_at: &BTreeMap<String, Option<SystemTime>>,
    ) -> (BTreeMap<String, String>, Listing) {
        let rewritten = self
            .times_of_strays()
            .into_iter()
            .filter(|(path, time)| written_at.get(path) != Some(time));
        let changed: BTreeSet<String> =
            self.look.content.diff(after).into_iter().map(|file| file.path).collect();
        let (mut outputs, mut disturbed) = (BTreeMap::new(), Vec::new());
        for path in changed.iter().cloned().chain(rewritten.map(|(path, _)| path)) {
            let is_stray = self.look.content.get(&path).is_none() || written_at.contains_key(&path);
            match after.get(&path) {
                Some(file) if is_stray && !file.tracked => {
                    drop(outputs.insert(path, file.blob.id.clone()))
                }
                // It was rewritten to what a check last left there.
                None if after.caches.contains(&path) => {
                    outputs.extend(self.state.outputs.get(&path).map(|id| (path, id.clone())))
                }
                _ if changed.contains(&path) => disturbed.push(path),
                _ => {}
            }
        }
        disturbed.sort();
        disturbed.dedup();
        (outputs, disturbed.into_iter().collect())
    }

    /// A check's tests, if it had a report and ran here. A shared task comes without them.
    pub fn results(&self, check: Option<&CheckRun>) -> Result<Option<Results>> {
        check
            .and_then(|check| check.results)
            .map_or(Ok(None), |digest| self.harness.blob_if_kept(digest))
    }

    /// Whether a result was measured here, and did not come with a shared record.
    pub fn is_local(&self, check: &CheckRun) -> bool {
        let logs = check.attempts.iter().filter_map(|attempt| Some(attempt.log.as_ref()?.digest));
        logs.chain(check.results)
            .all(|digest| self.harness.store().get(&digest).is_ok_and(|kept| kept.is_some()))
    }
}
