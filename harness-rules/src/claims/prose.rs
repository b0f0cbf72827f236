//! The sentences of a Markdown message that speak in the writer's own voice.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{ClaimKind, Pattern, commands::tool, subject_of};

/// Nobody writes a longer sentence, and the patterns' time grows with it.
const MAX_SENTENCE: usize = 1000;
/// Stands on both sides of inline code while a block is split into sentences.
const CODE: char = '\u{1}';

pub(super) struct Sentence {
    /// As it was written, without emphasis.
    pub text: String,
    /// In lower case, with code, quotations and marks replaced by words that begin with `§`.
    pub words: String,
    /// Whether it is neither a question nor an item of a plan.
    pub is_statement: bool,
}

/// A heading or a lead-in under which items are goals, steps or other people's words.
static NOT_YET: Pattern = Pattern::new(
    &[],
    r"\b(plan|next|to-?dos?|to do|remaining|still|left|criteria|goals?|expected|expect|propos\w+|options?|definition of done|requirements?|how (to|it)|to (verify|test|check|confirm|reproduce)|will|would|should|i'll|i'd|you'll|must|needs?|once|when|if|says|said|wrote|claims?|template|example|before (merg|releas|you|i )\w*|stages|steps|suggested|follow-ups?)\b|계획|예정|다음|남은|할 일|기준|목표|조건|방법|제안|예시|순서|겠|기대|절차|확인해|해 ?주세요",
);

#[derive(Default)]
struct Reader {
    sentences: Vec<Sentence>,
    block: String,
    /// How many quotations and code blocks are open.
    hidden: usize,
    /// How many lists and tables are open.
    listed: usize,
    /// The headings of the table that is open.
    columns: Vec<String>,
    heading_is_plan: bool,
    lead_in_is_plan: bool,
    unticked: bool,
}

pub(super) fn sentences(message: &str) -> Vec<Sentence> {
    let mut reader = Reader::default();
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    Parser::new_ext(message, options).for_each(|event| reader.read(event));
    reader.sentences
}

impl Reader {
    fn read(&mut self, event: Event<'_>) {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::Strikethrough) => {
                self.hidden += 1
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Strikethrough) => {
                self.hidden -= 1
            }
            _ if self.hidden > 0 => {}
            Event::Text(text) => self.block += &text.replace(CODE, ""),
            Event::Code(code) => self.block += &format!("{CODE}{}{CODE}", code.replace(CODE, "")),
            Event::TaskListMarker(ticked) => self.unticked = !ticked,
            // A line that ends without a stop, as in a list of results, is a sentence of its own.
            Event::SoftBreak if self.block.len() > 60 && !self.block.contains(": ") => {
                self.block.push(' ')
            }
            Event::SoftBreak | Event::HardBreak => self.block.push('\n'),
            Event::End(TagEnd::TableCell) => self.block += " | ",
            Event::Start(Tag::TableHead) => self.columns.clear(),
            Event::End(TagEnd::TableHead) => {
                self.columns =
                    std::mem::take(&mut self.block).split(" | ").map(str::to_lowercase).collect();
            }
            // A column of results, such as "Tests", is the subject of each of its cells.
            Event::Start(Tag::TableCell) => {
                let heading = self.columns.get(self.block.matches(" | ").count());
                let subject = heading.filter(|heading| {
                    heading.len() < 12
                        && (subject_of(heading).is_some()
                            || ["테스트", "빌드", "린트"].contains(&heading.as_str()))
                });
                self.block += &subject
                    .filter(|_| !self.block.is_empty())
                    .map(|subject| format!("{subject}: "))
                    .unwrap_or_default();
            }
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                self.flush();
                self.listed += 1;
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => self.listed -= 1,
            Event::End(TagEnd::Heading(_)) => {
                (self.heading_is_plan, self.lead_in_is_plan) =
                    (NOT_YET.is_in(&self.block.to_lowercase()), false);
                self.flush();
            }
            Event::End(TagEnd::Paragraph) if self.listed == 0 => {
                let last = split(&self.block)
                    .last()
                    .map(|last| last.trim().to_lowercase())
                    .unwrap_or_default();
                let leads_in =
                    last.ends_with(':') || last.chars().count() < 30 || last.contains("다음");
                self.flush();
                self.lead_in_is_plan = leads_in && NOT_YET.is_in(&last);
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => self.flush(),
            _ => {}
        }
    }

    fn flush(&mut self) {
        let block = std::mem::take(&mut self.block);
        let is_plan = std::mem::take(&mut self.unticked)
            || (self.listed > 0 && (self.heading_is_plan || self.lead_in_is_plan));
        for text in split(&block).into_iter().map(|text| text.trim().trim_end_matches([' ', '|'])) {
            let text = &text[..text.floor_char_boundary(MAX_SENTENCE)];
            let is_statement =
                !is_plan && !text.trim_end_matches([')', '"']).ends_with(['?', '？']);
            self.sentences.push(Sentence {
                text: text.replace(CODE, "`"),
                words: words(text),
                is_statement,
            });
        }
    }
}

