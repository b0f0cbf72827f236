//! Guards on the checks as a whole.

use super::Context;
use crate::{
    Refusal,
    evidence::{CheckRun, Listing, Outcome, Reading},
};

pub(super) fn pass(cx: &Context<'_>) -> Vec<Refusal> {
    cx.judge(|verification| {
        let applicable =
            || verification.run.checks.iter().filter(|c| c.outcome != Outcome::NotApplicable);
        let mut refusals = Vec::new();
        for check in applicable() {
            if !verification.failed_before_too(check, cx.baseline()) {
                refusals.extend(unpassed(check, cx));
            }
            let out_of_bounds = check.metrics.iter().filter(|reading| !reading.is_within_bounds());
            refusals.extend(out_of_bounds.map(|reading| out_of_bound(check, reading)));
        }
        if refusals.is_empty() && !applicable().any(CheckRun::gave_evidence) {
            let message = "no check has passed, so nothing is verified";
            let hint = "add a check to harness.toml, then `harness amend`";
            refusals.push(Refusal::new("no-checks", message, hint).waivable(&()));
        }
        refusals
    })
}

/// Why a check is no pass. Only what the agent may be unable to mend can be waived.
pub(super) fn unpassed(check: &CheckRun, cx: &Context<'_>) -> Option<Refusal> {
    let (code, verb, hint) = match check.outcome {
        Outcome::Passed => return None,
        Outcome::Failed => ("check-failed", "failed", "mend it, then run `harness verify`"),
        Outcome::TimedOut => {
            ("check-timed-out", "timed out", "find what hangs, or raise its `timeout`")
        }
        Outcome::NoTests => ("no-tests-ran", "executed no test", "see what its command selects"),
        Outcome::NoReport => ("no-report-written", "wrote no report", "see its `run` and `report`"),
        Outcome::Inconclusive => ("inconclusive", "is inconclusive", "run `harness verify` again"),
        Outcome::NotRun | Outcome::NotApplicable => {
            ("check-not-run", "was not run", "make it runnable")
        }
    };
    let tests = check.comparison.as_ref().filter(|_| check.outcome == Outcome::Failed);
    let detail = match tests {
        Some(tests) if !tests.newly_failing.is_empty() => Some(tests.newly_failing.to_string()),
        Some(tests) if tests.incomplete.is_some() => tests.incomplete.clone(),
        Some(tests) if !tests.failing_before.is_empty() => Some(tests.failing_before.to_string()),
        _ => check.reason.clone(),
    };
    let detail = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
    let message = format!("check `{}` {verb}{detail}", check.name);
    let refusal = Refusal::new(code, message, check.unblock.as_deref().unwrap_or(hint));

    let before = cx.verification().and_then(|found| found.before(&check.name, cx.baseline()));
    let as_before = before.is_some_and(|before| before.outcome == check.outcome)
        && tests.is_none_or(|tests| tests.newly_failing.is_empty())
        && !cx.state.contract.checks().any(|name| name == check.name);
    let waivable = check.outcome == Outcome::NotRun || as_before;
    Some(if waivable { refusal.waivable(&check.name) } else { refusal })
}

fn out_of_bound(check: &CheckRun, reading: &Reading) -> Refusal {
    let metric = &reading.metric;
    let value = reading.value.map_or("missing".into(), |value| value.to_string());
    let bounds = [("at least", metric.min), ("at most", metric.max)];
    let bounds: Vec<_> =
        bounds.iter().filter_map(|(side, n)| n.map(|n| format!("{side} {n}"))).collect();
    let message = format!(
        "`{}` of check `{}` is {value}, and must be {}",
        metric.name,
        check.name,
        bounds.join(" and ")
    );
    Refusal::new("metric-out-of-bounds", message, "bring it within bounds")
        .waivable(&(&check.name, &metric.name))
}

pub(super) fn coverage_kept(cx: &Context<'_>) -> Vec<Refusal> {
    cx.judge(|verification| {
        let mut refusals = Vec::new();
        for finding in &verification.findings {
            let Some(remedy) = &finding.remedy else { continue };
            let file = cx.facts.change.files.iter().find(|file| file.path == finding.path);
            let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
            let message = format!("{}{line}: {}", finding.path, finding.message);
            refusals.push(
                Refusal::new(finding.code.clone(), message, remedy).waivable(&(finding, file)),
            );
        }
        for check in &verification.run.checks {
            let Some(tests) = &check.comparison else { continue };
            let mut lost = |code, listing: &Listing, how: &str, hint: &str| {
                // What the diff has already shown is one fault, and needs one waiver.
                let in_diff = |id: &String| {
                    let name = format!("`{}`", id.rsplit("::").next().unwrap_or(id));
                    let mut findings = verification.findings.iter();
                    findings.any(|it| {
                        it.code == code && it.remedy.is_some() && it.message.contains(&name)
                    })
                };
                if listing.count > listing.names.iter().filter(|id| in_diff(id)).count() {
                    let message = format!("in check `{}`, these {how}: {listing}", check.name);
                    refusals
                        .push(Refusal::new(code, message, hint).waivable(&(&check.name, listing)));
                }
            };
            lost("test-removed", &tests.removed, "no longer run", "bring them back");
            lost("test-skipped", &tests.newly_skipped, "are newly skipped", "let them run");
            // Behind a new failure, unreached tests are its effect and no second fault.
            if tests.newly_failing.is_empty() {
                lost(
                    "test-not-reached",
                    &tests.not_reached,
                    "were not reached",
                    "let the run finish",
                );
            }
        }
        refusals
    })
}

pub(super) fn layers_covered(cx: &Context<'_>) -> Vec<Refusal> {
    let refuse = |layer| {
        let message = format!("the {layer} layer is required, and gave no evidence");
        let hint = format!("add a check with `layer = \"{layer}\"`, then `harness amend`");
        Refusal::new("layer-missing", message, hint).waivable(&layer)
    };
    cx.judge(|verification| verification.missing_layers().into_iter().map(refuse).collect())
}
