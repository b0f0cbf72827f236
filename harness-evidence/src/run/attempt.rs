//! One execution of a check's command.

use std::{
    cell::RefCell,
    collections::HashMap,
    fs::File,
    io::{self, Write},
    path::Path,
};

use harness_core::{
    Error, Result,
    evidence::{
        Attempt, Check, CheckRun, Format, Outcome, ReportSource, Results, Stored, TestStatus,
    },
};
use tempfile::NamedTempFile;

use super::{
    log::{self, Capped},
    place::Place,
    reports::{Reader, Spool},
    shell::Script,
    signs::Signs,
    timeout_of,
    verdict::{Report, judge},
    written::Before,
};
use crate::{Finished, Stream, ensure_state_dir};

/// Runs the command once, and makes that the latest attempt of `run`. Returns its tests, with what
/// the `earlier` attempts add.
pub(super) fn attempt(
    check: &Check,
    place: &Place<'_>,
    logs: &Path,
    earlier: Option<&Results>,
    run: &mut CheckRun,
) -> Result<Option<Results>> {
    let script = Script::new(&check.run);
    let files = match &check.report {
        Some(ReportSource::Files(set)) => Some(Before::note(place.site.root, set).make_folders()),
        _ => None,
    };
    let output = capture(check, &script, place, logs)?;
    let mut reader = Reader { place, scratch: logs, stored: &mut run.reports };
    let mut report = match (files, output.printed) {
        (Some(files), _) => reader.files(&files)?,
        (None, Some(spool)) => reader.printed(spool)?,
        (None, None) => Report::Undeclared,
    };
    if let (Report::Read(results), Some(earlier)) = (&mut report, earlier) {
        remember(results, earlier);
    }

    let Finished { ending, took } = output.finished;
    let signs = Signs::read(check, &script, &output.text, output.is_whole);
    let verdict = judge(ending, &mut report, &signs);
    (run.outcome, run.broken, run.unblock) = (verdict.outcome, verdict.broken, verdict.unblock);
    run.reason = verdict.reason.map(|reason| log::clip(&place.scrubber.clean(&reason), 500));
    if verdict.outcome != Outcome::Passed {
        run.excerpt = log::excerpt(&output.text);
    }
    run.attempts.push(Attempt {
        outcome: verdict.outcome,
        exit: ending.code(),
        millis: took.as_millis().try_into().unwrap_or(u64::MAX),
        log: Some(output.log),
    });
    Ok(if let Report::Read(results) = report { Some(results) } else { None })
}

/// Marks what failed in an earlier attempt as flaky. A failure that was not tried again stands.
fn remember(results: &mut Results, earlier: &Results) {
    let mut before: HashMap<_, _> = earlier.cases.iter().map(|case| (&case.id, case)).collect();
    let mut has_new_tests = false;
    for case in &mut results.cases {
        let Some(old) = before.remove(&case.id) else {
            has_new_tests = true;
            continue;
        };
        match (old.status, case.status) {
            (TestStatus::Failed | TestStatus::Broken | TestStatus::Flaky, TestStatus::Passed) => {
                (case.status, case.message) = (TestStatus::Flaky, old.message.clone());
            }
            (_, TestStatus::Skipped) => case.clone_from(old),
            _ => {}
        }
    }
    // A failed hook or import is a case too, which rightly gives way to the tests that it hid.
    if !has_new_tests && results.format != Format::Sarif {
        let left_out = earlier.cases.iter().filter(|case| before.contains_key(&case.id));
        results.cases.extend(left_out.cloned());
    }
}

struct Output {
    finished: Finished,
    log: Stored,
    /// The log, scrubbed, and whether nothing was left out of it.
    text: String,
    is_whole: bool,
    /// The report, if it is printed.
    printed: Option<Spool>,
}

fn capture(check: &Check, script: &Script, place: &Place<'_>, logs: &Path) -> Result<Output> {
    let failed = |cause| Error::io("write a log in", logs, cause);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let stem: String =
        check.name.chars().take(60).map(|c| if is_plain(c) { c } else { '-' }).collect();
    ensure_state_dir(logs)?;
    let file = NamedTempFile::with_prefix_in(format!("{stem}-running-"), logs).map_err(failed)?;
    let log = RefCell::new(Capped::new(file.as_file()));
    let is_printed = check.report == Some(ReportSource::Stdout);
    let spool = is_printed.then(|| Spool::new(logs)).transpose().map_err(failed)?;

    let mut stdout = place.scrubber.redactor.stream(Tee { log: &log, spool });
    let mut stderr = place.scrubber.redactor.stream(Tee { log: &log, spool: None });
    let process = place.process(&check.dir, &check.run, timeout_of(check));
    let process = process.merged(!(is_printed && prints_document(script)));
    let finished = process.run(|stream, bytes| match stream {
        Stream::Stdout => stdout.write_all(bytes),
        Stream::Stderr => stderr.write_all(bytes),
    })?;
    let printed = stdout.finish().map_err(failed)?.spool;
    stderr.finish().map_err(failed)?;

    let (bytes, is_whole) = log.into_inner().finish().map_err(failed)?;
    let digest = place.site.store.put(&bytes)?;
    let path = logs.join(format!("{stem}-{}.log", digest.short()));
    file.persist(&path).map_err(|error| failed(error.error))?;
    // For a run in a throw-away copy, the log is in the worktree, whose root is not known here.
    let path = place.scrubber.clean(&path.to_string_lossy());
    let path = path[path.rfind(".harness/").unwrap_or(0)..].to_owned();
    let text = place.scrubber.clean(&String::from_utf8_lossy(&bytes));
    Ok(Output { finished, log: Stored { path, digest }, text, is_whole, printed })
}

/// Whether the command asks for JSON or XML, into the middle of which no warning may fall.
///
/// All others share one pipe, the only way to know which of cargo's binaries printed which tests.
fn prints_document(script: &Script) -> bool {
    let mut words = script.calls().into_iter().flat_map(|call| &call.words);
    let is_cargo_test = script.mentions("cargo") && script.mentions("test");
    let is_format =
        |word: &String| ["json", "xml", "sarif", "junit"].iter().any(|f| word.contains(f));
    !is_cargo_test && words.any(is_format)
}

/// Writes to the log, and to the report if this stream is one.
struct Tee<'a, 'f> {
    log: &'a RefCell<Capped<&'f File>>,
    spool: Option<Spool>,
}

impl Write for Tee<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.spool.iter_mut().try_for_each(|spool| spool.write_all(bytes))?;
        self.log.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
