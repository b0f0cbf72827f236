//! Rules and decisions, from writing them to meeting them at `verify` and at the gates.

use crate::repo::{BUG, POLICY, Repo, assert_has};

const NO_FLOATS: &str = "rule new 'Money is never a float' --why 'Refunds lost a cent' --path billing \
    --until 'amounts have a type' --pattern '\\bfloat\\(' --bad 'float(x)' --good 'Decimal(x)'";

fn path_of(repo: &Repo, arguments: &str) -> String {
    let ran = repo.agent(arguments);
    ran.json()["path"].as_str().unwrap_or_else(|| panic!("{ran:?}")).into()
}

/// A project with one old violation, and the path of its rule.
fn with_rule() -> (Repo, String) {
    let repo = Repo::buggy();
    repo.write("billing/old.py", "a = float(1)\n");
    let rule = path_of(&repo, NO_FLOATS);
    repo.commit();
    repo.begin(&BUG.replace("\"tests/**\"", "\"tests/**\", \".harness/rules\", \"web\"")).fix();
    (repo, rule)
}

#[test]
fn a_rule_is_refused_until_it_has_earned_its_place() {
    let repo = Repo::buggy();
    let bare = repo.agent("rule new 'Be careful'");
    assert_eq!(bare.exit, 2);
    assert_has(
        &bare.stdout,
        &["why it exists", "where it applies", "when it can go", "how it is enforced"],
    );
    for (rest, fault) in [
        ("--path a --until x --check lint", "the check `lint` does not exist"),
        ("--domain nope --until x --enforced-by person", "no domain `nope`"),
        ("--path a --until 01/02/2999 --enforced-by person", "could be more than one"),
        ("--path a --until 2001-01-01 --enforced-by person", "has passed"),
        ("--path a --until x --pattern a --bad b --good a", "misses its bad example"),
        ("--path a --until x --pattern '(' --bad b --good a", "cannot be used"),
    ] {
        assert_has(&repo.agent(&format!("rule new R --why W {rest}")).stdout, &[fault]);
    }
    assert!(!repo.root.join(".harness/rules").exists());
    assert_ne!(path_of(&repo, NO_FLOATS), path_of(&repo, NO_FLOATS));
}

#[test]
fn a_pattern_refuses_new_violations_and_tolerates_old_ones() {
    let (repo, _) = with_rule();
    repo.write("web/page", "float(2)\n");
    repo.write("billing/old.py", "import x\n    a = float(1)\nb = float(2)\n");
    let refused = repo.agent("verify");
    assert_eq!(refused.codes(), ["rule-broken"]);
    assert_has(&refused.stdout, &["billing/old.py:3", "Refunds lost a cent"]);
    repo.write("billing/old.py", "import x\n    a = float(1)\n");
    repo.agent("verify").at("report");
}

#[test]
fn a_task_cannot_weaken_the_rule_that_judges_it() {
    let (repo, rule) = with_rule();
    let list = rule.replace(".toml", ".tolerated");
    repo.write("billing/new.py", "b = float(2)\n");
    repo.write(&list, &(repo.read(&list) + "billing/new.py: b = float(2)\n"));
    repo.agent("verify").refused("tolerated-list-grew");
    repo.sh("harness rule retire money --reason 'In the way'");
    assert_has(&repo.read(&rule), &["In the way", "Refunds lost a cent"]);
    repo.agent("verify").refused("rule-broken");
    repo.sh("rm -r .harness/rules");
    repo.agent("verify").refused("rule-broken");
}

#[test]
fn old_violations_follow_a_rename_and_their_list_shrinks() {
    let (repo, rule) = with_rule();
    let list = rule.replace(".toml", ".tolerated");
    repo.sh("git mv billing/old.py billing/moved.py");
    assert_eq!(repo.agent("rule check").exit, 1);
    repo.write(&list, &repo.read(&list).replace("old.py", "moved.py"));
    repo.agent("verify").at("report");
    repo.write("billing/moved.py", "a = 1\n");
    repo.sh("harness rule check --shrink");
    assert!(!repo.root.join(list).exists());
}

#[test]
fn a_rule_that_cannot_be_read_passes_nothing() {
    let repo = Repo::buggy();
    repo.write(".harness/rules/half.toml", "rule = 'No floats'\npattern = 'float'\n");
    repo.commit();
    repo.begin(BUG).fix();
    repo.agent("verify").refused("rule-unreadable");
}

