//! Claims that there is no such thing, or that nothing uses it.

use super::{classes::*, subject::Subject};
use crate::claims::words::{Class, Words};

static DENIAL: Class = Class::new("not never no nothing nobody nowhere zero unable unused dead");

pub(super) fn is_absent(words: Words<'_>) -> bool {
    let Some(at) = DENIAL.position(words) else { return false };
    let (before, denial, after) = (&words[..at], words[at], ADVERB.skip(&words[at + 1..]));
    let is_sweeping = EVERYWHERE.is_in(words);
    // Whether a noun phrase names something that one would have to look for.
    let is_thing = |phrase: Words<'_>| {
        let end = phrase.iter().position(|word| PREPOSITION.has(word) || RELATIVE.has(word));
        let core = &phrase[..end.unwrap_or(phrase.len())];
        !ABSTRACT.is_in(core) && !FAILING.is_in(core) && (is_sweeping || ARTIFACT.is_in(core))
    };
    if let ["there", link @ ..] = before {
        return COPULA.begins(ADVERB.skip(link)) && link.len() < 3 && is_thing(after);
    }
    let is_link = |word: &str| {
        ["do", "does", "did", "could", "can", "turned", "up"].contains(&word) || FIND.has(word)
    };
    let Some(subject) = Subject::read(before, is_link) else { return false };
    let is_seeker = matches!(subject.core, [] | ["i" | "we"] | [.., "search"]);
    let is_project = PROJECT.ends(subject.core);
    match denial {
        "unused" | "dead" => {
            subject.has_copula() && (matches!(after, [] | ["code"]) || is_sweeping)
        }
        "not" | "never" | "unable" => {
            let verb = after.strip_prefix(&["able"]).unwrap_or(after);
            let verb = verb.strip_prefix(&["to"]).unwrap_or(verb);
            match (FIND.strip(verb), verb) {
                (Some(object), _) => {
                    let is_sought = INDEFINITE.begins(object) && verb[0] != "see";
                    is_seeker && (is_thing(object) || is_sought && !ABSTRACT.is_in(object))
                }
                (_, ["exist", rest @ ..]) => {
                    let is_named = matches!(subject.core, [.., "file" | "§code"]);
                    is_sweeping || rest.is_empty() && ARTIFACT.ends(subject.core) && !is_named
                }
                (_, ["have" | "contain" | "include" | "define", object @ ..]) => {
                    is_project && is_thing(object)
                }
                _ => {
                    USES.begins(verb)
                        && is_sweeping
                        && (subject.has_copula() || verb.contains(&"anywhere"))
                }
            }
        }
        _ if FIND.is_in(subject.link) => {
            is_seeker && (is_thing(after) || denial == "nothing" && !ABSTRACT.is_in(after))
        }
        _ if is_project && subject.has_copula() => is_thing(after),
        "nowhere" => subject.has_copula() && USES.is_in(words) || USES.ends(before),
        // "Nothing else calls it", "no such helper exists".
        _ => {
            let is_verb = |word: &&str| {
                USES.has(word) && word.ends_with('s')
                    || ["exist", "exists", "cover", "use", "call", "found"].contains(word)
            };
            let Some(who) = after.iter().position(is_verb).map(|at| &after[..at]) else {
                return false;
            };
            let is_user = denial != "no" || is_thing(who) || matches!(who, ["one" | "other", ..]);
            before.is_empty() && is_user && !MODAL.is_in(after) && !who.contains(&"that")
        }
    }
}
