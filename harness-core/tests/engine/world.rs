//! A task and its facts, which a test edits by hand.

use std::sync::Arc;

use harness_core::{evidence::*, *};

pub struct World {
    pub workflow: Workflow,
    pub state: State,
    pub facts: Facts,
    pub journal: Vec<Event>,
    /// What the check gives at the next baseline or verification.
    pub check: CheckRun,
    pub findings: Vec<Finding>,
}

pub fn contract(kind: Kind) -> Contract {
    Contract::new(kind, "Refunds round down", "10.045 is refunded as 10.04")
        .scope(["billing/**"])
        .criterion(Criterion::new("Half cents round up").check("test"))
}

pub fn lead() -> Person {
    Person::asserted("lead")
}

pub fn ran(outcome: Outcome) -> CheckRun {
    CheckRun { outcome, ..CheckRun::of(&Check::new("test", "true")) }
}

pub const VERIFY: Command = Command::Verify { fresh: false };

pub fn report() -> Command {
    Command::Report("Rounds half up".into())
}

pub fn accept() -> Command {
    Command::Accept(lead(), Terms::default())
}

impl World {
    pub fn new(contract: Contract) -> Self {
        Self::on(standard::workflow(), Track::Standard, contract)
    }

    pub fn on(workflow: Workflow, track: Track, contract: Contract) -> Self {
        let check = Check { report: Some(ReportSource::Stdout), ..Check::new("test", "true") };
        let triage = Some(Triage { track, reasons: Vec::new() });
        let facts = Facts { checks: [check].into(), triage, ..Facts::default() };
        let state = testing::start(&workflow, contract, &facts).unwrap();
        Self {
            workflow,
            state,
            facts,
            journal: Vec::new(),
            check: ran(Outcome::Failed),
            findings: Vec::new(),
        }
    }

    /// A bug that is approved, reproduced and fixed, and yet to be verified.
    pub fn fixed(contract: Contract) -> Self {
        let mut world = Self::new(contract);
        world.pass([Command::Approve(lead()), Command::Baseline]);
        world.edit("the fix");
        world.check = ran(Outcome::Passed);
        world
    }

    pub fn edit(&mut self, text: &str) {
        let after = Some(Blob { mode: Mode::File, id: text.into() });
        let files = vec![FileChange::new("billing/refund.py", None, after)];
        self.facts.change =
            Arc::new(Change { tree: TreeId(Digest::of(text)), files, ..Change::default() });
    }

    /// Runs a command, and gives its refusals' codes.
    pub fn run(&mut self, command: Command) -> Vec<String> {
        let run = Run {
            tree: self.facts.change.tree,
            checks: vec![self.check.clone()],
            ..Run::default()
        };
        let mut facts = self.facts.clone();
        match command {
            Command::Baseline => facts.baseline = Some(Arc::new(run)),
            Command::Verify { .. } => {
                let findings = self.findings.clone();
                facts.verification =
                    Some(Arc::new(Verification { run, findings, ..Default::default() }));
            }
            _ => {}
        }
        let decision = self.workflow.decide(&self.state, &command, &facts);
        decision.events.iter().for_each(|event| self.state.apply(event));
        self.journal.extend(decision.events.iter().cloned());
        decision.codes().into_iter().map(Into::into).collect()
    }

    #[track_caller]
    pub fn pass(&mut self, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            assert_eq!(self.run(command.clone()), [""; 0], "{command:?}");
        }
    }

    pub fn stage(&self) -> &str {
        self.state.shown_stage()
    }
}
