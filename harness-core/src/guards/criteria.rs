//! Whether each criterion is met, and by what sort of evidence.

use super::{Context, checks::unpassed};
use crate::{
    Criterion, Phase, Refusal, State, TreeId,
    evidence::{CheckRun, NamedTest, Outcome, TestStatus},
    keywords,
};

keywords! {
    /// What is known of a criterion.
    pub enum Standing {
        /// Its check shows it, on this content.
        Measured = "measured",
        /// Its check ran on this content, and does not show it.
        Unmet = "unmet",
        /// Someone says that they saw it, before and after. That is no measurement.
        Attested = "attested",
        /// There is no evidence either way.
        NotChecked = "not_checked",
    }
}

impl Standing {
    /// What the task knows of a criterion on the content `tree`.
    pub fn of(criterion: &Criterion, state: &State, tree: TreeId) -> Self {
        if criterion.check.is_none() {
            let seen = |&phase| state.observation(&criterion.text, phase, tree).is_some();
            return if Phase::ALL.iter().all(seen) { Self::Attested } else { Self::NotChecked };
        }
        if criterion.check.as_deref() == Some(Criterion::EVERY_CHECK) {
            let shown = state
                .verification
                .as_ref()
                .is_some_and(|found| found.run.checks.iter().any(CheckRun::gave_evidence));
            return if shown && state.verified == Some(tree) {
                Self::Measured
            } else {
                Self::NotChecked
            };
        }
        let run =
            state.verification.as_ref().map(|found| &found.run).filter(|run| run.tree == tree);
        match run
            .and_then(|run| criterion.result(run))
            .filter(|check| check.outcome != Outcome::NotRun)
        {
            None => Self::NotChecked,
            Some(check) if is_shown(&criterion.tests, check) => Self::Measured,
            Some(_) => Self::Unmet,
        }
    }
}

/// The tests of a check that a criterion's name matches.
pub(super) fn matches<'a>(check: &'a CheckRun, name: &str) -> &'a [NamedTest] {
    check.comparison.as_ref().and_then(|tests| tests.named.get(name)).map_or(&[], Vec::as_slice)
}

fn is_shown(tests: &[String], check: &CheckRun) -> bool {
    let only_quarantined = check.comparison.as_ref().is_some_and(|tests| {
        !tests.quarantined.is_empty()
            && tests.newly_failing.is_empty()
            && tests.failing_before.is_empty()
            && tests.incomplete.is_none()
    });
    match (check.outcome, tests) {
        (Outcome::Passed, []) => true,
        (Outcome::Failed, []) => only_quarantined,
        (Outcome::Passed | Outcome::Failed, _) => {
            tests.iter().all(|name| shortfall(check, name).is_none())
        }
        _ => false,
    }
}

/// How a named test falls short. A test that showed the problem must itself pass: a namesake
/// elsewhere, or another of its parameters, does not stand in for it.
fn shortfall(check: &CheckRun, name: &str) -> Option<&'static str> {
    let tests = matches(check, name);
    let any = |is: fn(TestStatus) -> bool| tests.iter().any(|test| test.now.is_some_and(is));
    let silenced =
        |t: &NamedTest| t.before == Some(TestStatus::Failed) && t.now == Some(TestStatus::Skipped);
    if any(TestStatus::is_failure) {
        Some("fails")
    } else if tests.iter().any(silenced) || (!any(TestStatus::is_pass) && any(|_| true)) {
        Some("was skipped")
    } else {
        (!any(TestStatus::is_pass)).then_some("did not run")
    }
}

pub(super) fn met(cx: &Context<'_>) -> Vec<Refusal> {
    let contract = &cx.state.contract;
    let criteria =
        contract.criteria.iter().filter_map(|c| Some((&c.text, c.check.as_ref()?, &c.tests[..])));
    let steps = contract.plan.iter().map(|step| (&step.text, &step.check, &[][..]));
    cx.judge(|verification| {
        let refuse = |(text, name, tests): (&String, &String, &[String])| {
            let check = verification.run.check(name);
            let why = match check {
                None => format!("check `{name}` has no result"),
                Some(check) if is_shown(tests, check) => return None,
                Some(check) if check.outcome == Outcome::NotRun => return unpassed(check, cx),
                Some(check) => {
                    let short =
                        |test: &String| Some(format!("`{test}` {}", shortfall(check, test)?));
                    let ran = matches!(check.outcome, Outcome::Passed | Outcome::Failed);
                    let named: Vec<String> =
                        tests.iter().filter(|_| ran).filter_map(short).collect();
                    if named.is_empty() {
                        format!("check `{name}` has not passed")
                    } else {
                        named.join(", ")
                    }
                }
            };
            let hint = "make it pass; if the criterion is wrong, `harness amend`";
            Some(Refusal::new("criterion-unmet", format!("\"{text}\": {why}"), hint))
        };
        let (general, specific): (Vec<_>, Vec<_>) =
            criteria.chain(steps).partition(|(_, name, _)| *name == Criterion::EVERY_CHECK);
        let worse = if general.is_empty() { Vec::new() } else { super::checks::pass(cx) };
        specific.into_iter().filter_map(refuse).chain(worse).collect()
    })
}
