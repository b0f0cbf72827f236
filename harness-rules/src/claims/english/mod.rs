//! Claims in English: a subject and a verdict of the right classes, in a clause that is asserted.

mod absence;
mod checks;
mod classes;
mod clauses;
mod outcomes;
mod subject;
mod verdicts;

use classes::{FAULT, HEADLINE, NOT_THE_JOB, NOW, PLACE, SELF, SUCCEEDED_IN_FIXING, TRACED, WORK};
use clauses::Clause;
use subject::body;

use super::{ClaimKind, words::Words};

/// `topic` is the checks that the last sentence spoke of, and then those that this one does.
pub(super) fn kinds(words: Words<'_>, topic: &mut Vec<ClaimKind>) -> Vec<ClaimKind> {
    let clauses = clauses::clauses(words);
    let mut kinds = checks::kinds(&clauses, topic);
    for (at, clause) in clauses.iter().enumerate().filter(|(_, clause)| clause.is_asserted) {
        // A clause without a subject borrows that of the one before.
        let (own, before) =
            (body(clause.words), clauses[..at].last().map_or(&[][..], |it| body(it.words)));
        let is_mine = HEADLINE.skip(before).is_empty()
            || SELF.begins(clauses[0].words) && clause.joint.contains(&"and");
        let of_a_fault = clause.joint.contains(&"which")
            || TRACED.is_in(before)
            || FAULT.is_in(before)
            || FAULT.is_in(own);
        let of_the_work = WORK.is_in(before)
            && !NOT_THE_JOB.is_in(before)
            && (clause.joint == ["and"] || WORK.ends(before) && clauses.len() == 2);
        if SUCCEEDED_IN_FIXING.begins(SELF.skip(clause.words))
            || !is_term(&clauses[at..]) && outcomes::is_fixed(own, is_mine || of_a_fault)
        {
            kinds.push(ClaimKind::Fixed);
        }
        if outcomes::is_done(own, is_mine || of_the_work) {
            kinds.push(ClaimKind::Done);
        }
        if absence::is_absent(own) && !PLACE.is_in(words) {
            kinds.push(ClaimKind::NotFoundUnsourced);
        }
    }
    kinds
}

/// "Fixed: waits a second" defines a term, and "Fixed: it no longer waits" reports a change.
fn is_term(clauses: &[Clause<'_>]) -> bool {
    matches!(clauses, [Clause { words: [_], .. }, Clause { joint: [":"], words, .. }, ..]
        if !FAULT.is_in(words) && !NOW.is_in(words))
}
