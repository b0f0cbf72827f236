//! Reports that real tools wrote, from the folder that `HARNESS_CORPUS` names.

use std::{fs, path::PathBuf};

/// For each file: passed, failed, skipped, flaky and broken, then `!` for a fault and `>` for a run
/// that stopped early. Or words of the error.
const TRUTH: &str = "\
ctest-disabled-notrun.xml 1 2 2 0 1
ctest-native-not-junit.xml 25: this is not JUnit XML: its root element is
disabled-with-failure.xml 0 1 0 0 0
go-junit-build-failed.xml 2 3 0 0 3
gotestsum-rerun.xml 2 0 1 1 0
gradle-retry.xml 1 0 0 1 0
gradle.xml 4 0 0 0 0
header-only.xml 1: the header counts tests, but there is no <t
jest-empty.xml 0 0 0 0 0
jest-suite-errors.xml 0 2 0 0 2
jest.xml 1 4 1 0 0
mocha.xml 109 0 0 0 0
multiresult.xml 1 2 1 0 0
nextest-flaky-ignored-failfast.xml 2 1 0 1 0
nextest.xml 2 1 0 0 0
node-test.xml 2 1 2 0 0
not-junit.xml 2: this is not JUnit XML: its root element is
phpunit-nested.xml 10 2 0 0 0
playwright-flaky-projects.xml 6 0 2 0 0
playwright.xml 84 3 6 0 0
pytest-collection-error.xml 0 1 0 0 1 >
pytest-early-exit0.xml 1 0 0 0 0 ! >
pytest-fail.xml 3 1 1 0 0
pytest-rerun-xfail-teardown.xml 4 1 1 1 0
pytest-truncated.xml 11: the XML is cut off before its end
surefire-flaky.xml 1 0 0 1 0
surefire-pulsar-large.xml 793 1 14 0 0
surefire-rerun-fail.xml 0 1 0 0 0
tst-disabled.xml 6 20 5 0 0
vitest-filter-nomatch.xml 0 0 7 0 0
vitest-mixed.xml 3 3 2 0 1
vitest-only.xml 1 0 1 0 0
vitest-unhandled.xml 1 0 0 0 0
vitest.xml 3 2 0 0 0
web-test-runner.xml 9: malformed XML: an attribute holds a bare `<
zero-bytes.xml the report is empty
node-test.tap 2 1 2 0 0
tap-bailout.tap 3 0 0 0 0 ! >
tap-no-plan.tap 4 0 0 0 0 ! >
tap-short-plan.tap 3 0 0 0 0 ! >
tap-skip-all.tap 0 0 0 0 0
tap-todo.tap 2 0 7 0 0
go-broken.jsonl 0 1 0 0 1
go-build-failed.jsonl 0 1 0 0 1
go-empty.jsonl 0 0 0 0 0
go-missing-fail-event.jsonl 0 1 0 0 0 ! >
go-multi-package.jsonl 42 12 5 0 0 !
go-pass.jsonl 1 0 0 0 0
go-subtests.jsonl 2 2 0 0 0
ruff-clean.sarif 0 0 0 0 0
ruff.sarif 0 1 0 0 0
sarif-default-level.sarif 0 2 0 0 0
sarif-eslint.sarif 0 1 0 0 0
sarif-no-results-key.sarif the SARIF report has no results, which is not
sarif-suppressed.sarif 0 2 1 0 0
sarif-tool-failed.sarif the SARIF report has no results, which is not
";

#[test]
#[ignore = "needs HARNESS_CORPUS"]
fn every_report_gives_its_true_result() {
    let folder = PathBuf::from(std::env::var_os("HARNESS_CORPUS").expect("HARNESS_CORPUS is set"));
    for (file, truth) in TRUTH.lines().map(|line| line.split_once(' ').unwrap()) {
        let bytes = fs::read(folder.join("reports").join(file)).unwrap();
        match harness_evidence::read_report(file, &bytes[..]) {
            Ok(results) => {
                let c = results.counts();
                let fault = if results.faults.is_empty() { "" } else { " !" };
                let early = if results.stopped_early { " >" } else { "" };
                let found = format!(
                    "{} {} {} {} {}{fault}{early}",
                    c.passed, c.failed, c.skipped, c.flaky, c.broken
                );
                assert_eq!(found, truth, "{file}");
                let ids: std::collections::HashSet<_> =
                    results.cases.iter().map(|case| &case.id).collect();
                assert_eq!(ids.len(), results.cases.len(), "{file}");
            }
            Err(error) => assert!(error.to_string().contains(truth), "{error}"),
        }
    }
}
