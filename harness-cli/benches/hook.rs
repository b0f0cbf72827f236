//! Whole-process time of `harness hook claude`. Commands reach it as text, and none is run.

use std::{
    error::Error,
    fs::{self, File},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use harness::{Contract, Criterion, Harness, Kind};
use serde_json::json;
use tempfile::TempDir;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const POLICY: &str = "[checks.test]\nrun = 'true'\n";
const RUNS: usize = 200;

fn repository(policy: &str, events: usize) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("harness.toml"), policy)?;
    let setup = "git init -q && git add -A && git -c user.name=dev -c user.email=dev@example.invalid commit -qm one";
    Command::new("sh").args(["-c", setup]).current_dir(&folder).status()?;
    if events > 0 {
        let harness = Harness::open(&folder)?;
        let contract = Contract::new(Kind::Feature, "A page", "There is none").scope(["page"]);
        let task =
            harness.start(contract.criterion(Criterion::new("It is there").check("test")))?;
        for _ in 1..events {
            let noted = harness.execute(task.id(), harness::Command::Note("seen".into()))?;
            assert!(noted.refusals.is_empty());
        }
    }
    Ok(folder)
}

fn time(root: &Path, command: &str) -> Result<Duration> {
    let payload = root.join(".git/payload");
    fs::write(&payload, json!({ "cwd": root, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": command } }).to_string())?;
    let mut hook = Command::new(
        std::env::var("HARNESS_BINARY").unwrap_or(env!("CARGO_BIN_EXE_harness").into()),
    );
    hook.args(["hook", "claude"])
        .env_remove("LD_LIBRARY_PATH")
        .stdin(File::open(payload)?)
        .stdout(Stdio::null());
    let start = Instant::now();
    assert!(hook.status()?.success());
    Ok(start.elapsed())
}

fn main() -> Result<()> {
    let domain = |n| format!("[domains.d{n}]\npaths = ['services/s{n}/**']\nrisk = 'high'\n");
    let domains = POLICY.to_owned() + &(0..200).map(domain).collect::<String>();
    let cases = [
        ("plain", repository(POLICY, 0)?),
        ("10,000 events", repository(POLICY, 10_000)?),
        ("200 domains", repository(&domains, 0)?),
        ("200 domains and a task", repository(&domains, 1)?),
    ];
    for command in ["git status", "git push --force", "cargo test", "echo x >> page"] {
        let mut samples = vec![Vec::new(); cases.len()];
        for _ in 0..RUNS {
            for ((_, folder), samples) in cases.iter().zip(&mut samples) {
                samples.push(time(folder.path(), command)?);
            }
        }
        print!("{command:<17}");
        for ((name, _), samples) in cases.iter().zip(&mut samples) {
            samples.sort();
            print!(" | {name}: {:.2?}", samples[RUNS / 2]);
        }
        println!();
    }
    for unit in [
        "$(",
        "a|",
        "a ",
        ">a ",
        "{a,b}",
        "rm *;",
        "git reset --hard;",
        "python -c a;",
        "cat <<a\n",
    ] {
        println!(
            "1 MiB of {unit:?}: {:.1?}",
            time(cases[0].1.path(), &unit.repeat((1 << 20) / unit.len()))?
        );
    }
    Ok(())
}
