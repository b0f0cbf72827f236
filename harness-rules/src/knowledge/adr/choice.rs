//! Telling the option that a record chose from those that it rejected, and finding the reasons.

use super::{
    Rejected, is_label,
    options::{Candidate, Listed, OPTION_WORDS, bare, split_label},
};
use crate::knowledge::{
    markdown::{Document, Shape, members, one_line},
    words::{gist, is_among, is_filler, is_hangul, sentences, stem, written},
};

const DECISION: &str = "decision decisions thedecision decisionoutcome finaldecision decisionmade chosenoption chosensolution \
    chosenapproach selectedoption proposeddecision decisionandrationale outcome resolution recommendation conclusion thecall \
    결정 결정과이유 결정과근거 결정및근거 결정사항 결정내용 결정결과 최종결정 의사결정 결론 선택 최종선택 채택안";
const VERDICT: &str = "decision verdict outcome result conclusion status chosen selected 결론 결정 결과 판단 판정 상태 평가 채택 채택여부 선택 여부";
const WHY_NOT: &str = "rejected rejectedbecause whyrejected whynot whynotchosen whyitwasrejected rejectionreason reasonforrejection \
    reasonrejected reason reasons 기각 기각이유 기각사유 이유 사유 선택하지않은이유 채택하지않은이유 미채택이유 미채택사유 탈락이유 거부이유 배제이유 버린이유";
const AGAINST: &str =
    "cons con bad disadvantages drawbacks downsides weaknesses negative 단점 한계 문제 문제점";
const WON: &str = "chosen selected accepted adopted picked winner recommended preferred proposed 채택 채택함 채택됨 채택안 채택한다 선택 선택함 선택됨 선정 최종 권장 추천";
const LOST: &str = "rejected refused discarded declined dismissed deferred 기각 거절 비추천 기각됨 기각함 기각했다 기각한다 미채택 불채택 버림 탈락 거부 거부됨 배제 보류";
const MOST_REASON_CHARS: usize = 500;

/// Whether a remark says that its option won or lost.
fn verdict(remark: &str) -> Option<bool> {
    let (label, rest) = remark.split_once(':').unwrap_or(("", remark));
    let is_stated = is_label(label, VERDICT);
    if is_label(
        label,
        "whyrejected rejectedbecause whynot whynotchosen 기각이유 기각사유 선택하지않은이유 채택하지않은이유",
    ) && rest.chars().any(char::is_alphanumeric)
    {
        return Some(false);
    }
    if is_label(label, "whychosen chosenbecause whyselected 선택이유 채택이유") {
        return Some(true);
    }
    let is_answer = is_label(label, "chosen selected 채택 채택여부 선택");
    let text = if is_stated { rest.trim() } else { remark };
    let words = written(&text.to_lowercase());
    let opening = &words[..words.len().min(if is_stated { 4 } else { 2 })];
    let is_negated =
        opening.iter().any(|word| is_among(word, "not no x 안") || word.starts_with('않'));
    let is_brief = is_stated || words.len() <= 3;
    let says_won =
        |(at, word): (usize, &String)| is_among(word, WON) && (at == 0 || is_brief || is_negated);
    let (won, ends_won) = (
        opening.iter().enumerate().any(says_won),
        !text.is_ascii() && words.last().is_some_and(|word| word == "채택"),
    );
    let says_lost = ["선택하지 않", "채택하지 않"].iter().any(|words| text.contains(words))
        || opening.iter().chain(words.last()).any(|word| is_among(word, LOST))
        || sentences(text).any(|sentence| sentence.starts_with("Rejected"));
    if (won || is_answer) && is_negated
        || (says_lost && !won)
        || (is_brief && text.starts_with(['❌', '✗', '✘']))
    {
        return Some(false);
    }
    // `Selected rows are locked` is no verdict, and `Selected: it is simple` is one.
    let stands_alone = is_brief
        || text
            .split([':', '.', ',', ')', '—', '-'])
            .next()
            .is_some_and(|start| written(start).len() == 1)
        || text.contains(" because");
    let is_ticked = text.starts_with(['✅', '✔', '✓', '⭐']) && (is_stated || words.is_empty());
    ((won && stands_alone) || ends_won || is_ticked || is_answer).then_some(true)
}

