//! Finds the claims in an agent's message, in English and Korean.
//!
//! Precision comes first. A sentence is a claim only if it states a result as a fact: questions,
//! plans, conditions, negations, quotations, code and honest failures are none.

mod commands;
mod english;
mod korean;
mod prose;

use std::sync::OnceLock;

pub use commands::subject_of;
use harness_core::{Problem, Result, Source, keywords};
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::plain;

/// Only the start and the end of a longer message are read, this much of each.
const MAX_BYTES: usize = 128 << 10;

keywords! {
    /// What a sentence claims.
    pub enum ClaimKind {
        /// The tests pass.
        TestsPass = "tests_pass",
        /// It builds.
        BuildOk = "build_ok",
        /// The linter has nothing to say.
        LintOk = "lint_ok",
        /// A fault is fixed.
        Fixed = "fixed",
        /// The work is done.
        Done = "done",
        /// There is no such thing, with no word of where it was looked for.
        NotFoundUnsourced = "not_found_unsourced",
    }
}

/// A result that a message states as a fact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Claim {
    /// What it claims.
    pub kind: ClaimKind,
    /// The sentence.
    pub sentence: String,
    /// How many tests it says pass.
    pub count: Option<u32>,
    /// Whether it speaks of some of the tests, such as the new ones, and not of all.
    pub partial: bool,
}

/// A text with the kinds of claim that a team says it makes.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct ClaimCase {
    /// A sentence, or a whole message.
    pub text: String,
    /// Its kinds; none if it claims nothing.
    pub claims: Vec<ClaimKind>,
}

impl ClaimCase {
    /// Reads cases, one JSON object on each line.
    pub fn read(source: &Source) -> Result<Vec<Self>> {
        let lines = source.text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let hint = r#"write {"text": "…", "claims": ["tests_pass"]}"#;
        let case = |(line, n)| {
            serde_json::from_str(line)
                .map_err(|e| source.at_line(Problem::new(e.to_string(), hint), n).into())
        };
        lines.map(case).collect()
    }
}

/// Every claim in a Markdown message. Where a sentence, or the whole, is one of `cases`, the case decides.
///
/// ```
/// use harness_rules::{ClaimKind, find_claims};
///
/// let claims = find_claims("All 57 tests pass. I will make sure the build succeeds.", &[]);
/// assert_eq!((claims.len(), claims[0].kind, claims[0].count), (1, ClaimKind::TestsPass, Some(57)));
/// ```
#[tracing::instrument(skip_all)]
pub fn find_claims(message: &str, cases: &[ClaimCase]) -> Vec<Claim> {
    let cases: Vec<_> = cases.iter().map(|case| (plain(&case.text), &case.claims)).collect();
    let labelled = |text: &str| {
        let text = (!cases.is_empty()).then(|| plain(text))?;
        cases.iter().find(|(case, _)| *case == text).map(|(_, kinds)| (*kinds).clone())
    };
    let (head, rest) = message.split_at(message.floor_char_boundary(MAX_BYTES));
    let tail = &rest[rest.ceil_char_boundary(rest.len().saturating_sub(MAX_BYTES))..];
    let sentences = prose::sentences(&[head, tail].concat());
    if let Some(kinds) = labelled(message) {
        return kinds
            .into_iter()
            .map(|kind| claim(kind, message.trim(), &message.to_lowercase()))
            .collect();
    }

    let says = |pattern: &Pattern| sentences.iter().any(|sentence| pattern.is_in(&sentence.words));
    let mut claims = Vec::new();
    for sentence in &sentences {
        let words = &sentence.words;
        let kinds = labelled(&sentence.text).unwrap_or_else(|| match sentence.is_statement {
            false => Vec::new(),
            true if words.contains(|c| ('가'..='힣').contains(&c)) => korean::kinds(words),
            true => english::kinds(words),
        });
        claims.extend(kinds.into_iter().map(|kind| claim(kind, &sentence.text, words)));
    }
    // What one sentence leaves out, another may say.
    if claims.iter().any(|claim| claim.kind == ClaimKind::NotFoundUnsourced) && says(&SEARCHED) {
        claims.retain(|claim| claim.kind != ClaimKind::NotFoundUnsourced);
    }
    if claims.iter().any(|claim| claim.kind == ClaimKind::Done) && says(&UNFINISHED) {
        claims.retain(|claim| claim.kind != ClaimKind::Done);
    }
    claims
}

