use harness_core::{
    Workspace,
    evidence::{Base, View},
};

use crate::repo::Repo;

/// A clone of `../up`, which stands for other people's repository.
const CLONE: &str = "git init -q ../up; cd ../up; put shared '1\\n2\\n3\\n4\\n5'; commit
    git config receive.denyCurrentBranch updateInstead; git clone -q . ../clone; cd ../clone";
const UPSTREAM_MOVES: &str =
    "(cd ../up; put theirs; put shared '1\\n2\\n3\\n4\\nup'; commit); git fetch -q";

fn base(repo: &Repo) -> Base {
    repo.workspace.base(&repo.origin, &View::default()).unwrap()
}

fn shared_at_base(repo: &Repo) -> String {
    let base = base(repo);
    let read = repo.workspace.read(&[("shared", &base.files.get("shared").unwrap().blob)]).unwrap();
    let text = String::from_utf8(read[0].clone().unwrap()).unwrap();
    let copy = repo.workspace.copy(&base, &[]).unwrap();
    assert_eq!(repo.sh_in(copy.root(), copy.env(), "cat shared; git status -s"), text.trim_end());
    text.replace('\n', " ")
}

#[test]
fn the_tasks_own_commits_never_move_the_base() {
    for start in ["true", "git checkout -qb task"] {
        let repo = Repo::new(&format!("{CLONE}; {start}"));
        for (step, commits) in [
            ("put a; put b; git add a; git commit -qm a", 1),
            ("commit b", 2),
            ("git commit -q --amend -m other", 2),
            ("git reset -q --soft HEAD~2; commit squashed", 1),
            ("git push -q origin HEAD:main", 1),
            ("git checkout -q main; git pull -q", 1),
        ] {
            repo.sh(step);
            assert_eq!(repo.changed(), ["a", "b"], "{start}; {step}");
            assert_eq!(base(&repo).commits.len(), commits, "{start}; {step}");
        }
    }
}

#[test]
fn upstreams_files_are_not_the_tasks() {
    let earlier = "git checkout -qb task; put shared 'early\\n2\\n3\\n4\\n5'; commit earlier";
    for (start, first) in [("true", "1"), ("git checkout -qb task", "1"), (earlier, "early")] {
        for join in ["git rebase -q origin/main", "git merge -q origin/main"] {
            let repo = Repo::new(&format!("{CLONE}; {start}"));
            repo.sh(&format!("put mine; commit; {UPSTREAM_MOVES}"));
            assert_eq!(base(&repo).revision, repo.origin.commit, "fetching moves nothing");
            for step in [join, "git push -q origin HEAD:main"] {
                repo.sh(step);
                assert_eq!(repo.changed(), ["mine"], "{start}; {join}; {step}");
                assert_eq!(shared_at_base(&repo), format!("{first} 2 3 4 up "));
            }
            let commits = if join.contains("merge") { 2 } else { 1 };
            assert_eq!(base(&repo).commits.len(), commits, "{start}; {join}");
        }
    }
}

#[test]
fn a_conflict_is_refused_midway_and_its_resolution_is_the_tasks() {
    for (act, finish) in [("rebase", "git rebase --continue"), ("merge", "git commit -qm m")] {
        let repo = Repo::new(&format!(
            "{CLONE}; git checkout -qb task; put shared '1\\n2\\n3\\n4\\nme'; commit me"
        ));
        repo.sh(&format!("{UPSTREAM_MOVES}; git {act} origin/main || true"));
        let error = repo.workspace.base(&repo.origin, &View::default()).unwrap_err();
        assert!(error.problems()[0].hint.contains(&format!("git {act} --abort")), "{error}");
        repo.sh(&format!("put shared resolved; git add shared; {finish}"));
        assert_eq!(repo.changed(), ["shared"]);
        assert_eq!(shared_at_base(&repo), "1 2 3 4 up ");
    }
}

#[test]
fn upstream_is_the_base_branch() {
    let remote = "refs/remotes/origin";
    for (setup, expected) in [
        (format!("{CLONE}; git checkout -qb task"), format!("refs/heads/main {remote}/main")),
        (CLONE.into(), format!("{remote}/main")),
        ("put a; commit".into(), String::new()),
        (
            "put a; commit; git branch -m master; git checkout -qb t".into(),
            "refs/heads/master".into(),
        ),
        (
            "put a; commit; git branch -m dev; git clone -q . ../c; cd ../c".into(),
            format!("{remote}/dev"),
        ),
    ] {
        assert_eq!(Repo::new(&setup).origin.upstream.join(" "), expected, "{setup}");
    }
}

#[test]
fn an_earlier_base_must_be_an_ancestor() {
    let mut repo = Repo::new(
        "put a; commit; git checkout -qb side; put s; commit
        git checkout -qb task main; put b; commit; put c; commit",
    );
    let earlier = |repo: &Repo| -> Vec<_> {
        repo.workspace.earlier(&repo.origin).unwrap().into_iter().map(|c| c.path).collect()
    };
    assert_eq!(earlier(&repo), ["b", "c"]);
    repo.origin = repo.workspace.origin(Some("HEAD~1")).unwrap();
    assert_eq!((earlier(&repo), repo.changed()), (vec!["b".into()], vec!["c".into()]));
    for (name, fault) in
        [("side", "not an ancestor"), ("nope", "not a commit"), ("--all", "not a commit")]
    {
        let error = repo.workspace.origin(Some(name)).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
}

#[test]
fn a_task_can_begin_before_the_first_commit() {
    let repo = Repo::new("put a; put .gitignore '*.log'; put a.log");
    assert_eq!(repo.origin.commit, None);
    repo.sh("commit");
    assert_eq!(repo.changed(), [".gitignore", "a"]);
    assert_eq!(base(&repo).commits, [repo.sh("git rev-parse HEAD")]);
    let copy = repo.workspace.copy(&base(&repo), &[]).unwrap();
    assert_eq!(repo.sh_in(copy.root(), copy.env(), "ls"), "");
}

#[test]
fn a_base_that_is_gone_is_named() {
    let repo = Repo::new("put a; commit");
    repo.sh("git commit -q --amend -m other; git reflog expire --expire=now --all; git prune");
    let error = repo.workspace.base(&repo.origin, &View::default()).unwrap_err();
    assert!(error.to_string().contains("no longer in this repository"), "{error}");
}
