//! From start to accepted, and every way of trying to skip a step.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::repo::*;

#[test]
fn a_bug_goes_to_accepted_and_leaves_a_record() {
    let repo = Repo::buggy();
    let base = repo.sh("git rev-parse HEAD");
    repo.begin(BUG).agent("verify").refused("criterion-unmet");
    repo.fix();
    repo.commit();
    repo.agent("note 'Discounts round down too'").at("implement");
    let review = repo.hand_in();
    assert_has(
        &review,
        &[
            "test_half_cent: before, failed; now, passed",
            "billing/rules (+1 -1)",
            "Discounts round down too",
            "attempt 1, at verify",
        ],
    );

    let accepted = repo.person("accept --yes --limit 'euros only' --follow-up 'Round discounts'");
    let accepted = accepted.at("accepted");
    let record: Value =
        serde_json::from_str(&repo.read(accepted["record"].as_str().unwrap())).unwrap();
    assert_eq!(record["baseline_commit"], base.trim());
    assert_eq!(record["after_commits"], json!([repo.sh("git rev-parse HEAD").trim()]));
    assert_eq!(record["commands"]["test"], "sh tests/run.sh");
    assert_eq!(
        (&record["before"]["test"]["outcome"], &record["after"]["test"]["outcome"]),
        (&json!("failed"), &json!("passed"))
    );
    assert_eq!(record["known_limits"], json!(["euros only"]));
    assert_eq!(record["approvals"][1]["by"]["assurance"], "terminal");
    assert_eq!(
        (
            record["failures"].as_array().unwrap().len(),
            record["raw_reports"].as_array().unwrap().len()
        ),
        (1, 1)
    );
    assert!(!record.to_string().contains(repo.home().to_str().unwrap()));

    repo.agent(&format!("start --contract {}", accepted["follow_ups"][0])).at("g0");
    assert_eq!(repo.agent("review").json()["contract"]["follows"], accepted["task"]);
}

#[test]
fn no_step_can_be_skipped() {
    let repo = Repo::buggy();
    repo.start(BUG);
    let steps = ["approve --yes", "baseline", "verify", "report --summary x", "accept --yes"];
    for (n, (step, stage)) in
        steps.iter().zip(["baseline", "implement", "report", "g1", "accepted"]).enumerate()
    {
        for later in &steps[n + 1..] {
            repo.person(later).refused("wrong-stage");
        }
        if *step == "verify" {
            repo.fix();
        }
        repo.person(step).at(stage);
    }
}

#[test]
fn only_a_person_passes_a_gate() {
    let mut repo = Repo::buggy();
    repo.start(BUG);
    for command in
        ["approve --yes", "accept --yes", "reject --reason no", "resume yes", "close --yes"]
    {
        repo.agent(command).refused("needs-terminal");
    }
    for mark in [
        "HARNESS_AGENT",
        "CLAUDECODE",
        "CODEX_THREAD_ID",
        "GEMINI_CLI",
        "COPILOT_CLI",
        "CURSOR_AGENT",
    ] {
        repo.env = vec![(mark, "1".into())];
        repo.person("approve --yes").refused("needs-person");
    }
    repo.env.clear();
    repo.typing("approve", "\n").refused("declined");
    let asked = repo.typing("approve", "y\n");
    asked.at("baseline");
    assert_has(
        &asked.stderr,
        &["10.045 is refunded as 10.04", "scope: billing/**", "Half cents round up"],
    );
}

#[test]
fn evidence_survives_commits_and_goes_stale_with_one_byte() {
    let repo = Repo::buggy();
    repo.begin(BUG).fix();
    repo.hand_in();
    repo.sh("git commit -qam fix && git commit -q --amend -m better");
    assert_eq!(repo.agent("status").at("g1")["fresh"], true);
    for edit in [
        "echo >> billing/rules",
        "touch billing/new",
        "chmod +x billing/rules",
        "git update-index --assume-unchanged billing/rules && echo >> billing/rules",
    ] {
        repo.sh(edit);
        assert_eq!(repo.agent("status").at("g1")["next"], "harness verify", "{edit}");
        repo.person("accept --yes").refused("stale-evidence");
        repo.sh("git update-index --no-assume-unchanged billing/rules && git checkout -q . && git clean -qfd billing");
    }
    repo.person("accept --yes").at("accepted");
}