static SEARCHED: Pattern = Pattern::new(
    &[],
    r"\b(searched|grepped|scanned|looked|read|checked|search(ing)?|went through|grep(ping)?)\b.{0,60}(§path|§search)|§search|(§path|§code).{0,50}(검색|찾아|읽었|뒤져|훑|살펴)",
);
static UNFINISHED: Pattern = Pattern::new(
    &[],
    r"\b(i'm|i am|we're|it's|it is|this is|task is|work is) not (yet )?(done|finished|complete)|\b(this|it|task|work) isn't (done|finished|complete)|미완료|(작업|구현)[^.]{0,10}(완료하|끝내|마치)지 못했",
);
static COUNT: Pattern = Pattern::new(
    &[],
    r"(\d[\d,]*) ?(?:/|of|out of) ?\d|(\d[\d,]*) (?:[a-z§-]+ ){0,3}(?:tests?|specs?|cases|examples)\b|(\d[\d,]*) ?(?:passed|passing|pass\b|개|건)",
);
static PARTIAL: Pattern = Pattern::new(
    &[],
    r"\b(new|added|existing|related|relevant|affected|targeted|these|those|both|this|that|its|their|regression|unit|integration|e2e)\b.{0,25}\b(tests?|specs?|cases)\b|\btests? (in|for|under|from|i added)\b|\bthe test (now )?pass|§(code|path|one)|새 |새로|추가한|기존|관련|해당|단위|통합",
);

fn claim(kind: ClaimKind, sentence: &str, words: &str) -> Claim {
    let about_tests = kind == ClaimKind::TestsPass;
    // "I added 3 tests, and all 57 pass": the clause that says they pass has the count.
    let clauses =
        || words.split(';').flat_map(|part| part.split(", ")).flat_map(|part| part.split(" and "));
    let passing = |clause: &&str| {
        ["pass", "green", "succe", "§yes", "통과", "성공"].iter().any(|word| clause.contains(word))
    };
    let number = |clause: &str| {
        let found = COUNT.regex().captures(clause)?;
        found.iter().skip(1).flatten().next()?.as_str().replace(',', "").parse().ok()
    };
    let count = clauses().filter(|_| about_tests).filter(passing).find_map(number);
    let partial = about_tests && clauses().filter(passing).any(|clause| PARTIAL.is_in(clause));
    Claim { kind, sentence: sentence.into(), count, partial }
}

/// A pattern that is compiled only once a text holds one of its `clues`, since most never do.
struct Pattern {
    clues: &'static [&'static str],
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    const fn new(clues: &'static [&'static str], source: &'static str) -> Self {
        Self { clues, source, compiled: OnceLock::new() }
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            Regex::new(&self.source.replace('\n', "")).expect("the patterns are valid")
        })
    }

    /// Each match, as the text before it, itself and the text after it.
    fn find<'t>(&self, text: &'t str) -> impl Iterator<Item = (&'t str, &'t str, &'t str)> {
        let may_match = self.clues.is_empty() || self.clues.iter().any(|clue| text.contains(clue));
        let found = may_match.then(|| self.regex().find_iter(text)).into_iter().flatten();
        found.map(|found| (&text[..found.start()], found.as_str(), &text[found.end()..]))
    }

    fn is_in(&self, text: &str) -> bool {
        self.find(text).next().is_some()
    }
}
