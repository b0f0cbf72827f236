//! Rules and decisions that no longer do what they say.

use harness_core::PathSet;

use super::{Ailment, Exam};
use crate::knowledge::{Adr, Rule};

impl Exam<'_> {
    pub(super) fn of_rule(&self, rule: &Rule) -> Vec<Ailment> {
        if rule.retired.is_some() {
            return Vec::new();
        }
        let (mut found, path) = (Vec::new(), rule.path());
        let retire = format!("`harness rule retire {} --reason …`", rule.id);
        if rule.is_expired(self.today) {
            found.push(Ailment::error(
                "rule-expired",
                &path,
                format!("it was to go after {}", rule.until),
                format!("give it a new `until`, or {retire}"),
            ));
        }
        if self.policy.is_some_and(|policy| !rule.is_enforceable(policy)) {
            let message = format!("it is enforced by {}, which does not exist", rule.enforced_by);
            found.push(Ailment::error(
                "enforcement-missing",
                &path,
                message,
                "add that to harness.toml, or name what enforces it",
            ));
        }
        for name in self.policy.iter().flat_map(|policy| rule.reach.unknown_domains(policy)) {
            found.push(Ailment::error(
                "unknown-domain",
                &path,
                format!("there is no domain `{name}`"),
                "name one of harness.toml",
            ));
        }
        for document in rule
            .documents
            .patterns()
            .iter()
            .filter(|pattern| !self.has_any(&PathSet::new([pattern])))
        {
            found.push(Ailment::error(
                "dead-pointer",
                &path,
                format!("`{document}` is not there"),
                "correct `documents`",
            ));
        }
        if self.thorough && rule.owner.is_none() {
            found.push(Ailment::warning(
                "no-owner",
                &path,
                "no one answers for this rule",
                "give it an `owner`",
            ));
        }
        if self.thorough && rule.reach.domains.is_empty() && !self.has_any(&rule.reach.paths) {
            found.push(Ailment::warning(
                "never-applies",
                &path,
                format!("no file matches {}", rule.reach),
                format!("correct `paths`, or {retire}"),
            ));
        }
        found
    }

    pub(super) fn of_decision(&self, adr: &Adr) -> Vec<Ailment> {
        let unknown = self
            .policy
            .iter()
            .filter(|policy| !policy.domains.is_empty())
            .flat_map(|policy| adr.reach.unknown_domains(policy));
        let message =
            |name| format!("there is no domain `{name}`, so what it rejects there goes unnoticed");
        unknown
            .map(|name| {
                Ailment::warning(
                    "unknown-domain",
                    &adr.path,
                    message(name),
                    "name one of harness.toml",
                )
            })
            .collect()
    }
}
