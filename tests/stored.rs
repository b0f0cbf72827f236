//! What users stored must open, whole, in every later release. Never edit or regenerate the files
//! under `tests/stored/`: a new format gets a folder of its own.

use std::{fs, path::Path, sync::Arc, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use harness::{testing::*, *};

fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v1"))
}

#[test]
fn a_journal_and_a_record_of_format_1_open_whole() {
    let files = MemoryWorkspace::default();
    let store = Arc::new(FileStore::new(folder().join("state")));
    let harness = Builder::new(files.clone(), files.executor(|_, _| true)).store(store).build();
    let task = harness.list().unwrap().remove(0).task;
    let record =
        Record::parse("record.json", &fs::read(folder().join("record.json")).unwrap()).unwrap();
    assert_eq!(harness.record(&task).unwrap(), record);

    let (state, report) = (harness.state(&task).unwrap(), harness.report(&task).unwrap());
    assert_eq!((state.end, state.triage.track), (Some(End::Accepted), Track::Full));
    assert_eq!(record.known_limits, ["on the emulator only"]);
    assert_eq!((report.waivers.len(), report.reviews.len(), report.rulings.len()), (1, 1, 2));
    assert_eq!(
        Vec::from_iter(report.criteria.iter().map(|it| it.standing)),
        [Standing::Measured, Standing::Attested]
    );

    // A signature is over these bytes, so they must come out of the stored form unchanged.
    let (workflow, facts) = (
        harness.workflow_of(&state).unwrap(),
        Facts { change: state.change.clone(), ..Facts::default() },
    );
    for (approval, name) in state.approvals.iter().zip(["g0.json", "g1.json"]) {
        let mut at_gate = State::clone(&state);
        at_gate.stage = approval.statement.gate.clone();
        let statement = workflow.statement(&at_gate, &facts, &approval.statement.terms).unwrap();
        assert_eq!(statement.to_bytes(), fs::read(folder().join(name)).unwrap());
    }
}

/// A clock that is a day earlier each time it is read.
struct Backwards(FakeClock);

impl Clock for Backwards {
    fn now(&self) -> DateTime<Utc> {
        let start = FakeClock::default().now();
        self.0.advance(Duration::from_secs(86_400));
        start - (self.0.now() - start) + TimeDelta::days(1)
    }

    fn unique(&self) -> uuid::Uuid {
        self.0.unique()
    }
}

#[test]
fn a_clock_that_jumps_back_reorders_nothing() {
    let files = MemoryWorkspace::new([
        ("harness.toml", "checks.test.run = 'test'\nbudget.time = '1h'"),
        ("src/a", "bug"),
    ]);
    let checks = files.executor(|_, read| read("src/a").as_deref() != Some("bug"));
    let harness =
        Builder::new(files.clone(), checks).clock(Backwards(FakeClock::default())).build();
    let contract = Contract::new(Kind::Bug, "A", "B")
        .scope(["src"])
        .criterion(Criterion::new("C").check("test"));
    let task = harness.start(contract).unwrap().id().clone();
    let run = |command| harness.execute(&task, command).unwrap();
    run(Command::Approve(Person::asserted("lead"))).into_result().unwrap();
    run(Command::Baseline).into_result().unwrap();
    files.write("src/a", "fix");
    harness.advance(&task, Some("Fixed")).unwrap().into_result().unwrap();
    files.write("src/a", "more");
    assert_eq!(
        run(Command::Accept(Person::asserted("lead"), Terms::default())).codes(),
        ["stale-evidence"]
    );
    assert_eq!(harness.stats().unwrap().waiting[&Name::from("g0")].total, 0.0);
}
