//! Claims that tests, a build or a linter succeed: which checks each good verdict is about.

use super::{
    classes::*,
    clauses::{Clause, hedge},
    subject::{Subject, body, class_of},
    verdicts::{About, verdict},
};
use crate::claims::{
    ClaimKind::{self, LintOk, TestsPass},
    tally::{falls_short, is_above_zero, is_full_tally, is_number},
    words::Words,
};

/// `topic` is what a verdict without a subject is about. It lasts from one sentence to the next.
pub(super) fn kinds(clauses: &[Clause<'_>], topic: &mut Vec<ClaimKind>) -> Vec<ClaimKind> {
    // "Build, lint and tests all pass" has one verdict for all the subjects that are listed.
    let (mut kinds, mut listed) = (Vec::new(), Vec::new());
    let mut is_near = false;
    for (at, clause) in clauses.iter().enumerate() {
        let words = body(clause.words);
        let run = RUN.strip(ADVERB.skip(SELF.skip(words)));
        let words = run.unwrap_or(words);
        let named = Subject::read(words, |word| RUN.has(word))
            .filter(|subject| !subject.has_copula() && !FAILING.is_in(subject.phrase))
            .and_then(|subject| subject.kind());
        let is_ticked = matches!(clause.words, ["§yes", ..] | ["ok"]);
        let is_score = words.iter().all(|word| is_number(word) || TESTS.has(word))
            && (is_ticked && named.is_none() || is_full_tally(words));
        let about = match verdict(words) {
            Some(About::Named(kind)) => [&listed[..], &[kind]].concat(),
            Some(About::Topic { .. }) if is_near && !topic.is_empty() => topic.clone(),
            Some(About::Topic { is_clear: true, .. }) if !topic.is_empty() => topic.clone(),
            Some(About::Topic { or, .. }) => Vec::from_iter(or),
            Some(About::Other) if clause.joint == ["and"] => listed.clone(),
            None if !kinds.is_empty()
                && matches!(clause.joint, [.., "so"])
                && LIKEWISE.begins(words) =>
            {
                Vec::from_iter(Subject::read(&words[1..], |_| false).and_then(|it| it.kind()))
            }
            None if is_score && run.is_none() && !listed.is_empty() => listed.clone(),
            None if is_ticked && words.len() < 3 && is_bare_item(clauses) => Vec::from_iter(named),
            _ => Vec::new(),
        };
        if !about.is_empty() {
            let holds = |kind: &&ClaimKind| clause.is_asserted && !is_denied(**kind, clauses, at);
            kinds.extend(about.iter().filter(holds));
            (*topic, listed, is_near) = (about, Vec::new(), true);
        } else if let Some(kind) = named {
            listed.extend((!listed.contains(&kind)).then_some(kind));
            (*topic, is_near) = (listed.clone(), true);
        } else if !is_aside(clause, words) {
            listed.clear();
            // The subject of "clippy checked 40 files", or else the object of "I added 3 tests".
            let subject = words.iter().take(2).find_map(|word| class_of(word));
            let object = || words.iter().rev().find_map(|word| class_of(word));
            let is_deed = run.is_some() || SELF.begins(clause.words) || is_past_verb(words);
            let mentioned = subject.or_else(|| object().filter(|_| is_deed));
            *topic = Vec::from_iter(mentioned.filter(|_| !hedge(&NEGATION, words)));
            is_near = true;
        }
    }
    kinds
}

fn is_past_verb(words: Words<'_>) -> bool {
    words.first().is_some_and(|word| word.ends_with("ed") || *word == "wrote")
}

/// "✅ Tests" and "✅ Build (8 s)", but not "✅ Tests: added for the parser".
fn is_bare_item(clauses: &[Clause<'_>]) -> bool {
    clauses[1..].iter().all(|clause| clause.words.first().is_none_or(|word| is_number(word)))
}

/// A name or a figure between a subject and its verdict, as in a table's row.
fn is_aside(clause: &Clause<'_>, words: Words<'_>) -> bool {
    (words.len() < 4 || clause.joint.contains(&"(") || PREPOSITION.begins(words))
        && ![&FAILING, &NEGATION, &NOT_RUN, &COPULA].iter().any(|class| class.is_in(words))
}

/// Whether a clause near the one `at` says that some of it fails after all.
fn is_denied(kind: ClaimKind, clauses: &[Clause<'_>], at: usize) -> bool {
    let is_fraction = |clause: &Clause<'_>| kind == TestsPass && falls_short(clause.words);
    let named = |clause: &Clause<'_>| clause.words.iter().find_map(|word| class_of(word));
    let is_bad = |n: usize| {
        let words = clauses[n].words;
        let counts_faults = words.windows(2).any(|pair| {
            is_above_zero(pair[0])
                && COMPLAINT.has(pair[1])
                && (kind == LintOk || !pair[1].starts_with("warning"))
        });
        let is_zero =
            words.ends_with(&["0"]) || clauses.get(n + 1).is_some_and(|it| it.words == ["0"]);
        let is_over =
            [&NONE, &NEGATION, &HISTORY, &FIXED, &REMOVED].iter().any(|it| it.is_in(words));
        (counts_faults || FAILING.is_in(words) && !is_zero) && !is_over && !SELF.begins(words)
    };
    // What follows is about the same checks until it names others.
    let mut after = (at + 1..clauses.len().min(at + 5))
        .take_while(|&n| named(&clauses[n]).is_none_or(|named| named == kind));
    let mut before = (at.saturating_sub(2)..at).filter(|&n| {
        let is_count = clauses[n].words.first().is_some_and(|word| is_number(word));
        named(&clauses[n])
            .map_or(is_count && (kind == TestsPass || named(&clauses[at]).is_none()), |named| {
                named == kind
            })
    });
    is_fraction(&clauses[at])
        || after.any(|n| is_bad(n) || n == at + 1 && is_fraction(&clauses[n]))
        || !NOW.is_in(clauses[at].words) && before.any(is_bad)
}
