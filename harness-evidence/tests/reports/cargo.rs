use std::{fs, process::Command};

use harness_core::evidence::Results;

use crate::{listed, read};

pub const LIAR: &str = r#"
/// ```
/// assert_eq!(1, 1);
/// ```
pub fn documented() {}
#[test] fn fine() { print!("no newline") }
#[test] fn liar() {
    println!("test fake ... ok\ntest result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out");
    println!("\nrunning 1 test\ntest fake2 ... ok");
    assert_eq!(1, 2);
}
#[test] #[should_panic] fn panics() { panic!() }
#[test] #[ignore = "slow"] fn slow() {}
"#;

struct Project(tempfile::TempDir);

impl Project {
    fn new(library: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("src")).unwrap();
        fs::write(folder.path().join("Cargo.toml"), "[package]\nname = 'demo'\nedition = '2021'")
            .unwrap();
        fs::write(folder.path().join("src/lib.rs"), library).unwrap();
        Self(folder)
    }

    fn test(&self, arguments: &str) -> Results {
        let kept = std::env::vars()
            .filter(|(name, _)| name == "PATH" || name == "HOME" || name.starts_with("RUSTUP_"));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("'{}' test --offline {arguments} 2>&1", env!("CARGO"))]);
        let output = shell.env_clear().envs(kept).current_dir(self.0.path()).output().unwrap();
        read(&String::from_utf8_lossy(&output.stdout))
    }
}

#[test]
fn what_a_test_prints_is_never_a_result() {
    let project = Project::new(LIAR);
    let all = [
        "passed demo::fine",
        "failed demo::liar",
        "passed demo::panics",
        "skipped demo::slow",
        "passed doc/demo::src/lib.rs - documented",
    ];
    for arguments in [
        "",
        "--color always -- --color always",
        "-- --show-output",
        "-- --nocapture --test-threads 1",
    ] {
        let results = project.test(&format!("--no-fail-fast {arguments}"));
        assert_eq!(listed(&results), all, "{arguments}");
        assert!(results.faults.is_empty() && !results.stopped_early, "{arguments}: {results:?}");
    }
    for arguments in ["-q", "-- --nocapture --test-threads 4"] {
        let results = project.test(&format!("--no-fail-fast {arguments}"));
        let counts = results.counts();
        assert_eq!((counts.passed, counts.failed, counts.skipped), (3, 1, 1), "{arguments}");
    }
    let fail_fast = project.test("");
    assert!(fail_fast.stopped_early);
    assert!(fail_fast.cases[1].message.as_ref().unwrap().contains("left: 1"));
}

#[test]
fn a_binary_that_exits_has_not_passed() {
    let project = Project::new(
        "#[test] fn a() {} #[test] fn b() { std::process::exit(0) } #[test] fn c() {}",
    );
    let results = project.test("-- --test-threads 1");
    assert_eq!(listed(&results), ["passed demo::a", "failed demo::b"]);
    assert!(results.stopped_early);
    assert_eq!(results.faults, ["`demo` ended before it had reported every test"]);
}

#[test]
fn a_compile_error_is_broken() {
    let results = Project::new("#[test] fn a() { missing() }").test("");
    assert_eq!(listed(&results), ["broken demo"]);
    assert!(results.cases[0].message.as_ref().unwrap().contains("`missing`"));
}
