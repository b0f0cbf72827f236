//! Turns words into values.

use super::{
    Shell,
    fuel::{self, Step},
    syntax::{Part, Word},
    value::{BREAK, CLOSE, COMMA, OPEN, STAR, Source, UNKNOWN, has_marks, is_known, live, typed},
};
use crate::guard::{kinds, wildcard};

const LONGEST_RANGE: i64 = 32;

impl Shell<'_> {
    /// The arguments that words become. Globs stay as marks.
    pub(super) fn fields(&mut self, words: &[Word]) -> Step<Vec<String>> {
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            let text = self.join(word, true)?;
            if !has_marks(&text) {
                let is_quoted = word.iter().any(|part| matches!(part, Part::Quoted(_)));
                let is_all =
                    |part: &Part| matches!(part, Part::Variable { name, .. } if name == "@");
                fields.extend(
                    (!text.is_empty() || (is_quoted && !word.iter().any(is_all))).then_some(text),
                );
                continue;
            }
            for choice in self.choices(text)? {
                for field in choice.split(BREAK).filter(|field| !field.is_empty()) {
                    self.fuel.burn(fuel::WORD)?;
                    fields.push(field.into());
                }
            }
        }
        Ok(fields)
    }

    /// A word as one value, as in an assignment.
    pub(super) fn text(&mut self, word: &Word) -> Step<String> {
        self.join(word, false)
    }

    fn join(&mut self, word: &Word, splits: bool) -> Step<String> {
        let mut text = String::new();
        let has_braces = splits
            && word.iter().any(|part| matches!(part, Part::Bare(bare) if bare.contains('{')));
        for (index, part) in word.iter().enumerate() {
            let start = text.len();
            let mut add = |value: &str, is_quoted: bool| match splits && !is_quoted {
                true => text.extend(
                    value.chars().map(|c| if c.is_ascii_whitespace() { BREAK } else { live(c) }),
                ),
                false => text += value,
            };
            match part {
                Part::Bare(bare) => {
                    let mut bare = bare.as_str();
                    if let (0, Some(rest)) = (index, bare.strip_prefix('~')) {
                        let (user, _) = rest.split_once('/').unwrap_or((rest, ""));
                        text += &if user.is_empty() {
                            self.variable("HOME")
                        } else {
                            format!("/home/{user}")
                        };
                        bare = &rest[user.len()..];
                    }
                    text.extend(bare.chars().map(|c| match c {
                        '{' if has_braces => OPEN,
                        ',' if has_braces => COMMA,
                        '}' if has_braces => CLOSE,
                        _ if splits && bare != "[" => live(c),
                        _ => c,
                    }));
                }
                Part::Quoted(quoted) => add(quoted, true),
                Part::Variable { name, operator, operand, is_quoted } => {
                    add(&self.parameter(name, operator, operand)?, *is_quoted);
                }
                Part::Output { of, is_quoted } => {
                    add(self.apart(|shell| shell.run(of, ""))?.trim_end_matches('\n'), *is_quoted);
                }
                Part::Pipe(of) => {
                    let output = self.apart(|shell| shell.run(of, ""))?;
                    text += &self.mark(Source::Pipe(output.into()));
                }
                Part::Arithmetic(sum) => {
                    self.text(sum)?;
                    text.push('1');
                }
            }
            self.fuel.burn(fuel::PART + (text.len() - start) * fuel::BYTE)?;
        }
        Ok(text)
    }

    /// A variable's value. One that the command did not set is unknown, but for the usual ones.
    pub(in crate::guard) fn variable(&mut self, name: &str) -> String {
        if let Some(value) = self.variables.get(if name == "*" { "@" } else { name }) {
            return value.to_string();
        }
        match (name, self.scene.home, self.scene.root) {
            ("HOME", Some(home), _) => home.into(),
            ("HOME", None, _) => "/home/user".into(),
            ("PWD", ..) => self.cwd.to_string(),
            ("CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR" | "GITHUB_WORKSPACE", _, Some(root)) => {
                root.into()
            }
            ("TMPDIR" | "TMP" | "TEMP" | "RUNNER_TEMP", ..) => {
                self.scene.temp.first().cloned().unwrap_or("/tmp".into())
            }
            ("$" | "!" | "?" | "#" | "RANDOM", ..) => "4242".into(),
            ("SHELL" | "BASH", ..) => "sh".into(),
            ("EDITOR" | "VISUAL" | "PAGER", ..) => "less".into(),
            (
                "PYTHON" | "PIP" | "NODE" | "NPM" | "CARGO" | "GO" | "MAKE" | "CC" | "CXX" | "GIT",
                ..,
            ) => name.to_lowercase(),
            _ if kinds::names_a_secret(name)
                || (self.variables.contains_key(super::SOURCED)
                    && wildcard::any("*URL *URI *DSN *KEY*", name)) =>
            {
                self.mark(Source::Secret(format!("the variable {name}")))
            }
            _ => UNKNOWN.into(),
        }
    }

    fn parameter(&mut self, name: &str, operator: &str, operand: &Word) -> Step<String> {
        let (value, operand) = (self.variable(name), self.text(operand)?);
        Ok(match operator {
            "" | ":?" | "?" => value,
            // The default is the best guess at what the environment holds.
            ":-" | ":=" | "-" | "="
                if value.is_empty() || (value == UNKNOWN.to_string() && !operand.is_empty()) =>
            {
                if operator.ends_with('=') {
                    self.assign(name, operand.clone())?;
                }
                operand
            }
            ":-" | ":=" | "-" | "=" => value,
            ":+" | "+" => operand,
            _ if has_marks(&value) || !is_known(&operand) || value.len() + operand.len() > 500 => {
                UNKNOWN.into()
            }
            "#" | "##" | "%" | "%%" => {
                self.fuel.burn(value.len() * value.len() * operand.len())?;
                trim(&value, operator, &operand).into()
            }
            "/" | "//" => {
                let (from, to) = operand.split_once('/').unwrap_or((&operand, ""));
                value.replacen(from, to, if operator == "/" { 1 } else { usize::MAX })
            }
            _ => UNKNOWN.into(),
        })
    }

    /// Expands braces.
    fn choices(&self, text: String) -> Step<Vec<String>> {
        let (mut pending, mut done) = (vec![text], Vec::new());
        while let Some(text) = pending.pop() {
            self.fuel.burn(fuel::WORD + text.len() * fuel::BYTE)?;
            let innermost =
                text.rfind(OPEN).and_then(|open| Some((open, open + text[open..].find(CLOSE)?)));
            let Some((open, close)) = innermost else {
                done.push(
                    text.chars()
                        .map(|c| if (OPEN..=CLOSE).contains(&c) { typed(c) } else { c })
                        .collect(),
                );
                continue;
            };
            let inside = &text[open + 1..close];
            let range =
                inside.split_once("..").map(|(from, to)| (from.parse::<i64>(), to.parse::<i64>()));
            let choices: Vec<String> = match range {
                _ if inside.contains(COMMA) => inside.split(COMMA).map(Into::into).collect(),
                Some((Ok(from), Ok(to)))
                    if (0..LONGEST_RANGE).contains(&to.saturating_sub(from)) =>
                {
                    (from..=to).map(|n| n.to_string()).collect()
                }
                Some(_) => vec![STAR.into()],
                None => vec![format!("{{{inside}}}")],
            };
            self.fuel.burn(choices.len() * (fuel::PART + text.len()))?;
            pending.extend(
                choices
                    .iter()
                    .rev()
                    .map(|choice| [&text[..open], choice, &text[close + 1..]].concat()),
            );
        }
        Ok(done)
    }
}

/// `${value#pattern}` and its kin.
fn trim<'v>(value: &'v str, operator: &str, pattern: &str) -> &'v str {
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let sides = cuts
        .map(|(head, tail)| if operator.starts_with('#') { (head, tail) } else { (tail, head) });
    let mut kept = sides.filter(|(cut, _)| wildcard::matches(pattern, cut)).map(|(_, kept)| kept);
    if matches!(operator, "#" | "%%") { kept.next() } else { kept.next_back() }.unwrap_or(value)
}
