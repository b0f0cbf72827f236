//! What real runners print, and what is made of it.

use harness_core::evidence::{Outcome, Outcome::*};

use crate::{Project, check};

/// Runs each command with its report, and compares the outcome and the marks of the result.
fn expect(project: &Project, cases: &[(&str, &str, Outcome, &str)]) {
    let differs = |&(command, report, outcome, marks): &(&str, &str, Outcome, &str)| {
        let run = project.run(&check(command, report));
        let results = run.results.map(|_| project.results(&run));
        let found = [
            run.broken.then_some("broken"),
            results.as_ref().filter(|results| results.stopped_early).map(|_| "stopped"),
            results.as_ref().filter(|results| !results.faults.is_empty()).map(|_| "fault"),
        ];
        let found = found.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let (reason, excerpt) = (run.reason.unwrap_or_default(), run.excerpt.unwrap_or_default());
        ((run.outcome, &*found) != (outcome, marks))
            .then(|| format!("{command}: {} [{found}] {reason}\n{excerpt}", run.outcome))
    };
    let wrong: Vec<_> = cases.iter().filter_map(differs).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn shell() {
    expect(
        &Project::new(&[("bad.sh", "if then\n")]),
        &[
            ("sh bad.sh", "", Failed, "broken"),
            ("grep -q a missing", "", Failed, "broken"),
            ("grep -q a bad.sh", "", Failed, ""),
            ("set -o pipefail; false | tail", "", Failed, ""),
        ],
    );
}

#[test]
fn cargo() {
    let mut project = Project::new(&[
        ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n[workspace]"),
        ("src/lib.rs", "#[test] fn adds() {}"),
        ("tests/a.rs", "#[test] fn same() {} #[test] fn rounds() { assert_eq!(1, 2) }"),
        ("tests/b.rs", "#[test] fn same() {}"),
        ("examples/typo.rs", "fn main() { typo() }"),
    ]);
    project.env = vec![("CARGO_TARGET_DIR".into(), "target".into())];
    expect(
        &project,
        &[
            ("cargo test --lib", "", Passed, ""),
            ("cargo test --tests adds", "", Passed, ""),
            ("cargo test --tests", "", Failed, ""),
            ("cargo test --tests", "stdout", Failed, "stopped"),
            ("cargo test --tests --no-fail-fast", "stdout", Failed, ""),
            ("cargo test --tests mistyped", "", NoTests, ""),
            ("cargo test --tests mistyped", "stdout", NoTests, ""),
            ("cargo test --example typo", "", Failed, "broken"),
            ("cargo test --example typo", "r.xml", Failed, "broken"),
            ("cargo no-such-command", "stdout", NotRun, ""),
        ],
    );
    let run = project.run(&check("cargo test --tests same", "stdout"));
    let ids: Vec<_> = project.results(&run).cases.into_iter().map(|case| case.id).collect();
    assert!(ids[0].contains("a.rs") && ids[1].contains("b.rs"), "{ids:?}");
}

#[test]
#[ignore = "needs pytest and ruff"]
fn python() {
    let project = Project::new(&[
        ("test_a.py", "def test_bad(): assert 1 == 2\ndef test_good(): pass\n"),
        ("test_import.py", "import nowhere\n"),
        ("test_exit.py", "import pytest\ndef test_a(): pass\ndef test_b(): pytest.exit('x', 0)\n"),
        ("test_skip.py", "import pytest\n@pytest.mark.skip\ndef test_a(): pass\n"),
        ("test_open.py", "def test_a(): open('missing')\n"),
    ]);
    expect(
        &project,
        &[
            ("pytest test_a.py -k good --junitxml=out/r.xml", "out/r.xml", Passed, ""),
            ("pytest test_a.py --junitxml=r.xml", "r.xml", Failed, ""),
            ("pytest test_a.py --junitxml=r.xml | tail", "r.xml", Failed, ""),
            ("pytest test_a.py --junitxml=r.xml --maxfail=2", "r.xml", Failed, ""),
            ("PYTEST_ADDOPTS=-x pytest -q test_a.py --junitxml=r.xml", "r.xml", Failed, "stopped"),
            ("pytest test_a.py -k typo --junitxml=r.xml", "r.xml", NoTests, ""),
            ("pytest test_import.py --junitxml=r.xml", "r.xml", Failed, "broken stopped fault"),
            ("pytest test_exit.py --junitxml=r.xml", "r.xml", Failed, "stopped fault"),
            ("pytest --no-such-flag --junitxml=r.xml", "r.xml", NoReport, ""),
            ("pytest test_a.py", "", Failed, ""),
            ("pytest test_open.py", "", Failed, ""),
            ("pytest test_exit.py", "", Inconclusive, ""),
            ("pytest test_a.py | tail", "", Inconclusive, ""),
            ("pytest -q test_a.py -k typo", "", NoTests, ""),
            ("pytest test_skip.py", "", NoTests, ""),
            ("pytest test_a.py test_skip.py -k 'not bad'", "", Passed, ""),
            ("pytest test_import.py", "", Failed, "broken"),
            ("pytest test_missing.py", "", Failed, "broken"),
            ("python3 -S -m pytest", "r.xml", NotRun, ""),
            ("python3 -m unittest test_import", "", Failed, "broken"),
            ("python3 -m unittest test_a", "", NoTests, ""),
            ("python3 -c 'assert 1 == 2'", "", Failed, ""),
            ("ruff check --output-format sarif test_a.py --select F", "stdout", Passed, ""),
            ("ruff check --output-format sarif --select F --exit-zero", "stdout", Failed, ""),
        ],
    );
}

#[test]
#[ignore = "needs node and npm"]
fn node() {
    let project = Project::new(&[
        ("package.json", "{}"),
        ("good.js", "require('node:test')('a', () => {})"),
        ("bad.js", "require('node:test')('a', () => require('assert').equal(1, 2))"),
        ("skip.js", "require('node:test')('a', {skip: true}, () => {})"),
        ("import.js", "require('./nowhere')"),
    ]);
    expect(
        &project,
        &[
            ("node --test good.js", "", Passed, ""),
            ("node --test --test-reporter=tap good.js", "stdout", Passed, ""),
            ("node --test bad.js", "", Failed, ""),
            ("node --test skip.js", "", NoTests, ""),
            ("node --test import.js", "", Failed, "broken"),
            ("node -e 'JSON.parse(`{`)'", "", Failed, ""),
            ("npm run test", "", NotRun, ""),
        ],
    );
}

#[test]
#[ignore = "needs go"]
fn go() {
    let test =
        |body| format!("package p\nimport \"testing\"\nfunc TestA(t *testing.T) {{ {body} }}");
    let project = Project::new(&[
        ("go.mod", "module shop\n"),
        ("good/a_test.go", &test("")),
        ("bad/a_test.go", &test("t.Fail()")),
        ("typo/a_test.go", &test("typo()")),
        ("bare/a.go", "package p"),
    ]);
    expect(
        &project,
        &[
            ("go test ./good ./bare", "", Passed, ""),
            ("go test -json ./good ./bare", "stdout", Passed, ""),
            ("go test ./bare", "", NoTests, ""),
            ("go test ./good -run Typo", "", NoTests, ""),
            ("go test -v ./good -run Typo", "", NoTests, ""),
            ("go test ./bad", "", Failed, ""),
            ("go test -json -failfast ./bad", "stdout", Failed, "stopped"),
            ("go test ./typo", "", Failed, "broken"),
            ("go test -json ./typo", "stdout", Failed, "broken"),
        ],
    );
}

#[test]
#[ignore = "needs java, cc and make"]
fn compilers() {
    let project = Project::new(&[
        ("A.java", "class A { public static void main(String[] a) { typo(); } }"),
        ("typo.c", "int main(void) { return typo; }"),
        ("bad.c", "#include <assert.h>\nint main(void) { assert(1 == 2); }"),
        ("Makefile", "test:\n\tno-such-tool\n"),
    ]);
    expect(
        &project,
        &[
            ("java A.java", "", Failed, "broken"),
            ("cc typo.c && ./a.out", "", Failed, "broken"),
            ("cc bad.c && ./a.out", "", Failed, ""),
            ("make test", "", NotRun, ""),
        ],
    );
}
