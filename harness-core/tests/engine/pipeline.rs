//! The standard pipeline's order, gates and limits.

use std::{sync::Arc, time::Duration};

use harness_core::{evidence::*, *};

use crate::world::*;

#[test]
fn a_bug_goes_through_every_stage() {
    let mut world = World::fixed(contract(Kind::Bug));
    world.pass([VERIFY, report(), accept()]);
    let stages = world.journal.iter().filter_map(|event| match event {
        Event::Moved { to, .. } => Some(&**to),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(stages),
        ["baseline", "implement", "verify", "report", "g1", "accepted"]
    );
    assert_eq!(world.run(Command::Note("late".into())), ["ended"]);
}

#[test]
fn a_refusal_lists_every_unmet_guard_and_is_recorded() {
    let mut world = World::fixed(contract(Kind::Bug));
    Arc::make_mut(&mut world.facts.change).out_of_scope.push("web/app.ts".into());
    world.check = ran(Outcome::Failed);
    world.check.excerpt = Some("FAILED test_other".into());
    assert_eq!(world.run(VERIFY), ["out-of-scope", "check-failed", "criterion-unmet"]);
    assert_eq!((world.stage(), world.state.spent.attempts), ("implement", 1));
}

#[test]
fn an_edit_makes_evidence_stale_until_it_is_renewed() {
    let mut world = World::fixed(contract(Kind::Bug));
    world.pass([VERIFY]);
    world.edit("more");
    assert_eq!(world.run(report()), ["stale-evidence"]);
    world.pass([VERIFY, report()]);
    world.edit("yet more");
    assert!(world.run(accept()).contains(&"stale-evidence".into()));
    world.pass([VERIFY]);
    assert_eq!(world.run(accept()), ["wrong-stage"]);
}

#[test]
fn a_decision_holds_only_for_what_the_person_saw() {
    let mut world = World::new(contract(Kind::Bug));
    let shown = world.workflow.statement(&world.state, &world.facts, &Terms::default()).unwrap();
    world.pass([Command::Amend(Box::new(contract(Kind::Bug).scope(["**"])))]);
    assert_eq!(world.run(Command::Approve(lead().having_seen(&shown))), ["changed-since-shown"]);
}

#[test]
fn an_amendment_needs_g0_again_and_keeps_the_baseline() {
    let mut world = World::fixed(contract(Kind::Bug));
    assert_eq!(world.run(Command::Amend(Box::new(contract(Kind::Bug)))), ["nothing-amended"]);
    assert_eq!(
        world.run(Command::Amend(Box::new(contract(Kind::Bug).scope([""; 0])))),
        ["invalid-contract"]
    );
    world.pass([
        VERIFY,
        Command::Amend(Box::new(contract(Kind::Bug).scope(["billing/**", "docs"]))),
    ]);
    let approved = world.state.approved_contract.clone().unwrap();
    assert_eq!(world.state.contract.difference(&approved), ["+ scope: docs"]);
    assert_eq!(world.run(report()), ["wrong-stage"]);
    world.pass([Command::Approve(lead())]);
    assert_eq!(world.stage(), "implement");
}

#[test]
fn a_risen_track_returns_to_g0_and_never_falls() {
    let mut world = World::on(standard::workflow(), Track::Light, contract(Kind::Refactor));
    world.edit("the change");
    world.facts.triage = Some(Triage { track: Track::Full, reasons: vec!["payments".into()] });
    assert_eq!((world.run(VERIFY), world.stage()), (vec!["track-raised".into()], "g0"));
    world.facts.triage = Some(Triage { track: Track::Light, reasons: Vec::new() });
    assert_eq!(world.run(Command::Raise(Track::Standard)), ["not-heavier"]);
    assert_eq!(world.run(Command::Approve(lead())), ["alternatives-needed"]);

    let amended = contract(Kind::Refactor).alternative("Floats", "They round wrongly");
    world.check = ran(Outcome::Passed);
    world.pass([
        Command::Amend(amended.into()),
        Command::Approve(lead()),
        Command::Baseline,
        VERIFY,
    ]);
    assert_eq!(world.run(report()), ["review-needed"]);
    let review =
        Review { reviewer: "second".into(), read: vec!["billing".into()], ..Review::default() };
    world.pass([Command::Review(review), report()]);
    assert_eq!(world.run(accept()), ["limit-needed"]);
    world.pass([Command::Accept(lead(), Terms::default().limit("in the sandbox only"))]);
}

#[test]
fn an_escalated_task_resumes_only_where_it_left() {
    let mut world = World::fixed(contract(Kind::Bug));
    world.pass([Command::Escalate("Which rounding mode?".into())]);
    assert_eq!((world.run(VERIFY), world.stage()), (vec!["escalated".into()], "escalated"));
    world.pass([Command::Resume(lead(), "Half up".into())]);
    assert_eq!(world.stage(), "implement");
}

#[test]
fn the_third_same_failure_escalates_whatever_its_times() {
    let mut world = World::fixed(contract(Kind::Bug));
    world.check = ran(Outcome::Failed);
    for (excerpt, stage) in [
        ("boom in 0.1s", "implement"),
        ("bang", "implement"),
        ("boom in 2.5s", "implement"),
        ("boom in 9s", "escalated"),
    ] {
        world.check.excerpt = Some(excerpt.into());
        world.run(VERIFY);
        assert_eq!(world.stage(), stage);
    }
    assert_eq!(world.state.escalation.unwrap().cause, Cause::SameFailure);
}

#[test]
fn each_limit_escalates_and_only_a_person_renews_it() {
    let turn = Command::Turn(Reply { cost: Cost::new(100, 0.5), ..Reply::done("tried") }, 1000);
    let base = Budget::default();
    for budget in [
        Budget { time: Some(Duration::from_secs(2)), ..base },
        Budget { cost: Cost::new(200, 0.0), ..base },
        Budget { cost: Cost::new(0, 1.0), ..base },
    ] {
        let mut world = World::fixed(contract(Kind::Bug));
        world.facts.budget = budget;
        world.pass([turn.clone(), turn.clone()]);
        assert_eq!(world.state.escalation.as_ref().unwrap().cause, Cause::BudgetSpent);
        assert_eq!(world.run(Command::Amend(contract(Kind::Docs).into())), ["escalated"]);
        world.pass([Command::Resume(lead(), "Go on".into()), turn.clone()]);
        assert_eq!((world.stage(), world.state.spent.cost.tokens), ("implement", 300));
    }
}

#[test]
fn a_turn_that_changed_nothing_escalates() {
    let mut world = World::fixed(contract(Kind::Bug));
    world.check = ran(Outcome::Failed);
    world.run(VERIFY);
    world.pass([Command::Turn(Reply::done("It works"), 1)]);
    assert_eq!(world.state.escalation.unwrap().cause, Cause::NoProgress);
}
