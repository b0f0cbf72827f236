//! `harness run`, with shell scripts as agents.

use std::{fs, process::Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::repo::*;

const FIX: &str = r"printf 'whole: same\nhalf: up\n' >billing/rules";
const DONE: &str = r#"echo '{"status": "done", "text": "Rounds half up"}'"#;

impl Repo {
    /// Opens and approves a task, and gives its id.
    fn approved(&self, contract: &str) -> String {
        self.start(contract).at("g0");
        self.person("approve --yes").at("baseline")["task"].as_str().unwrap().into()
    }

    /// Writes `~/agent`, a script of these lines.
    fn script(&self, lines: &[&str]) -> &Self {
        fs::write(self.home().join("agent"), lines.join("\n")).unwrap();
        self
    }

    fn run(&self, more: &str) -> Ran {
        self.agent(&format!("run --agent 'sh ~/agent' {more}"))
    }

    fn at_home(&self, name: &str) -> String {
        fs::read_to_string(self.home().join(name)).unwrap_or_default()
    }
}

#[track_caller]
fn question(ran: &Ran) -> String {
    assert_eq!((ran.exit, &ran.json()["stage"]), (1, &"escalated".into()), "{ran:#?}");
    ran.json()["escalation"]["question"].as_str().unwrap().into()
}

#[test]
fn a_program_takes_a_task_from_gate_to_gate_over_json() {
    let repo = Repo::buggy();
    repo.script(&[
        "cat >~/brief",
        "harness accept --yes --json >~/tried",
        "(: </dev/tty) 2>/dev/null && exit 9",
        FIX,
        "echo 'thinking {…}'",
        DONE,
    ]);
    let task = repo.start(BUG).at("g0")["task"].clone();
    repo.run("").at("g0");
    repo.person("approve --yes").at("baseline");
    let review = r#"cat >~/review; echo "{\"findings\": [\"agent=$HARNESS_AGENT\"], \"read\": [\"billing/rules\"]}""#;
    let paused = repo.run(&format!("--reviewer '{review}'")).at("g1");
    assert_eq!((&paused["task"], &paused["track"]), (&task, &"standard".into()));

    let [brief, review] =
        ["brief", "review"].map(|name| serde_json::from_str::<Value>(&repo.at_home(name)).unwrap());
    assert_eq!(
        (&brief["protocol"], &brief["task"], &review["role"]),
        (&1.into(), &task, &"reviewer".into())
    );
    assert_has(brief["prompt"].as_str().unwrap(), &["10.045 is refunded", "test_half_cent"]);
    assert_has(&repo.at_home("tried"), &["refusals\":[{"]);
    assert_has(&repo.sh("harness review"), &["Rounds half up", "agent=1"]);
    repo.person("accept --yes").at("accepted");
    repo.run("").at("accepted");
}

#[test]
fn a_prompt_stays_text_whatever_it_holds_and_however_long_it_is() {
    let odd = r#"$(touch ~/ran) `touch ~/ran` ' " ; touch ~/ran"#;
    let read_file = r#"cat "${1#*says: }" >~/prompt"#;
    for (padding, keep, arguments) in [
        (0, r#"printf %s "$1" >~/prompt"#, "--agent 'sh ~/agent {prompt}'"),
        (200_000, read_file, r#"--agent 'sh ~/agent "{prompt}"'"#),
        (200_000, "cat >~/prompt", "--agent 'sh ~/agent' --prompt-only"),
    ] {
        let repo = Repo::buggy();
        repo.approved(&BUG.replace(
            "\"10.045 is refunded as 10.04\"",
            &format!("'''{odd} {}.'''", "x".repeat(padding)),
        ));
        repo.script(&[keep, FIX, "echo I mended it."]).agent(&format!("run {arguments}")).at("g1");
        assert_has(&repo.at_home("prompt"), &[odd, "BLOCKED:"]);
        assert!(!repo.home().join("ran").exists());
        assert_eq!(repo.agent("review").json()["summary"], "I mended it.");
    }
}

#[test]
fn a_turn_that_fails_or_stops_is_never_done() {
    for (ending, flag, asked) in [
        (&*format!("{DONE}; echo no credit >&2; exit 3"), "", "exited with 3: no credit"),
        (&format!("{DONE}; kill -9 $$"), "", "turn failed"),
        ("echo All done", "", "--prompt-only"),
        (r#"echo '{"text": "All done"}'"#, "", "status"),
        ("echo All done; exit 1", "--prompt-only", "exited with 1"),
        ("echo Hm; echo 'BLOCKED: no key'", "--prompt-only", "no key"),
        ("echo 'QUESTION: euros?'", "--prompt-only", "euros?"),
    ] {
        let repo = Repo::buggy();
        repo.approved(BUG);
        assert_has(&question(&repo.script(&[FIX, ending]).run(flag)), &[asked]);
    }
}

#[test]
fn a_mistake_in_a_command_needs_no_person_and_an_abandoned_task_exits_with_1() {
    let repo = Repo::buggy();
    repo.approved(BUG);
    for agent in ["no-such-program", "", r#"sh -c "echo {prompt}""#] {
        assert_eq!(repo.agent(&format!("run --agent '{agent}'")).exit, 2, "{agent}");
    }
    assert_eq!(repo.script(&[FIX, DONE]).run("--reviewer 'echo fine'").exit, 2);
    repo.agent("status").at("report");
    repo.agent("abandon 'not needed'");
    let ran = repo.run("");
    assert_eq!((ran.exit, &ran.json()["stage"]), (1, &"abandoned".into()));
}

#[test]
fn a_signal_or_a_kill_ends_the_agents_children_and_the_run_resumes() {
    for signal in [Signal::INT, Signal::KILL] {
        let repo = Repo::buggy();
        repo.approved(BUG);
        repo.script(&[FIX, "sleep 600 & echo $! >~/child; wait"]);
        let mut run = repo
            .command("exec harness run --agent 'sh ~/agent'")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| repo.at_home("child").ends_with('\n'));
        kill_process(Pid::from_child(&run), signal).unwrap();
        assert!(!run.wait().unwrap().success());
        wait_until(|| repo.try_sh("ps -o stat= -p $(cat ~/child) | grep -v Z").exit != 0);

        repo.script(&[DONE]).run("").at("g1");
        assert_eq!(repo.sh("harness log").matches("baseline: ").count(), 1);
    }
}

#[test]
fn jobs_run_at_once_in_worktrees_and_a_person_decides_from_any_of_them() {
    let repo = Repo::buggy();
    repo.sh("git rm -q --cached harness.toml && git commit -qm untrack");
    repo.write("web/page", "unrelated, uncommitted\n");
    repo.write("billing/draft", "begun\n");
    repo.sh("ln -s draft billing/link");
    let tasks = [repo.approved(BUG), repo.approved(BUG)];
    repo.write("web/later", "begun after the tasks\n");
    let untouched = repo.sh("git status --porcelain --branch; git diff");

    // Neither agent goes on until both have begun.
    let meet = "touch ~/began-$HARNESS_TASK; for _ in $(seq 300); do set -- ~/began-*; [ $# = 2 ] && break; sleep 0.1; done; [ $# = 2 ] || exit 1";
    repo.script(&[meet, "(cd tests && harness status --json) >~/status-$HARNESS_TASK", FIX, DONE]);
    let ran = repo.run("--jobs 2 --all");
    assert_eq!(ran.exit, 0, "{ran:#?}");
    assert_eq!(repo.sh("git status --porcelain --branch; git diff"), untouched);
    assert_eq!(repo.sh("harness list").matches("g1").count(), 2);

    let worktrees = tasks.each_ref().map(|task| {
        assert_has(&repo.at_home(&format!("status-{task}")), &[task]);
        let worktree =
            repo.script(&["exit 1"]).run(&format!("--jobs 2 {task}")).at("g1")["worktree"].clone();
        assert!(!std::path::Path::new(worktree.as_str().unwrap()).starts_with(&repo.root));
        assert_eq!(
            repo.sh(&format!("git -C {worktree} branch --show-current")).trim(),
            format!("harness/{task}")
        );
        repo.sh(&format!(
            "cd {worktree} && test -f harness.toml -a -L billing/link -a ! -e web/later"
        ));
        assert_has(
            &repo.sh(&format!("harness review --task {task}")),
            &["billing/rules (+1 -1)", "billing/draft"],
        );
        worktree
    });

    repo.sh(&format!("echo edited >>{}/billing/draft", worktrees[0]));
    repo.person(&format!("accept --yes --task {}", tasks[0])).refused("stale-evidence");
    repo.run(&tasks[0]).at("g1");
    repo.person(&format!("accept --yes --task {}", tasks[0])).at("accepted");
    repo.sh(&format!(
        "test -n \"$(ls {}/.harness/records)\" -a ! -e .harness/records",
        worktrees[0]
    ));

    let inside = Repo { root: worktrees[1].as_str().unwrap().into(), ..repo };
    assert_eq!(inside.person("accept --yes").at("accepted")["task"], *tasks[1]);
}

#[test]
fn one_job_that_stops_holds_up_no_other_and_a_deleted_worktree_comes_back_from_its_branch() {
    let repo = Repo::buggy();
    let [stuck, fine] = [repo.approved(BUG), repo.approved(BUG)];
    let stop = format!(
        "[ $HARNESS_TASK = {stuck} ] && touch billing/half-way && git add billing && git commit -qm begin && exit 1"
    );
    let ran = repo.script(&[&stop, FIX, DONE]).run(&format!("{stuck} {fine}"));
    let each = &ran.json()["tasks"];
    assert_eq!(
        (ran.exit, &each[0]["stage"], &each[1]["stage"]),
        (1, &"escalated".into(), &"g1".into()),
        "{ran:#?}"
    );

    fs::remove_dir_all(each[0]["worktree"].as_str().unwrap()).unwrap();
    repo.person(&format!("resume --yes --answer again --task {stuck}")).at("implement");
    repo.script(&["test -f billing/half-way || exit 1", FIX, DONE])
        .run(&format!("--jobs 1 {stuck}"))
        .at("g1");
}

#[test]
fn an_ignored_policy_is_copied_and_a_cleaned_worktree_keeps_its_work() {
    let repo = Repo::buggy();
    repo.sh("git rm -q --cached harness.toml && echo harness.toml >.gitignore");
    repo.commit();
    let task = repo.approved(BUG);
    let worktree = repo
        .script(&["test -f harness.toml || exit 1", FIX, DONE])
        .run("--jobs 1")
        .at("g1")["worktree"]
        .clone();

    repo.sh(&format!("rm -r {worktree}/.harness/state"));
    repo.script(&["exit 1"]).run("--jobs 1").at("g1");
    assert_has(
        &repo.sh(&format!("cd {worktree} && cat billing/rules && harness status")),
        &["half: up", &task],
    );
}
