//! What `go test -json` prints. A test and each of its subtests are cases, as Go counts them.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
};

use harness_core::evidence::{Format, Results, TestCase, TestStatus};
use serde::Deserialize;

use super::{
    LineReader,
    cases::{self, Message},
};

pub(super) fn recognises(line: &str) -> bool {
    (line.starts_with('{') && line.contains("\"Action\"") && event(line).is_some())
        || unbuilt(line).is_some()
}

fn event(line: &str) -> Option<Event<'_>> {
    serde_json::from_str(line).ok()
}

/// The package in `FAIL package [build failed]`, which is not JSON before Go 1.24.
fn unbuilt(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("FAIL")?.trim();
    rest.strip_suffix(" [build failed]").or(rest.strip_suffix(" [setup failed]"))
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event<'a> {
    action: &'a str,
    #[serde(default, borrow)]
    package: Cow<'a, str>,
    #[serde(default, borrow)]
    test: Cow<'a, str>,
    #[serde(default, borrow)]
    output: Cow<'a, str>,
    failed_build: Option<String>,
}

#[derive(Default)]
struct Package {
    /// Tests that have begun and not ended, with what they printed.
    running: BTreeMap<String, Message>,
    ended: BTreeMap<String, (TestStatus, Option<String>)>,
    /// Whether it has printed something since it last ended.
    is_open: bool,
    panicked: bool,
    failed: bool,
    unbuilt: Option<TestCase>,
}

impl Package {
    fn end_test(&mut self, test: &str, status: TestStatus) {
        let message = self.running.remove(test).filter(|_| status.is_failure());
        let (known, why) = self.ended.entry(test.into()).or_insert((status, None));
        *known = cases::retried(*known, status);
        *why = why.take().or(message.and_then(|mut message| message.take()));
    }

    fn report(mut self, name: &str, results: &mut Results) {
        if let Some(case) = self.unbuilt {
            return results.cases.push(case);
        }
        // A benchmark that passes has no event of its own.
        self.running.retain(|test, _| !test.starts_with("Benchmark"));
        let unfinished: Vec<_> = self.running.keys().cloned().collect();
        unfinished.iter().for_each(|test| self.end_test(test, TestStatus::Failed));
        if self.is_open || !unfinished.is_empty() || (self.failed && self.panicked) {
            results.faults.push(format!("`{name}` ended before it had reported every test"));
            results.stopped_early = true;
        } else if self.failed && !self.ended.values().any(|(status, _)| status.is_failure()) {
            results.faults.push(format!("`{name}` failed outside its tests"));
        }
        let case = |(test, (status, message)): (String, _)| TestCase {
            id: format!("{name}::{test}"),
            name: test,
            status,
            message,
        };
        results.cases.extend(self.ended.into_iter().map(case));
    }
}

#[derive(Default)]
pub(super) struct Reader {
    packages: HashMap<String, Package>,
    /// What the compiler last printed.
    errors: Message,
    /// Whether the compiler has printed the name of a package, which comes before its errors.
    is_compiling: bool,
    is_garbled: bool,
}

impl Reader {
    fn fail_build(&mut self, name: &str) {
        let package = self.packages.entry(name.into()).or_default();
        package.unbuilt.get_or_insert_with(|| cases::broken(name, self.errors.take()));
    }

    fn event(&mut self, event: &Event) {
        if event.action.starts_with("build-") {
            return self.errors.push(&event.output);
        }
        if event.failed_build.is_some()
            || (event.test.is_empty() && unbuilt(&event.output).is_some())
        {
            return self.fail_build(&event.package);
        }
        let package = self.packages.entry(event.package.to_string()).or_default();
        package.is_open = true;
        match (event.action, &*event.test) {
            ("output", test) => {
                package.panicked |= event.output.starts_with("panic: ");
                let is_frame =
                    ["=== ", "--- "].iter().any(|mark| event.output.trim_start().starts_with(mark));
                if let Some(message) = package.running.get_mut(test).filter(|_| !is_frame) {
                    message.push(&event.output);
                }
            }
            (action @ ("pass" | "fail" | "skip"), "") => {
                (package.is_open, package.failed) = (false, action == "fail");
            }
            ("run", test) => drop(package.running.insert(test.into(), Message::default())),
            ("pass" | "bench", test) => package.end_test(test, TestStatus::Passed),
            ("fail", test) => package.end_test(test, TestStatus::Failed),
            ("skip", test) => package.end_test(test, TestStatus::Skipped),
            _ => {}
        }
    }
}

impl LineReader for Reader {
    fn line(&mut self, line: &str) {
        if let Some(event) = event(line) {
            self.event(&event);
        } else if let Some(package) = unbuilt(line) {
            self.fail_build(package);
        } else if line.starts_with("{\"Time\"") || line.starts_with("{\"Action\"") {
            self.is_garbled |= !line.contains("\"Action\":\"output\"");
        } else if self.is_compiling || line.starts_with("# ") {
            self.is_compiling = true;
            self.errors.push(line);
        }
    }

    fn finish(self: Box<Self>) -> Results {
        let mut results = cases::no_results(Format::Go);
        results.faults.extend(self.is_garbled.then(|| "an event is not whole JSON".into()));
        for (name, package) in BTreeMap::from_iter(self.packages) {
            package.report(&name, &mut results);
        }
        results
    }
}
