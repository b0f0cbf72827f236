use harness_core::{PathSet, Workspace, evidence::View};

use crate::repo::Repo;

const NONE: [&str; 0] = [];

/// Old rules of every kind, with a file that each hides.
const OLD: &str = r"put .gitignore '\0357\0273\0277*.log\r\n/out/'; put 'a[1]/.gitignore' '*.tmp\n/only\n!keep.log\nx/y'
    put src/code; commit; put .git/info/exclude private; put own/.gitignore '*'
    put ../global '*.swp'; git config core.excludesFile ../global
    put a.log; put out/a; put private; put own/a; put a.swp; put 'a[1]/d/b.tmp'; put 'a[1]/only'; put 'a[1]/x/y'";

#[test]
fn files_hidden_by_newer_rules_are_part_of_the_change() {
    for (hide, also) in [
        ("echo new >> .gitignore", Some(".gitignore")),
        ("echo new >> .gitignore; commit", Some(".gitignore")),
        ("echo new >> .git/info/exclude", Some(".git/info/exclude")),
        ("echo new >> ../global", None),
        ("put ../other new; git config core.excludesFile ../other", None),
        ("put src/.gitignore '*'", Some("src/.gitignore")),
        ("put src/new/.gitignore '*'", Some("src/new/.gitignore")),
    ] {
        let repo = Repo::new(OLD);
        assert_eq!(repo.changed(), NONE);
        repo.sh(&format!("put src/new/code; put src/new/b.log; put src/new/__pycache__/c; {hide}"));
        assert_eq!(
            repo.changed(),
            Vec::from_iter(also.into_iter().chain(["src/new/code"])),
            "{hide}"
        );
    }
}

#[test]
fn old_rules_keep_their_place_and_their_exceptions() {
    let repo = Repo::new(OLD);
    repo.sh("put 'a[1]/keep.log'; put 'a[1]/d/only'; put 'a[1]/d/x/y'; put b.tmp
        put 'a[1]/.gitignore' '*'; echo b.tmp >> .gitignore");
    let shown = ["a[1]/.gitignore", "a[1]/d/only", "a[1]/d/x/y", "a[1]/keep.log", "b.tmp"];
    assert_eq!(repo.changed()[1..], shown);
}

#[test]
fn a_changed_exclude_file_can_be_read() {
    let repo = Repo::new("put a; commit; git worktree add -q ../linked; cd ../linked");
    repo.sh("put '../my repo/.git/info/exclude' secret");
    let now = repo.snapshot();
    let file = now.get(".git/info/exclude").unwrap();
    assert_eq!(
        repo.workspace.read(&[(&file.path, &file.blob)]).unwrap(),
        [Some(b"secret\n".into())]
    );
}

#[test]
fn a_task_can_ignore_its_build_folder() {
    let repo = Repo::new("put a; commit");
    repo.sh("put .gitignore build/; commit");
    assert_eq!(repo.changed(), [".gitignore"]);
    repo.sh("put build/out.o");
    let view = View { without: PathSet::new(["build"]), ..View::default() };
    assert_eq!(repo.changed_in(&view), [".gitignore"]);
}

#[test]
fn upstreams_new_rules_are_not_the_tasks() {
    let repo = Repo::new("put a; commit; git checkout -qb task");
    repo.sh("put mine; commit; git checkout -q main; put .gitignore gen/; commit upstream
        git checkout -q task; git rebase -q main; put gen/code");
    assert_eq!(repo.changed(), ["mine"]);
}

#[test]
fn caches_are_listed_and_left_out_but_a_marker_makes_none() {
    let repo = Repo::new("put Cargo.toml; put node_modules/tracked; commit");
    repo.sh("put p/__pycache__/a.pyc; put .pytest_cache/.gitignore '*'; put web/node_modules/a/b
        put a.egg-info/PKG; put .coverage; put target/CACHEDIR.TAG; put target/debug/a
        for env in e p/env; do put $env/pyvenv.cfg; put $env/bin/python; put $env/lib/a.py; done");
    assert_eq!(repo.changed(), NONE);
    let caches = ".coverage .pytest_cache a.egg-info e p/__pycache__ p/env target web/node_modules";
    assert_eq!(repo.snapshot().caches.join(" "), caches);

    repo.sh("put s/pyvenv.cfg; put s/bin/python; put s/code.py; put t/target/CACHEDIR.TAG
        put t/target/m/code.rs; put node_modules/tracked new");
    let changed = repo.changed();
    for path in ["s/code.py", "t/target/m/code.rs", "node_modules/tracked"] {
        assert!(changed.contains(&path.into()), "{path}: {changed:?}");
    }
}
