//! Limits on how long a task may keep trying, and how a repeated failure is recognised.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Cause, Digest, Escalation, Refusal,
    evidence::{CheckRun, Outcome, Run},
};

/// What a task may spend before a person must renew it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Refused attempts at a step.
    pub attempts: u32,
    /// Times that one failure may occur.
    pub same_failure: u32,
    /// Time in checks and agent turns. Waiting for a person is free.
    pub time: Option<Duration>,
    /// Tokens and money. Zero is no limit.
    pub cost: Cost,
}

impl Default for Budget {
    fn default() -> Self {
        Self { attempts: 10, same_failure: 3, time: None, cost: Cost::default() }
    }
}

/// Tokens and money.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cost {
    /// Tokens, in and out.
    pub tokens: u64,
    /// Millionths of a US dollar. In JSON it is `usd`, in dollars.
    #[serde(rename = "usd", with = "dollars")]
    #[schemars(with = "f64")]
    pub micro_usd: u64,
}

impl Cost {
    /// A cost in tokens and US dollars.
    pub fn new(tokens: u64, usd: f64) -> Self {
        Self { tokens, micro_usd: (usd * 1e6).round() as u64 }
    }

    /// The money, in US dollars.
    pub fn usd(&self) -> f64 {
        self.micro_usd as f64 / 1e6
    }
}

mod dollars {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(&micro_usd: &u64, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(super::Cost { tokens: 0, micro_usd }.usd())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
        f64::deserialize(from).map(|usd| super::Cost::new(0, usd).micro_usd)
    }
}

/// What a task has spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Spent {
    /// Refused attempts.
    pub attempts: u32,
    /// Milliseconds in checks and agent turns.
    pub millis: u64,
    /// Tokens and money.
    pub cost: Cost,
}

impl Spent {
    pub(crate) fn plus(mut self, attempts: u32, millis: u64, cost: Cost) -> Self {
        self.attempts = self.attempts.saturating_add(attempts);
        self.millis = self.millis.saturating_add(millis);
        self.cost.tokens = self.cost.tokens.saturating_add(cost.tokens);
        self.cost.micro_usd = self.cost.micro_usd.saturating_add(cost.micro_usd);
        self
    }
}

impl Budget {
    /// What to ask a person, if `spent` has reached a limit.
    pub fn escalation(&self, spent: Spent) -> Option<Escalation> {
        let question = format!("The budget of {} is spent. Renew it?", self.reached(spent)?);
        Some(Escalation { cause: Cause::BudgetSpent, question })
    }

    /// The limit that `spent` has reached, in words.
    pub fn reached(&self, spent: Spent) -> Option<String> {
        let over = |used: u64, limit: u64| limit > 0 && used >= limit;
        if spent.attempts >= self.attempts {
            Some(format!("{} attempts", self.attempts))
        } else if let Some(time) = self.time.filter(|t| t.as_millis() <= spent.millis.into()) {
            Some(format!("{time:?} of work"))
        } else if over(spent.cost.tokens, self.cost.tokens) {
            Some(format!("{} tokens", self.cost.tokens))
        } else if over(spent.cost.micro_usd, self.cost.micro_usd) {
            Some(format!("${:.2}", self.cost.usd()))
        } else {
            None
        }
    }
}

/// Names a failure, whenever and wherever it happened.
pub(super) fn fingerprint(refusals: &[Refusal], run: Option<&Run>) -> Digest {
    let failed = run.iter().flat_map(|run| &run.checks).filter(|c| c.outcome != Outcome::Passed);
    let excerpts = failed.filter_map(|check| check.excerpt.as_deref());
    let texts = refusals.iter().map(|refusal| refusal.message.as_str()).chain(excerpts);
    // Parallel runners print the same lines in any order.
    Digest::of_all(texts.flat_map(str::lines).map(steady).collect::<BTreeSet<_>>())
}