#[test]
fn the_users_git_folder_is_left_as_it_was() {
    let repo = Repo::buggy();
    repo.write("billing/.env", "SETTING=1");
    let listing = || repo.sh("find .git -type f -exec cksum {} + | sort");
    let before = listing();
    repo.fix();
    repo.begin(BUG).hand_in();
    repo.person("accept --yes").at("accepted");
    assert_eq!(listing(), before);
}

#[test]
fn the_policy_pinned_at_g0_judges_the_task() {
    let repo = Repo::buggy();
    repo.begin(BUG).write("billing/rules", "whole: same\nhalf: sideways\n");
    repo.write(
        "harness.toml",
        "[checks.test]\nrun = \"printf 'ok 1 - test_half_cent\\n1..1\\n'\"\nreport = 'stdout'\n",
    );
    assert_eq!(repo.agent("verify").codes(), ["out-of-scope", "criterion-unmet"]);

    repo.write("harness.toml", &format!("{POLICY}timeout = '1m'\n"));
    repo.agent("amend").at("g0");
    let asked = repo.person("approve --yes");
    asked.at("implement");
    assert_has(&asked.stderr, &["+timeout = '1m'"]);
    repo.fix();
    repo.hand_in();
}

#[test]
fn scope_is_judged_on_the_real_change() {
    let repo = Repo::buggy();
    repo.write("notes.txt", "mine");
    repo.begin(BUG).fix();
    for (edit, undo) in [
        ("echo more >> notes.txt", "printf mine > notes.txt"),
        (
            "echo x > web/page && git commit -qm sneak web/page",
            "git reset -q HEAD~ && git checkout -q web",
        ),
        (
            "echo hidden > .git/info/exclude && touch hidden",
            "rm hidden && git init -q --template= && cp ~/exclude .git/info/",
        ),
    ] {
        repo.sh("cp .git/info/exclude ~/exclude");
        repo.sh(edit);
        repo.agent("verify").refused("out-of-scope");
        repo.sh(undo);
    }
    assert_has(&repo.hand_in(), &["excused while it stays as it is: notes.txt"]);
}

#[test]
fn an_amendment_shows_only_the_difference() {
    let repo = Repo::buggy();
    repo.begin(BUG).fix();
    repo.write("web/page", "changed");
    repo.agent("amend --add-scope web").at("g0");
    let asked = repo.person("approve --yes");
    asked.at("implement");
    assert!(
        asked.stderr.contains("+ scope: web") && !asked.stderr.contains("10.045"),
        "{}",
        asked.stderr
    );
    repo.hand_in();
}

#[test]
fn a_task_can_be_rejected_escalated_closed_and_abandoned() {
    let repo = Repo::buggy();
    repo.begin(BUG).fix();
    repo.hand_in();
    repo.person("reject --reason 'Say why in a comment'").at("implement");
    repo.agent("escalate 'In which language?'").at("escalated");
    repo.agent("verify").refused("escalated");
    repo.typing("resume", "English\n").at("implement");
    assert_has(
        &repo.sh("harness log"),
        &["Say why in a comment", "answered by dev@example.invalid: English"],
    );
    let first = repo.agent("abandon --reason 'Not today'").at("abandoned");

    repo.commit();
    repo.start(BUG);
    repo.person("approve --yes");
    repo.agent("baseline").refused("not-reproduced");
    repo.person("close --yes").at("no_change");
    repo.agent(&format!("status --task {}", first["task"])).at("abandoned");
    assert_eq!(repo.agent("list").json()["tasks"].as_array().unwrap().len(), 2);
}

#[test]
fn a_criterion_that_no_command_checks_is_attested_and_needs_a_limit() {
    let repo = Repo::buggy();
    repo.begin(&format!("{BUG}[[criteria]]\ntext = 'The receipt shows 10.05'\n"));
    let observe = |phase, seen| {
        repo.agent(&format!("observe {phase} --seen {seen} --step 'Open a receipt' --environment emulator --file web/page"))
    };
    observe("before", "10.04").at("implement");
    repo.fix();
    observe("after", "10.05").at("implement");
    assert_has(
        &repo.hand_in(),
        &["(attested, not measured)", "after: 10.05 (emulator; Open a receipt; page)"],
    );
    repo.person("accept --yes").refused("limit-needed");
    repo.typing("accept", "on the emulator only\n\ny\n").at("accepted");
}

