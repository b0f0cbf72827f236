//! The ways in which one clause gives a good verdict on a check.

use super::{
    classes::*,
    subject::{Subject, class_of, is_complete},
};
use crate::claims::{
    ClaimKind::{self, BuildOk, LintOk, TestsPass},
    tally::is_number,
    words::{Class, Words},
};

/// What a good verdict is about.
pub(super) enum About {
    Named(ClaimKind),
    /// Whatever was last spoken of, `or` else this. A clear one reaches into the last sentence.
    Topic {
        is_clear: bool,
        or: Option<ClaimKind>,
    },
    Other,
}

pub(super) fn verdict(words: Words<'_>) -> Option<About> {
    let at = |at| {
        let (before, predicate) = words.split_at(at);
        [builds, no_complaint, is_good, passes_it, is_rid_of]
            .iter()
            .find_map(|form| form(before, predicate))
    };
    (0..words.len()).filter_map(at).min_by_key(|about| match about {
        About::Named(_) => 0,
        About::Topic { .. } => 1,
        About::Other => 2,
    })
}

/// "The tests pass", "clippy came back clean".
fn is_good(before: Words<'_>, predicate: Words<'_>) -> Option<About> {
    static KIND_OF_PASS: Class = Class::new("lint build test compiler compile analysis");
    static MILD: Class = Class::new("good fine ok okay clear silent quiet clean");
    let after = GOOD.strip(predicate).filter(|after| is_complete(after))?;
    if before.is_empty() && predicate[0] == "nothing" && !FAILING.is_in(predicate) {
        return None;
    }
    if predicate[0] == "pass" && DETERMINER.begins(before) && KIND_OF_PASS.ends(before) {
        return None;
    }
    // "The test is fine" is an opinion of its code, and reports no run.
    let is_opinion = MILD.begins(predicate)
        && COPULA.ends(before)
        && !before.contains(&"§tests")
        && !NOW.is_in(after);
    about(before, predicate).filter(|about| match about {
        About::Named(TestsPass) => !is_opinion && predicate[0] != "nothing",
        _ => true,
    })
}

/// "The lint errors are gone", "the code is lint-clean", "the build works".
fn is_rid_of(before: Words<'_>, predicate: Words<'_>) -> Option<About> {
    let subject = || Subject::read(before, |_| false).filter(|_| !INDEFINITE.begins(before));
    let kind = match predicate {
        ["lint-clean" | "lint-free", ..] => subject().map(|_| LintOk),
        ["works" | "working", rest @ ..] if ADVERB.skip(rest).is_empty() => {
            subject()?.kind().filter(|&kind| kind == BuildOk)
        }
        ["gone" | "cleared", ..] => match subject()?.core {
            [.., check, complaints] if COMPLAINT.has(complaints) => class_of(check),
            _ => None,
        },
        _ => None,
    };
    kind.map(About::Named)
}

/// "It passes the whole suite", and "green build".
fn passes_it(before: Words<'_>, predicate: Words<'_>) -> Option<About> {
    let is_verb = matches!(predicate, ["passes" | "passed" | "satisfies", ..]);
    let is_adjective =
        matches!(predicate, ["green" | "successful" | "passing", _, ..] | ["clean", "lint", ..])
            && predicate.len() < 4;
    // "Passing tests" is a topic, and "40 passing tests" a tally.
    let is_counted = matches!(before, [count] if is_number(count) && *count != "0");
    if is_adjective && (is_counted || predicate[0] != "passing" && before.is_empty()) {
        return Subject::read(&predicate[1..], |_| false)
            .filter(|it| !it.has_copula())?
            .kind()
            .map(About::Named);
    }
    if !is_verb {
        return None;
    }
    let subject = Subject::read(before, |_| false)?;
    let object = Subject::read(&predicate[1..], |_| false).filter(|it| !it.has_copula())?;
    let is_ours = subject.core.is_empty()
        || [&PRODUCT, &WORK, &CHANGE].iter().any(|it| it.ends(subject.core));
    object.kind().filter(|_| is_ours && !INDEFINITE.begins(before)).map(About::Named)
}

/// "Ruff reports no issues", "no lint errors remain", "none of the tests fail".
fn no_complaint(before: Words<'_>, predicate: Words<'_>) -> Option<About> {
    // "Does not report any" is "reports no".
    let rest = match predicate {
        ["not", verb, "any", rest @ ..] if LINK.has(verb) => rest,
        _ => NONE.strip(predicate)?,
    };
    let at = COMPLAINT.position(rest).filter(|&at| at < 4)?;
    let (what, after) = (&rest[..at], COMPLAINT.skip(&rest[at..]));
    let named = what.iter().chain(after.first()).find_map(|word| class_of(word));
    let after = LINK.skip(COPULA.skip(TESTS.skip(after)));
    let source =
        after.strip_prefix(&["from"]).and_then(|rest| Subject::read(rest, |_| false)?.kind());
    let is_whole = is_complete(after)
        || matches!(after, ["or" | "left" | "remaining" | "detected" | "about", ..]);
    if !is_whole || PREPOSITION.is_in(what) || what.contains(&"new") && named == Some(TestsPass) {
        return None;
    }
    let is_tally = FAILING.has(rest[at]) && before.first().is_some_and(|word| is_number(word));
    Some(
        match (
            about(before.strip_prefix(&["there"]).unwrap_or(before), predicate)?,
            named.or(source),
        ) {
            (About::Named(kind), _) | (_, Some(kind)) => About::Named(kind),
            (About::Topic { .. }, _) if is_tally => {
                About::Topic { is_clear: true, or: Some(TestsPass) }
            }
            (about, _) => about,
        },
    )
}

