use std::sync::Mutex;

use harness_core::{
    PathSet, Result,
    evidence::{Blob, Check, CheckRun, File, Mode, Outcome::*, Snapshot},
};
use harness_evidence::{Progress, Schedule};

use crate::{Project, check};

fn named(name: &str, command: &str, needs: &[&str], inputs: &[&str]) -> Check {
    let needs = needs.iter().map(|need| (*need).to_owned()).collect();
    Check { needs, inputs: PathSet::new(inputs), ..Check::new(name, command) }
}

/// The results, and the names of the checks that were started.
fn run(
    checks: &[Check],
    wanted: &[&str],
    edited: &str,
    earlier: &[CheckRun],
) -> Result<(Vec<CheckRun>, String)> {
    let paths = ["app/a.rs", "core/a.rs", "core2/a.py", "docs/a.md", "docs/api.yaml", "Cargo.lock"];
    let file = |path: &str| {
        let blob = Blob { mode: Mode::File, id: (path == edited).to_string() };
        File { path: path.into(), blob, tracked: true }
    };
    let schedule = Schedule {
        checks,
        wanted,
        content: &Snapshot::new(paths.map(file).into()),
        inert: &PathSet::new(["docs"]),
        earlier: &earlier.iter().collect::<Vec<_>>(),
        jobs: 4,
    };
    let (project, started) = (Project::new(&[]), Mutex::new(Vec::new()));
    let runs = schedule.run(&project.executor(), &project.site(), &|progress| {
        if let Progress::Started(check) = progress {
            started.lock().unwrap().push(check.name.clone());
        }
    })?;
    let mut started = started.into_inner().unwrap();
    started.sort();
    Ok((runs, started.join(" ")))
}

#[test]
fn only_what_an_edit_reaches_runs_again() {
    let mut checks = [
        named("app", "true", &["core"], &["app", "app/*.rs", "docs/api.yaml"]),
        named("core", "true", &[], &["core"]),
        named("py", "true", &[], &["**/*.py"]),
        named("whole", "true", &[], &[]),
    ];
    let wanted = ["whole", "py", "app"];
    let (first, _) = run(&checks, &wanted, "", &[]).unwrap();
    assert!(first.iter().map(|run| &run.name).eq(checks.iter().map(|check| &check.name)));
    for (edited, again) in [
        ("", ""),
        ("docs/a.md", ""),
        ("docs/api.yaml", "app whole"),
        ("app/a.rs", "app whole"),
        ("core/a.rs", "app core whole"),
        ("core2/a.py", "py whole"),
        ("Cargo.lock", "app core py whole"),
    ] {
        let (runs, started) = run(&checks, &wanted, edited, &first).unwrap();
        assert_eq!(started, again, "{edited}");
        assert!(runs.iter().all(|run| run.reused != again.contains(&run.name)));
    }
    assert_eq!(run(&checks, &["core"], "app/a.rs", &first).unwrap().1, "");
    checks[1].run = ":".into();
    assert_eq!(run(&checks, &wanted, "", &first).unwrap().1, "app core");
}

#[test]
fn another_tool_version_prevents_reuse() {
    let tool = Project::new(&[("version", "1")]);
    let tools = vec![format!("cat '{}/version'", tool.path().display())];
    let checks = [Check { tools, ..Check::new("a", "true") }];
    let (first, _) = run(&checks, &["a"], "", &[]).unwrap();
    assert_eq!(run(&checks, &["a"], "", &first).unwrap().1, "");
    tool.write("version", "2");
    assert_eq!(run(&checks, &["a"], "", &first).unwrap().1, "a");
}

#[test]
fn a_failed_need_holds_back_all_behind_it() {
    let checks = [
        named("c", "true", &["b"], &[]),
        named("b", "true", &["a"], &[]),
        Check::new("a", "false"),
    ];
    let (runs, started) = run(&checks, &["c"], "", &[]).unwrap();
    assert_eq!(runs.iter().map(|run| run.outcome).collect::<Vec<_>>(), [NotRun, NotRun, Failed]);
    assert_eq!(runs[1].reason.as_deref(), Some("it needs `a`, which did not pass (failed)"));
    assert_eq!(started, "a");
}

#[test]
fn checks_run_together_unless_they_share_a_report() {
    let pair = |command: &str, reports: [&str; 2]| {
        let one = |me: &str, other, report| Check {
            name: me.into(),
            timeout: Some(std::time::Duration::from_secs(30)),
            ..check(
                &format!("{command} && printf '1..1\\nok 1\\n' > out/ME.tap")
                    .replace("ME", me)
                    .replace("OTHER", other),
                report,
            )
        };
        let checks = [one("a", "b", reports[0]), one("b", "a", reports[1])];
        let (runs, _) = run(&checks, &["a", "b"], "", &[]).unwrap();
        assert!(runs.iter().all(|run| run.outcome == Passed), "{runs:#?}");
    };
    pair("touch ME; until [ -f OTHER ]; do sleep 0.01; done", ["out/a.tap", "out/b*.tap"]);
    for reports in [["out/a.tap", "**/*.tap"], ["out", "out/b.tap"]] {
        pair("mkdir -p out && mkdir lock && sleep 0.2 && rmdir lock", reports);
    }
}

#[test]
fn a_cycle_and_an_unknown_name_are_named() {
    let checks = [named("a", "true", &["b"], &[]), named("b", "true", &["a"], &[])];
    let error = |wanted| run(&checks, &[wanted], "", &[]).unwrap_err().to_string();
    assert_eq!(error("a"), "checks need each other: a -> b -> a");
    assert_eq!(error("z"), "there is no check `z`");
}
