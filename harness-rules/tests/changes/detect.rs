use std::{fs, process::Command};

use harness_rules::{DetectedCheck, detect_checks};
use tempfile::TempDir;

fn detect(files: &[(&str, &str)]) -> (TempDir, Vec<DetectedCheck>) {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    }
    let checks =
        detect_checks(root.path(), &files.iter().map(|(path, _)| *path).collect::<Vec<_>>());
    (root, checks)
}

fn runs(files: &[(&str, &str)]) -> Vec<String> {
    let told = |check: DetectedCheck| {
        format!("{}: {}", check.name, check.run.replace("mkdir -p .harness/state/reports && ", ""))
    };
    detect(files).1.into_iter().map(told).collect()
}

fn package(script: &str) -> String {
    serde_json::json!({ "scripts": { "test": script } }).to_string()
}

#[test]
fn a_workspace_covers_its_members_and_examples_are_no_projects() {
    let workspace = ("Cargo.toml", "\u{feff}[workspace]\r\nexclude = ['tool']");
    let others = [
        "a/Cargo.toml",
        "tool/Cargo.toml",
        "examples/x/go.mod",
        "a/tests/fixtures/pom.xml",
        "vendor/b/Cargo.toml",
    ];
    let files: Vec<_> = others.into_iter().map(|path| (path, "")).chain([workspace]).collect();
    assert_eq!(
        runs(&files),
        [
            "test: cargo test --workspace --no-fail-fast",
            "test-tool: cd tool && cargo test --no-fail-fast"
        ]
    );
    let gradle = [("settings.gradle", ""), ("gradlew", ""), ("app/build.gradle", "")];
    assert_eq!(runs(&gradle), ["test: sh gradlew test --continue --rerun-tasks --console=plain"]);
}

#[test]
fn a_script_that_only_calls_its_members_gives_way_to_them() {
    let files = [
        ("package.json", &*package("pnpm -r test")),
        ("pnpm-workspace.yaml", ""),
        ("ui/package.json", &package("ava")),
    ];
    assert_eq!(runs(&files), ["test-ui: cd ui && pnpm run test --tap"]);
    assert!(detect(&files).1[0].inputs.is_empty());
}

#[test]
fn scripts_get_a_report_where_their_runner_has_one() {
    let run = |script| runs(&[("package.json", &package(script))]).concat();
    assert_eq!(run("echo \"Error: no test specified\" && exit 1"), "");
    assert_eq!(run("./check"), "test: npm test");
    assert!(run("tsc && jest").ends_with("npm test -- --ci --watchAll=false --bail=0 --json --outputFile=.harness/state/reports/test.json"));
    assert!(run("vitest --bail 1 src").contains("&& vitest src --run --bail=0 "));
    assert!(run("mocha -R spec test").contains("&& mocha test --no-bail --reporter xunit "));
}

#[test]
fn pytest_runs_in_the_environment_of_the_project() {
    for (file, start) in [
        ("uv.lock", "uv run python"),
        ("poetry.lock", "poetry run python"),
        (".venv/bin/pytest", "../.venv/bin/python"),
    ] {
        let found =
            runs(&[("api/pyproject.toml", ""), ("api/tests/test_a.py", ""), (file, "")]).concat();
        assert!(found.starts_with(&format!("test-api: cd api && {start} -m pytest ")), "{found}");
    }
    assert!(runs(&[("pyproject.toml", ""), ("a.py", "")]).is_empty());
}

/// Runs the one check of a project, which must fail, and gives its report.
fn report_of(files: &[(&str, &str)]) -> String {
    let (root, checks) = detect(files);
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", root.path());
    let output = shell.args(["-c", &checks[0].run]).current_dir(root.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    match checks[0].report.as_deref().unwrap() {
        "stdout" => String::from_utf8(output.stdout).unwrap(),
        path => fs::read_to_string(root.path().join(path)).unwrap(),
    }
}

#[test]
#[ignore = "needs pytest"]
fn pytest_goes_on_after_a_failure_and_an_import_error() {
    let report = report_of(&[
        ("my api/pytest.ini", "[pytest]\naddopts = -x"),
        ("my api/shop.py", ""),
        ("my api/tests/test_a.py", "import missing"),
        (
            "my api/tests/test_b.py",
            "import shop\ndef test_first(): assert 0\ndef test_last(): pass",
        ),
    ]);
    assert!(report.contains("name=\"test_last\""), "{report}");
}

#[test]
#[ignore = "needs npm"]
fn node_prints_tap() {
    let test = "require('node:test')('rounds', () => { throw 1 })";
    let report =
        report_of(&[("package.json", &package("node --test a.test.js")), ("a.test.js", test)]);
    assert!(report.contains("not ok 1 - rounds"), "{report}");
}
