//! Separates Rust's inline tests from the product code around them.

use std::{collections::HashMap, ops::Range};

use harness_core::evidence::{Role, TextChange};

use super::code::{Code, Language, MAX_DEPTH, Span, hash};

/// For a product file with inline tests, the base's product code with the current tests.
///
/// `None` if the file has no such tests, if they did not change, or if its product code is not in
/// the base. When only tests changed, this is the file as it is now.
///
/// ```
/// use harness_core::evidence::{Role, TextChange};
///
/// let test = "#[test]\nfn is_two() { assert_eq!(two(), 2) }\n";
/// let applied = harness_rules::with_tests_of(&TextChange {
///     path: "src/lib.rs".into(),
///     role: Role::Product,
///     before: Some("fn two() -> u8 { 1 }\n".into()),
///     after: Some(format!("fn two() -> u8 {{ 2 }}\n{test}")),
/// });
/// assert_eq!(applied, Some(format!("fn two() -> u8 {{ 1 }}\n\n{test}")));
/// ```
pub fn with_tests_of(change: &TextChange) -> Option<String> {
    let is_rust =
        change.role == Role::Product && Language::of(&change.path) == Some(Language::Rust);
    let after = Layout::of(change.after.as_deref().filter(|_| is_rust)?);
    let before = Layout::of(change.before.as_deref().unwrap_or(""));
    if after.tests.is_empty() || before.test_lines().eq(after.test_lines()) {
        return None;
    }
    if before.product_lines().eq(after.product_lines()) {
        return change.after.clone();
    }
    change.before.as_ref()?;
    let mut edits: Vec<_> =
        before.tests.iter().map(|(_, bytes)| (bytes.clone(), String::new())).collect();
    for (module, bytes) in &after.tests {
        let end = before.ends.get(module);
        edits.extend(
            end.map(|&end| (end..end, format!("\n{}\n", after.text[bytes.clone()].trim()))),
        );
    }
    edits.sort_by_key(|(bytes, _)| bytes.start);
    let (mut text, mut at) = (String::new(), 0);
    for (bytes, inserted) in edits {
        text.extend([&before.text[at..bytes.start], &inserted]);
        at = bytes.end;
    }
    Some(text + &before.text[at..])
}

/// Where the tests of a file are.
struct Layout<'a> {
    text: &'a str,
    /// Each test item, with the comments above it: its module and its bytes.
    tests: Vec<(u64, Range<usize>)>,
    /// The byte at which each module or `impl` block ends.
    ends: HashMap<u64, usize>,
}

impl<'a> Layout<'a> {
    fn of(text: &'a str) -> Self {
        let code = Code::new(text, Language::Rust);
        let mut layout = Self { text, tests: Vec::new(), ends: HashMap::from([(0, text.len())]) };
        layout.walk(&code, code.all(), 0, 0);
        layout
    }

    fn walk(&mut self, code: &Code, span: Span, module: u64, depth: usize) {
        for item in code.statements(span) {
            let bare = code.bare(item.clone());
            if code.is_for_tests(item.clone()) {
                let start = code.tokens[item.start].start;
                let floor =
                    item.start.checked_sub(1).map_or(0, |previous| code.tokens[previous].end);
                let above = self.text[floor..start]
                    .trim_end_matches([' ', '\t'])
                    .split_inclusive('\n')
                    .rev();
                let is_comment = |line: &&str| {
                    line.trim_start().starts_with("//")
                        && !line.contains("//!")
                        && line.ends_with('\n')
                };
                let indent =
                    start - floor - self.text[floor..start].trim_end_matches([' ', '\t']).len();
                let comments: usize = above.take_while(is_comment).map(str::len).sum();
                self.tests.push((module, start - indent - comments..code.tokens[item.end - 1].end));
            } else if let Some(open) = code.outer(bare.clone()).find(|&at| code.at(at) == "{")
                && code
                    .outer(bare.start..open)
                    .take(3)
                    .any(|at| matches!(code.at(at), "mod" | "impl"))
                && code.tokens[open].close > open
                && depth < MAX_DEPTH
            {
                let inner = hash((module, code.shape(bare.start..open)));
                self.ends.entry(inner).or_insert(code.tokens[code.tokens[open].close].start);
                self.walk(code, code.inside(open), inner, depth + 1);
            }
        }
    }

    fn test_lines(&self) -> impl Iterator<Item = &'a str> {
        filled_lines(self.tests.iter().map(|(_, bytes)| &self.text[bytes.clone()]))
    }

    fn product_lines(&self) -> impl Iterator<Item = &'a str> {
        let starts = [0].into_iter().chain(self.tests.iter().map(|(_, bytes)| bytes.end));
        let ends = self.tests.iter().map(|(_, bytes)| bytes.start).chain([self.text.len()]);
        filled_lines(starts.zip(ends).map(|(start, end)| &self.text[start..end]))
    }
}

fn filled_lines<'a>(texts: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    texts.flat_map(super::lines).map(str::trim_end).filter(|line| !line.is_empty())
}
