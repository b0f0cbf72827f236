//! Whether a failure inside a command would reach its exit code.
//!
//! The script is played twice without running anything: once with every program succeeding, and once
//! with one of them failing. If both plays end in 0, the exit code says nothing about that program.

use std::ptr;

use super::{Call, base_name, is_among, parse::Node};

/// Programs that prepare, tidy up or pass text on. They judge nothing.
const CHORES: &str = "true : echo printf cd pushd popd set export unset trap wait sleep date kill \
    rm mkdir touch cp mv cat ls tail head tee sed sort uniq wc cut tr less more column ts \
    yes seq dd pwd";
/// Programs, and subcommands, that are run for their verdict.
const JUDGES: &str = "pytest py.test unittest tox nox jest vitest mocha playwright ctest rspec \
    phpunit gotestsum prove bats mypy pyright tsc eslint ruff flake8 pylint golangci-lint";
const JUDGING: &str = "test --test nextest check lint clippy vet verify typecheck";
/// Programs that take the name of a judge, or a judging subcommand.
const LAUNCHERS: &str = "cargo go npm pnpm yarn npx bun deno node make just mvn mvnw gradle \
    gradlew dotnet uv poetry pipenv bundle python python3";

/// The first call whose failure the script hides.
pub(super) fn hidden<'a>(script: &'a Node, calls: &[&'a Call]) -> Option<&'a Call> {
    if calls.iter().any(|call| keeps_status(call)) {
        return None;
    }
    let mut well = Play::default();
    if !well.node(script, false) {
        return None;
    }
    let last = well.ran.iter().rfind(|call| !is_chore(call));
    let last = last.or_else(|| well.ran.iter().find(|call| is_among("cat ls", call.name())));
    let judges = well.ran.iter().filter(|call| is_judge(call) && !has(&well.examined, call));
    let mut subjects = judges.chain(last).copied();
    subjects.find(|call| Play { failing: Some(call), ..Play::default() }.node(script, false))
}

fn has(calls: &[&Call], call: &Call) -> bool {
    calls.iter().any(|other| ptr::eq(*other, call))
}

/// Whether a call saves or tests a status, which is then in hands that we cannot follow.
fn keeps_status(call: &Call) -> bool {
    let mut words = call.words.iter().chain(&call.assignments);
    let reads = words.any(|word| word.contains("$?") || word.contains("PIPESTATUS"));
    (reads && !is_among("echo printf", call.name()))
        || (call.name() == "wait" && !call.args().is_empty())
}

fn is_judge(call: &Call) -> bool {
    let judges = |word: &String| {
        is_among(JUDGES, base_name(word)) || is_among(JUDGING, word.split(':').next().unwrap_or(""))
    };
    let prepares = |word: &String| is_among("install add --version -V", word);
    let launches = is_among(LAUNCHERS, call.name()) && call.args().iter().any(judges);
    (is_among(JUDGES, call.name()) || launches) && !call.args().iter().any(prepares)
}

fn is_chore(call: &Call) -> bool {
    let any_arg = |test: &dyn Fn(&str) -> bool| call.args().iter().any(|arg| test(arg));
    match call.name() {
        "" => !call.assignments.iter().any(|value| value.contains("$(")),
        "exit" => call.args().first().is_none_or(|code| code == "0"),
        "awk" => !any_arg(&|arg| arg.contains("exit")),
        "jq" => !call.has_short('e') && !any_arg(&|arg| arg == "--exit-status"),
        "grep" => call.has_short('v') && !call.has_short('q'),
        "docker" | "docker-compose" => any_arg(&|arg| is_among("down stop rm logs", arg)),
        name => is_among(CHORES, name),
    }
}

/// Whether a call that reads a judge's output is itself the check.
fn is_assertion(call: &Call) -> bool {
    let picks_lines = is_among("grep egrep", call.name()) && !call.has_short('q');
    !is_chore(call) && !picks_lines
}

#[derive(Default)]
struct Play<'a> {
    /// The call that fails, the first time it runs.
    failing: Option<&'a Call>,
    ran: Vec<&'a Call>,
    /// Calls whose output a later call of the same pipe passes judgement on.
    examined: Vec<&'a Call>,
    shell: Shell,
}

