//! When the runner stops trying.

use harness::{Cause, Command, CommandAgent, Cost, Reply};

use crate::project::*;

#[test]
fn the_same_failure_stops_it_the_third_time() {
    let project = Project::approved("");
    let pause = project.drive(|turn, brief| {
        write(&brief.root, "src/idea", &turn.to_string());
        refund(brief, "10.06")
    });
    escalated(pause, Cause::SameFailure);
    assert_eq!(project.steps(), "baseline turn fail turn fail turn fail");
}

#[test]
fn a_turn_that_changes_nothing_stops_it() {
    let project = Project::approved("");
    escalated(project.drive(|_, _| Reply::done("All fixed")), Cause::NoProgress);
    project.execute(Command::Resume(lead(), "try".into()));
    escalated(project.drive(|_, brief| refund(brief, "10.06")), Cause::NoProgress);
    assert_eq!(project.steps(), "baseline turn turn fail turn");
}

#[test]
fn different_failures_go_on_until_the_attempts_are_spent() {
    let project = Project::approved("budget.attempts = 4");
    let question = escalated(
        project.drive(|turn, brief| refund(brief, &format!("1{turn}.5"))),
        Cause::BudgetSpent,
    );
    assert!(question.contains("4 attempts"), "{question}");
    assert_eq!(project.steps().matches("turn").count(), 4);
}

#[test]
fn a_spent_budget_is_no_success_until_a_person_renews_it() {
    for (limit, words) in [("budget.tokens = 1000", "1000 tokens"), ("budget.usd = 1.5", "$1.50")] {
        let project = Project::approved(limit);
        let pause = project
            .drive(|_, brief| Reply { cost: Cost::new(1000, 1.5), ..refund(brief, "10.05") });
        assert!(escalated(pause, Cause::BudgetSpent).contains(words));
        escalated(project.drive(no_turn), Cause::BudgetSpent);
        let by_hand =
            project.harness.execute(&project.task, Command::Verify { fresh: false }).unwrap();
        assert_eq!(by_hand.codes(), ["escalated"]);

        project.execute(Command::Resume(lead(), "go on".into()));
        at_gate(project.drive(no_turn), "g1");
    }
}

#[test]
fn a_program_is_ended_when_the_time_is_up() {
    let project = Project::approved("budget.time = '2s'");
    let agent =
        CommandAgent::new(r#"printf 10.05 >src/refund; echo '{"status": "done"}'; sleep 600"#)
            .unwrap();
    escalated(project.harness.runner(agent).drive(&project.task), Cause::BudgetSpent);
    assert!(!project.steps().contains("pass"));
}

#[test]
fn a_reviewer_is_held_to_the_time_too() {
    let project = Project::approved("budget.time = '2s'");
    let mut runner =
        project.harness.runner(fixer).reviewer(CommandAgent::new("sleep 600").unwrap());
    escalated(runner.drive(&project.task), Cause::BudgetSpent);
}
