//! A scratch repository, driven by shell lines.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use harness_core::{
    Workspace,
    evidence::{Origin, Snapshot, View},
};
use harness_evidence::GitWorkspace;
use tempfile::TempDir;

const PRELUDE: &str = "set -e
commit() { git add -A; git commit -qm \"${1:-work}\"; }
put() { mkdir -p -- \"$(dirname -- \"$1\")\"; printf '%b\\n' \"${2:-$1}\" > \"$1\"; }
";

const CONFIG: &str = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main
[protocol \"file\"]\nallow = always\n[maintenance]\nauto = false\n";

pub struct Repo {
    pub root: PathBuf,
    pub workspace: GitWorkspace,
    /// Where the task began.
    pub origin: Origin,
    home: TempDir,
}

impl Repo {
    /// Runs `setup` in a new repository, and starts a task in the folder where that ends.
    pub fn new(setup: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join(".gitconfig"), CONFIG).unwrap();
        let script = format!("git init -q 'my repo'; cd 'my repo'\n{setup}\npwd");
        let printed = succeed(shell(home.path(), home.path(), &script).output().unwrap());
        let workspace = GitWorkspace::discover(printed.lines().last().unwrap().as_ref()).unwrap();
        let origin = workspace.origin(None).unwrap();
        Self { root: workspace.root().into(), workspace, origin, home }
    }

    pub fn sh(&self, script: &str) -> String {
        self.sh_in(&self.root, Vec::new(), script)
    }

    pub fn sh_in(&self, dir: &Path, variables: Vec<(String, String)>, script: &str) -> String {
        succeed(shell(self.home.path(), dir, script).envs(variables).output().unwrap())
    }

    pub fn snapshot(&self) -> Snapshot {
        self.workspace.snapshot(&self.origin, &View::default()).unwrap()
    }

    /// The paths of the task's change.
    pub fn changed(&self) -> Vec<String> {
        self.changed_in(&View::default())
    }

    pub fn changed_in(&self, view: &View) -> Vec<String> {
        let base = self.workspace.base(&self.origin, view).unwrap();
        let now = self.workspace.snapshot(&self.origin, view).unwrap();
        base.files.diff(&now).into_iter().map(|change| change.path).collect()
    }

    /// Commits everything, and checks that git found the same content as the snapshot did.
    #[track_caller]
    pub fn assert_survives_commit(&self) {
        let before = self.snapshot();
        self.sh("git add -A");
        assert_eq!(before.diff(&self.snapshot()), [], "adding changed the content");
        self.sh("git commit -q --allow-empty -m all");
        let origin = self.workspace.origin(None).unwrap();
        let base = self.workspace.base(&origin, &View::default()).unwrap();
        assert_eq!(before.diff(&base.files), [], "the commit holds other content");
        assert_eq!(before.id(), self.snapshot().id());
    }

    /// Every path under `.git`, with the checksum of each file.
    pub fn git_dir(&self) -> String {
        self.sh("find .git | sort; find .git -type f -exec cksum {} + | sort")
    }
}

/// Runs one test of this binary in a process of its own.
pub fn child(test: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([test, "--exact", "--include-ignored", "--nocapture", "--quiet"]);
    command
}

pub fn succeed(output: Output) -> String {
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{out}{err}");
    out.trim_end().into()
}

fn shell(home: &Path, dir: &Path, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("{PRELUDE}{script}")).current_dir(dir).env_clear();
    command.env("HOME", home).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
    let kept = |name: &str| {
        name == "PATH" || ["PIP_", "RUSTUP_", "SSL_"].iter().any(|start| name.starts_with(start))
    };
    command.envs(env::vars().filter(|(name, _)| kept(name)));
    command
}
