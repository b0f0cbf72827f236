//! The report in words, once, for the terminal, Markdown and any other rendering.

use harness_core::{
    NoteKind, Standing,
    evidence::{FileChange, Listing, Role},
};
use serde::Serialize;

use super::Report;

/// Past this many, a list says how many more there are. The JSON has them all.
const MOST_ITEMS: usize = 60;

/// A titled list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Section {
    /// Its title.
    pub title: &'static str,
    /// Its items.
    pub items: Vec<Item>,
}

/// One statement, with its details. All of it is plain text, which a renderer must escape.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    /// How to take it.
    pub mark: Mark,
    /// The statement.
    pub text: String,
    /// Lines that go under it.
    pub details: Vec<String>,
}

/// How to take an [`Item`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// Measured, and good.
    Good,
    /// Measured, and bad.
    Bad,
    /// It deserves a look.
    Caution,
    /// Neither.
    Plain,
}

impl Mark {
    pub(super) fn on(self, text: impl Into<String>) -> Item {
        Item { mark: self, text: text.into(), details: Vec::new() }
    }

    /// One character for it.
    pub fn symbol(self) -> char {
        match self {
            Self::Good => '✓',
            Self::Bad => '✗',
            Self::Caution => '!',
            Self::Plain => '·',
        }
    }
}

impl Item {
    pub(super) fn with(self, details: impl IntoIterator<Item = String>) -> Self {
        Self { details: details.into_iter().collect(), ..self }
    }
}

impl Report {
    /// The report in words, with what a person must decide first. Empty sections are left out.
    pub fn sections(&self) -> Vec<Section> {
        let has_evidence = self.verified.is_some() && self.amendment.is_none();
        let if_evidence = |items: Vec<Item>| if has_evidence { items } else { Vec::new() };
        let or_none = |items: Vec<Item>| {
            if items.is_empty() { vec![Mark::Plain.on("none found")] } else { items }
        };
        let sections = [
            ("Decisions for you", self.decisions()),
            ("Not done or not checked", if_evidence(self.not_verified())),
            self.contract_section(has_evidence),
            (
                "Policy changes",
                self.policy_diff
                    .iter()
                    .map(|diff| Mark::Caution.on("harness.toml").with(diff.lines().map(Into::into)))
                    .collect(),
            ),
            ("Criteria", if_evidence(self.criteria_items())),
            ("Tests and checks to look at", if_evidence(self.findings())),
            ("Changed", self.changed_items()),
            ("Not this task's work", self.foreign_work()),
            ("Verified", if_evidence(self.check_items())),
            (
                "Contracts affected",
                if_evidence(or_none(
                    self.contracts_affected.iter().map(|text| Mark::Caution.on(text)).collect(),
                )),
            ),
            (
                "Summary (the agent's words)",
                self.summary.iter().map(|text| Mark::Plain.on(text)).collect(),
            ),
            ("Deviations", self.notes_of(NoteKind::Deviation).collect()),
            ("Assumptions", self.notes_of(NoteKind::Assumption).collect()),
            ("Observations", self.notes_of(NoteKind::Observation).collect()),
            ("Review (opinion, not evidence)", self.opinions()),
            ("Failed attempts", if_evidence(self.attempts())),
            ("Decided by people", self.decided()),
        ];
        let section = |(title, mut items): (&'static str, Vec<Item>)| {
            // A person must see all that they are asked to approve.
            if matches!(title, "Changed" | "Observations" | "Failed attempts")
                && items.len() > MOST_ITEMS
            {
                let more = items.drain(MOST_ITEMS..).count();
                items.push(Mark::Plain.on(format!("and {more} more")));
            }
            (!items.is_empty()).then_some(Section { title, items })
        };
        sections.into_iter().filter_map(section).collect()
    }

    fn notes_of(&self, kind: NoteKind) -> impl Iterator<Item = Item> {
        let mark = if kind == NoteKind::Observation { Mark::Plain } else { Mark::Caution };
        self.notes.iter().filter(move |note| note.kind == kind).map(move |note| mark.on(&note.text))
    }

    fn decisions(&self) -> Vec<Item> {
        if self.status.next.is_none() {
            return Vec::new();
        }
        let question = self.status.escalation.iter().map(|asked| Mark::Caution.on(&asked.question));
        let waivers = self.waivers.iter().map(|waiver| {
            let text = format!("Grant waiver {}? {}", waiver.id.short(), waiver.message);
            Mark::Caution.on(text).with([format!("the agent's reason: {}", waiver.reason)])
        });
        let unmeasured =
            self.criteria.iter().filter(|c| c.criterion.check.is_none() && self.verified.is_some());
        let unmeasured = unmeasured
            .map(|c| Mark::Caution.on(format!("Judge, and state a limit: {}", c.criterion.text)));
        question.chain(waivers).chain(unmeasured).chain(self.notes_of(NoteKind::Decision)).collect()
    }

    /// At G0 the whole contract, after an amendment only the difference, and later its gist.
    fn contract_section(&self, in_brief: bool) -> (&'static str, Vec<Item>) {
        let status = &self.status;
        let track =
            Mark::Plain.on(format!("track: {}", status.summary.track)).with(status.reasons.clone());
        let Some(difference) = &self.amendment else {
            let shown = |label: &str| {
                label != "title" && !(in_brief && matches!(label, "criterion" | "kind"))
            };
            let lines = self.contract.lines().into_iter().filter(|(label, _)| shown(label));
            let items = lines.map(|(label, text)| Mark::Plain.on(format!("{label}: {text}")));
            return ("Contract", items.chain([track]).collect());
        };
        let lines = difference.iter().map(|line| Mark::Caution.on(line));
        ("Changes since the contract was approved", lines.chain([track]).collect())
    }