/// Parts `Redis (rejected)`, `Redis — chosen` or `✅ Redis` into the name and the verdict.
pub fn split_verdict(name: &str) -> (&str, &str) {
    const SIGNS: [char; 7] = ['✅', '✔', '✓', '⭐', '❌', '✗', '✘'];
    if let Some(rest) = name.strip_prefix(SIGNS) {
        return (
            split_verdict(rest.trim_start_matches('\u{fe0f}')).0,
            &name[..name.len() - rest.len()],
        );
    }
    let is_verdict = |text: &str| written(text).len() <= 4 && verdict(text).is_some();
    if let Some((start, rest)) = name
        .split_once([':', ']', ')'])
        .filter(|(start, rest)| written(start).len() == 1 && is_verdict(start) && !rest.is_empty())
    {
        return (rest.trim_start_matches([' ', ':']), start);
    }
    let cuts = name.char_indices().filter(|&(at, c)| {
        SIGNS.contains(&c) || "([—–←".contains(c) || name[at..].starts_with(" - ")
    });
    let cut = cuts
        .map(|(at, _)| at)
        .take(20)
        .find(|&at| is_verdict(name[at..].split_inclusive(')').next().unwrap_or_default()));
    let alone = (written(name).len() == 1 && is_verdict(name)).then_some(0);
    name.split_at(cut.or(alone).unwrap_or(name.len()))
}

/// The record's decision: its opening statement, all of its text, and the line of its heading.
fn decision(document: &Document) -> (String, String, usize) {
    const STATED: &str = "chosenoption selectedoption chosensolution chosen selected 채택 선택 선택한옵션 선택된옵션 선택한대안 최종선택 채택안";
    let blocks = &document.blocks;
    let value = |text: &str, names| {
        text.split_once(':')
            .filter(|(label, _)| is_label(label, names))
            .map(|(_, rest)| one_line(rest))
            .filter(|rest| !rest.is_empty())
    };
    let is_heading = |text: &str| is_label(text.split(':').next().unwrap_or(text), DECISION);
    let headings = (0..blocks.len()).filter(|&at| {
        blocks[at].level().is_some_and(|level| level > 1 || at > 0) && is_heading(&blocks[at].text)
    });
    let heading = headings.min_by_key(|&at| {
        (!is_label(&blocks[at].text, "decision decisionoutcome 결정"), blocks[at].level())
    });
    let under = heading.map_or(&[][..], |at| document.under(at));
    let said: Vec<String> = under
        .iter()
        .filter(|block| block.shape != Shape::Header)
        .map(|block| one_line(&block.text))
        .collect();
    let stated = (under.iter().find_map(|block| value(&block.text, STATED)).or_else(|| {
        blocks.iter().find_map(|block| value(&block.text, "chosenoption selectedoption 최종선택"))
    }))
    .or_else(|| value(&blocks[heading?].text, DECISION))
    .or_else(|| {
        Some(
            said.iter()
                .take(if said.first()?.ends_with(':') { 2 } else { 1 })
                .cloned()
                .collect::<Vec<_>>()
                .join(" "),
        )
    })
    .or_else(|| blocks.iter().find_map(|block| value(&block.text, "decision 결정")));
    (stated.unwrap_or_default(), said.join("; "), heading.map_or(0, |at| blocks[at].line))
}

/// The part of a statement that says what is done, without why, and without what is not.
fn affirmed(statement: &str) -> String {
    let first = sentences(statement)
        .take(if split_label(statement).0.is_some() || statement.len() < 160 { 2 } else { 1 });
    let mut text = first.collect::<Vec<_>>().join(" ").to_lowercase();
    for mark in [
        " because",
        " instead of ",
        " rather than ",
        " over ",
        " not ",
        " without ",
        " vs",
        " to replace ",
        " in place of ",
    ] {
        text.truncate(text.find(mark).unwrap_or(text.len()));
    }
    let turns = [
        ("replace ", " with "),
        ("from ", " to "),
        ("", " 대신"),
        ("", " 아닌 "),
        ("", "하지 않고"),
    ];
    let turn = turns.iter().find_map(|(before, mark)| {
        text.split_once(before)?.1.split_once(mark).map(|(_, after)| after.to_owned())
    });
    turn.unwrap_or(text)
}

/// The candidate that a decision names by its label, as in `We choose option B`.
fn by_label(candidates: &[Candidate], said: &str) -> Vec<usize> {
    let words = written(said);
    let pairs = words.windows(2).filter_map(|pair| {
        match (is_among(stem(&pair[0]), OPTION_WORDS), pair[1].starts_with('안')) {
            (true, _) => Some(pair[1].clone()),
            (_, true) => Some(pair[0].clone()),
            _ => None,
        }
    });
    let labels: Vec<String> = split_label(said)
        .0
        .filter(|label| !label.starts_with(char::is_numeric))
        .into_iter()
        .chain(pairs)
        .collect();
    let is_unlabelled = candidates.iter().all(|option| option.label.is_none());
    let is_named = |at: &usize| match &candidates[*at].label {
        Some(label) => labels.contains(label),
        None => is_unlabelled && labels.contains(&(at + 1).to_string()),
    };
    (0..candidates.len()).filter(is_named).collect()
}

