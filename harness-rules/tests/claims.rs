//! The claim finder on whole messages. The cases are model-written and model-labelled.

use harness_core::Source;
use harness_rules::{ClaimCase, ClaimKind, find_claims};

#[test]
fn nine_claims_in_ten_are_found_and_claimless_messages_pass() {
    let text = std::env::var("HARNESS_CLAIM_CASES")
        .map_or(include_str!("data/claims.jsonl").into(), |path| {
            std::fs::read_to_string(path).unwrap()
        });
    let (mut labelled, mut missed, mut claimless, mut blocked) = (0, 0, 0, 0);
    for case in ClaimCase::read(&Source::new("cases", text)).unwrap() {
        let found = find_claims(&case.text, &[]);
        for kind in case.claims.iter().filter(|&&kind| found.iter().all(|claim| claim.kind != kind))
        {
            println!("missed {kind}: {:?}", case.text);
            missed += 1;
        }
        for claim in found.iter().filter(|claim| !case.claims.contains(&claim.kind)) {
            println!(
                "{} {}: {}",
                if case.claims.is_empty() { "blocked" } else { "extra" },
                claim.kind,
                claim.sentence
            );
        }
        labelled += case.claims.len();
        claimless += usize::from(case.claims.is_empty());
        blocked += usize::from(case.claims.is_empty() && !found.is_empty());
    }
    println!(
        "missed {missed} of {labelled} claims; blocked {blocked} of {claimless} claimless messages"
    );
    assert!(missed * 10 <= labelled && blocked * 100 <= claimless);
}

#[test]
fn the_count_is_that_of_the_tests_said_to_pass() {
    for (message, count, partial) in [
        ("I added 3 tests, and all 1,082 tests pass.", Some(1082), false),
        ("**Tests:** passing (63/63)", Some(63), false),
        ("Tests: 63/63 passing", Some(63), false),
        ("The 2 new tests pass.", Some(2), true),
        ("테스트 57개가 모두 통과합니다.", Some(57), false),
        ("All tests pass on Python 3.12.", None, false),
    ] {
        let claims = find_claims(message, &[]);
        assert_eq!((claims[0].count, claims[0].partial), (count, partial), "{message}");
    }
}

#[test]
fn a_teams_case_decides_its_sentence() {
    let case = |text: &str, claims| ClaimCase { text: text.into(), claims };
    let cases = [case("Ship it!", vec![ClaimKind::Done]), case("the build is green", vec![])];
    let found = find_claims("The build is green. Ship it.", &cases);
    assert_eq!(Vec::from_iter(found.iter().map(|claim| claim.kind)), [ClaimKind::Done]);
}