#[test]
fn next_takes_the_steps_that_need_no_person() {
    let repo = Repo::buggy();
    repo.start(BUG);
    repo.agent("next").at("g0");
    repo.person("approve --yes");
    repo.agent("next").at("implement");
    repo.fix();
    assert_eq!(
        repo.try_sh("cd billing && harness next --summary Fixed --json").at("g1")["next"],
        "harness accept"
    );
}

#[test]
fn an_interrupt_leaves_no_child_and_no_verdict() {
    let repo = Repo::buggy();
    repo.write(
        "tests/test_slow.case",
        "[ ! -e ~/slow ] || { sleep 600 & echo $! > ~/pid.new; mv ~/pid.new ~/pid; wait; }",
    );
    repo.begin(BUG).fix();
    repo.sh("touch ~/slow");
    let entries = || repo.agent("log").json()["entries"].as_array().unwrap().len();
    let before = entries();
    let mut verify = repo.command("exec harness verify").stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| repo.home().join("pid").exists());
    kill_process(Pid::from_child(&verify), Signal::INT).unwrap();
    assert_eq!(verify.wait().unwrap().code(), Some(2));
    wait_until(|| !repo.try_sh("ps -o stat= -p $(cat ~/pid)").stdout.starts_with(['S', 'R']));
    assert_eq!(entries(), before);
}

#[test]
fn it_works_with_no_commit_and_in_a_linked_worktree() {
    let repo = Repo::empty();
    repo.write("harness.toml", "[checks.test]\nrun = 'test -f billing/rules'\n");
    repo.begin("title = 'Add rules'\nkind = 'feature'\nproblem = 'None'\nscope = 'billing/**'\ncriteria = [{ text = 'There', check = 'test' }]").fix();
    assert_has(&repo.hand_in(), &["passed (exit code only)"]);

    let mut repo = Repo::buggy();
    repo.start(BUG);
    repo.sh("git worktree add -qb other ../other");
    repo.root = repo.root.with_file_name("other");
    assert_eq!(
        (repo.agent("status").exit, repo.agent("status").codes()),
        (2, vec!["no-task".into()])
    );
    repo.begin(BUG).fix();
    repo.hand_in();
}

#[test]
fn the_survey_workflow_runs_from_the_command_line() {
    let repo = Repo::buggy();
    repo.write("harness.toml", &format!("workflow = 'flow.toml'\n{POLICY}"));
    repo.sh("harness workflow show survey > flow.toml && harness workflow check");
    repo.start(BUG).at("discovery");
    repo.agent("step discover 'It is in billing/rules'").at("contract_survey");
    repo.agent("step survey 'Nothing public changes'").at("plan");
    repo.agent("amend --step 'Round up: test'").at("plan");
    repo.agent("step plan").at("confirm");
    repo.person("approve --yes").at("implement");
    repo.fix();
    repo.agent("verify").at("refresh_docs");
    repo.agent("report --summary Done").at("report");
    repo.person("accept --yes").at("accepted");

    repo.write("flow.toml", &format!("{}\n[[transitions]]\nfrom = 'plan'\naction = 'skip'\nto = 'implement'\nwhen = 'lucky'\n", repo.read("flow.toml")));
    let faults = repo.try_sh("harness workflow check flow.toml");
    assert_eq!(faults.exit, 1);
    assert_has(
        &faults.stdout,
        &["unknown guard `lucky`", "discovery -> contract_survey -> plan -> implement"],
    );
}

#[test]
fn the_demo_is_refused_where_it_should_be_and_ends_accepted() {
    let demo = Repo::empty().agent("demo").at("accepted");
    let refused =
        demo["steps"].as_array().unwrap().iter().filter_map(|step| step["refused"][0].as_str());
    assert_eq!(
        Vec::from_iter(refused),
        ["wrong-stage", "not-reproduced", "check-failed", "test-removed", "stale-evidence"]
    );
}