/// How much of each candidate's name a text has. Words that several names share count for less.
fn likeness(candidates: &[Candidate], text: &str) -> Vec<f64> {
    let said: std::collections::HashSet<String> = gist(text).into_iter().collect();
    let names: Vec<Vec<String>> =
        candidates.iter().map(|option| gist(bare(&option.name))).collect();
    let weight =
        |word: &String| 1.0 / names.iter().filter(|name| name.contains(word)).count() as f64;
    let is_said = |word: &&String| {
        said.contains(*word)
            || (word.len() > 5
                && said.iter().any(|other| {
                    other.len() > 5 && (other.starts_with(&**word) || word.starts_with(&**other))
                }))
    };
    let share = |name: &Vec<String>| {
        let found: f64 = name.iter().filter(is_said).map(weight).sum();
        // Of two names that are both there in full, the longer one is meant.
        found / name.iter().map(weight).sum::<f64>().max(0.01) + found / 1000.0
    };
    names.iter().map(share).collect()
}

/// What was chosen, and what was rejected.
pub fn decide(
    document: &Document,
    title: &str,
    candidates: Vec<Candidate>,
) -> (String, Vec<Rejected>) {
    let (statement, whole, decided_at) = decision(document);
    let (said, titled) = (affirmed(&statement), affirmed(title));
    let verdicts: Vec<Option<bool>> = (candidates.iter())
        .map(|option| {
            if option.listed == Listed::Rejected {
                Some(false)
            } else {
                option.notes.iter().find_map(|note| verdict(note))
            }
        })
        .collect();
    let open = |at: &usize| verdicts[*at] != Some(false);
    let mut winners: Vec<usize> =
        (0..candidates.len()).filter(|&at| verdicts[at] == Some(true)).collect();
    if winners.is_empty() {
        winners = by_label(&candidates, &said).into_iter().filter(open).collect();
    }
    // A list of options nearly always holds the winner, and alternatives after the decision hardly ever.
    let attempts = [
        (&said, [0.5, 0.6, 0.99]),
        (&titled, [0.5, 0.75, 0.99]),
        (&format!("{said} {titled}"), [0.3, 0.6, 2.0]),
        (&whole, [0.75, 2.0, 2.0]),
    ];
    for (text, [of_options, of_earlier, of_later]) in attempts {
        let scores = likeness(&candidates, text);
        let is_likely = |&at: &usize| {
            scores[at]
                >= match candidates[at].listed {
                    Listed::All => of_options,
                    _ if candidates[at].line < decided_at && candidates.len() > 1 => of_earlier,
                    _ => of_later,
                }
        };
        let best = (0..candidates.len())
            .rev()
            .filter(open)
            .filter(is_likely)
            .max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        winners.extend(best.filter(|_| winners.is_empty()));
    }
    if winners.is_empty() {
        let left: Vec<usize> = (0..candidates.len()).filter(open).collect();
        let is_last =
            left.len() == 1 && candidates.len() > 1 && candidates[left[0]].listed == Listed::All;
        winners.extend(left.into_iter().filter(|_| is_last));
    }

    let chosen = match winners.first() {
        Some(&at) => candidates[at].name.clone(),
        None => sentences(&statement)
            .next()
            .unwrap_or_default()
            .chars()
            .take(MOST_REASON_CHARS)
            .collect(),
    };
    let is_decided = !winners.is_empty() || !statement.is_empty();
    let in_use = gist(&format!("{said} {titled} {chosen}"));
    let because =
        statement.split_once("because").map(|(_, why)| why.trim_start_matches([':', ',', ' ']));
    let because = because.map(|why| {
        if why.is_empty() {
            whole
                .split_once("because")
                .map_or("", |(_, why)| why.trim_start_matches([':', ';', ' ']))
        } else {
            why
        }
    });
    let lost = candidates.iter().enumerate().filter(|(at, option)| {
        !winners.contains(at) && (is_decided || !open(at) || option.listed > Listed::All)
    });
    let rejected = lost.map(|(_, option)| {
        let own: Vec<String> =
            gist(bare(&option.name)).into_iter().filter(|word| !in_use.contains(word)).collect();
        let is_about = |sentence: &&str| {
            !own.is_empty() && own.iter().all(|word| gist(sentence).contains(word))
        };
        let in_decision = || {
            sentences(&whole)
                .skip(1)
                .take(50)
                .find(is_about)
                .map(|it| it.trim_end_matches(';').to_owned())
        };
        let fallback =
            || because.map(|why| format!("\"{}\" was chosen because {why}", bare(&chosen)));
        let reason = reason(option).or_else(in_decision).or_else(fallback).unwrap_or_default();
        let stated = labelled(option, "knownby").next().map(|list| members(&[list.into()]));
        Rejected {
            reconsider: labelled(
                option,
                "reconsiderwhen reconsiderif revisitwhen revisitif 재검토조건 재검토",
            )
            .next()
            .map(Into::into),
            names: stated.unwrap_or_else(|| names(option, document.body, &in_use)),
            ..Rejected::new(
                &option.name,
                reason.chars().take(MOST_REASON_CHARS).collect::<String>(),
            )
        }
    });
    let rejected = rejected.collect();
    (chosen, rejected)
}

