//! Checks a record that came from elsewhere. Its seal shows only that nobody edited it carelessly.

use harness_core::{Definition, End, Facts, Guards, Refusal, Result, State, Workflow};
use harness_evidence::Record;

use super::approvers::Approvers;

/// Every way in which a record's approvals are not for what the record says.
pub(super) fn audit(record: &Record, approvers: Option<&Approvers>) -> Result<Vec<Refusal>> {
    let forged = |fault: &str| {
        let message = format!("the record of task {} does not hold together: {fault}", record.task);
        Refusal::new(
            "bad-record",
            message,
            "restore it from git, or take the task through its gates again",
        )
    };
    let Some((state, workflow)) = replay(record) else {
        return Ok(vec![forged("it lacks its workflow")]);
    };
    let facts = Facts { change: state.change.clone(), ..Facts::default() };
    let changed: Vec<&str> = state.change.files.iter().map(|file| file.path.as_str()).collect();
    let mut refusals = Vec::new();
    for approval in &state.approvals {
        let statement = &approval.statement;
        let mut at_gate = state.clone();
        at_gate.stage = statement.gate.clone();
        if workflow.statement(&at_gate, &facts, &statement.terms).as_ref() != Some(statement) {
            refusals.push(forged(&format!(
                "what was approved at {} is not what it holds",
                statement.gate
            )));
        } else if let Some(approvers) = approvers {
            let fault = approvers.fault(
                &approval.by,
                &statement.to_bytes(),
                &approvers.policy.domains_touched(&changed),
            )?;
            refusals.extend(fault.map(|f| {
                Refusal::new(
                    f.code,
                    format!("task {}, at {}: {}", record.task, statement.gate, f.message),
                    f.hint,
                )
            }));
        }
    }
    if state.end == Some(End::Accepted) {
        let gates = &workflow.route(state.triage.track).1.gates;
        let unpassed = gates
            .iter()
            .filter(|gate| state.approvals.iter().all(|given| given.statement.gate != **gate));
        refusals.extend(unpassed.map(|gate| forged(&format!("nobody passed {gate}"))));
    }
    Ok(refusals)
}

/// The state that a record's journal gives, and the workflow that it carries.
pub(super) fn replay(record: &Record) -> Option<(State, Workflow)> {
    let state = State::replay(record.task.clone(), &record.journal)?;
    let definition: Definition =
        serde_json::from_str(record.blobs.get(&state.opening.workflow)?).ok()?;
    Some((state, Workflow::stored(definition, &Guards::default()).ok()?))
}
