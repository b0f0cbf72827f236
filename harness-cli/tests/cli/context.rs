//! Routing context, the doctor, and what `init` writes.

use serde_json::Value;

use crate::repo::{BUG, POLICY, Repo, assert_has};

fn rule(words: &str, more: &str) -> String {
    format!("rule = '{words}'\nwhy = 'It went wrong'\nuntil = 2999-01-01\n{more}\n")
}

fn sources(repo: &Repo, arguments: &str) -> Vec<String> {
    let routed = repo.agent(&format!("context {arguments}")).json();
    routed["pieces"]
        .as_array()
        .unwrap()
        .iter()
        .map(|piece| piece["source"].as_str().unwrap().into())
        .collect()
}

fn monorepo() -> Repo {
    let repo = Repo::with(&[
        ("harness.toml", &format!("{POLICY}[domains.payments]\npaths = ['billing']\n")),
        (
            ".agents/AGENTS.md",
            "# Root\n## Setup\n- Import from @scope/package, ask @lead.\n- Read [it](docs/design%20notes/a.md#top) and @docs/style.md.\n\
            - Pages are in `web/src`.\n- See [built](.cursor/rules/x.mdc), [site](https://example.com/a.md).\n```\n@gone.md [a](gone.md)\n```\n",
        ),
        (".gitignore", ".cursor/rules\n"),
        ("docs/design notes/a.md", "A"),
        ("docs/style.md", "\u{feff}Short names.\r\n@style.md\r\n"),
        (
            "docs/adr/0001-sums.md",
            "# Sum in SQL\nDomain: payments\n## Alternatives\n- Redis: lossy",
        ),
        (
            "billing/AGENTS.md",
            "Use cents. Run the tests of this package with `make test` before you hand in.",
        ),
        ("billing/refund.py", ""),
        (
            "web/AGENTS.md",
            "Use pixels. Run the tests of this package with `make test` before you hand in.",
        ),
        ("web/src/page.tsx", ""),
        (".agents/skills/big/AGENTS.md", &"word ".repeat(20_000)),
        (
            ".agents/rules/tsx.mdc",
            "---\nglobs: *.{ts,tsx}, *.css\nalwaysApply: false\n---\nNo default exports.",
        ),
        (".claude/rules/py.md", "---\npaths:\n  - \"**/*.py\"\n---\nType everything."),
        (
            ".harness/rules/soft.toml",
            &rule(
                "Name the currency",
                "domains = 'Payments'\nenforced_by = 'person'\npriority = 9",
            ),
        ),
        (".harness/rules/hard.toml", &rule("Test it", "paths = '**'\ncheck = 'test'")),
        (
            ".harness/rules/docs.toml",
            &rule("Spell well", "paths = '**'\nkinds = 'docs'\nenforced_by = 'reviewer'"),
        ),
    ]);
    repo.sh("ln -s .agents/AGENTS.md AGENTS.md && ln -s AGENTS.md CLAUDE.md");
    repo
}

#[test]
fn context_gives_what_applies_with_hard_constraints_first() {
    let repo = monorepo();
    let expected = [
        ".harness/rules/hard.toml",
        ".harness/rules/soft.toml",
        "billing/AGENTS.md",
        "AGENTS.md",
        "docs/style.md",
        ".claude/rules/py.md",
        "docs/adr/0001-sums.md",
    ];
    assert_eq!(sources(&repo, "billing/refund.py --kind bug"), expected);
    let web = repo.sh("cd web && harness context src/new.tsx");
    assert_has(&web, &["Use pixels", "No default exports", "Spell well", "signal-to-noise 1.00"]);
    assert!(!web.contains("cents") && !web.contains("Redis"));

    let signal = &repo.agent("context billing/refund.py").json()["signal"];
    assert_eq!(
        signal["loaded"].as_u64().unwrap() - signal["applying"].as_u64().unwrap(),
        1,
        "the line about web/src"
    );
    repo.start(BUG).at("g0");
    assert_eq!(sources(&repo, "")[..3], expected[..3]);
}

#[test]
fn context_keeps_its_budget_and_says_what_it_left_out() {
    let repo = monorepo();
    repo.write("billing/AGENTS.md", &"- 센트 단위를 쓴다\n".repeat(500));
    for budget in [0, 40, 200, 700, 3000, 9000] {
        let text = repo.sh(&format!("harness context billing --budget {budget}"));
        assert!(text.len() <= budget, "{budget}: {text}");
        assert!(
            budget < 200 || (text.contains("Test it") && text.contains("Left out")),
            "{budget}: {text}"
        );
    }
}

#[test]
fn context_reads_nothing_outside_the_repository() {
    let repo = Repo::with(&[("CLAUDE.md", "See @../private.md and @link.md")]);
    repo.sh(
        "echo hidden > ~/private.md && ln -s ~/private.md link.md && ln -s ~/private.md AGENTS.md",
    );
    assert_eq!(sources(&repo, ""), ["CLAUDE.md"]);
    assert_eq!(repo.agent("context ../private.md").exit, 2);
}