#[derive(Clone, Copy, Default)]
struct Shell {
    errexit: bool,
    pipefail: bool,
    failed: bool,
    exited: bool,
}

impl<'a> Play<'a> {
    /// Whether a node succeeds. Where it is `tested`, `set -e` does not apply.
    fn node(&mut self, node: &'a Node, tested: bool) -> bool {
        if self.shell.exited {
            return !self.shell.failed;
        }
        let ok = match node {
            Node::Call(call) => self.call(call),
            Node::List(nodes) => nodes.iter().fold(true, |_, node| self.node(node, tested)),
            Node::Chain(first, rest) => {
                let mut ok = self.node(first, tested || !rest.is_empty());
                for (place, (on_success, node)) in rest.iter().enumerate() {
                    if ok == *on_success {
                        ok = self.node(node, tested || place + 1 < rest.len());
                    }
                }
                ok
            }
            Node::Pipe(nodes) => self.pipe(nodes, tested),
            Node::Not(node) => self.node(node, true) == self.shell.exited,
            Node::Background(node) => {
                self.subshell(node, tested);
                true
            }
            Node::Subshell(node) => self.subshell(node, tested),
            Node::If(parts) => {
                let branch = if self.node(&parts[0], true) { &parts[1] } else { &parts[2] };
                self.node(branch, tested)
            }
            Node::Loop(body) => {
                let was_to_fail = self.failing.is_some();
                let ok = self.node(body, tested);
                if was_to_fail && self.failing.is_none() { self.node(body, tested) } else { ok }
            }
        };
        let can_exit = matches!(node, Node::Call(_) | Node::Pipe(_) | Node::Subshell(_));
        self.shell.exited |= !ok && can_exit && self.shell.errexit && !tested;
        self.shell.failed = !ok;
        ok
    }

    fn subshell(&mut self, node: &'a Node, tested: bool) -> bool {
        let outer = self.shell;
        let ok = self.node(node, tested);
        self.shell = outer;
        ok
    }

    fn pipe(&mut self, nodes: &'a [Node], tested: bool) -> bool {
        let start = self.ran.len();
        let oks: Vec<_> = nodes.iter().map(|node| self.subshell(node, tested)).collect();
        if let Some((last, others)) = self.ran[start..].split_last()
            && is_assertion(last)
        {
            self.examined.extend(others);
        }
        if self.shell.pipefail { !oks.contains(&false) } else { oks.last() == Some(&true) }
    }

    fn call(&mut self, call: &'a Call) -> bool {
        self.ran.push(call);
        let fails = self.failing.take_if(|failing| ptr::eq(*failing, call)).is_some();
        match call.name() {
            "exit" => {
                self.shell.exited = true;
                call.args().first().map_or(!self.shell.failed, |code| code == "0")
            }
            "set" => {
                self.set(call.args());
                true
            }
            name => !fails && name != "false",
        }
    }

