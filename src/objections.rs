//! Rules on a command that the pure engine cannot judge by itself.

use harness_core::{Command, Facts, Refusal, Result, State, Workflow};

use crate::Harness;

impl Harness {
    pub(crate) fn objections(
        &self,
        workflow: &Workflow,
        state: &State,
        command: &Command,
        facts: &Facts,
    ) -> Result<Vec<Refusal>> {
        match command {
            // With stale evidence every claim would be refused too, and that would only be noise.
            Command::Report(summary)
                if state.verified.is_none_or(|tree| tree == facts.change.tree) =>
            {
                self.unsupported_in_report(state, summary)
            }
            _ => Ok(Vec::from_iter(self.signature_fault(workflow, state, command, facts)?)),
        }
    }
}