/// "The workspace compiles", "I built the app successfully", "it lints clean".
fn builds(before: Words<'_>, predicate: Words<'_>) -> Option<About> {
    static WELL: Class = Class::new(
        "cleanly successfully fine clean ok okay §yes without_error without_errors without_warnings
        without_any without_a without_issue without_issues without_problems without_complaint
        without_complaints without_trouble with_no with_zero with_0 warning-free error-free",
    );
    let after = COMPILES.strip(predicate)?;
    let (verb, subject) = (predicate[0], Subject::read(before, |_| false)?);
    let is_plural = subject
        .core
        .last()
        .is_some_and(|head| head.ends_with('s') || ["both", "all", "they"].contains(head));
    let is_present = match verb {
        "build" | "compile" | "typecheck" | "type-check" => {
            is_plural || subject.core.is_empty() && !before.is_empty()
        }
        "building" | "compiling" => subject.has_copula() && (NOW.is_in(after) || !after.is_empty()),
        _ => verb.ends_with('s') || verb == "type",
    };
    let is_deed = SELF.begins(before)
        || verb.ends_with(['d', 't']) && verb != "build"
        || verb == "build" && after.len() > 1 && DETERMINER.begins(after);
    let is_well = WELL.is_in(after) || WELL.is_in(subject.link);
    let is_news = NOW.is_in(subject.link) || subject.link.contains(&"still") || NOW.is_in(after);
    let is_product =
        PRODUCT.ends(subject.core) || before.is_empty() && after.is_empty() && verb != "builds";
    let is_plain = matches!(
        ADVERB.skip(after),
        [] | ["on" | "for" | "under" | "against", ..] | ["in", "release" | "debug" | "both", ..]
    );
    let is_claim = is_well
        && (is_deed
            || is_present && (is_complete(after) || DETERMINER.begins(after) && after.len() < 8))
        || is_present
            && verb != "lints"
            && (is_plain && is_product
                || is_news && (is_plain || matches!(ADVERB.skip(after), ["with" | "after", ..])));
    let kind = if verb.starts_with("lint") { LintOk } else { BuildOk };
    (is_claim && !INDEFINITE.begins(before)).then_some(About::Named(kind))
}

/// What the words before a good verdict make it about.
fn about(before: Words<'_>, predicate: Words<'_>) -> Option<About> {
    static ANAPHOR: Class =
        Class::new("of new existing whole full lot run result results cases examples check checks");
    // The object of "RuboCop inspected 212 files" stands between subject and verdict.
    let examined =
        EXAMINES.position(before).filter(|&at| at > 0 && class_of(before[at - 1]).is_some());
    let subject = Subject::read(&before[..examined.unwrap_or(before.len())], |word| {
        LINK.has(word) || is_number(word)
    })?;
    let is_dated = |words| PAST.is_in(words) || NOW.is_in(words);
    let is_infinitive = matches!(before, [.., verb, "to"] if !verb.starts_with("continue") && !["back", "down"].contains(verb));
    let is_generic = INDEFINITE.begins(before)
        && !is_dated(before)
        && !is_dated(predicate)
        && !before.iter().any(|word| word.starts_with('§'));
    if is_infinitive || is_generic || before.starts_with(&["0"]) {
        return None;
    }
    let is_anaphor = |word: &&str| {
        [&PRONOUN, &DETERMINER, &ANAPHOR].iter().any(|it| it.has(word)) || is_number(word)
    };
    let things = DETERMINER.skip(subject.core);
    let things = things.strip_prefix(&["whole"]).unwrap_or(things);
    let is_all = ALL_CHECKS.strip(things).is_some_and(<[_]>::is_empty)
        || before.starts_with(&["all"]) && subject.core.is_empty();
    let passes = predicate[0].starts_with("pass") || predicate[0] == "green";
    let is_tally = passes && (is_all || before.iter().any(|word| is_number(word)));
    Some(match subject.kind().or(subject.link.iter().find_map(|word| class_of(word))) {
        Some(kind) => About::Named(kind),
        None if is_all || subject.core.iter().all(is_anaphor) => About::Topic {
            is_clear: is_tally || !COPULA.is_in(before) && predicate[0] != "ok" || passes,
            or: is_tally.then_some(TestsPass),
        },
        None => About::Other,
    })
}