#[test]
fn the_index_never_outlives_a_change() {
    let repo = Repo::buggy();
    (0..30).for_each(|n| {
        repo.write(
            &format!(".harness/rules/{n}.toml"),
            &rule("Old words", "paths = '**'\ncheck = 'test'"),
        )
    });
    repo.sh("touch -t 202001010000 .harness/rules/* && harness context && ls .harness/state/knowledge/*.json && rm .harness/rules/0.toml");
    repo.write(".harness/rules/1.toml", &rule("New words", "paths = '**'\ncheck = 'test'"));
    for _ in 0..2 {
        let text = repo.sh("harness context");
        assert_eq!((text.matches("Old words").count(), text.matches("New words").count()), (28, 1));
        repo.sh("for index in .harness/state/knowledge/*; do echo '[[' > $index; done");
    }
}

fn findings(ran: &Value) -> Vec<String> {
    ran["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["code"].as_str().unwrap(), it["path"].as_str().unwrap()))
        .collect()
}

#[test]
fn the_doctor_is_quiet_on_a_healthy_monorepo() {
    let repo = monorepo();
    let ran = repo.agent("doctor");
    assert_eq!((ran.exit, findings(&ran.json())), (0, Vec::new()));
    let answers: Vec<bool> =
        ran.json()["questions"].as_array().unwrap().iter().map(|it| it["yes"] == true).collect();
    assert_eq!(answers, [true, true, false, false]);
    assert!(
        findings(&repo.agent("doctor --all").json())
            .contains(&"no-owner .harness/rules/hard.toml".into())
    );
}

#[test]
fn the_doctor_finds_each_kind_of_fault() {
    let shared = "- Always run the formatter before you commit anything.\n- Keep every public function documented with an example.\n";
    let repo = Repo::with(&[
        ("harness.toml", POLICY),
        (
            "AGENTS.md",
            &format!(
                "{shared}- Read [the guide](docs/my%20guide.md).\n- Build the packages with node 20 and pnpm.\n\n{}",
                "a ".repeat(9_000)
            ),
        ),
        ("CLAUDE.md", &format!("{shared}- Build the packages with node 18 and pnpm.\n")),
        ("api/AGENTS.md", &"b ".repeat(9_000)),
        ("api/v2/AGENTS.md", "@./gone.md"),
        (".cursor/rules/style.md", "Be brief."),
        (
            ".harness/rules/old.toml",
            &rule("Old", "paths = '**'\ncheck = 'lint'").replace("2999", "2001"),
        ),
        (
            ".harness/rules/반쪽 rule.toml",
            "rule = 'Half'\nwhy = 'W'\npaths = '**'\nenforced_by = 'person'",
        ),
    ]);
    let ran = repo.agent("doctor");
    let expected = [
        "enforcement-missing .harness/rules/old.toml",
        "rule-expired .harness/rules/old.toml",
        "unreadable .harness/rules/반쪽 rule.toml",
        "dead-pointer AGENTS.md",
        "over-host-limit api/AGENTS.md",
        "dead-pointer api/v2/AGENTS.md",
        "not-loaded .cursor/rules/style.md",
        "not-loaded AGENTS.md",
        "drifting-copy CLAUDE.md",
    ];
    assert_eq!((ran.exit, findings(&ran.json())), (1, expected.map(String::from).into()));
    let sarif = repo.try_sh("harness doctor --sarif");
    assert_eq!(sarif.json()["runs"][0]["results"].as_array().unwrap().len(), expected.len());
    assert_has(&sarif.stdout, &["%20rule.toml", "\"startLine\": 3"]);
}

#[test]
fn the_doctor_names_rules_that_are_noisy_or_idle() {
    let repo = Repo::buggy();
    for (id, word) in [("idle", "never"), ("busy", "up")] {
        let pattern = format!(
            "paths = 'billing'\nowner = 'us'\npattern = '{word}'\nbad = '{word}'\ngood = 'x'"
        );
        repo.write(&format!(".harness/rules/{id}.toml"), &rule("R", &pattern));
    }
    repo.commit();
    (0..9).for_each(|_| drop(repo.start(BUG)));
    repo.begin(BUG).fix();
    repo.agent("verify").refused("rule-broken");
    repo.sh("for n in 1 2 3; do harness guard dispute publish --reason 'It is a dry run'; done");
    assert_eq!(findings(&repo.agent("doctor").json()), ["noisy-rule harness.toml"]);
    assert_eq!(
        findings(&repo.agent("doctor --all").json())[0],
        "never-fired .harness/rules/idle.toml"
    );
}

#[test]
fn init_writes_only_what_is_missing() {
    let repo = Repo::with(&[("GEMINI.md", "Ours"), ("docs/a.md", "Ours")]);
    repo.sh("mkdir -p ~/team/docs ~/team/.git && cd ~/team && echo Theirs | tee docs/a.md docs/b.md .git/x && echo \"checks.team.run = 'true'\" > harness.toml");
    assert_has(&repo.sh("harness init --template ~/team"), &["docs/b.md", "AGENTS.md", "team"]);
    assert_eq!(
        ["GEMINI.md", "docs/a.md", "docs/b.md", "CLAUDE.md"].map(|path| repo.read(path)),
        ["Ours", "Ours", "Theirs\n", "@AGENTS.md\n"]
    );
    assert!(!repo.root.join(".git/x").exists());
    assert_eq!(repo.agent("doctor").exit, 0);
}
