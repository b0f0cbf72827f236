//! Events and results in words, for logs and briefs.

use std::fmt;

use crate::{
    Answer, Event,
    evidence::{CheckRun, Format, Outcome, Run},
};

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Started(opening) => write!(
                f,
                "started on the {} track: {}",
                opening.triage.track, opening.contract.title
            ),
            Self::Seen(change) => write!(
                f,
                "content {}, with {} files changed",
                change.tree.0.short(),
                change.files.len()
            ),
            Self::Moved { to, .. } => write!(f, "now at {to}"),
            Self::Approved(given) => write!(
                f,
                "{} passed by {} ({})",
                given.statement.gate, given.by.name, given.by.assurance
            ),
            Self::Baselined { run, .. } => write!(f, "baseline: {run}"),
            Self::Verified { verification, .. } => write!(f, "checks: {}", verification.run),
            Self::Refused(failure) => {
                let messages: Vec<&str> =
                    failure.refusals.iter().map(|refusal| &*refusal.message).collect();
                write!(f, "{} refused: {}", failure.action, messages.join("; "))
            }
            Self::Reported(summary) => write!(f, "reported: {summary}"),
            Self::Rejected(ruling) => write!(f, "sent back by {}: {}", ruling.by.name, ruling.text),
            Self::Closed(ruling) => write!(f, "closed by {}: {}", ruling.by.name, ruling.text),
            Self::Abandoned(reason) => write!(f, "abandoned: {reason}"),
            Self::Amended(_) => f.write_str("the contract was amended"),
            Self::Raised(triage) => {
                write!(f, "raised to the {} track: {}", triage.track, triage.reasons.join("; "))
            }
            Self::Escalated(escalation) => write!(f, "asked a person: {}", escalation.question),
            Self::Resumed(ruling) => write!(f, "answered by {}: {}", ruling.by.name, ruling.text),
            Self::Noted(note) => write!(f, "{}: {}", note.kind, note.text),
            Self::Observed(seen) => {
                write!(f, "seen {}, of \"{}\": {}", seen.phase, seen.criterion, seen.seen)
            }
            Self::WaiverAsked(waiver) => {
                write!(f, "waiver asked for {}: {}", waiver.code, waiver.reason)
            }
            Self::WaiversUsed { action, ids } => {
                write!(f, "{action} relied on {} waivers", ids.len())
            }
            Self::Reviewed(review) => {
                write!(f, "reviewed by {}: {} findings", review.reviewer, review.findings.len())
            }
            Self::Turned { reply, .. } if reply.status == Answer::Done => {
                write!(f, "the agent said: {}", reply.text)
            }
            Self::Turned { reply, .. } => write!(f, "the agent stopped ({})", reply.status),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let checks: Vec<String> =
            self.checks.iter().map(|check| format!("{} {}", check.name, check.outcome)).collect();
        f.write_str(if checks.is_empty() { "none".into() } else { checks.join(", ") }.as_str())
    }
}

/// The outcome and what it rests on, such as `passed (12 passed, 1 skipped, reused)`.
impl fmt::Display for CheckRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut facts = Vec::new();
        match self.counts {
            Some(counts) if self.format == Some(Format::Sarif) => {
                facts.push(format!("{} findings", counts.failed))
            }
            Some(counts) => {
                let counts = [
                    (counts.passed, "passed"),
                    (counts.failed, "failed"),
                    (counts.skipped, "skipped"),
                ];
                facts.extend(
                    counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")),
                );
            }
            None if matches!(self.outcome, Outcome::Passed | Outcome::Failed) => {
                facts.push("exit code only".into())
            }
            None => {}
        }
        facts.extend(self.is_flaky().then(|| "flaky".into()));
        facts.extend(self.reused.then(|| "reused".into()));
        let counts_say_why =
            self.counts.is_some_and(|counts| counts.failed > 0) && self.outcome == Outcome::Failed;
        facts.extend(self.reason.clone().filter(|_| !counts_say_why));
        f.write_str(&self.outcome.as_str().replace('_', " "))?;
        if facts.is_empty() { Ok(()) } else { write!(f, " ({})", facts.join(", ")) }
    }
}
