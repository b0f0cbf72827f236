//! What a check's output and options plainly show.
//!
//! A pattern describes a whole line without its indentation, and `*` stands for any text.

use harness_core::evidence::{Check, Layer};
use memchr::memmem;

use super::shell::{Script, base_name, is_among};

const MISSING_TOOL: &[&str] = &[
    "*: command not found",
    "*sh: *: not found",
    "make*] Error 127",
    "error: no such command: *",
    "error: no such subcommand: *",
    "*cargo: no such command*",
    "error: * is not installed for the toolchain*",
    "error: toolchain * is not installed*",
    "npm * Missing script: *",
    "npm * missing script: *",
    "*ERR_PNPM_NO_SCRIPT*",
    "*ERR_PNPM* Command * not found*",
    "error Command * not found*",
    "npm * could not determine executable to run*",
    "npm * npx canceled due to missing packages*",
    "error: Failed to spawn: *",
    "*JAVA_HOME is not set*",
    "*Cannot connect to the Docker daemon*",
    "*Executable doesn't exist at *ms-playwright*",
];
/// Tools that are run as Python modules. Any other missing module may be the project's own.
const PYTHON_TOOLS: &str =
    "pytest mypy ruff flake8 pylint black isort coverage tox nox pyright build";

const DID_NOT_COMPILE: &[&str] = &[
    // Rust, TypeScript, Go
    "error[E*]: *",
    "error: could not compile *",
    "*error TS*: *",
    "FAIL*[build failed]",
    "FAIL*[setup failed]",
    "*.go:*:*: undefined: *",
    "*.go:*:*: syntax error*",
    "*.go:*:*: cannot use *",
    "*.go:*:*: * and not used*",
    "*.go:*: no required module provides*",
    "*.go:*: package * is not in *",
    // Java, Kotlin, C
    "*.java:*: error: *",
    "*COMPILATION ERROR*",
    "*Compilation failed; see*",
    "e: *.kt*: *",
    "*.c:*error: *",
    "*.cc:*error: *",
    "*.cpp:*error: *",
    "*.h:*error: *",
    "*.hpp:*error: *",
    "*: undefined reference to *",
    "*ld returned 1 exit status*",
];
const DID_NOT_LOAD: &[&str] = &[
    // Python
    "*ModuleNotFoundError: *",
    "*ImportError: *",
    "*ImportError while *",
    "*SyntaxError: *",
    "*IndentationError: *",
    "*TabError: *",
    "*: No module named *",
    "*: can't open file *",
    "*FileNotFoundError: *",
    "ERROR: file or directory not found*",
    "ERROR: not found: *",
    "* ERROR collecting *",
    // Node
    "*Cannot find module *",
    "*Cannot find package *",
    "*ERR_MODULE_NOT_FOUND*",
    "Could not find '*'",
    "*Failed to resolve import *",
    "*Failed to load url *",
    "*Transform failed with * error*",
    "*Test suite failed to run",
    "*ENOENT: no such file*",
    // Rust, Go, Java, make, the shell
    "error: no test target named *",
    "error: could not find `Cargo.toml`*",
    "*no Go files in *",
    "*cannot find main module*",
    "*does not contain main module*",
    "*ClassNotFoundException*",
    "*Could not find or load main class*",
    "*No rule to make target *",
    "*: Syntax error: *",
    "*: syntax error near *",
    "*: syntax error: unexpected *",
    "*: No such file or directory",
    "*sh: *cannot open *",
    "*sh: *can't cd to *",
];
/// What a program says of its data, in words that also announce a broken program.
const NOT_BROKEN: &[&str] = &["*SyntaxError: *JSON*"];

const TEST_FAILED: &[&str] = &[
    "*AssertionError*",
    "*AssertionFailedError*",
    "E   assert *",
    "FAILED *::*",
    "FAIL: * (*",
    "test result: FAILED*",
    "--- FAIL: *",
    "*Assertion * failed*",
    "*assertion *failed*",
    "Tests:* failed, *",
    "Tests * failed*(*)",
    "* failing",
];

