//! What the numbers in a sentence say, in either language.

use super::words::{Class, Words};

static SPELLED: Class = Class::new(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty",
);
static PASSING: Class =
    Class::new("pass passes passed passing green succeed succeeds succeeded successful §yes");
static COUNTED: Class = Class::new("test tests spec specs cases examples passed passing pass");
static SOME: Class = Class::new(
    "new added existing related relevant affected targeted these those both its their regression
    unit integration e2e test_in tests_in tests_for tests_under tests_from the_test_passes
    the_test_now this_test that_test §code §path §one 새 새로 추가한 기존 관련 해당 단위 통합",
);

fn value(word: &str) -> Option<u32> {
    word.starts_with(|c: char| c.is_ascii_digit()).then(|| word.replace(',', "").parse().ok())?
}

/// A number, a version, a duration or a tally such as `63/63`.
pub(super) fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) || SPELLED.has(word)
}

pub(super) fn is_above_zero(word: &str) -> bool {
    value(word).is_some_and(|n| n > 0) || SPELLED.has(word)
}

/// The part and the whole that `words` begin with: `41/44`, "41 of 44" or "44개 중 41개".
fn fraction(words: Words<'_>) -> Option<(u32, u32)> {
    let (part, whole) = match *words {
        [part, "of", "the", whole, ..] | [part, "out", "of", whole, ..] => (part, whole),
        [part, "of", whole, ..] | [whole, _, "중" | "가운데", part, ..] => (part, whole),
        [tally, ..] => tally.split_once('/')?,
        [] => return None,
    };
    value(part).zip(value(whole))
}

/// Whether it speaks of fewer than all.
pub(super) fn falls_short(words: Words<'_>) -> bool {
    (0..words.len()).filter_map(|at| fraction(&words[at..])).any(|(part, whole)| part < whole)
}

/// Whether it is a score such as `63/63`.
pub(super) fn is_full_tally(words: Words<'_>) -> bool {
    fraction(words).is_some_and(|(part, whole)| part == whole && part > 0)
}

/// The parts that say something passes: in "I added 3 tests, and all 57 pass", the second.
fn passing<'a>(words: Words<'a>) -> impl Iterator<Item = Words<'a>> {
    let is_korean_pass = |word: &&str| word.starts_with("통과") || word.starts_with("성공");
    words
        .split(|word| [",", ";", "and"].contains(word))
        .filter(move |part| PASSING.is_in(part) || part.iter().any(is_korean_pass))
}

/// How many tests are said to pass.
pub(super) fn count(words: Words<'_>) -> Option<u32> {
    let counted = |words: Words<'_>| {
        let mut next = words[1..].iter().take(4).take_while(|word| !is_number(word));
        let is_counted = words.get(1).is_some_and(|unit| unit.starts_with(['개', '건']))
            || next.any(|word| COUNTED.has(word));
        fraction(words).map(|(part, _)| part).or(value(words[0]).filter(|_| is_counted))
    };
    passing(words).find_map(|part| (0..part.len()).find_map(|at| counted(&part[at..])))
}

/// Whether only some of the tests are said to pass.
pub(super) fn is_partial(words: Words<'_>) -> bool {
    passing(words).any(|part| SOME.is_in(part))
}
