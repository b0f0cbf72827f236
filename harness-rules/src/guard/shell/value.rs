//! Values are text with marks in it, for what is not known or is costly to find out. A mark is
//! looked into only when an effect depends on it.

use std::rc::Rc;

use crate::guard::programs::Search;

/// Between the fields of a split word, or the items of an array.
pub const BREAK: char = '\0';
/// Text that cannot be known before the command runs.
pub const UNKNOWN: char = '\u{1}';
/// The live forms of `*`, `?` and `[`.
pub const STAR: char = '\u{2}';
pub const ANY_ONE: char = '\u{3}';
pub const CLASS: char = '\u{4}';
/// The live forms of `{`, `,` and `}`.
pub const OPEN: char = '\u{5}';
pub const COMMA: char = '\u{6}';
pub const CLOSE: char = '\u{7}';
/// The mark of the first [`Source`]. The others follow it, in Unicode's private planes.
const FIRST_SOURCE: u32 = 0xF_0000;

/// What some text came from.
#[derive(Clone)]
pub enum Source {
    /// The content of the files that this path matches.
    Content(String),
    /// A credential, in words.
    Secret(String),
    /// The whole environment.
    Environment,
    /// The paths that `find` prints.
    Found(Rc<Search>),
    /// The paths that git prints, in a folder and with these arguments.
    Listed(String, Vec<String>),
    /// The uncommitted changes below a path, as a patch.
    Patch(String),
    /// Code by which a tool sets a shell up.
    Setup,
    /// A pipe that gives this text.
    Pipe(Rc<str>),
}

pub fn source_mark(index: usize) -> char {
    char::from_u32(FIRST_SOURCE + index as u32).unwrap_or(UNKNOWN)
}

pub fn source_index(mark: char) -> Option<usize> {
    (mark as u32).checked_sub(FIRST_SOURCE).map(|index| index as usize)
}

pub fn is_unknown(c: char) -> bool {
    c == UNKNOWN || c as u32 >= FIRST_SOURCE
}

pub fn is_known(text: &str) -> bool {
    !text.bytes().any(|byte| byte == UNKNOWN as u8 || byte >= 0xF3)
}

pub fn has_marks(text: &str) -> bool {
    text.bytes().any(|byte| byte <= CLOSE as u8 || byte >= 0xF3)
}

/// Input with nothing in it that could pass for a mark.
pub fn unmarked(text: &str) -> String {
    if has_marks(text) {
        text.replace(|c| c <= CLOSE || is_unknown(c), "\u{fffd}")
    } else {
        text.into()
    }
}

/// Makes `*`, `?` and `[` live.
pub fn live(c: char) -> char {
    match c {
        '*' => STAR,
        '?' => ANY_ONE,
        '[' => CLASS,
        _ => c,
    }
}

/// A pattern that a program expands by itself.
pub fn as_glob(text: &str) -> String {
    text.chars().map(live).collect()
}

/// The character that was typed, for a live one.
pub fn typed(c: char) -> char {
    match c {
        BREAK => ' ',
        STAR => '*',
        ANY_ONE => '?',
        CLASS => '[',
        OPEN => '{',
        COMMA => ',',
        CLOSE => '}',
        _ => c,
    }
}

/// A value as a person would read it.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if is_unknown(c) { '…' } else { typed(c) }).collect()
}