const RAN_NONE: &[&str] = &[
    "test result: ok. 0 passed; 0 failed*",
    "Summary [*] 0 tests run*",
    "error: no tests to run*",
    "*no tests ran in *s*",
    "* deselected in *s*",
    "* skipped in *s*",
    "Ran 0 tests in *",
    "?*[no test files]",
    "ok*[no tests to run]",
    "No tests found*",
    "No test files found*",
    "0 passing*",
    "# pass 0",
    "ℹ pass 0",
    "Tests:* skipped, * total",
    "Tests * skipped (*)",
    "*Tests run: 0, Failures: 0*",
    "[INFO] No tests to run.",
    "[INFO] Tests are skipped.",
    "> Task *:test NO-SOURCE",
    "No tests were found!!!",
    "0 examples, 0 failures*",
    "No tests executed!",
    "ok * # SKIP*",
    "1..0",
    "1..0 #*",
];
/// Tried after [`RAN_NONE`].
const RAN_SOME: &[&str] = &[
    "test result: *",
    "Summary [*] * run*",
    "Ran * test* in *",
    "ok *",
    "* passing*",
    "*Tests run: *",
    "> Task *:test",
    "*% tests passed*",
    "* example*, * failure*",
    "OK (* test*",
    "# pass *",
    "ℹ pass *",
];

const STOPPED: &[&str] = &[
    "!* stopping after * failure*",
    "!* Interrupted: *",
    "!* KeyboardInterrupt*",
    "!*_pytest.outcomes.Exit*",
    "Cancel*ing due to *",
    "warning: * not run due to *",
    "Testing stopped early after *",
];
/// Gradle has left some old reports in place, so the new ones are not all.
const NOT_RERUN: &[&str] = &["> Task *:test UP-TO-DATE", "> Task *Test UP-TO-DATE"];

/// Failures that no test accounts for, each in words that are the same from run to run.
const FAULTS: &[(&str, &str)] = &[
    ("Vitest caught * unhandled error*", "vitest caught unhandled errors"),
    ("INTERNALERROR> *", "pytest had an internal error"),
    ("Fatal Python error: *", "Python crashed"),
    ("*process didn't exit successfully: *(signal: *", "a test binary was ended by a signal"),
    ("*The forked VM terminated without *", "the test JVM crashed"),
    ("FATAL ERROR: *heap out of memory", "Node ran out of memory"),
    ("FAIL Required test coverage of *", "coverage is below its threshold"),
    ("*overage * threshold*not met*", "coverage is below its threshold"),
    ("ERROR: Coverage for * does not meet *", "coverage is below its threshold"),
];

/// What was seen. A sign that is text is the line that shows it.
#[derive(Clone, Debug, Default)]
pub(super) struct Signs {
    pub missing_tool: Option<String>,
    /// Code did not import, parse or build, and no test is seen to fail.
    pub broken: Option<String>,
    /// A known runner executed no test, and none is seen to execute any.
    pub ran_none: Option<String>,
    /// Why tests were left out.
    pub stopped: Option<String>,
    /// How many failures make the runner stop.
    pub failure_limit: Option<u32>,
    pub faults: Vec<String>,
    pub is_pytest: bool,
    /// The program whose status the command hides.
    pub hidden: Option<String>,
}

