//! The check in CI. It trusts the base branch, and nothing that the change says about itself.

use std::sync::Arc;

use harness_core::{
    Command, Contract, Definition, End, Error, Facts, Guards, Kind, Opening, Problem, Refusal,
    Result, Source, Stage, State, TaskId, Track, Transition, Triage,
    evidence::{FileChange, Finding, Listing, Origin, Outcome, Role, Snapshot, Verification},
    standard,
};
use harness_evidence::{Coverage, Git, RECORDS, Record};
use harness_rules::{Policy, is_setup};
use serde::Serialize;

use super::audit::{audit, replay};
use crate::{
    Harness,
    gather::{Job, diff_signals, is_paperwork},
    pinned::Loaded,
};

/// What to check.
#[derive(Clone, Debug, Default)]
pub struct CiOptions {
    /// The branch that the change is aimed at.
    pub base: String,
    /// Judge only the commits, and run no check: for just before a push.
    pub records_only: bool,
}

/// Whether a change may be merged, and why. Its `Display` is Markdown for a pull request.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CiReport {
    /// Every reason why not.
    pub refusals: Vec<Refusal>,
    /// The track that the whole diff calls for.
    #[serde(flatten)]
    pub triage: Triage,
    /// What the reader should know: first adoption, approvals carried over, waivers relied on.
    pub notes: Vec<String>,
    /// The accepted records that the change brings.
    #[serde(serialize_with = "ids")]
    pub records: Vec<Record>,
    /// Paths that need a record, and have none.
    pub uncovered: Vec<String>,
    /// The checks, as they ran here.
    pub verification: Option<Arc<Verification>>,
}

fn ids<S: serde::Serializer>(records: &[Record], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(records.iter().map(|record| &record.task))
}

impl CiReport {
    /// What was noticed in the diff.
    pub fn findings(&self) -> &[Finding] {
        self.verification.as_ref().map_or(&[], |found| &found.findings)
    }
}

/// One run of the check.
struct Ci<'a> {
    harness: &'a Harness,
    git: Git,
    /// The last commit that the change shares with the base branch.
    fork: String,
    policy: Arc<Policy>,
    first_adoption: bool,
    report: CiReport,
}

impl Harness {
    /// Judges the checked-out change against a base branch: under the base's policy, all that is
    /// beyond the light track must be covered by accepted records, and the checks must pass here.
    #[tracing::instrument(skip(self))]
    pub fn ci(&self, options: &CiOptions) -> Result<CiReport> {
        let git = Git::new(self.root());
        let (tip, fork) = locate(&git, &options.base)?;
        let mut trusted = self.content_at(Some(&tip))?;
        let mut sources = self.policy_sources(&trusted)?;
        let first_adoption = sources.is_empty();
        let mut report = CiReport::default();
        if first_adoption {
            trusted = self.parts.workspace.snapshot(&Origin::default(), &Default::default())?;
            sources = self.policy_sources(&trusted)?;
            report.notes.push(
                "First adoption: the base has no harness.toml, so this branch's own was used."
                    .into(),
            );
        }
        if sources.is_empty() {
            return Err(Problem::new(
                "there is no harness.toml, on the base or here",
                "run `harness init`",
            )
            .into());
        }
        let loaded = Loaded::new(sources)?;
        let mut ci =
            Ci { harness: self, git, fork, policy: loaded.policy.clone(), first_adoption, report };

        let approvers = self.approvers_in(&trusted, ci.policy.clone())?;
        let mut too_light = Vec::new();
        for record in ci.new_records(options.records_only)? {
            let (faults, lacks) = (audit(&record, approvers.as_ref())?, ci.too_light(&record)?);
            if faults.is_empty() && lacks.is_empty() {
                ci.report.records.push(record);
            }
            ci.report.refusals.extend(faults);
            too_light.extend(lacks);
        }
        if approvers.is_none()
            && ci.report.records.iter().any(|record| !record.approvals.is_empty())
        {
            ci.report.notes.push(
                "The base lists no approvers, so who approved is stated, and not proved.".into(),
            );
        }

        let mut opening = Opening::new(ci.contract(), &standard::workflow());
        opening.origin.commit = Some(ci.fork.clone());
        (opening.policy, opening.outputs) = (self.pin(&loaded)?, self.known_outputs());
        let mut state = State::new("ci".parse()?, Arc::new(opening));
        let look = self.look(&state, &state.contract, &ci.policy, None)?;
        let changes = match options.records_only {
            true => look.base.files.diff(&self.content_at(Some("HEAD"))?),
            false => look.change.files.clone(),
        };
        ci.refuse_what_was_left_out(&changes, &look.base.files);
        ci.cover(changes)?;
        // Such a record covers nothing, which is no fault once the work has been through a heavier task.
        if !ci.report.uncovered.is_empty() {
            ci.report.refusals.extend(too_light);
        }
        if !options.records_only && !look.change.files.is_empty() {
            let _alone = self.lock("checks")?;
            state.triage.track = ci.report.triage.track;
            let policy = ci.policy.clone();
            let mut job = Job { harness: self, state: &state, policy: &policy, look };
            let verification = Arc::new(job.verify(true)?);
            let facts = Facts {
                change: job.look.change,
                verification: Some(verification),
                ..Facts::default()
            };
            ci.judge_checks(state, facts)?;
        }
        Ok(ci.report)
    }
}

