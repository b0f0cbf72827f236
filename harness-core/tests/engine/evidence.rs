//! What counts as evidence, and what a waiver covers.

use harness_core::{evidence::*, *};

use crate::world::*;

fn with_test(outcome: Outcome, status: Option<TestStatus>) -> CheckRun {
    let tests =
        status.map(|now| NamedTest { id: "a::test_half".into(), before: None, now: Some(now) });
    let named = [("test_half".into(), Vec::from_iter(tests))].into();
    CheckRun {
        format: Some(Format::Junit),
        comparison: Some(Comparison { named, ..Default::default() }),
        ..ran(outcome)
    }
}

fn naming_a_test(kind: Kind) -> Contract {
    let mut contract = contract(kind);
    contract.criteria[0].tests = vec!["test_half".into()];
    contract
}

#[test]
fn only_a_pass_passes() {
    for &outcome in Outcome::ALL {
        let mut world = World::fixed(contract(Kind::Bug));
        world.check = ran(outcome);
        assert_eq!(world.run(VERIFY).is_empty(), outcome == Outcome::Passed, "{outcome}");
    }
}

#[test]
fn only_a_test_that_ran_and_failed_reproduces_a_bug() {
    for status in TestStatus::ALL.iter().copied().map(Some).chain([None]) {
        for kind in [Kind::Bug, Kind::Feature, Kind::Refactor] {
            let mut world = World::new(naming_a_test(kind));
            world.pass([Command::Approve(lead())]);
            world.check = with_test(Outcome::Failed, status);
            let expected = match kind {
                Kind::Bug => status == Some(TestStatus::Failed),
                Kind::Feature => !status.is_some_and(TestStatus::is_pass),
                _ => true,
            };
            assert_eq!(world.run(Command::Baseline).is_empty(), expected, "{kind} {status:?}");
        }
    }
}

#[test]
fn a_named_test_must_itself_pass() {
    for status in TestStatus::ALL.iter().copied().map(Some).chain([None]) {
        let mut world = World::fixed(naming_a_test(Kind::Refactor));
        world.check = with_test(Outcome::Passed, status);
        assert_eq!(
            world.run(VERIFY).is_empty(),
            status.is_some_and(TestStatus::is_pass),
            "{status:?}"
        );
    }
}

#[test]
fn a_waiver_covers_one_diff_and_needs_a_grant() {
    let mut world = World::fixed(contract(Kind::Bug));
    let waive = Command::Waive { codes: Vec::new(), reason: "The feature is gone".into() };
    assert_eq!(world.run(waive.clone()), ["nothing-to-waive"]);
    world.findings = vec![Finding {
        code: "test-removed".into(),
        path: "billing/refund.py".into(),
        line: None,
        message: "test_old is gone".into(),
        remedy: Some("bring it back".into()),
    }];
    assert_eq!(world.run(VERIFY), ["test-removed"]);
    world.pass([waive.clone(), VERIFY]);
    world.edit("another diff");
    assert_eq!(world.run(VERIFY), ["test-removed"]);
    world.pass([waive, VERIFY, report()]);
    assert_eq!(world.run(accept()), ["waiver-not-granted"]);
    let grants = world.state.waivers_in_use().map(|waiver| waiver.id).collect();
    world.pass([Command::Accept(lead(), Terms { grants, ..Terms::default() })]);
}

#[test]
fn an_observed_criterion_is_attested_on_its_content_and_needs_a_limit() {
    let seen = Criterion::new("The button shows");
    let observe = |phase| {
        let (criterion, steps) = (seen.text.clone(), vec!["Open the app".into()]);
        Command::Observe(Observation {
            criterion,
            phase,
            steps,
            environment: "emulator".into(),
            seen: "it".into(),
            files: vec![],
        })
    };
    let standing = |world: &World| Standing::of(&seen, &world.state, world.facts.change.tree);
    let mut world = World::new(contract(Kind::Bug).criterion(seen.clone()));
    world.pass([Command::Approve(lead()), observe(Phase::Before), Command::Baseline]);
    world.edit("the fix");
    assert_eq!(world.run(observe(Phase::Before)), ["work-began"]);
    world.pass([observe(Phase::After)]);
    assert_eq!(standing(&world), Standing::Attested);
    world.edit("more");
    assert_eq!(standing(&world), Standing::NotChecked);
    world.check = ran(Outcome::Passed);
    world.pass([VERIFY, report()]);
    assert_eq!(world.run(accept()), ["limit-needed"]);
}

#[test]
fn a_contract_is_told_all_its_faults_at_their_lines() {
    let text = "\u{feff}title = ' '\r\nkind = 'BUG'\r\nproblem = '환불'\r\nscope = 'a{'\r\n[[criteria]]\r\ntext = 'x'\r\ncheck = 'tset'\r\n";
    let source = Source::decode("task.toml", text.as_bytes()).unwrap();
    let error =
        source.parse::<Contract>().unwrap().validate(&[Check::new("test", "true")]).unwrap_err();
    assert_eq!(
        source.locate(error).to_string(),
        "task.toml:4: the pattern `a{` is not a valid glob\ntask.toml:1: `title` is empty\ntask.toml:7: there is no check `tset`"
    );
}
