//! The records that a change brings, and whether each had process enough.

use harness_core::{End, Error, Refusal, Result, Track};
use harness_evidence::{RECORDS, Record};

use super::Ci;
use crate::team::audit::replay;

impl Ci<'_> {
    /// The accepted records that the change brings. Those of the base cover nothing new.
    pub(super) fn new_records(&mut self, committed: bool) -> Result<Vec<Record>> {
        let mut diff =
            vec!["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", &self.fork];
        diff.extend(committed.then_some("HEAD"));
        let mut names = self.git.run(&[&diff[..], &["--", RECORDS]].concat())?;
        if !committed {
            names.extend(self.git.run(&["ls-files", "--others", "-z", "--", RECORDS])?);
        }
        let mut records = Vec::new();
        for name in
            String::from_utf8_lossy(&names).split('\0').filter(|name| name.ends_with(".json"))
        {
            let at = |revision: &str| {
                self.git.run(&["cat-file", "blob", &format!("{revision}:{name}")]).ok()
            };
            let merged = at(&self.fork).and_then(|bytes| Record::parse(name, &bytes).ok());
            let bytes = if committed {
                at("HEAD")
            } else {
                std::fs::read(self.harness.root().join(name)).ok()
            };
            if merged.is_some_and(|record| record.end == Some(End::Accepted)) {
                let message =
                    format!("{name} was accepted and merged, and this change edits or removes it");
                self.refuse("bad-record", message, "restore it from the base");
                continue;
            }
            match bytes.map(|bytes| Record::parse(name, &bytes)) {
                None => {}
                Some(Err(Error::Input(faults))) => {
                    faults.iter().for_each(|p| self.refuse("bad-record", p.to_string(), &p.hint))
                }
                Some(Err(error)) => return Err(error),
                Some(Ok(record))
                    if Record::path("".as_ref(), &record.task) != std::path::Path::new(name) =>
                {
                    self.refuse(
                        "bad-record",
                        format!("{name} holds the record of another task"),
                        "remove it",
                    );
                }
                Some(Ok(record)) if record.end == Some(End::Accepted) => records.push(record),
                Some(Ok(record)) if record.end.is_some() => {}
                Some(Ok(record)) => {
                    let message =
                        format!("task {} is at `{}`, and not accepted", record.task, record.stage);
                    self.refuse(
                        "not-accepted",
                        message,
                        "finish it or abandon it, and commit its record again",
                    );
                }
            }
        }
        Ok(records)
    }

    /// Why a record's process was less than the base's policy asks for its change.
    pub(super) fn too_light(&self, record: &Record) -> Result<Vec<Refusal>> {
        let needed = self.policy.signals().diff(&record.changed).triage();
        let ours = self.harness.workflow_under(&self.policy).ok().map(|workflow| workflow.digest());
        let passed =
            |action: &str| record.approvals.iter().any(|given| given.statement.action == action);
        // The base vouches for its own workflow. Any other must at least have had both gates.
        let vouched = replay(record).is_some_and(|(_, workflow)| Some(workflow.digest()) == ours);
        let fault = if record.track < needed.track {
            format!(
                "was on the {} track, and needs the {} one: {}",
                record.track,
                needed.track,
                needed.reasons.join("; ")
            )
        } else if record.track > Track::Light
            && !vouched
            && !(passed("approve") && passed("accept"))
        {
            "followed a workflow that is not the base's, and lacks G0 or G1".into()
        } else {
            return Ok(Vec::new());
        };
        Ok(vec![Refusal::new(
            "too-light",
            format!("task {} {fault}", record.task),
            "open a task under the base's policy, with `harness start --base`",
        )])
    }
}