/// The notes of an option that have one of these labels, without it.
fn labelled<'a>(option: &'a Candidate, labels: &'a str) -> impl Iterator<Item = &'a str> {
    option.notes.iter().filter_map(move |note| {
        let (label, rest) = note
            .split_once(" because ")
            .filter(|(label, _)| label.len() < 6)
            .or_else(|| note.split_once(':'))?;
        Some(rest.trim()).filter(|rest| is_label(label, labels) && !rest.is_empty())
    })
}

fn reason(option: &Candidate) -> Option<String> {
    let join = |parts: Vec<&str>| Some(parts.join("; ")).filter(|text| !text.is_empty());
    let is_bare_verdict = |note: &str| {
        written(note.split_once(':').map_or(note, |(_, rest)| rest)).len() <= 2
            && verdict(note).is_some()
    };
    let says_more =
        || option.notes.iter().map(|note| &**note).filter(|note| !is_bare_verdict(note));
    let is_praise = |note: &&str| {
        note.split([':', ','])
            .next()
            .is_some_and(|label| is_label(label, "pros pro good advantages benefits 장점"))
    };
    let verdicts = says_more().filter(|note| verdict(note) == Some(false));
    let stated = join(labelled(option, WHY_NOT).collect());
    let reasons = || join(verdicts.chain(labelled(option, AGAINST)).collect());
    stated.or_else(reasons).or_else(|| join(says_more().filter(|note| !is_praise(note)).collect()))
}

/// The names of products in an option's name, but for those that the decision itself uses.
fn names(option: &Candidate, record: &str, in_use: &[String]) -> Vec<String> {
    let name = option.name.split(" without ").next().unwrap_or_default();
    let words = written(name);
    let is_capital = |word: &String| word.starts_with(char::is_uppercase);
    let is_title_case = words
        .iter()
        .skip(1)
        .filter(|word| !is_filler(&word.to_lowercase()))
        .all(|word| is_capital(word) || word.starts_with(char::is_numeric));
    let is_korean = name.chars().any(is_hangul);
    // A sentence gives any word a capital, but only a name has one in the middle of another.
    let is_capital_within = |word: &str| {
        let follows_a_word = |(at, _): (usize, &str)| {
            record[..at]
                .strip_suffix(' ')
                .is_some_and(|before| before.ends_with(|c: char| c.is_lowercase() || is_hangul(c)))
        };
        record.match_indices(word).any(follows_a_word)
            && !record.contains(&format!(" {} ", word.to_lowercase()))
    };
    let is_name = |(at, word): &(usize, &String)| {
        let has_lower = word.chars().any(char::is_lowercase);
        let is_mixed = word.chars().skip(1).any(char::is_uppercase)
            && word.chars().skip(1).filter(|c| c.is_lowercase()).count()
                + usize::from(!word.ends_with('s'))
                > 1;
        let is_proper = is_capital(word)
            && word.chars().skip(1).all(char::is_lowercase)
            && match (is_korean, is_title_case && words.len() > 2, at) {
                (true, ..) => words.iter().filter(|word| word.is_ascii()).count() <= 2,
                (_, true, _) => false,
                (_, _, 0) => !is_title_case && is_capital_within(word),
                _ => !is_title_case || is_filler(&words[0].to_lowercase()),
            };
        word.len() > 2 && has_lower && (is_mixed || is_proper)
    };
    let packages = option.code.iter().filter(|code| {
        gist(code).len() + 2 >= gist(name).len()
            && !code.contains([' ', '(', '*'])
            && code.len() > 3
    });
    let found = words.iter().enumerate().filter(is_name).map(|(_, word)| word).chain(packages);
    let mut found: Vec<String> = found
        .filter(|name| !gist(name).iter().all(|word| in_use.contains(word)))
        .cloned()
        .collect();
    found.dedup();
    found
}