    fn criteria_items(&self) -> Vec<Item> {
        let item = |report: &super::CriterionReport| {
            let (mark, standing) = match report.standing {
                Standing::Measured => (Mark::Good, "measured"),
                Standing::Unmet => (Mark::Bad, "not met"),
                Standing::Attested => (Mark::Caution, "attested, not measured"),
                Standing::NotChecked => (Mark::Caution, "not checked"),
            };
            let seen = report.observations.iter().map(|seen| {
                let files: Vec<&str> = seen.files.iter().map(|file| file.path.as_str()).collect();
                let parts = [seen.environment.clone(), seen.steps.join(" > "), files.join(", ")];
                let parts: Vec<String> =
                    parts.into_iter().filter(|part| !part.is_empty()).collect();
                format!("{}: {} ({})", seen.phase, seen.seen, parts.join("; "))
            });
            let evidence = self.evidence_for(&report.criterion).into_iter().chain(seen);
            mark.on(format!("{} ({standing})", report.criterion.text)).with(evidence)
        };
        self.criteria.iter().map(item).collect()
    }

    fn findings(&self) -> Vec<Item> {
        let findings = self.verified.iter().flat_map(|found| &found.findings);
        let item = |finding: &harness_core::evidence::Finding| {
            let mark = if finding.remedy.is_some() { Mark::Bad } else { Mark::Caution };
            let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
            mark.on(format!("{}{line}: {} [{}]", finding.path, finding.message, finding.code))
        };
        findings.map(item).collect()
    }

    fn changed_items(&self) -> Vec<Item> {
        let mut files: Vec<&FileChange> = self.changed.files.iter().collect();
        files.sort_by_key(|file| file.role);
        let item = |file: &FileChange| {
            let outside = self.changed.out_of_scope.contains(&file.path);
            let facts = [
                file.lines.map(|(added, removed)| format!("+{added} -{removed}")),
                file.before.is_none().then(|| "new".into()),
                file.after.is_none().then(|| "deleted".into()),
                (file.role != Role::Product).then(|| file.role.to_string()),
                outside.then(|| "outside the scope".into()),
            ];
            let facts: Vec<String> = facts.into_iter().flatten().collect();
            let facts = if facts.is_empty() { "not text".into() } else { facts.join(", ") };
            (if outside { Mark::Bad } else { Mark::Plain }).on(format!("{} ({facts})", file.path))
        };
        files.into_iter().map(item).collect()
    }

    fn foreign_work(&self) -> Vec<Item> {
        let change = &self.changed;
        let earlier: Listing =
            self.uncovered.iter().filter(|path| !change.excused.contains(path)).collect();
        let lists = [
            (Mark::Caution, "changed earlier on this branch, with no accepted record", earlier),
            (
                Mark::Plain,
                "uncommitted, and excused while it stays as it is",
                change.excused.iter().collect(),
            ),
            (Mark::Plain, "caches and outputs of checks", change.outputs.iter().collect()),
        ];
        let lists = lists.into_iter().filter(|(.., paths)| !paths.is_empty());
        lists.map(|(mark, what, paths)| mark.on(format!("{what}: {paths}"))).collect()
    }

    fn opinions(&self) -> Vec<Item> {
        let item = |review: &harness_core::Review| {
            let read = format!("read: {}", Listing::from_iter(&review.read));
            let unchecked =
                review.not_checked.iter().map(|text| format!("could not check: {text}"));
            let details = review.findings.iter().cloned().chain(unchecked).chain([read]);
            Mark::Plain
                .on(format!("{}: {} findings", review.reviewer, review.findings.len()))
                .with(details)
        };
        self.reviews.iter().map(item).collect()
    }

    fn attempts(&self) -> Vec<Item> {
        let item = |(failure, n): (&harness_core::Failure, u32)| {
            let details = failure.refusals.iter().map(|refusal| refusal.message.clone());
            Mark::Plain.on(format!("attempt {n}, at {}", failure.action)).with(details)
        };
        self.failed_attempts.iter().zip(1..).map(item).collect()
    }

    fn decided(&self) -> Vec<Item> {
        let rulings = self.rulings.iter().map(|(about, ruling)| {
            Mark::Plain.on(about).with([format!("{}: {}", ruling.by.name, ruling.text)])
        });
        let approvals = self.approvals.iter().map(|approval| {
            let (by, terms) = (&approval.by, &approval.statement.terms);
            let granted = self.waivers.iter().filter(|waiver| terms.grants.contains(&waiver.id));
            let details = (terms.limits.iter().map(|limit| format!("limit: {limit}")))
                .chain(
                    granted.map(|waiver| format!("waived: {} ({})", waiver.message, waiver.reason)),
                )
                .chain(terms.follow_ups.iter().map(|left| format!("follow-up: {left}")));
            Mark::Plain
                .on(format!("{} passed by {} ({})", approval.statement.gate, by.name, by.assurance))
                .with(details)
        });
        rulings.chain(approvals).collect()
    }

    pub(super) fn not_done(&self) -> impl Iterator<Item = Item> {
        self.notes_of(NoteKind::NotDone)
    }
}
