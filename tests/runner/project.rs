//! A repository with one bug, and the people and agents who work on it.

use std::{fs, path::Path, process};

use harness::{
    AgentError, Brief, Cause, Command, Contract, Criterion, Event, Harness, Kind, Pause, Person,
    Reply, Report, Result, TaskId,
};

/// Fails, with a time, an address and a temporary path that differ each run, until the refund is right.
const TEST: &str = r#"got=$(cat src/refund); echo 1..1
[ "$got" = 10.05 ] && { echo "ok 1 - half_cent"; exit; }
echo "not ok 1 - half_cent"; echo "  ---"
echo "  message: got $got in 0.$$s at 0x$$ under /tmp/run-$$/x"; echo "  ..."; exit 1
"#;

pub struct Project {
    pub dir: tempfile::TempDir,
    pub harness: Harness,
    pub task: TaskId,
}

pub fn contract() -> Contract {
    Contract::new(Kind::Bug, "Refunds round down", "10.045 is refunded as 10.04")
        .scope(["src/**", "docs/**"])
        .criterion(Criterion::new("Half cents round up").check("test").tests(["half_cent"]))
}

impl Project {
    /// A task that has just been opened, under a policy that begins with these lines.
    pub fn opened(policy: &str, contract: Contract) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let policy = format!("{policy}\n[checks.test]\nrun = 'sh test.sh'\nreport = 'stdout'\n");
        for (path, text) in [("harness.toml", &*policy), ("test.sh", TEST), ("src/refund", "10.04")]
        {
            write(dir.path(), path, text);
        }
        let script = "git init -qb main && git add . && git -c user.name=dev -c user.email=dev@example.invalid commit -qm start";
        let mut shell = process::Command::new("sh");
        shell
            .args(["-c", script])
            .current_dir(&dir)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        assert!(shell.status().unwrap().success());
        let harness = Harness::open(&dir).unwrap();
        let task = harness.start_with(contract, &Default::default()).unwrap().id().clone();
        Self { dir, harness, task }
    }

    /// The same, past G0.
    pub fn approved(policy: &str) -> Self {
        let project = Self::opened(policy, contract());
        project.execute(Command::Approve(lead()));
        project
    }

    #[track_caller]
    pub fn execute(&self, command: Command) {
        self.harness.execute(&self.task, command).unwrap().into_result().unwrap();
    }

    /// Drives the task with an agent that takes each turn with `turn`, counting from 1.
    pub fn drive(&self, mut turn: impl FnMut(u32, &Brief) -> Reply + Send) -> Result<Pause> {
        let mut turns = 0;
        let agent = |brief: &Brief| {
            turns += 1;
            assert!(turns < 20, "the runner never stops");
            Ok(turn(turns, brief))
        };
        self.harness.runner(agent).drive(&self.task)
    }

    /// The steps in the journal, a word for each.
    pub fn steps(&self) -> String {
        let events =
            self.harness.log(&self.task, 0).unwrap().into_iter().flat_map(|entry| entry.events);
        let words = events.filter_map(|event| match event {
            Event::Baselined { .. } => Some("baseline"),
            Event::Turned { .. } => Some("turn"),
            Event::Amended(_) => Some("amend"),
            Event::Verified { passed, .. } => Some(if passed { "pass" } else { "fail" }),
            Event::Reviewed(_) => Some("review"),
            Event::Reported(_) => Some("report"),
            _ => None,
        });
        Vec::from_iter(words).join(" ")
    }
}

pub fn lead() -> Person {
    Person::asserted("lead")
}

pub fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

/// A turn that sets the refund, and says that it is done.
pub fn refund(brief: &Brief, amount: &str) -> Reply {
    write(&brief.root, "src/refund", amount);
    Reply::done(format!("It is {amount} now"))
}

pub fn fixer(brief: &Brief) -> Result<Reply, AgentError> {
    Ok(refund(brief, "10.05"))
}

pub fn no_turn(_: u32, brief: &Brief) -> Reply {
    panic!("the agent was asked to work at {}", brief.stage)
}

#[track_caller]
pub fn at_gate(pause: Result<Pause>, gate: &str) -> Box<Report> {
    match pause {
        Ok(Pause::AtGate(report)) if report.status.summary.stage == gate => report,
        other => panic!("not at {gate}: {other:#?}"),
    }
}

#[track_caller]
pub fn escalated(pause: Result<Pause>, cause: Cause) -> String {
    match pause {
        Ok(Pause::Escalated(asked)) if asked.cause == cause => asked.question,
        other => panic!("not escalated for {cause}: {other:#?}"),
    }
}
