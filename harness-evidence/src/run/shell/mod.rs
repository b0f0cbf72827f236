//! Reading a check's command: which programs it uses, and whether its exit code means anything.

mod parse;
mod status;

use parse::Node;

/// Programs that only start the program named after them.
const WRAPPERS: &str = "env time nice nohup timeout exec command xvfb-run stdbuf";

/// A check's command. One that cannot be parsed has no calls and hides nothing.
pub(super) struct Script(Option<Node>);

impl Script {
    pub fn new(text: &str) -> Self {
        Self(parse::parse(text, 0))
    }

    /// Every simple command, in order.
    pub fn calls(&self) -> Vec<&Call> {
        let mut calls = Vec::new();
        self.0.iter().for_each(|node| node.calls(&mut calls));
        calls
    }

    /// Whether some word of some call names this program.
    pub fn mentions(&self, program: &str) -> bool {
        self.calls().iter().any(|call| call.words.iter().any(|word| base_name(word) == program))
    }

    /// The program whose failure would still leave the exit code 0, if there is one.
    pub fn hidden_status(&self) -> Option<&str> {
        status::hidden(self.0.as_ref()?, &self.calls()).map(Call::name)
    }
}

/// A program and its arguments, without quotes, redirections and wrappers.
#[derive(Debug, Default)]
pub(super) struct Call {
    pub words: Vec<String>,
    /// The variables that are set before it, as `NAME=value`.
    assignments: Vec<String>,
}

impl Call {
    fn new(mut words: Vec<String>) -> Self {
        let (mut start, mut wrapped) = (0, false);
        while let Some(word) = words.get(start) {
            let is_option = word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            wrapped |= is_among(WRAPPERS, word) && words.get(start + 1).is_some_and(|w| w != "-v");
            if !(is_assignment(word) || wrapped && (is_option || is_among(WRAPPERS, word))) {
                break;
            }
            start += 1;
        }
        let assignments = words.drain(..start).filter(|word| is_assignment(word)).collect();
        Self { words, assignments }
    }

    /// The program, without its folder.
    pub fn name(&self) -> &str {
        self.words.first().map_or("", |word| base_name(word))
    }

    pub fn args(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Whether a one-letter option is given, alone or among others.
    pub fn has_short(&self, letter: char) -> bool {
        let shorts = self.args().iter().filter_map(|arg| arg.strip_prefix('-'));
        shorts.filter(|s| s.bytes().all(|b| b.is_ascii_alphabetic())).any(|s| s.contains(letter))
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
    })
}

pub(super) fn base_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// Whether `word` is one of a list that is written with spaces.
pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}
