//! The result of the check in CI, as Markdown for a pull request.

use std::fmt;

use harness_core::evidence::Outcome;

use super::CiReport;
use crate::escape_markdown as text;

impl fmt::Display for CiReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.refusals.is_empty() {
            "✓ this change is covered"
        } else {
            "✗ this change is not covered"
        };
        writeln!(f, "## Harness: {verdict}\n")?;
        for refusal in &self.refusals {
            writeln!(
                f,
                "- **{}**: {}\n  - {}",
                refusal.code,
                text(&refusal.message),
                text(&refusal.hint)
            )?;
        }
        writeln!(
            f,
            "\nBy its size and place alone, the diff needs the {} track.\n",
            self.triage.track
        )?;
        self.notes.iter().try_for_each(|note| writeln!(f, "- {}", text(note)))?;
        if !self.records.is_empty() {
            writeln!(f, "\n| Task | Track | Gates | Limits |\n|---|---|---|---|")?;
        }
        for record in &self.records {
            let gates = record
                .approvals
                .iter()
                .map(|a| format!("{}: {} ({})", a.statement.gate, a.by.name, a.by.assurance));
            let (title, gates) =
                (text(&record.contract.title), text(&Vec::from_iter(gates).join("; ")));
            writeln!(
                f,
                "| {title} (`{}`) | {} | {gates} | {} |",
                record.task,
                record.track,
                text(&record.known_limits.join("; "))
            )?;
        }
        let Some(found) = &self.verification else { return writeln!(f, "\nNo check was run.") };
        writeln!(f, "\n| Check, as run here | Result |\n|---|---|")?;
        for check in found.run.checks.iter().filter(|check| check.outcome != Outcome::NotApplicable)
        {
            let old = if found.failed_before_too(check, None) {
                "; the base fails in the same way"
            } else {
                ""
            };
            writeln!(f, "| {} | {}{old} |", text(&check.name), text(&check.to_string()))?;
        }
        Ok(())
    }
}
