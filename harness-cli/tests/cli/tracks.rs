//! Triage: what a task weighs, and what happens when that changes.

use crate::repo::*;

const SMALL: &str =
    "start --title 'Refunds round down' --kind bug --scope billing/rules --test test_half_cent";
const TYPO: &str = "start --title Typo --kind docs --scope web/page";

fn fixed() -> Repo {
    let repo = Repo::buggy();
    repo.fix();
    repo.commit();
    repo
}

#[test]
fn a_small_bug_needs_no_person_and_is_still_reproduced() {
    let repo = Repo::buggy();
    assert_eq!(repo.agent(SMALL).at("implement")["track"], "light");
    repo.fix();
    repo.agent("next --summary Fixed").at("accepted");

    repo.commit();
    repo.agent(SMALL);
    repo.sh("echo >> billing/rules");
    repo.agent("verify").refused("not-reproduced");
}

#[test]
fn a_light_task_that_grows_returns_to_g0_with_its_work() {
    for grow in [
        "seq 60 >> web/page",
        "echo x > web/page; echo true > tests/test_half_cent.case",
        "mkdir migrations; touch migrations/1.sql",
    ] {
        let repo = fixed();
        repo.agent(TYPO).at("implement");
        repo.sh(grow);
        let work = repo.sh("git status --porcelain");
        assert_eq!(repo.agent("verify").refused("track-raised")["stage"], "g0", "{grow}");
        assert_eq!(repo.sh("git status --porcelain"), work);
    }
}

#[test]
fn starting_again_launders_nothing() {
    for keep in ["true", "git commit -qam work"] {
        let repo = fixed();
        repo.sh(&format!("git checkout -qb topic && seq 60 >> billing/rules && {keep}"));
        assert_has(
            &repo.agent(TYPO).at("g0")["reasons"].to_string(),
            &["no accepted record covers"],
        );
        assert_has(&repo.sh("harness review"), &["billing/rules"]);
    }
}

#[test]
fn an_accepted_record_covers_earlier_work() {
    let repo = Repo::buggy();
    repo.sh("git checkout -qb topic");
    repo.begin(BUG).fix();
    repo.sh("seq 60 >> billing/rules");
    repo.hand_in();
    repo.person("accept --yes");
    repo.commit();
    repo.agent(TYPO).at("implement");
}

#[test]
fn a_light_task_is_judged_by_the_committed_policy() {
    let repo = Repo::buggy();
    repo.write("harness.toml", "[checks.test]\nrun = 'true'\n");
    repo.agent(TYPO).at("implement");
    repo.write("web/page", "fixed");
    assert_eq!(repo.agent("verify").json()["checks"][0]["command"], "sh tests/run.sh");
}

#[test]
fn domains_and_stakes_set_the_track_and_a_subfolder_only_tightens() {
    let repo = Repo::buggy();
    repo.write(
        "harness.toml",
        &format!("{POLICY}[domains.payments]\npaths = 'billing/**'\nrisk = 'HIGH'\n"),
    );
    repo.write(
        "billing/harness.toml",
        "[domains.payments]\npaths = '**'\nrisk = 'low'\n[tracks]\nhigh_risk = 'standard'\n",
    );
    repo.commit();
    for (flags, track) in [
        ("--scope web/page", "light"),
        ("--scope web/page --track standard", "standard"),
        ("--scope web", "standard"),
        ("--scope web/page --judge 'It looks right'", "standard"),
        ("--scope web/page --moves-money", "full"),
        ("--scope billing/rules --track light", "full"),
        ("--scope '**/*.py'", "full"),
    ] {
        assert_eq!(
            repo.agent(&format!("triage --title x --kind docs {flags}")).json()["track"],
            track,
            "{flags}"
        );
    }
    repo.write("billing/harness.toml", "[content]\ninert = '**'\n");
    assert_has(&repo.agent(TYPO).stdout, &["billing/harness.toml:1: a subfolder can only tighten"]);
}

#[test]
fn the_full_track_needs_alternatives_a_review_and_limits() {
    let repo = Repo::buggy();
    repo.start(&format!("{BUG}[risk]\nmoves_money = true\n"));
    repo.person("approve --yes").refused("alternatives-needed");
    repo.agent("amend --rejected 'Round in the database: it hides the rule'");
    repo.person("approve --yes");
    repo.fix();
    repo.agent("next --summary Fixed").refused("review-needed");
    repo.agent(
        "opinion --reviewer second --read billing/rules --finding 'Negative amounts are untested'",
    )
    .at("report");
    repo.agent("report --summary Fixed").at("g1");
    repo.person("accept --yes").refused("limit-needed");
    let accepted = repo.person("accept --yes --limit 'positive amounts'");
    accepted.at("accepted");
    assert_has(
        &accepted.stderr,
        &["Review (opinion, not evidence)", "Negative amounts are untested"],
    );
}

#[test]
fn a_domain_brings_its_checks_layers_and_protected_paths() {
    let repo = Repo::buggy();
    let domains = "[checks.browser]\nrun = 'false'\n[domains.web]\npaths = 'web'\nrisk = 'low'\nchecks = 'browser'\n\
        [domains.billing]\npaths = 'billing'\nlayers = ['e2e']\nprotected = 'billing/generated'\n";
    repo.write("harness.toml", &format!("{POLICY}{domains}"));
    repo.begin(BUG).fix();
    repo.write("billing/generated/api", "by hand");
    let refused = repo.agent("verify");
    assert_eq!(refused.codes(), ["protected-path", "layer-missing"]);
    assert_eq!(refused.json()["checks"][1]["outcome"], "not_applicable");
}

#[test]
fn starting_again_sheds_no_refusal_rejection_or_gate() {
    let repo = fixed();
    repo.agent("start --title Both --kind refactor --scope web/page billing/rules");
    repo.write("billing/rules", "broken");
    repo.agent("verify").refused("check-failed");
    repo.agent("abandon");
    repo.agent(TYPO).at("g0");

    let repo = Repo::buggy();
    repo.fix();
    repo.agent(&format!("{SMALL} --moves-money"));
    repo.agent("abandon");
    repo.commit();
    assert_eq!(repo.agent(TYPO).json()["track"], "full");
}

#[test]
fn a_light_task_cannot_change_what_judges_it() {
    let repo = Repo::buggy();
    repo.agent(SMALL);
    repo.agent("amend --kind refactor").at("g0");

    let repo = fixed();
    repo.write(
        "harness.toml",
        "workflow = 'flow.toml'\n[checks.test]\nrun = 'sh ./check && grep -q page web/page'\n",
    );
    repo.write("check", "sh tests/run.sh");
    repo.sh("harness workflow show standard > flow.toml");
    repo.commit();
    for (scope, track) in [("check", "standard"), ("flow.toml", "standard"), ("web/page", "light")]
    {
        assert_eq!(
            repo.agent(&format!("triage --title x --kind docs --scope {scope}")).json()["track"],
            track,
            "{scope}"
        );
    }
    repo.sh("sed -i 's/\"checks-pass\", //' flow.toml");
    repo.agent(TYPO).at("g0");
}

#[test]
fn a_typo_beside_an_old_failure_takes_two_commands_from_any_folder() {
    let repo = Repo::buggy();
    repo.try_sh("cd web && harness start --title Typo --kind docs --scope page --json")
        .at("implement");
    repo.write("web/page", "fixed");
    repo.agent("next --summary Typo").at("accepted");
    repo.write("billing/rules", "unchecked");
    repo.agent("next --summary More").refused("ended");
}
