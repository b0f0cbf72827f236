//! What the model is told at the start of a session and with each prompt. It all comes from the journal.

use std::{fmt::Write, sync::Arc};

use harness_core::{Result, State, Waiting, Writes};

use crate::{Brief, Harness, printable};

/// Claude Code and Codex cut a longer text. It counts bytes, since Codex's cap is in tokens.
pub(super) const MOST_BYTES: usize = 8_500;
const MOST_LINE_CHARS: usize = 400;

const NO_TASK: &str = "Harness: no task is open. Questions need none. Before you change files, open one: \
    `harness start --kind bug|feature|refactor|docs --title TEXT --scope PATH`. It names each next command.";

const PRINCIPLES: [&str; 2] = [
    "Ask a person only for what is on the closed list (`harness guard rules`), or when a `stop when` holds.",
    "Otherwise assume sensibly, and record it: `harness note --kind assumption TEXT`.",
];

impl Harness {
    /// The current task, unless it has ended.
    pub(super) fn open_task(&self) -> Result<Option<Arc<State>>> {
        let Some(task) = self.current()? else { return Ok(None) };
        if self.summary(&task)?.waiting == Waiting::Nobody {
            return Ok(None);
        }
        self.state(&task).map(Some)
    }

    /// A few lines for each prompt.
    pub(super) fn prompt_context(&self) -> Result<String> {
        self.open_task()?.map_or(Ok(NO_TASK.into()), |state| self.position(&state))
    }

    /// All that a model with no memory of the task needs. Each part has its share of the room.
    pub(super) fn opening_context(&self) -> Result<String> {
        let Some(state) = self.open_task()? else { return Ok(NO_TASK.into()) };
        let brief = self.brief(&state.id)?;
        let mut text = self.position(&state)?;
        // Where not all of it fits, the scope and the criteria matter most.
        let mut contract = brief.contract.lines();
        contract.retain(|(label, _)| *label != "scope");
        contract.sort_by_key(|(label, _)| !matches!(*label, "kind" | "problem" | "criterion"));
        let scope = format!("scope: {}", brief.contract.scope);
        let contract = [scope]
            .into_iter()
            .chain(contract.iter().map(|(label, text)| format!("{label}: {text}")));
        section(&mut text, "Contract", 2_800, contract);
        section(&mut text, "What failed", 1_400, failures(&brief));
        section(&mut text, "So far, latest first", 1_000, brief.history.iter().rev().cloned());
        section(&mut text, "Rejected before", 800, brief.comebacks.iter().map(ToString::to_string));
        Ok(text)
    }

    fn position(&self, state: &Arc<State>) -> Result<String> {
        let status = self.status_as_stored(state)?;
        let task = &status.summary;
        let title = one_line(&task.title, 100);
        let mut text = format!(
            "Harness: task \"{title}\" ({}, {} track) is at `{}`.\n",
            task.task, task.track, task.stage
        );
        let next = status.next.unwrap_or_default();
        let writes = match task.writes {
            Writes::Nothing => "Change no file now",
            Writes::Tests => "Write only tests, inside the scope",
            Writes::Docs => "Write only documentation, inside the scope",
            Writes::Scope => "Work inside the scope",
        };
        let _ = match task.waiting {
            Waiting::Person => {
                writeln!(text, "{writes}. It waits for a person's `{next}`, which you never run.")
            }
            _ => writeln!(text, "{writes}. Next: `{next}`."),
        };
        if let Some(asked) = &status.escalation {
            let _ = writeln!(text, "Open question: {}", one_line(&asked.question, MOST_LINE_CHARS));
        }
        let principles = self.policy_of(state)?.principles.clone();
        section(
            &mut text,
            "Principles",
            1_500,
            principles.unwrap_or_else(|| PRINCIPLES.map(Into::into).into()).into_iter(),
        );
        Ok(text)
    }
}

fn failures(brief: &Brief) -> impl Iterator<Item = String> {
    let checks = brief.failures.iter().map(|failed| {
        let tests: Vec<&str> = failed.tests.iter().map(|test| test.id.as_str()).collect();
        let detail = if tests.is_empty() {
            failed.output.clone().unwrap_or_default()
        } else {
            tests.join(", ")
        };
        format!("check `{}` {}: {detail}", failed.check, failed.outcome)
    });
    checks.chain(brief.refusals.iter().map(ToString::to_string))
}

/// Adds a titled list of about `room` bytes at most, unless it is empty.
fn section(text: &mut String, title: &str, room: usize, mut lines: impl Iterator<Item = String>) {
    let mut body = String::new();
    while let Some(line) = lines.next() {
        let line = one_line(&line, MOST_LINE_CHARS);
        if body.len() + line.len() > room {
            let _ = writeln!(body, "- and {} more: see `harness review`", lines.count() + 1);
            break;
        }
        let _ = writeln!(body, "- {line}");
    }
    if !body.is_empty() {
        let _ = write!(text, "{title}:\n{body}");
    }
}

/// Someone's text as one short line, so that it cannot pose as a line of ours.
pub(super) fn one_line(text: &str, most_chars: usize) -> String {
    let words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
    let mut chars = words.flat_map(str::chars);
    let kept: String = chars.by_ref().take(most_chars).collect();
    printable(&kept) + if chars.next().is_some() { "…" } else { "" }
}

pub(super) fn fit(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(MOST_BYTES));
    text.trim_end().into()
}
