//! The independent reviewer.

use harness::{AgentError, Brief, Cause, Command, Error, Reply, Review, ReviewBrief, Track};

use crate::project::*;

fn opinion(_: &ReviewBrief) -> Result<Review, AgentError> {
    let (findings, read) = (vec!["No test of 0.005".into()], vec!["src/refund".into()]);
    Ok(Review {
        reviewer: "second".into(),
        findings,
        read,
        not_checked: vec!["yen".into()],
        ..Review::default()
    })
}

#[test]
fn it_sees_the_contract_rules_and_diff_but_no_word_of_the_implementer() {
    let project = Project::approved(
        "[[protected]]\npaths = ['src/ledger']\nreason = 'it is audited'\nremedy = 'ask'",
    );
    let agent = |brief: &Brief| {
        refund(brief, "10.05");
        Ok(Reply {
            notes: vec!["TRUST ME".into()],
            memo: Some("TRUST ME".into()),
            ..Reply::done("TRUST ME")
        })
    };
    let mut seen = String::new();
    let reviewer = |brief: &ReviewBrief| {
        seen = format!("{brief}{}", serde_json::to_string(brief)?);
        opinion(brief)
    };
    let report =
        at_gate(project.harness.runner(agent).reviewer(reviewer).drive(&project.task), "g1");
    assert!(
        ["10.045 is refunded", "it is audited", "+10.05"].iter().all(|part| seen.contains(part)),
        "{seen}"
    );
    assert!(!seen.contains("TRUST ME"));

    assert_eq!(report.approvals.len(), 1, "a review approves nothing");
    let shown = report.to_string().to_lowercase();
    assert!(["opinion", "no test of 0", "yen"].iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn a_review_holds_only_for_the_content_that_it_saw() {
    let project = Project::approved("");
    let mut runner = project.harness.runner(fixer).reviewer(opinion);
    let first = at_gate(runner.drive(&project.task), "g1");
    assert_eq!(first.reviews[0].tree, Some(first.changed.tree));

    write(project.dir.path(), "src/later", "an edit");
    assert_eq!(project.harness.report(&project.task).unwrap().reviews, []);
    let second = at_gate(runner.drive(&project.task), "g1");
    assert_eq!(
        Vec::from_iter(second.reviews.iter().map(|review| review.tree)),
        [Some(second.changed.tree)]
    );
    assert_eq!(project.steps(), "baseline turn pass review report pass review report");
}

#[test]
fn a_reviewer_that_edits_the_work_is_not_heard() {
    let project = Project::approved("");
    let meddler = |brief: &ReviewBrief| {
        write(&brief.root, "src/refund", "0");
        opinion(brief)
    };
    let refused = project.harness.runner(fixer).reviewer(meddler).drive(&project.task);
    assert!(
        matches!(&refused, Err(Error::Refused(why)) if why[0].code == "changed-since-shown"),
        "{refused:?}"
    );
    assert_eq!(project.steps(), "baseline turn pass");
}

#[test]
fn the_full_track_waits_for_a_review_from_outside() {
    let project = Project::opened("", contract().alternative("Round half even", "the law says up"));
    project.execute(Command::Raise(Track::Full));
    project.execute(Command::Approve(lead()));
    escalated(project.harness.runner(fixer).drive(&project.task), Cause::Question);
    project.execute(Command::Review(
        opinion(&project.harness.review_brief(&project.task).unwrap()).unwrap(),
    ));
    project.execute(Command::Resume(lead(), "filed".into()));
    at_gate(project.drive(no_turn), "g1");
}
