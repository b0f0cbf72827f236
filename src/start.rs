//! Opening a task: the one door through which every contract is validated and sorted onto a track.

use std::sync::Arc;

use harness_core::{
    Contract, Entry, Event, FORMAT, Facts, Handle, Opening, Result, State, TaskId, Track, Triage,
    standard, to_json,
};
use harness_rules::Policy;

use crate::{Harness, gather::Look, pinned::Loaded};

/// How to open a task.
#[derive(Clone, Debug, Default)]
pub struct StartOptions {
    /// The least track. Triage may choose a heavier one, and nothing chooses a lighter one.
    pub track: Option<Track>,
    /// An earlier commit to measure the change against, where the work has already begun.
    pub base: Option<String>,
    /// Whether to leave the current task as it is.
    pub in_background: bool,
}

impl Harness {
    /// Opens a task of the standard workflow, and makes it the current one. Triage decides where
    /// it begins: at G0 or, on the light track, at `implement`.
    pub fn start(&self, contract: Contract) -> Result<standard::AnyTask> {
        self.start_with(contract, &StartOptions::default())?.try_into()
    }

    /// Opens a task of any workflow.
    #[tracing::instrument(skip_all)]
    pub fn start_with(&self, contract: Contract, options: &StartOptions) -> Result<Handle> {
        let (mut state, loaded, look) = self.draft(contract, options)?;
        let workflow = self.workflow_under(&loaded.policy)?;
        let mut opening = Arc::unwrap_or_clone(state.opening);
        opening.policy = self.pin(&loaded)?;
        opening.workflow = self.store().put(&to_json(workflow.definition()))?;
        let facts =
            Facts { change: look.change, checks: loaded.policy.checks.clone(), ..Facts::default() };
        let events = workflow.start(opening, &facts)?;

        let entry = Entry { v: FORMAT, seq: 1, at: self.now(), key: "start".into(), events };
        let Some(Event::Started(opening)) = entry.events.first() else {
            unreachable!("a start opens")
        };
        state = State::new(state.id, opening.clone());
        self.settle(&state.id)?;
        let id = self.append(&workflow, state, &entry)?.id.clone();
        if !options.in_background {
            self.switch(&id)?;
        }
        self.handle(&id)
    }

    /// The track that a contract would get if it were opened now, and why. Nothing is stored.
    pub fn triage(&self, contract: Contract, options: &StartOptions) -> Result<Triage> {
        Ok(self.draft(contract, options)?.0.opening.triage.clone())
    }

    /// The track that a task needs with its change as it is now, and why.
    pub fn triage_of(&self, task: &TaskId) -> Result<Triage> {
        let state = self.state(task)?;
        let now = self.survey(&state, &harness_core::Command::Baseline)?.0.triage;
        Ok(now
            .filter(|now| now.track >= state.triage.track)
            .unwrap_or_else(|| state.triage.clone()))
    }

    /// A task as it would be opened, with the policy that would judge it.
    fn draft(&self, contract: Contract, options: &StartOptions) -> Result<(State, Loaded, Look)> {
        let workspace = &self.parts.workspace;
        let origin = workspace.origin(options.base.as_deref())?;
        let loaded = self.worktree_policy(&origin)?;
        let policy = loaded.policy.clone();
        contract.validate(&policy.checks)?;

        let mut opening = Opening::new(contract, &standard::workflow());
        opening.outputs = self.known_outputs();
        let content = self.content(&origin, &policy, &opening.outputs)?;
        let head = workspace.base(&workspace.origin(None)?, &policy.view)?;
        let uncommitted = head.files.diff(&content);
        opening.uncommitted =
            uncommitted.iter().map(|file| (file.path.clone(), file.after.clone())).collect();
        opening.origin = origin;

        let id = TaskId::new(self.now(), self.parts.clock.unique());
        let mut state = State::new(id, Arc::new(opening));
        let look = self.look(&state, &state.contract, &policy, None)?;
        let loose = uncommitted.into_iter().filter(|file| look.change.excused.contains(&file.path));
        let (uncovered, weight) =
            self.uncovered_work(&state.opening.origin, loose.collect(), &policy)?;

        let asked = options.track.unwrap_or(Track::Light);
        let triage_under = |policy: &Policy| {
            look.signals(policy, &state)
                .add(asked > Track::Light, asked, || "it was asked for".into())
                .add(weight.track > Track::Light, Track::Standard, || {
                    "there is earlier work that no accepted record covers".into()
                })
                .triage()
        };
        let mut triage = triage_under(&policy);
        let mut judge = loaded;
        // No person sees a light task's policy, so it is the committed one, where there is one.
        let committed = self.policy_sources(&look.base.files)?;
        if triage.track == Track::Light && !committed.is_empty() && committed != judge.sources {
            let usable = Loaded::new(committed)
                .ok()
                .filter(|base| state.contract.validate(&base.policy.checks).is_ok());
            let reasons = vec!["the contract needs a harness.toml that is not committed".into()];
            let standard = Triage { track: Track::Standard, reasons };
            triage = usable.as_ref().map_or(standard, |base| triage_under(&base.policy));
            judge = usable.filter(|_| triage.track == Track::Light).unwrap_or(judge);
        }
        let opening = Arc::make_mut(&mut state.opening);
        (opening.triage, opening.uncovered) = (triage, uncovered);
        Ok((state, judge, look))
    }
}