/// Splits a block at the stops that are outside code and quotations.
fn split(block: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut in_code, mut in_quote) = (Vec::new(), 0, false, false);
    for (at, c) in block.char_indices() {
        let end = at + c.len_utf8();
        match c {
            CODE => in_code = !in_code,
            _ if in_code => {}
            '"' | '“' | '”' => in_quote = !in_quote && block[end..].contains(['"', '”']),
            '.' if ["e.g", "i.e", " vs"].iter().any(|short| block[..at].ends_with(short)) => {}
            '.' | '!' | '?' | '。' | '\n'
                if !in_quote && (c == '\n' || block[end..].starts_with([' ', '\n'])) =>
            {
                sentences.push(&block[start..end]);
                start = end;
            }
            _ => {}
        }
    }
    sentences.push(&block[start..]);
    sentences.retain(|sentence| !sentence.trim().is_empty());
    sentences
}

static QUOTED: Pattern = Pattern::new(&[], r#""[^"]*"|“[^”]*”|‘[^’]*’|「[^」]*」|(^| )'[^']{4,}'"#);

fn words(text: &str) -> String {
    let parts = text
        .split(CODE)
        .enumerate()
        .map(|(n, part)| if n % 2 == 1 { code_word(part) } else { part });
    let mut text = parts.collect::<String>().to_lowercase();
    if text.contains(['"', '“', '‘', '「', '\'']) {
        text = QUOTED.regex().replace_all(&text, " §quote").into_owned();
    }
    let text = text
        .replace('’', "'")
        .replace(['✅', '✓', '✔', '🟢'], " §yes ")
        .replace(['❌', '✗', '✘', '🔴'], " §no ");
    let text = text
        .replace(['—', '–', '→'], " - ")
        .replace(|c: char| c > '\u{2100}' && !c.is_alphanumeric(), " ");
    let word = |word: &str| {
        let bare = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        match tool(bare) {
            _ if is_path(word) => "§path".into(),
            Some(ClaimKind::LintOk) if !word.contains('§') => word.replace(bare, "§lint"),
            Some(_) if !word.contains('§') => word.replace(bare, "§tests"),
            _ => word.to_owned(),
        }
    };
    text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

fn code_word(code: &str) -> &'static str {
    let is_command = code.contains(' ')
        || code.starts_with("./")
        || code.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    match subject_of(code) {
        _ if ["rg", "grep", "git grep", "git log", "find", "ag", "fd"].iter().any(|tool| {
            harness_core::paths::is_within(&code.replacen(' ', "/", 2), &tool.replace(' ', "/"))
        }) =>
        {
            "§search"
        }
        Some(ClaimKind::TestsPass) if is_command => "§tests",
        Some(ClaimKind::BuildOk) if is_command => "§build",
        Some(_) if is_command => "§lint",
        _ if code.starts_with("test_") || code.starts_with("Test") || code.ends_with("Test") => {
            "§one"
        }
        _ if is_path(code) || code.contains('/') => "§path",
        _ => "§code",
    }
}

fn is_path(word: &str) -> bool {
    const ENDINGS: &str = "md rs py ts tsx js jsx go java kt kts gradle rb php toml yml yaml json sql sh c h cpp cs swift txt xml";
    let word = word.trim_matches(|c: char| ",.;:()".contains(c));
    let ending =
        word.rsplit_once('.').map(|(_, ending)| ending.split(':').next().unwrap_or_default());
    word.is_ascii()
        && (word.len() > 2 && word.ends_with('/')
            || ending.is_some_and(|e| ENDINGS.split(' ').any(|known| known == e)))
}