#[test]
fn code_that_changes_without_its_document_is_raised_at_g1() {
    let repo = Repo::buggy();
    repo.write("docs/money.md", "Half cents round down.\n");
    path_of(
        &repo,
        "rule new 'Keep the guide true' --why W --path billing --until x --enforced-by person --document docs/money.md",
    );
    repo.commit();
    repo.begin(BUG).fix();
    assert_has(&repo.hand_in(), &["billing/rules: it changed, and docs/money.md did not"]);
}

fn with_decision() -> (Repo, String) {
    let repo = Repo::buggy();
    repo.write(
        "harness.toml",
        &format!(
            "{POLICY}[domains.payments]\npaths = ['billing']\n[domains.web]\npaths = ['web']\n"
        ),
    );
    assert_has(
        &repo.agent("adr new 'Sum in the database'").stdout,
        &["a domain", "a rejected alternative"],
    );
    path_of(
        &repo,
        "adr new 'Plain pages' --domain web --rejected 'Memcached: one more server' --reconsider never",
    );
    let adr = path_of(
        &repo,
        "adr new 'Sum in the database' --domain payments --rejected 'Redis: it lost refunds' --reconsider 'it is durable'",
    );
    repo.commit();
    (repo, adr)
}

#[test]
fn a_rejected_option_in_a_contract_is_told_at_once_and_shown_at_g0() {
    let (repo, adr) = with_decision();
    let contract = BUG.replace("10.04\"", "10.04. Keep sums in Redis or Memcached\"");
    let started = repo.start(&contract).at("g0");
    assert_eq!(
        started["comebacks"].as_array().unwrap().len(),
        1,
        "another domain's decision fired"
    );
    assert_has(
        &repo.sh("harness review"),
        &["Decisions for you", "it lost refunds", "it is durable", &adr],
    );

    path_of(
        &repo,
        &format!(
            "adr new 'Sum in Redis' --domain payments --rejected 'Sheets: no' --reconsider never --supersedes {adr}"
        ),
    );
    repo.commit();
    assert_eq!(repo.start(&contract).at("g0")["comebacks"], serde_json::json!([]));
}

#[test]
fn a_rejected_option_in_a_diff_is_shown_at_g1_even_if_the_task_deletes_the_record() {
    let (repo, adr) = with_decision();
    repo.begin(&BUG.replace("\"tests/**\"", "\"tests/**\", \"docs\"")).fix();
    repo.write("billing/cache.py", "import redis\n");
    repo.sh(&format!("rm {adr}"));
    assert_eq!(repo.agent("verify").at("report")["comebacks"][0]["found_in"], "billing/cache.py:1");
    assert_has(&repo.hand_in(), &["Decisions for you", "it lost refunds"]);
}

#[test]
fn a_light_task_that_brings_an_option_back_goes_to_a_person() {
    let repo = Repo::buggy();
    path_of(
        &repo,
        "adr new 'Plain pages' --path web --rejected 'React: too much' --reconsider never",
    );
    repo.commit();
    let contract = "title = 'Tidy'\nkind = 'refactor'\nproblem = 'Untidy'\nscope = 'web/page'\ncriteria = [{ text = 'C', check = 'test' }]";
    repo.start(contract).at("implement");
    repo.write("web/page", "import React\n");
    let risen = repo.agent("verify").json();
    assert_eq!(
        (&risen["stage"], &risen["comebacks"][0]["option"]),
        (&"g0".into(), &"React".into())
    );
}

#[test]
fn a_contracts_alternatives_become_a_record_at_g1() {
    let repo = Repo::buggy();
    repo.begin(&format!(
        "{BUG}[[alternatives]]\noption = 'Bankers rounding'\nreason = 'The law says up'\n"
    ))
    .fix();
    repo.hand_in();
    let accepted = repo.person("accept --yes --adr").at("accepted");
    let shown = repo
        .try_sh(&format!("cp {} ~/a.md && cd ~ && harness adr show a.md --json", accepted["adr"]))
        .json();
    repo.commit();
    repo.sh("harness ci --base HEAD~1");
    assert_eq!(shown["status"], "accepted");
    assert_eq!(shown["rejected"][0]["reason"], "The law says up");
}
