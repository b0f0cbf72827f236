//! Claims, and evidence for them that needs no task.

use harness::{Result, evidence::Outcome, find_claims};
use serde_json::json;

use crate::{
    contract::read,
    output::{BAD, DIM, GOOD, Output, PLAIN, Text},
    render,
    session::Session,
};

#[derive(clap::Args)]
pub struct Check {
    /// A test runner, linter or build to run in place of the policy's checks
    #[arg(last = true)]
    command: Vec<String>,
}

impl Check {
    pub fn run(self, session: &Session) -> Result<Output> {
        let run = session.working_harness()?.check(&self.command)?;
        let failed = run.checks.iter().any(|check| check.outcome != Outcome::Passed);
        let mut text = Text::default();
        render::failures(&mut text, &run, true);
        text.line(PLAIN, &run);
        Ok(Output::new(text, run).refused_if(failed))
    }
}

/// Outside a repository there is no evidence, and the claims are only listed.
pub fn find(session: &Session) -> Result<Output> {
    let message = read("-".into())?.text;
    let (claims, unsupported) = match session.harness() {
        Ok(harness) => {
            let task = harness.find(session.task.as_deref()).ok();
            (harness.claims(&message)?, harness.unsupported_claims(task.as_ref(), &message).ok())
        }
        Err(_) => (find_claims(&message, &[]), None),
    };
    let (mut text, mut listed) = (Text::default(), Vec::new());
    for claim in &claims {
        let fault = unsupported.iter().flatten().find(|fault| fault.claim == *claim);
        let (style, mark) = match (&unsupported, fault) {
            (None, _) => (DIM, "· "),
            (_, None) => (GOOD, "✓ "),
            _ => (BAD, "✗ "),
        };
        text.add(style, mark).add(DIM, format!("{}: ", claim.kind)).line(PLAIN, &claim.sentence);
        let mut entry = json!(claim);
        entry["supported"] = json!(unsupported.as_ref().map(|_| fault.is_none()));
        if let Some(fault) = fault {
            text.line(PLAIN, format!("  {} → {}", fault.why, fault.settle));
            (entry["why"], entry["settle"]) = (json!(fault.why), json!(fault.settle));
        }
        listed.push(entry);
    }
    if claims.is_empty() {
        text.line(DIM, "no claims");
    }
    Ok(Output::new(text, json!({ "claims": listed })))
}