impl Signs {
    /// Reads a check's command and its output, which `is_whole` unless the log was capped.
    pub fn read(check: &Check, script: &Script, output: &str, is_whole: bool) -> Self {
        // For these layers a compile error is the very failure, and no test is expected.
        let is_compiler = matches!(check.layer, Some(Layer::Build | Layer::Types));
        let lines: Vec<_> = output.lines().map(str::trim).collect();
        let find = |test: &dyn Fn(&str) -> bool| {
            lines.iter().find(|line| test(line)).map(|line| (*line).to_owned())
        };
        let patterns = |tables: &[&[&'static str]]| Patterns::for_text(tables, output);
        let except = |tables: &[&[&'static str]], exceptions| {
            let (wanted, unwanted) = (patterns(tables), patterns(&[exceptions]));
            find(&|line| wanted.fit(line) && !unwanted.fit(line))
        };
        let any_of = |table| except(&[table], &[]);
        let no_failure = any_of(TEST_FAILED).is_none();
        let none_ran =
            no_failure && except(&[RAN_SOME], RAN_NONE).is_none() && !counts_tests(output);
        let did_not_compile = if is_compiler { &[] } else { DID_NOT_COMPILE };
        let missing_tool = any_of(MISSING_TOOL).or_else(|| find(&lacks_python_tool));
        let seen = FAULTS.iter().filter(|fault| any_of(std::slice::from_ref(&fault.0)).is_some());
        let mut faults: Vec<_> = seen.map(|fault| fault.1.to_owned()).collect();
        faults.dedup();
        Self {
            missing_tool: missing_tool.filter(|_| none_ran),
            broken: except(&[DID_NOT_LOAD, did_not_compile], NOT_BROKEN).filter(|_| no_failure),
            ran_none: any_of(RAN_NONE).filter(|_| none_ran && is_whole && !is_compiler),
            stopped: any_of(STOPPED)
                .or_else(|| any_of(NOT_RERUN).filter(|_| check.report.is_some())),
            failure_limit: failure_limit(script),
            faults,
            is_pytest: script.mentions("pytest") && !script.mentions("make"),
            hidden: script.hidden_status().map(str::to_owned),
        }
    }
}

fn lacks_python_tool(line: &str) -> bool {
    const SIGN: &str = "No module named ";
    let name = || line.rsplit(SIGN).next().unwrap_or_default().trim_matches('\'');
    line.contains(SIGN) && is_among(PYTHON_TOOLS, name())
}

/// Whether the output says that some number of tests passed or failed.
fn counts_tests(output: &str) -> bool {
    let verbs = [" passed", " failed", " xpassed"];
    let mut places = verbs.into_iter().flat_map(|verb| memmem::find_iter(output.as_bytes(), verb));
    places.any(|at| output[..at].bytes().rev().take_while(u8::is_ascii_digit).any(|b| b != b'0'))
}

/// The number of failures after which the command tells its runner to stop.
fn failure_limit(script: &Script) -> Option<u32> {
    const FLAGS: &str = "bail fail-fast failfast exitfirst maxfail max-fail max-failures \
        stop-on-failure";
    let limit_of = |call: &super::shell::Call| {
        let runs = |names| call.words.iter().any(|word| is_among(names, base_name(word)));
        let args = call.args();
        let long = args.iter().enumerate().find_map(|(place, arg)| {
            let next = args.get(place + 1).map_or("", String::as_str);
            let (flag, value) = arg.strip_prefix('-')?.split_once('=').unwrap_or((arg, next));
            let limit = if is_among("false all", value) { 0 } else { value.parse().unwrap_or(1) };
            is_among(FLAGS, flag.trim_start_matches('-')).then_some(limit)
        });
        let is_exit_first = |arg: &String| {
            let letters = arg.strip_prefix('-').unwrap_or_default();
            letters.contains('x') && letters.chars().all(|letter| "xvqsl".contains(letter))
        };
        let short = (runs("pytest playwright") && args.iter().any(is_exit_first))
            || (runs("jest mocha") && args.iter().any(|arg| arg == "-b"))
            || (runs("unittest") && args.iter().any(|arg| arg == "-f"));
        long.or(short.then_some(1)).filter(|limit| *limit > 0)
    };
    script.calls().into_iter().filter_map(limit_of).min()
}

/// The patterns that are worth trying on the lines of one text.
pub(super) struct Patterns(Vec<&'static str>);

impl Patterns {
    fn for_text(tables: &[&[&'static str]], text: &str) -> Self {
        let occurs = |piece: &str| memmem::find(text.as_bytes(), piece.as_bytes()).is_some();
        Self(tables.concat().into_iter().filter(|pattern| pattern.split('*').all(occurs)).collect())
    }

    /// Lines that tell of a failure, and so belong in an excerpt.
    pub fn telling(text: &str) -> Self {
        let more = ["error*", "E  *", "*panicked at*", "panic: *", "not ok *", "*Error: *"];
        Self::for_text(&[&more, TEST_FAILED, DID_NOT_COMPILE, DID_NOT_LOAD, MISSING_TOOL], text)
    }

    pub fn fit(&self, line: &str) -> bool {
        self.0.iter().any(|pattern| fits(pattern, line.trim()))
    }
}

fn fits(pattern: &str, line: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = line.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let mut rest = rest.strip_suffix(last);
    for piece in pieces {
        // `contains` is much the quicker, and nearly every line ends here.
        rest = rest.filter(|rest| rest.contains(piece)).and_then(|r| Some(r.split_once(piece)?.1));
    }
    rest.is_some()
}
