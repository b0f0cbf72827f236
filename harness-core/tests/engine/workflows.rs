//! Workflows of one's own, and their validation.

use harness_core::{evidence::Outcome, *};

use crate::world::*;

const REVIEWED: &str = r#"
name = "reviewed"
tracks.standard = { start = "work", gates = ["sign_off"] }
stages = [
    { name = "work", writes = "scope" },
    { name = "sign_off", gate = "sign" },
    { name = "shipped", end = "accepted" },
]
transitions = [
    { from = "work", action = "submit", to = "sign_off", when = ["changed", { any = ["planned", { not = "large" }] }] },
    { from = "sign_off", action = "sign", to = "shipped" },
]
"#;

fn definition() -> Definition {
    Source::new("workflow.toml", REVIEWED).parse().unwrap()
}

fn step(action: &str, with: impl Into<Step>) -> Command {
    Command::Step(action.into(), with.into())
}

#[test]
fn guards_combine_and_a_gate_of_ones_own_needs_a_person() {
    let large = |cx: &Context<'_>| {
        let is_small = cx.facts.change.tree != TreeId(Digest::of("large"));
        is_small.then(|| Refusal::new("small", "it is small", "none"))
    };
    let workflow = definition().build(&Guards::default().with("large", large)).unwrap();
    let mut world = World::on(workflow, Track::Light, contract(Kind::Refactor));
    assert_eq!(world.run(step("submit", "")), ["nothing-changed"]);
    world.edit("large");
    assert_eq!(world.run(step("submit", "")), ["plan-needed", "must-not-hold"]);
    world.edit("small");
    world.pass([step("submit", "")]);
    assert_eq!(world.run(step("sign", "it is fine")), ["needs-person"]);
    world.pass([step("sign", lead())]);
    assert_eq!(world.state.end, Some(End::Accepted));
}

#[test]
fn an_unknown_guard_is_never_met_even_under_not() {
    let workflow = Workflow::stored(definition(), &Guards::default()).unwrap();
    let mut world = World::on(workflow, Track::Standard, contract(Kind::Refactor));
    world.edit("small");
    assert_eq!(world.run(step("submit", "")), ["unknown-guard"]);
}

#[test]
fn every_fault_is_reported_together() {
    let faulty = definition()
        .stage(Stage::new("island").end(End::NoChange))
        .stage(Stage::new("pit"))
        .stage(Stage::new("side"))
        .transition(Transition::new("work", "dig", "pit"))
        .transition(Transition::new("work", "fly", "moon"))
        .transition(Transition::new("sign_off", "slip", "side"))
        .transition(Transition::new("side", "ship", "shipped"));
    assert_eq!(
        faulty.build(&Guards::default()).unwrap_err().to_string(),
        "unknown guard `large`\n\
         unknown stage `moon`\n\
         dead end: on the standard track, no way leads from `pit` to an end\n\
         a way round the gate `sign_off` on the standard track: work -> sign_off -> side -> shipped\n\
         unreachable stage: no track reaches `island`"
    );
}

#[test]
fn a_definition_survives_its_stored_form() {
    for workflow in [standard::workflow(), survey::workflow()] {
        let stored: Definition = serde_json::from_slice(&to_json(workflow.definition())).unwrap();
        assert_eq!(stored.build(&Guards::default()).unwrap().digest(), workflow.digest());
    }
}

#[test]
fn the_survey_looks_before_it_writes() {
    let mut world = World::on(survey::workflow(), Track::Light, contract(Kind::Refactor));
    let untouched = world.facts.change.clone();
    world.edit("too early");
    assert_eq!(world.run(step("discover", "refund.py")), ["write-not-allowed"]);
    world.facts.change = untouched;
    world.pass([step("discover", "refund.py"), step("survey", "no API changes")]);
    assert_eq!(world.run(step("plan", "")), ["plan-needed"]);

    let mut planned = contract(Kind::Refactor);
    planned.plan.push(PlanStep { text: "Extract the rounding".into(), check: "test".into() });
    world.pass([Command::Amend(planned.into()), step("plan", ""), Command::Approve(lead())]);
    world.edit("the work");
    world.check = ran(Outcome::Passed);
    assert_eq!(world.run(step("verify", "")), ["wrong-stage"]);
    world.pass([VERIFY, report(), accept()]);
}

#[test]
fn diagrams_show_gates_and_refusals() {
    let workflow = standard::workflow();
    assert!(workflow.to_mermaid().contains("s0{{\"g0\"}}"));
    assert!(
        workflow
            .to_dot()
            .contains("\"verify\" -> \"implement\" [label=\"verify (refused)\", style=dotted]")
    );
}
