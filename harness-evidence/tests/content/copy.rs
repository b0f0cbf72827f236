use std::env;

use harness_core::{Overlay, Scratch, Workspace, evidence::View};

use crate::repo::{Repo, child, succeed};

fn copy(repo: &Repo, overlay: &[(&str, Overlay)]) -> Box<dyn Scratch> {
    let base = repo.workspace.base(&repo.origin, &View::default()).unwrap();
    let overlay: Vec<_> =
        overlay.iter().map(|(path, with)| (path.to_string(), with.clone())).collect();
    repo.workspace.copy(&base, &overlay).unwrap()
}

fn run(repo: &Repo, copy: &dyn Scratch, script: &str) -> String {
    repo.sh_in(copy.root(), copy.env(), script)
}

#[test]
fn a_copy_holds_the_base_with_its_overlays() {
    let repo = Repo::new("git init -q ../lib; (cd ../lib; put code old; commit); git submodule -q add ../lib lib
        put code old; put gone; put test old; put run.sh; chmod +x run.sh; put swap; commit; git tag v1");
    repo.sh("put code new; put helper; rm gone swap; put swap/test; put test new
        (cd lib; put code new; commit); commit");
    let current = ["swap/test", "swap", "test", "gone"].map(|path| (path, Overlay::Current));
    let copy =
        copy(&repo, &[&current[..], &[("run.sh", Overlay::Text("echo ran".into()))]].concat());
    let seen =
        run(&repo, &*copy, "ls; cat code lib/code test swap/test; ./run.sh; git describe --tags");
    assert_eq!(seen.replace('\n', " "), "code lib run.sh swap test old old new swap/test ran v1");

    let root = copy.root().to_owned();
    drop(copy);
    assert!(!root.exists());
}

#[test]
fn nothing_is_written_through_a_link_or_outside_the_copy() {
    let repo = Repo::new(
        "put ../outside/file kept; ln -s \"$HOME/outside\" dir; ln -s \"$HOME/outside/file\" link; commit",
    );
    let text = || Overlay::Text("new".into());
    copy(&repo, &[("dir/file", text()), ("link", text())]);
    repo.sh("rm dir");
    copy(&repo, &[("dir/file", Overlay::Current)]);
    assert_eq!(repo.sh("cat ../outside/file"), "kept");
    let base = repo.workspace.base(&repo.origin, &View::default()).unwrap();
    assert!(repo.workspace.copy(&base, &[("../beside".into(), text())]).is_err());
}

#[test]
fn settings_and_dependencies_come_along_and_builds_do_not() {
    let repo = Repo::new(
        "put .gitignore '.env\\n_version.py\\n*.js\\ndist/*\\nvendor\\njunit.xml'; put app.ts; commit",
    );
    repo.sh("put app.ts new; put app.js new; put dist/all.py; put junit.xml
        put .env; put p/_version.py; put vendor/dep; put __pycache__/a.pyc");
    let seen =
        run(&repo, &*copy(&repo, &[]), "find -L . -name .git -prune -o -type f -print | sort");
    assert_eq!(
        seen.replace('\n', " "),
        "./.env ./.gitignore ./app.ts ./p/_version.py ./vendor/dep"
    );
}

#[test]
fn a_workspace_package_is_the_copys_own() {
    let repo = Repo::new(
        r#"put .gitignore dist; put packages/a/cli old
        put packages/a/package.json '{"name": "@my/a", "main": "dist/a.js"}'; commit"#,
    );
    repo.sh(
        "put node_modules/dep/index.js dep; put node_modules/.cache/built; put packages/a/cli new
        cd node_modules; mkdir @my .bin; ln -s ../../packages/a @my/a; ln -s ../@my/a/cli .bin/a",
    );
    let first = copy(&repo, &[]);
    let seen =
        run(&repo, &*first, "cd node_modules; test ! -e .cache; cat dep/index.js @my/a/cli .bin/a");
    assert_eq!((&*seen, first.unfaithful("npm test")), ("dep\nold\nold", None));

    repo.sh("put packages/a/dist/a.js");
    let second = copy(&repo, &[]);
    assert!(second.unfaithful("npm test").unwrap().contains("@my/a needs dist/a.js"));
    assert_eq!(second.unfaithful("npm run build && npm test"), None);
    drop((first, second));
    assert_eq!(repo.sh("cat node_modules/dep/index.js"), "dep");
}

#[test]
fn a_command_that_names_the_worktree_is_unfaithful() {
    let repo = Repo::new("put .gitignore vendor; commit; put vendor/tool");
    let (copy, root) = (copy(&repo, &[]), repo.root.display());
    for command in [
        format!("cd '{root}' && make"),
        format!("make \"-I{root}/src\""),
        format!("sh -c 'cat \"{root}/a\"'"),
    ] {
        assert!(copy.unfaithful(&command).unwrap().contains("absolute path"), "{command}");
    }
    for command in ["make test".into(), format!("'{root}/vendor/tool'"), format!("cat '{root}2/a'")]
    {
        assert_eq!(copy.unfaithful(&command), None, "{command}");
    }
}

#[test]
fn search_paths_lead_into_the_copy() {
    if let Some(root) = env::var_os("HARNESS_TEST_CHILD") {
        let workspace = harness_evidence::GitWorkspace::discover(root.as_ref()).unwrap();
        let base = workspace.base(&workspace.origin(None).unwrap(), &View::default()).unwrap();
        let copy = workspace.copy(&base, &[]).unwrap();
        let expected = format!("{}/src:/elsewhere", copy.root().display());
        let remapped = copy.env().into_iter().filter(|(_, value)| value.ends_with(&expected));
        return assert_eq!(
            Vec::from_iter(remapped.map(|(name, _)| name)),
            ["NODE_PATH", "PYTHONPATH"]
        );
    }
    let repo = Repo::new("put src/a.py; commit");
    let list = format!("{}/src:/elsewhere", repo.root.display());
    let mut test = child("copy::search_paths_lead_into_the_copy");
    test.env("HARNESS_TEST_CHILD", &repo.root).env("NODE_PATH", &list).env("PYTHONPATH", &list);
    assert!(succeed(test.output().unwrap()).contains("1 passed"));
}

#[test]
fn cargo_builds_each_copys_own_code_and_leaves_the_worktrees_cache() {
    let repo = Repo::new(
        r#"put Cargo.toml '[package]\nname = "app"\nedition = "2021"\n[workspace]'
        put src/main.rs 'fn main() { print!(include_str!("word")) }'; put src/word old; commit"#,
    );
    let with = |word: &str| copy(&repo, &[("src/word", Overlay::Text(word.into()))]);
    let cargo = format!("PATH=\"$(dirname '{}'):$PATH\" cargo run -q --offline", env!("CARGO"));
    let (first, second) = (with("first"), with("second"));
    let folder = first.env();
    assert_eq!([run(&repo, &*first, &cargo), run(&repo, &*second, &cargo)], ["first", "second"]);
    drop((first, second));
    let third = with("third");
    assert_eq!(run(&repo, &*third, &format!("{cargo}; ./target/debug/app")), "thirdthird");
    assert!(folder.iter().any(|(name, _)| name == "CARGO_TARGET_DIR"));
    assert_eq!(repo.sh("git status -s --ignored"), "!! .harness/");
}

fn installed(package: &str, venv: &str, how: &str) -> Repo {
    let repo = Repo::new(&format!(
        r#"put pyproject.toml '[project]\nname = "shop"\nversion = "1"'; put .gitignore build
        put {package}/__init__.py 'WORD = "old"'; put tests/show.py 'import shop; print(shop.WORD)'; commit"#
    ));
    repo.sh(&format!(
        "put {package}/__init__.py 'WORD = \"new\"'; python3 -m venv {venv}; {venv}/bin/pip install -q {how} ."
    ));
    repo
}

#[test]
#[ignore = "needs python3 and pip"]
fn editable_installs_lead_into_the_copy() {
    for (package, style) in
        [("src/shop", "__editable__.shop-1.pth"), ("shop", "__editable___shop_1_finder.py")]
    {
        let repo = installed(package, ".venv", "-e");
        assert_eq!(
            repo.sh(&format!(
                "test -f .venv/lib/*/site-packages/{style}; .venv/bin/python tests/show.py"
            )),
            "new"
        );
        let copy = copy(&repo, &[]);
        for (command, word) in [
            (".venv/bin/python tests/show.py", "old"),
            (". .venv/bin/activate && cd tests && python show.py", "old"),
            (".venv/bin/python -I tests/show.py", "new"),
            ("PYTHONPATH=tests .venv/bin/python tests/show.py", "new"),
        ] {
            assert_eq!(run(&repo, &*copy, command), word, "{package}: {command}");
            let cause = copy.unfaithful(command);
            let named = cause.as_ref().map(|cause| cause.contains("`shop` from the worktree"));
            assert_eq!(named, (word == "new").then_some(true), "{package}: {command}: {cause:?}");
        }
        run(&repo, &*copy, "put dev.txt '-e .'; put deps.txt pytest");
        for command in ["pip install -e .", "pip install -r dev.txt", "uv sync"] {
            assert!(copy.unfaithful(command).unwrap().contains("installs into"), "{command}");
        }
        assert_eq!(copy.unfaithful("pip install -r deps.txt"), None);
    }
}

#[test]
#[ignore = "needs python3 and pip"]
fn a_package_built_from_the_worktree_is_unfaithful() {
    let repo = installed("src/shop", ".venv", "pytest");
    let cause = copy(&repo, &[]).unfaithful(".venv/bin/pytest -q").unwrap();
    assert!(cause.contains("built from the worktree"), "{cause}");
}