    fn set(&mut self, args: &[String]) {
        let mut on = true;
        for arg in args {
            let letters = arg.strip_prefix(['-', '+']).filter(|letters| !letters.starts_with('-'));
            on = letters.map_or(on, |_| arg.starts_with('-'));
            if arg == "pipefail" {
                self.shell.pipefail = on;
            } else if arg == "errexit" || letters.is_some_and(|letters| letters.contains('e')) {
                self.shell.errexit = on;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::super::Script;

    #[test]
    fn a_hidden_status_is_traced_to_its_program() {
        let commands = [
            "X | tail",
            "X 2>&1 | tail -n 20",
            "X |& tee log",
            "X || true",
            "X || :",
            "X; echo done",
            "X; exit 0",
            "X &",
            "X & wait",
            "X || echo ok",
            "X && echo ok || echo failed",
            "X\necho done\n",
            "X\r\necho done\r\n",
            "sh -c 'X || true'",
            "bash -lc \"X | tail\"",
            "cd sub && X | head",
            "(X; true)",
            "{ X; } | cat",
            "set -e; X | tail",
            "X || exit 0",
            "set -e; X || true",
            "set -o pipefail; X | tail; echo done",
            "set -e; set +e; X; true",
            "set -e; X && echo ok; echo done",
            "X; echo \"exit $?\"",
            "X > log 2>&1; cat log",
            "if X; then echo ok; else echo no; fi",
            "for d in a b; do X $d; done",
            "X | grep -v ok",
            "CI=1 timeout 60 X | tail",
            "X \\\n  --all | tail",
            "X | sed s/a/b/ | awk '{print}'",
            "X <<EOF\nit's\nEOF\necho done",
            "X || (echo failed; exit 1) ; true",
            "X || true # ok",
        ];
        for command in commands {
            for (typed, name) in [("pytest -q", "pytest"), ("./ci/go.sh", "go.sh")] {
                let command = command.replace('X', typed);
                assert_eq!(Script::new(&command).hidden_status(), Some(name), "{command}");
            }
        }
        for (command, name) in [
            ("cargo test; cargo clippy", "cargo"),
            ("python -m pytest | grep -E 'passed|failed'", "python"),
            ("npm run test:unit || ./notify", "npm"),
            ("grep -q bad file && echo FAIL || echo PASS", "grep"),
            ("false || true", "false"),
            ("(exit 3) | tail", "exit"),
            ("cat missing | tail", "cat"),
        ] {
            assert_eq!(Script::new(command).hidden_status(), Some(name), "{command}");
        }
    }

    #[test]
    fn a_status_that_gets_through_is_not_blamed() {
        let commands = [
            "X",
            "X && echo ok",
            "cd sub; X",
            "X || exit 1",
            "X || exit",
            "X || exit $?",
            "X;",
            "X || { echo failed; exit 1; }",
            "X || false",
            "set -o pipefail; X | tail",
            "set -euo pipefail\nX | tee log\necho done",
            "set -e; X; echo done",
            "X | grep -q ok",
            "X | diff - expected",
            "X | sort | cmp - expected",
            "X -k 'a || true'",
            "X \"; echo\"",
            "X a\\|tail",
            "X # | tail",
            "bash -o pipefail -c 'X | tail'",
            "sh -ec 'X; echo done'",
            "X; code=$?; ./tidy; exit $code",
            "X | tail; exit ${PIPESTATUS[0]}",
            "X > log 2>&1",
            "X &> log",
            "./serve & X",
            "X & pid=$!; wait $pid",
            "rm -rf out || true; X",
            "! X",
            "X $(ls | head -1)",
            "if X; then exit 1; fi",
            "X && exit 1 || exit 0",
            "echo a | X",
            "if [ -f a ]; then X; else X --all; fi",
            "for d in a b; do X $d || exit 1; done",
            "X <<'EOF'\na | tail\nEOF",
            "npm install; X",
            "X | jq -e .ok",
            "X || bad=1; exit $bad",
            "until curl -s localhost; do sleep 1; done; X",
            "X && (docker compose down || true)",
            "tidy() { rm -f a; }; trap tidy EXIT; X",
            "pytest --version; X",
            "true",
            "echo a; sleep 1",
        ];
        for command in commands {
            for typed in ["pytest -q", "./ci/go.sh"] {
                let command = command.replace('X', typed);
                let script = Script::new(&command);
                assert!(!script.calls().is_empty(), "{command}");
                assert_eq!(script.hidden_status(), None, "{command}");
            }
        }
    }

    #[test]
    fn deep_nesting_is_given_up_on() {
        assert!(Script::new(&"( ".repeat(100_000)).calls().is_empty());
        assert_eq!(
            Script::new(&format!("a{}", " || true".repeat(9_000))).hidden_status(),
            Some("a")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_a_program_of_the_script_is_named(
            text in r#"(a|한| |true|if |then |fi|sh -c |[;&|(){}<>'"`$\\\n#!-]){0,24}"#
        ) {
            let script = Script::new(&text);
            let named = script.hidden_status();
            prop_assert!(named.is_none_or(|name| script.calls().iter().any(|c| c.name() == name)));
        }
    }
}
