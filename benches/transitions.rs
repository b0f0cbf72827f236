//! Guarded transitions in memory, beside `statewright-engine` on the same graph: four stages in a
//! ring, with two guards on each edge.

#![allow(missing_docs, reason = "criterion generates the public items")]

use std::{hint::black_box, sync::Arc};

use criterion::{Criterion, criterion_group, criterion_main};
use harness::{evidence::Change, *};
use serde_json::json;

const RING: [&str; 4] = ["plan", "implement", "verify", "review"];

fn edges() -> impl Iterator<Item = (&'static str, &'static str)> {
    RING.into_iter().zip(RING.into_iter().cycle().skip(1))
}

fn ours(criterion: &mut Criterion) {
    let few_commits = |cx: &Context<'_>| {
        (cx.facts.change.commits.len() >= 10).then(|| Refusal::new("many", "", ""))
    };
    let mut definition = Definition::new("ring")
        .track(Track::Standard, RING[0], [])
        .stage(Stage::new("done").end(End::NoChange));
    for (from, to) in edges() {
        definition = definition
            .stage(Stage::new(from))
            .transition(Transition::new(from, "next", to).when(["in-scope", "few-commits"]))
            .transition(Transition::new(from, "close", "done"));
    }
    let workflow = definition.build(&Guards::default().with("few-commits", few_commits)).unwrap();
    let contract = Contract::new(Kind::Docs, "Ring", "None")
        .scope(["docs"])
        .criterion(harness::Criterion::new("It turns"));
    let facts = Facts { change: Arc::new(Change::default()), ..Facts::default() };
    let mut state = testing::start(&workflow, contract, &facts).unwrap();
    let next = Command::Step("next".into(), Step::default());

    criterion.bench_function("transition/harness", |bencher| {
        bencher.iter(|| {
            let decision = workflow.decide(&state, black_box(&next), black_box(&facts));
            assert!(decision.refusals.is_empty());
            decision.events.iter().for_each(|event| state.apply(event));
        });
    });
}

fn peer(criterion: &mut Criterion) {
    let stage = |(from, to): (&str, &str)| {
        (
            from.to_owned(),
            json!({ "on": { "next": { "target": to, "guards": ["in_scope", "few_commits"] }, "close": "done" } }),
        )
    };
    let mut states: serde_json::Map<_, _> = edges().map(stage).collect();
    states.insert("done".into(), json!({ "type": "final" }));
    let guards = json!({
        "in_scope": { "field": "out_of_scope", "op": "eq", "value": 0 },
        "few_commits": { "field": "commits", "op": "lt", "value": 10 },
    });
    let definition =
        json!({ "id": "ring", "initial": RING[0], "states": states, "guards": guards });
    let definition = serde_json::from_value(definition).unwrap();
    let (mut stage, mut context, data) =
        (RING[0].to_owned(), json!({ "out_of_scope": 0, "commits": 0 }), json!({}));

    criterion.bench_function("transition/statewright", |bencher| {
        bencher.iter(|| {
            let moved = statewright_engine::resolve_transition(
                &stage,
                black_box("next"),
                &data,
                &context,
                &definition,
            )
            .unwrap();
            (stage, context) = (moved.new_state, moved.new_context);
        });
    });
}

criterion_group!(benches, ours, peer);
criterion_main!(benches);
