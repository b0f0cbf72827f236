//! Splits a sentence into clauses, and decides for each whether the writer says that it is so.

use super::classes::*;
use crate::claims::words::{Class, Words};

/// Starts afresh: nothing before it governs what follows.
static FRESH: Class = Class::new("; but however now_that");
static ASIDE: Class = Class::new("because since although though while whereas");
static JOINT: Class = Class::new(", : - ( ) and so which");

pub(super) struct Clause<'a> {
    /// The punctuation and conjunctions before it.
    pub joint: Words<'a>,
    pub words: Words<'a>,
    /// Whether it is stated of the present or of this turn's work, as the writer's own word.
    pub is_asserted: bool,
}

/// How far a condition, a wish or hearsay reaches.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    Nowhere,
    /// Over a bare "and", as in "it fails when the cache is warm and the tests pass".
    Phrase,
    /// Over commas too, as in "make sure it builds, lint is clean, and the tests pass".
    Sentence,
}

pub(super) fn clauses<'a>(words: Words<'a>) -> Vec<Clause<'a>> {
    let mut clauses = divide(words);
    let mut reach = Reach::Nowhere;
    for at in 0..clauses.len() {
        let Clause { joint, words, .. } = clauses[at];
        let is_own_deed = SELF.begins(words) && PAST.begins(ADVERB.skip(COPULA.skip(&words[1..])));
        let ends_phrase = joint != ["and"];
        if FRESH.is_in(joint) || is_own_deed || reach == Reach::Phrase && ends_phrase {
            reach = Reach::Nowhere;
        }
        let opens = at == 0 || FRESH.is_in(joint) || joint.contains(&":");
        if hedge(&CONDITION, joint) {
            reach = if opens || joint.len() > 1 && CONDITION.ends(joint) || reach == Reach::Sentence
            {
                Reach::Sentence
            } else {
                Reach::Phrase
            };
        }
        // How it was done, after "by", has its own times and limits.
        let stated = words.windows(2).position(|pair| pair[0] == "by" && pair[1].ends_with("ing"));
        let stated = &words[..stated.unwrap_or(words.len())];
        let is_elsewhere = hedge(&DOUBT, stated) || hedge(&ELSEWHERE, stated) && !NOW.is_in(stated);
        let is_consequence = joint.contains(&"so")
            && !LIKEWISE.begins(words)
            && !NOW.is_in(words)
            && !PAST.is_in(words);
        clauses[at].is_asserted = reach == Reach::Nowhere
            && (!is_elsewhere
                || (is_own_deed || FIXED.begins(words))
                    && FIXED.is_in(words)
                    && !hedge(&DOUBT, &words[..words.len().min(4)]))
            && !is_consequence
            && !(joint == ["but"] && at > 0 && PRONOUN.ends(clauses[at - 1].words))
            && !ASIDE.is_in(joint)
            && !clauses.get(at + 1).is_some_and(|next| is_qualified(words, next));

        // "You write a test, and it passes" is advice or hearsay.
        let is_advice = matches!(words, ["you", ..] | [_, _, "you", _, ..])
            && !matches!(words, ["you", "are" | "were", ..])
            && (words[0] == "you" || PREPOSITION.begins(words));
        let sets_the_scene =
            is_elsewhere && opens && (words.len() < 4 || PREPOSITION.begins(words));
        if hedge(&GOVERNING, words)
            || opens && (IMPERATIVE.begins(words) || is_advice)
            || sets_the_scene
        {
            reach = Reach::Sentence;
        } else if reach == Reach::Nowhere && (is_elsewhere || MODAL.is_in(words)) && !is_own_deed {
            reach = Reach::Phrase;
        }
    }
    clauses
}

/// Whether the next clause makes a rule or an explanation of this one.
fn is_qualified(words: Words<'_>, next: &Clause<'_>) -> bool {
    static LIMIT: Class = Class::new(
        "only except apart_from other_than according_to not_yet not_run not_checked not_verified
        unknown pending tbd n/a false unverified untested §no supposedly in_theory i_think
        i_hope i_believe",
    );
    let is_report = NOW.is_in(words)
        || SELF.begins(words)
        || FIXED.is_in(words) && FAULT.is_in(words) && !COPULA.is_in(words)
        || FIXED.begins(words);
    let is_answer =
        next.joint.contains(&":") && matches!(next.words, ["no"] | ["not" | "skipped", ..]);
    // A condition that opens a sentence of its own, as after "but", is not this clause's.
    let is_rule = CONDITION.begins(next.joint.strip_prefix(&[","]).unwrap_or(next.joint))
        && !PAST.is_in(&words[words.len().saturating_sub(1)..])
        && (!is_report || next.joint.contains(&"if"));
    let is_explained = next.joint.contains(&"because") && !is_report && !SELF.begins(next.words);
    is_answer || is_rule || is_explained || LIMIT.begins(next.words) && !next.joint.contains(&";")
}

/// Whether `words` hold one of `class`, outside a harmless phrase.
pub(super) fn hedge(class: &Class, mut words: Words<'_>) -> bool {
    while !words.is_empty() {
        match HARMLESS.strip(words) {
            Some(rest) => words = rest,
            None if class.begins(words) => return true,
            None => words = &words[1..],
        }
    }
    false
}

/// Whether the last word is the "when" of "the crash when the cart is empty", which is no condition.
fn names_a_fault(words: Words<'_>) -> bool {
    let ["the", phrase @ .., "when"] = words else { return false };
    FAULT.ends(phrase) || phrase.windows(2).any(|pair| FAULT.has(pair[0]) && RELATIVE.has(pair[1]))
}

fn divide<'a>(mut words: Words<'a>) -> Vec<Clause<'a>> {
    let joint = |words: Words<'a>| match words {
        ["so", "far", ..] | ["once", "more" | "again", ..] | ["when", "i", "ran", ..] => None,
        _ => [&CONDITION, &FRESH, &ASIDE, &JOINT].iter().find_map(|class| class.strip(words)),
    };
    let mut clauses = Vec::new();
    while !words.is_empty() {
        let mut rest = words;
        while let Some(after) = joint(rest) {
            rest = after;
        }
        let divides = |&at: &usize| joint(&rest[at..]).is_some() && !names_a_fault(&rest[..=at]);
        let length = (0..rest.len()).find(divides).unwrap_or(rest.len());
        let joint = &words[..words.len() - rest.len()];
        clauses.push(Clause { joint, words: &rest[..length], is_asserted: false });
        words = &rest[length..];
    }
    clauses
}