/// The base branch's commit, and the last one that HEAD shares with it.
fn locate(git: &Git, base: &str) -> Result<(String, String)> {
    let commit = |name: &str| {
        git.ask(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
    };
    let shallow = git.line(&["rev-parse", "--is-shallow-repository"])? == "true";
    let branch = base.trim_start_matches("refs/remotes/").trim_start_matches("origin/");
    let fetch = format!(
        "run `git fetch {}origin +{branch}:refs/remotes/origin/{branch}`; in GitHub Actions, check out with `fetch-depth: 0`",
        if shallow { "--unshallow " } else { "" }
    );
    let Some(tip) =
        commit(base)?.map_or_else(|| commit(&format!("origin/{base}")), |tip| Ok(Some(tip)))?
    else {
        return Err(Error::system(format!("this clone does not have `{base}`"), fetch));
    };
    match git.ask(&["merge-base", &tip, "HEAD"])? {
        Some(fork) => Ok((tip, fork)),
        None if shallow => Err(Error::system(
            format!("this shallow clone does not reach where HEAD left `{base}`"),
            fetch,
        )),
        None => Err(Error::system(
            format!("HEAD shares no history with `{base}`"),
            "name the branch that the change is aimed at",
        )),
    }
}

impl Ci<'_> {
    fn refuse(
        &mut self,
        code: impl Into<std::borrow::Cow<'static, str>>,
        message: String,
        hint: &str,
    ) {
        self.report.refusals.push(Refusal::new(code, message, hint));
    }

    /// The accepted records that the change brings. Those of the base cover nothing new.
    fn new_records(&mut self, committed: bool) -> Result<Vec<Record>> {
        let mut diff =
            vec!["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", &self.fork];
        diff.extend(committed.then_some("HEAD"));
        let mut names = self.git.run(&[&diff[..], &["--", RECORDS]].concat())?;
        if !committed {
            names.extend(self.git.run(&["ls-files", "--others", "-z", "--", RECORDS])?);
        }
        let mut records = Vec::new();
        for name in
            String::from_utf8_lossy(&names).split('\0').filter(|name| name.ends_with(".json"))
        {
            let at = |revision: &str| {
                self.git.run(&["cat-file", "blob", &format!("{revision}:{name}")]).ok()
            };
            let merged = at(&self.fork).and_then(|bytes| Record::parse(name, &bytes).ok());
            let bytes = if committed {
                at("HEAD")
            } else {
                std::fs::read(self.harness.root().join(name)).ok()
            };
            if merged.is_some_and(|record| record.end == Some(End::Accepted)) {
                let message =
                    format!("{name} was accepted and merged, and this change edits or removes it");
                self.refuse("bad-record", message, "restore it from the base");
                continue;
            }
            match bytes.map(|bytes| Record::parse(name, &bytes)) {
                None => {}
                Some(Err(Error::Input(faults))) => {
                    faults.iter().for_each(|p| self.refuse("bad-record", p.to_string(), &p.hint))
                }
                Some(Err(error)) => return Err(error),
                Some(Ok(record))
                    if Record::path("".as_ref(), &record.task) != std::path::Path::new(name) =>
                {
                    self.refuse(
                        "bad-record",
                        format!("{name} holds the record of another task"),
                        "remove it",
                    );
                }
                Some(Ok(record)) if record.end == Some(End::Accepted) => records.push(record),
                Some(Ok(record)) if record.end.is_some() => {}
                Some(Ok(record)) => {
                    let message =
                        format!("task {} is at `{}`, and not accepted", record.task, record.stage);
                    self.refuse(
                        "not-accepted",
                        message,
                        "finish it or abandon it, and commit its record again",
                    );
                }
            }
        }
        Ok(records)
    }

    /// Why a record's process was less than the base's policy asks for its change.
    fn too_light(&self, record: &Record) -> Result<Vec<Refusal>> {
        let needed = self.policy.signals().diff(&record.changed).triage();
        let ours = self.harness.workflow_under(&self.policy).ok().map(|workflow| workflow.digest());
        let passed =
            |action: &str| record.approvals.iter().any(|given| given.statement.action == action);
        // The base vouches for its own workflow. Any other must at least have had both gates.
        let vouched = replay(record).is_some_and(|(_, workflow)| Some(workflow.digest()) == ours);
        let fault = if record.track < needed.track {
            format!(
                "was on the {} track, and needs the {} one: {}",
                record.track,
                needed.track,
                needed.reasons.join("; ")
            )
        } else if record.track > Track::Light
            && !vouched
            && !(passed("approve") && passed("accept"))
        {
            "followed a workflow that is not the base's, and lacks G0 or G1".into()
        } else {
            return Ok(Vec::new());
        };
        Ok(vec![Refusal::new(
            "too-light",
            format!("task {} {fault}", record.task),
            "open a task under the base's policy, with `harness start --base`",
        )])
    }

    /// A contract for the whole change, with the tests that the last task names. That task answered
    /// for those of earlier ones, and a whole check may fail here as it does on the base.
    fn contract(&self) -> Contract {
        let mut contract = Contract::new(Kind::Refactor, "", "").scope(["**"]);
        let can_show = |criterion: &&harness_core::Criterion| {
            let check = self
                .policy
                .checks
                .iter()
                .find(|check| Some(&check.name) == criterion.check.as_ref());
            !criterion.tests.is_empty() && check.is_some_and(|check| check.report.is_some())
        };
        let last = self
            .report
            .records
            .iter()
            .max_by_key(|record| record.journal.last().map(|entry| entry.at));
        contract.criteria = last
            .iter()
            .flat_map(|record| &record.contract.criteria)
            .filter(can_show)
            .cloned()
            .collect();
        contract
    }

    /// Refuses a change that holds only part of what was accepted.
    fn refuse_what_was_left_out(&mut self, changes: &[FileChange], base: &Snapshot) {
        let accepted = || self.report.records.iter().flat_map(|record| &record.changed);
        let is_missing = |file: &&FileChange| {
            let now = base.get(&file.path).map(|now| &now.blob);
            changes.binary_search_by(|change| change.path.cmp(&file.path)).is_err()
                && now == file.before.as_ref()
                && !accepted().any(|later| later.path == file.path && later.after.as_ref() == now)
        };
        let missing: Listing = accepted().filter(is_missing).map(|file| &file.path).collect();
        if !missing.is_empty() {
            let message = format!("changes that were accepted at G1 are not here: {missing}");
            self.refuse(
                "edited-after-g1",
                message,
                "commit all of the task's files, or undo them in a task of its own",
            );
        }
    }

    /// Requires that what no person accepted is light, and is no edit to what one did.
    fn cover(&mut self, mut changes: Vec<FileChange>) -> Result<()> {
        let texts = self.harness.read_changes(&mut changes)?;
        let records = self.report.records.clone();
        let pinned = |record: &Record| {
            let (state, _) = replay(record).filter(|(state, _)| !state.approvals.is_empty())?;
            serde_json::from_str::<Vec<Source>>(record.blobs.get(&state.policy)?).ok()
        };
        let approved: Vec<Source> = records.iter().filter_map(pinned).flatten().collect();
        let needs_no_record = |path: &String| {
            let text = texts.iter().find(|text| text.path == *path);
            let now =
                text.and_then(|text| Source::decode(path, text.after.as_ref()?.as_bytes()).ok());
            text.is_some_and(|text| {
                is_paperwork(text)
                    || (self.first_adoption && text.before.is_none() && is_setup(path))
            }) || now.is_some_and(|now| approved.contains(&now))
        };
        changes.retain(|file| !needs_no_record(&file.path));
        let texts: Vec<_> = texts
            .iter()
            .filter(|text| changes.iter().any(|file| file.path == text.path))
            .cloned()
            .collect();
        self.report.triage = diff_signals(&self.policy, &changes, &texts).triage();

        let coverage = Coverage::of(&changes, &records);
        if !coverage.carried.is_empty() {
            let paths = Listing::from_iter(&coverage.carried);
            self.report.notes.push(format!(
                "G1 is carried over a rebase or merge, with the same patch, for: {paths}."
            ));
        }
        // Light tasks need no person, so however many there are, together they must be light.
        let by_people: Vec<Record> =
            records.iter().filter(|record| record.track > Track::Light).cloned().collect();
        let mut unapproved = Coverage::of(&changes, &by_people).gaps;
        let mut texts = self.harness.read_changes(&mut unapproved)?;
        // A squash may have dropped the content in between. Then the whole of that file's change counts.
        for gap in unapproved.iter_mut().filter(|gap| gap.lines.is_none()) {
            *gap = changes.iter().find(|file| file.path == gap.path).unwrap_or(gap).clone();
            texts.extend(self.harness.read_changes(std::slice::from_mut(gap))?);
        }
        let weight = diff_signals(&self.policy, &unapproved, &texts).triage();
        let states: Vec<State> =
            by_people.iter().filter_map(|record| Some(replay(record)?.0)).collect();
        let later: Vec<&String> = coverage
            .gaps
            .iter()
            .filter(|gap| came_after_g1(gap, &states))
            .map(|gap| &gap.path)
            .collect();
        if !later.is_empty() {
            let message = format!("these were changed after G1: {}", Listing::from_iter(&later));
            let hint = "undo that, or take it through a task of its own and commit its record (`harness share`)";
            self.refuse("edited-after-g1", message, hint);
        }
        let rest: Vec<String> = unapproved
            .into_iter()
            .map(|gap| gap.path)
            .filter(|path| !later.contains(&path))
            .collect();
        self.report.uncovered = later.into_iter().cloned().collect();
        if weight.track > Track::Light && !rest.is_empty() {
            self.refuse_uncovered(&rest, &weight, &states)?;
            self.report.uncovered.extend(rest);
        }
        Ok(())
    }

    fn refuse_uncovered(
        &mut self,
        paths: &[String],
        weight: &Triage,
        tasks: &[State],
    ) -> Result<()> {
        let listing = Listing::from_iter(paths);
        let beneath = |task: &&State| {
            let below = task.opening.origin.commit.as_ref().filter(|commit| **commit != self.fork);
            let changed = below.and_then(|commit| {
                self.git.line(&["diff", "--name-only", "-z", &self.fork, commit, "--"]).ok()
            });
            let changed: Vec<&str> = changed.iter().flat_map(|names| names.split('\0')).collect();
            below.is_some()
                && paths.iter().all(|path| {
                    changed.contains(&path.as_str()) || task.opening.uncovered.contains(path)
                })
                && paths.iter().any(|path| !task.opening.uncommitted.contains_key(path))
        };
        match tasks
            .iter()
            .find(beneath)
            .map(|task| (&task.id, task.opening.origin.commit.as_deref().unwrap_or_default()))
        {
            Some((task, commit)) => self.refuse(
                "wrong-base",
                wrong_base(task, commit, &listing),
                "aim the change at the branch that it was stacked on, or merge that branch first",
            ),
            None => {
                let message = format!(
                    "no accepted record covers {listing}, which needs the {} track: {}",
                    weight.track,
                    weight.reasons.join("; ")
                );
                self.refuse("no-record", message, "take it through its gates with `harness start --base REF`, and commit the record");
            }
        }
        Ok(())
    }

    /// Lets the engine judge the checks, as it would at `verify`. Granted waivers still hold.
    fn judge_checks(&mut self, mut state: State, facts: Facts) -> Result<()> {
        let guards = ["in-scope", "checks-pass", "criteria-met", "coverage-kept", "layers-covered"];
        let workflow = Definition::new("ci")
            .stage(Stage::new("checking"))
            .stage(Stage::new("checked").end(End::NoChange))
            .transition(Transition::new("checking", "verify", "checked").when(guards))
            .track(Track::Full, "checking", [])
            .build(&Guards::default())?;
        state.stage = "checking".into();
        let is_nothing_to_check = facts.change.files.iter().all(|file| file.role == Role::Docs)
            || facts
                .verification
                .iter()
                .flat_map(|found| &found.run.checks)
                .any(|check| check.outcome == Outcome::Failed);
        let tasks = self.report.records.iter().filter_map(|record| Some(replay(record)?.0));
        let granted: Vec<_> = tasks
            .flat_map(|task| {
                let is_granted = |id| {
                    task.approvals.iter().any(|given| given.statement.terms.grants.contains(id))
                };
                Vec::from_iter(task.waivers.iter().filter(|waiver| is_granted(&waiver.id)).cloned())
            })
            .collect();
        for refusal in workflow.decide(&state, &Command::Verify { fresh: true }, &facts).refusals {
            // A rebase moves lines, and so changes the id of what is still the same thing.
            let gist = |message: &str| {
                message.split_once(": ").map(|(place, what)| {
                    (
                        place.trim_end_matches(|c: char| c == ':' || c.is_ascii_digit()).to_owned(),
                        what.to_owned(),
                    )
                })
            };
            let same = |waiver: &&harness_core::Waiver| {
                Some(waiver.id) == refusal.waiver
                    || (waiver.code == refusal.code
                        && gist(&waiver.message)
                            .is_some_and(|it| Some(it) == gist(&refusal.message)))
            };
            match granted.iter().find(same).filter(|_| refusal.waiver.is_some()) {
                Some(waiver) => self
                    .report
                    .notes
                    .push(format!("Waived at G1: {} ({})", waiver.message, waiver.reason)),
                None if refusal.code == "no-checks" && is_nothing_to_check => {
                    self.report.notes.push(
                        "No check passed: none applies, or each fails as it does on the base."
                            .into(),
                    );
                }
                None => {
                    // No task is open here, so nothing can be waived or amended.
                    let hint =
                        refusal.hint.split("; or, if it is rightly so").next().unwrap_or_default();
                    let hint = if hint.contains("`harness ") {
                        "mend it in a task, and commit its record"
                    } else {
                        hint
                    };
                    self.refuse(refusal.code.clone(), refusal.message.clone(), hint);
                }
            }
        }
        self.report.verification = facts.verification;
        Ok(())
    }
}

/// Whether a gap is in what a person accepted, and was not there for them to see.
fn came_after_g1(gap: &FileChange, tasks: &[State]) -> bool {
    let own = |task: &State| {
        task.change.files.iter().find(|file| file.path == gap.path).map(|file| file.before.clone())
    };
    let was_shown = |task: &State| {
        task.opening.uncovered.contains(&gap.path)
            && own(task).is_none_or(|before| before == gap.after)
    };
    tasks.iter().any(|task| own(task).is_some() || task.contract.scope.contains(&gap.path))
        && !tasks.iter().any(was_shown)
}

fn wrong_base(task: &TaskId, commit: &str, paths: &Listing) -> String {
    let commit = commit.get(..10).unwrap_or(commit);
    format!(
        "task {task} began at {commit}, which the base does not have, and no record covers the work beneath it: {paths}"
    )
}
