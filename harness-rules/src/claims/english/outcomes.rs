//! Claims that a fault is fixed, or that the work is done.

use super::{
    classes::*,
    subject::{Subject, is_complete},
};
use crate::claims::{
    tally::is_number,
    words::{Class, Words},
};

/// Each reading of a clause as a definite subject and a predicate that begins with one of `class`:
/// the subject, the predicate's first word, and what follows the entry.
fn readings<'a>(
    words: Words<'a>,
    class: &'static Class,
) -> impl Iterator<Item = (Subject<'a>, &'a str, Words<'a>)> {
    (0..words.len()).filter_map(move |at| {
        let after = class.strip(&words[at..])?;
        let subject = Subject::read(&words[..at], |_| false)?;
        (!INDEFINITE.begins(subject.core)).then_some((subject, words[at], after))
    })
}

/// `stands_alone` is whether a clause without a subject speaks of the writer or of a fault.
pub(super) fn is_fixed(words: Words<'_>, stands_alone: bool) -> bool {
    let says = |(subject, verb, after): (Subject<'_>, &str, Words<'_>)| {
        let is_doer = match subject.core {
            [] => stands_alone && !is_complete(after),
            ["i" | "we"] => true,
            core => (CHANGE.ends(core) || core[0].ends_with("ing")) && !is_complete(after),
        };
        if is_doer { fixes(verb, after) } else { was_fixed(&subject, verb, after, stands_alone) }
    };
    readings(words, &FIXED).chain(readings(words, &REMOVED)).any(says)
        || readings(words, &WORKS).any(|(subject, ..)| subject.kind().is_none())
        || readings(words, &STOPPED).any(|(_, verb, after)| {
            MISBEHAVES.begins(after) && (verb != "does" || after.contains(&"anymore"))
        })
        || matches!(words, ["that", "is", "the", .., "fixed" | "sorted" | "resolved"])
}

/// "I fixed the redirect". Names and conflicts are resolved too, so other verbs need a fault.
fn fixes(verb: &str, object: Words<'_>) -> bool {
    let is_pronoun = PRONOUN.begins(object) && is_complete(&object[1..]);
    let is_definite =
        DETERMINER.begins(object) || object.first().is_some_and(|it| it.starts_with('§'));
    FAULT.is_in(object) && !NONE.begins(object)
        || FIXED.has(verb) && is_pronoun
        || verb.starts_with("fix") && is_definite
}

/// "The crash is gone", and "it has been fixed", but not "the width is fixed".
fn was_fixed(subject: &Subject<'_>, verb: &str, after: Words<'_>, stands_alone: bool) -> bool {
    let is_version = |word: &&str| *word == "version" || is_number(word.trim_start_matches('v'));
    let is_elsewhere =
        matches!(after, ["in" | "at" | "since", ..]) && after.iter().take(4).any(is_version);
    let is_news = NOW.is_in(subject.link) || subject.link.contains(&"been") || NOW.begins(after);
    let is_known = match subject.core {
        [] => stands_alone,
        [word] if PRONOUN.has(word) => is_news || after.is_empty(),
        _ => is_news && (verb == "fixed" || after.is_empty()),
    };
    !verb.ends_with('s')
        && is_complete(after)
        && !is_elsewhere
        && (FAULT.is_in(subject.core) || FIXED.has(verb) && is_known)
}

/// `stands_alone` is whether a clause without a subject speaks of the work.
pub(super) fn is_done(words: Words<'_>, stands_alone: bool) -> bool {
    let is_job = |words: Words<'_>| !NOT_THE_JOB.is_in(words) || WHOLE.begins(words);
    let is_whole = |words: Words<'_>| WHOLE.is_in(words) && WORK.is_in(words);
    let is_doer = |subject: &Subject<'_>| match subject.core {
        [] => stands_alone,
        core => matches!(core, ["i" | "we" | "that" | "this"]),
    };
    // "I finished the migration".
    let finishes = |(subject, _, object): (Subject<'_>, &str, Words<'_>)| {
        let is_object = |it: &&str| DETERMINER.has(it) || PRONOUN.has(it) || it.ends_with("ing");
        is_doer(&subject)
            && object.first().is_some_and(is_object)
            && is_job(&object[..object.len().min(4)])
    };
    // "All that you asked for is in place".
    let delivers = |(subject, _, after): (Subject<'_>, &str, Words<'_>)| {
        is_whole(subject.phrase) && subject.has_copula() && after.len() < 2
            || is_doer(&subject) && WHOLE.begins(after) && is_whole(after) && ASKED.is_in(after)
    };
    // "The migration is done".
    let is_over = |(subject, verdict, after): (Subject<'_>, &str, Words<'_>)| {
        let is_deliverable = ["ready", "fully"].contains(&verdict) || NOW.is_in(subject.link);
        let is_work = match subject.core {
            [] => stands_alone || is_deliverable,
            // "The job completed" tells of a run, and "Task complete" of the work.
            core if !subject.has_copula() => {
                WORK.ends(core) && !DETERMINER.begins(core) || core[0] == "all"
            }
            core => {
                WORK.is_in(core)
                    || core[0].ends_with("ing")
                    || is_deliverable
                    || verdict == "done" && subject.kind().is_none()
            }
        };
        // "It is done in the handler" says how, and not that it is over.
        let ends = ADVERB.skip(after).is_empty() || AS_ASKED.begins(after);
        ends && is_work && is_job(subject.core) && !subject.link.contains(&"was")
    };
    readings(words, &FINISHES).any(finishes)
        || readings(words, &DELIVERED).any(delivers)
        || readings(words, &DONE).any(is_over)
        || NOTHING_LEFT.strip(words).is_some_and(is_complete)
}