/// Whether every line of a failure's output was there, as often, in an earlier one's. Lines that
/// only tell of progress or of what passed do not count.
pub(crate) fn says_nothing_new(now: &CheckRun, before: &CheckRun) -> bool {
    let lines = |check: &CheckRun| {
        let is_progress = |line: &str| {
            ["passed", "passing", "collected", "%]", "... ok"]
                .iter()
                .any(|word| line.contains(word))
                || ["ok ", "PASS", "✓", "✔"].iter().any(|mark| line.starts_with(mark))
                || line.chars().all(|c| ".FEsx=-_ ".contains(c))
        };
        let lines = check.excerpt.iter().flat_map(|text| text.lines()).map(str::trim);
        let mut counts = BTreeMap::<String, usize>::new();
        lines
            .filter(|line| !is_progress(line))
            .for_each(|line| *counts.entry(steady(line)).or_default() += 1);
        counts
    };
    let before = lines(before);
    lines(now).iter().all(|(line, count)| before.get(line).is_some_and(|earlier| earlier >= count))
}

/// A line without the words that differ between two runs of one failure.
fn steady(line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let kept = words.iter().enumerate().filter(|&(n, word)| {
        let before = n.checked_sub(1).map(|n| words[n]);
        !is_volatile(word, before.unwrap_or_default(), words.get(n + 1).unwrap_or(&""))
    });
    // A line number moves with every edit above it.
    let without_position = |word: &str| match word.split_once(':') {
        Some((file, rest)) if rest.starts_with(|c: char| c.is_ascii_digit()) => file.to_owned(),
        _ => word.to_owned(),
    };
    kept.map(|(_, word)| without_position(word)).collect::<Vec<_>>().join(" ")
}

fn is_volatile(word: &str, before: &str, after: &str) -> bool {
    const UNITS: [&str; 10] =
        ["s", "ms", "us", "µs", "ns", "m", "sec", "secs", "second", "seconds"];
    const LABELS: [&str; 7] = ["line", "pid", "port", "seed", "duration_ms", "time", "goroutine"];
    fn bare(word: &str) -> &str {
        word.trim_matches(|c: char| !c.is_alphanumeric())
    }
    let digit = |c: char| c.is_ascii_digit();
    let text = bare(word);
    let unit = text.trim_start_matches(|c| digit(c) || c == '.');
    let digits_around = |mark: char| {
        let parts: Vec<&str> = text.split(mark).collect();
        parts.len() >= 3 && parts[0].ends_with(digit) && parts[1].chars().all(digit)
    };
    let is_id = |part: &str| {
        part.len() >= 8 && part.contains(digit) && part.chars().all(|c| c.is_ascii_hexdigit())
    };
    let label = bare(before.split('=').next().unwrap_or_default()).to_lowercase();
    let timed = UNITS.contains(&unit) || (unit.is_empty() && UNITS.contains(&bare(after)));
    let thread = unit.is_empty() && word.starts_with('(') && after == "panicked";
    ["/tmp/", "/var/folders/", "\\Temp\\", "0x", "pid="].iter().any(|mark| word.contains(mark))
        || (text.starts_with(digit) && (timed || thread || LABELS.contains(&label.as_str())))
        || digits_around(':')
        || digits_around('-')
        || text.split(|c: char| !c.is_alphanumeric()).any(is_id)
}

#[cfg(test)]
mod tests {
    use super::steady;

    #[test]
    fn times_addresses_and_temporary_paths_do_not_count() {
        for (one, other) in [
            ("1 failed in 0.12s", "1 failed in 3.40s"),
            ("took (12 ms)", "took (345 ms)"),
            ("<Cart at 0x7f3a10> is empty", "<Cart at 0x55d0ff> is empty"),
            ("no file '/tmp/pytest-7/a'", "no file '/tmp/pytest-81/a'"),
            ("2027-01-02 10:00:01 boom", "2027-01-03 11:30:59 boom"),
            ("at 2027-01-02T10:00:01.5Z boom", "at 2027-01-03T11:30:59.7Z boom"),
            ("thread 'a' (411) panicked at a.rs:10:5:", "thread 'a' (97) panicked at a.rs:14:5:"),
            ("File \"a.py\", line 3, in f", "File \"a.py\", line 9, in f"),
            ("run 1798893041123 failed", "run 1798893047999 failed"),
        ] {
            assert_eq!(steady(one), steady(other));
        }
    }

    #[test]
    fn a_different_wrong_value_is_a_different_failure() {
        assert_ne!(steady("assert 10.04 == 10.05"), steady("assert 10.06 == 10.05"));
        assert_ne!(steady("test_a failed"), steady("test_b failed"));
    }
}
