//! Where a clause's subject begins and ends, and what it names.

use super::{classes::*, clauses::hedge};
use crate::claims::{
    ClaimKind::{self, BuildOk, LintOk, TestsPass},
    tally::is_number,
    words::{Class, Words},
};

/// A clause without the words that only lead up to its subject.
pub(super) fn body<'a>(words: Words<'a>) -> Words<'a> {
    let words = OPENER.skip(words);
    // "I checked that it builds and that the tests pass".
    let is_clause =
        |rest: &Words<'_>| DETERMINER.begins(rest) || matches!(rest, ["it" | "everything", ..]);
    let words = words.strip_prefix(&["that"]).filter(is_clause).unwrap_or(words);
    if !matches!(words, ["after" | "with" | "on" | "in" | "following", ..]) {
        return words;
    }
    // "After the change all tests pass", and "with all tests passing".
    let begins_subject = |&at: &usize| {
        (DETERMINER.has(words[at])
            || ["it", "everything", "§tests", "§build", "§lint"].contains(&words[at]))
            && !(DETERMINER.has(words[at - 1]) || PREPOSITION.has(words[at - 1]))
            && !words[at - 1].ends_with("ing")
    };
    let absolute = words.strip_prefix(&["with"]).unwrap_or(words);
    let is_phrase =
        |&at: &usize| ![&VERB, &MODAL, &GOVERNING].iter().any(|it| it.is_in(&words[..at]));
    (2..words.len()).find(begins_subject).filter(is_phrase).map_or(absolute, |at| &words[at..])
}

/// What stands before a predicate.
pub(super) struct Subject<'a> {
    /// The noun phrase up to its head: "the new tests" of "the new tests for the parser".
    pub core: Words<'a>,
    /// The noun phrase with all that modifies it.
    pub phrase: Words<'a>,
    /// The auxiliaries and adverbs after it.
    pub link: Words<'a>,
}

impl<'a> Subject<'a> {
    /// Reads `words` as one noun phrase and a link. Anything else, such as another verb, a modal
    /// or a negation, shows that the predicate is not the clause's own.
    pub fn read(words: Words<'a>, links: impl Fn(&str) -> bool) -> Option<Self> {
        let is_link = |word: &str| COPULA.has(word) || ADVERB.has(word) || links(word);
        let length = words.iter().rposition(|word| !is_link(word)).map_or(0, |last| last + 1);
        let (phrase, link) = words.split_at(length);
        let begins_modifier = |&at: &usize| {
            // "The reported bug", unlike "the bug reported by QA".
            let is_adjective = DETERMINER.has(phrase[at - 1]) && phrase[at].ends_with("ed");
            let is_partitive =
                phrase[at] == "of" && (PRONOUN.has(phrase[at - 1]) || is_number(phrase[at - 1]));
            PREPOSITION.has(phrase[at]) && !is_partitive
                || RELATIVE.has(phrase[at]) && !is_adjective
        };
        let (core, modifier) = phrase.split_at((1..length).find(begins_modifier).unwrap_or(length));
        let is_one_phrase = |words: Words<'_>| {
            words.windows(2).all(|pair| {
                let may_follow = PREPOSITION.has(pair[0]) || DETERMINER.has(pair[0]);
                !VERB.has(pair[1]) && pair[1] != "that" && (may_follow || !DETERMINER.has(pair[1]))
            })
        };
        // A later "that" is a verb's: "the tests in this file show that…".
        let has_clause =
            RELATIVE.is_in(modifier) && (FAULT.is_in(core) || !modifier[1..].contains(&"that"));
        let is_pronoun = core.len() == 1 && (PRONOUN.begins(core) || SELF.begins(core));
        let is_sound = core.len() < 9
            && (is_pronoun || !VERB.begins(core) && !PREPOSITION.begins(core))
            && (is_one_phrase(core) || core[0].ends_with("ing") && is_one_phrase(&core[1..]))
            && (has_clause || is_one_phrase(modifier))
            && (has_clause || !PREPOSITION.ends(modifier))
            && !hedge(&GOVERNING, phrase)
            && !hedge(&MODAL, phrase)
            && !NEGATION.is_in(if has_clause { core } else { phrase })
            && !NEGATION.ends(phrase)
            && !PARTITIVE.is_in(&core[..core.len().min(2)]);
        is_sound.then_some(Self { core, phrase, link })
    }

    pub fn has_copula(&self) -> bool {
        COPULA.is_in(self.link)
    }

    /// The check that its head names.
    pub fn kind(&self) -> Option<ClaimKind> {
        if matches!(self.phrase, [count, "examples" | "runs"] if is_number(count)) {
            return Some(TestsPass);
        }
        let head = self.core.iter().rposition(|word| !CARRIER.has(word) && !is_number(word))?;
        match self.core.split_at(head + 1) {
            ([.., "static" | "code", "analysis"], _) => Some(LintOk),
            ([.., "type" | "cargo"], [check, ..]) if check.starts_with("check") => Some(BuildOk),
            ([.., "type"], _) => None,
            _ => class_of(self.core[head]),
        }
    }
}

/// Whether a predicate ends here, so that it is no verb with an object and no adjective of a noun.
pub(super) fn is_complete(after: Words<'_>) -> bool {
    static OTHER_SENSE: Class = Class::new(
        "to into through of about by_reference by_value as_a as_an in_a_§code in_the_§code",
    );
    let after = ADVERB.skip(after);
    after.first().is_none_or(|word| {
        (PREPOSITION.has(word)
            || after.len() == 1 && word.ends_with("ly")
            || is_number(word)
            || matches!(*word, "when" | "before")
            || GOOD.begins(after))
            && !OTHER_SENSE.begins(after)
    })
}

/// The check that a word names.
pub(super) fn class_of(word: &str) -> Option<ClaimKind> {
    let classes = [(&TESTS, TestsPass), (&BUILD, BuildOk), (&LINT, LintOk)];
    classes.iter().find(|(class, _)| class.has(word)).map(|&(_, kind)| kind)
}
