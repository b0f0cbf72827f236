//! Parses words: quotes, variables and substitutions.

use super::{
    fuel::{self, Step, Stuck},
    parse::{Parser, ends_word},
    syntax::{Part, Word},
};

const UNCLOSED: Stuck = Stuck("a quote or a brace in it is not closed");

/// Where text stands, which decides what ends it and what is special in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Bare,
    DoubleQuotes,
    Heredoc,
    /// The operand of `${name…}`.
    Braces,
}

impl<'a> Parser<'a> {
    /// The next word, which is empty if there is none.
    pub(super) fn word(&mut self) -> Step<Word> {
        self.fuel.burn(fuel::WORD)?;
        self.parts(Context::Bare)
    }

    pub(super) fn parts(&mut self, context: Context) -> Step<Word> {
        let is_quoted = matches!(context, Context::DoubleQuotes | Context::Heredoc);
        let is_special = |byte: u8| match (byte, context) {
            (b'$' | b'`' | b'\\', _) => true,
            (_, Context::Bare) => ends_word(byte) || matches!(byte, b'\'' | b'"'),
            (_, Context::Braces) => matches!(byte, b'\'' | b'"' | b'}'),
            (_, Context::DoubleQuotes) => byte == b'"',
            (_, Context::Heredoc) => false,
        };
        let mut parts = Word::new();
        loop {
            self.fuel.burn(fuel::PART)?;
            push(&mut parts, self.take_until(is_special), is_quoted);
            if self.eat("\\") {
                let escaped = self.take(self.rest.chars().next().map_or(0, char::len_utf8));
                let is_escape = matches!(escaped, "$" | "`" | "\\" | "\n")
                    || (escaped == "\"" && context != Context::Heredoc);
                if is_quoted && !is_escape {
                    push(&mut parts, "\\", true);
                }
                push(&mut parts, escaped.trim_start_matches('\n'), true);
            } else if self.eat("`") {
                parts.push(self.backticks(is_quoted)?);
            } else if self.eat("$") {
                self.nested(|parser| parser.dollar(&mut parts, is_quoted))?;
            } else if is_quoted {
                return (context == Context::Heredoc || self.eat("\""))
                    .then_some(parts)
                    .ok_or(UNCLOSED);
            } else if self.eat("'") {
                parts.push(Part::Quoted(self.take_until(|byte| byte == b'\'').into()));
                self.eat("'").then_some(()).ok_or(UNCLOSED)?;
            } else if self.eat("\"") {
                parts.push(Part::Quoted(String::new()));
                parts.extend(self.parts(Context::DoubleQuotes)?);
            } else if context == Context::Braces {
                return self.eat("}").then_some(parts).ok_or(UNCLOSED);
            } else if self.eat("<(") || self.eat(">(") {
                parts.push(Part::Pipe(self.parenthesised()?));
            } else if !self.extended_glob(&mut parts) {
                return Ok(parts);
            }
        }
    }

    /// Reads the group of a pattern such as `!(keep)`, and widens the pattern to `*`.
    fn extended_glob(&mut self, parts: &mut Word) -> bool {
        let Some(Part::Bare(text)) = parts.last_mut() else { return false };
        if !self.rest.starts_with('(') || !text.ends_with(['!', '@', '+', '?', '*']) {
            return false;
        }
        text.pop();
        text.push('*');
        self.take_until(|byte| matches!(byte, b')' | b'$' | b'`' | b'\n'));
        self.eat(")")
    }

    fn backticks(&mut self, is_quoted: bool) -> Step<Part> {
        let mut inside = String::new();
        loop {
            inside += self.take_until(|byte| matches!(byte, b'`' | b'\\'));
            if !self.eat("\\") {
                self.eat("`").then_some(()).ok_or(UNCLOSED)?;
                return Ok(Part::Output { of: self.within(&inside, Parser::script)?, is_quoted });
            }
            inside += if self.rest.starts_with(['`', '\\', '$']) { self.take(1) } else { "\\" };
        }
    }

    /// What follows a `$`.
    fn dollar(&mut self, parts: &mut Word, is_quoted: bool) -> Step<()> {
        const OPERATORS: [&str; 15] =
            [":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "//", "/", "}"];
        let part = if let Some(sum) = self.arithmetic()? {
            sum
        } else if self.eat("(") {
            Part::Output { of: self.parenthesised()?, is_quoted }
        } else if self.eat("{") {
            let name = self.name().into();
            let _ = self.eat("[@]") || self.eat("[*]");
            let (operator, operand) =
                match OPERATORS.into_iter().find(|operator| self.eat(operator)) {
                    Some("}") => ("", Word::new()),
                    operator => (operator.unwrap_or("other"), self.parts(Context::Braces)?),
                };
            Part::Variable { name, operator, operand, is_quoted }
        } else if !is_quoted && self.eat("'") {
            Part::Quoted(unescape(self.until_quote()?))
        } else {
            match self.name() {
                "" if !is_quoted && self.rest.starts_with('"') => return Ok(()),
                "" => Part::Quoted("$".into()),
                name => Part::Variable {
                    name: name.into(),
                    operator: "",
                    operand: Word::new(),
                    is_quoted,
                },
            }
        };
        parts.push(part);
        Ok(())
    }

    fn name(&mut self) -> &'a str {
        match self.rest.starts_with(|c: char| c.is_ascii_digit() || "@*#?$!-".contains(c)) {
            true => self.take(1),
            false => self.take_until(|byte| !byte.is_ascii_alphanumeric() && byte != b'_'),
        }
    }

    fn until_quote(&mut self) -> Step<&'a str> {
        let mut is_escaped = false;
        let end = self.rest.bytes().position(|byte| {
            let closes = byte == b'\'' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            closes
        });
        let text = self.take(end.ok_or(UNCLOSED)?);
        self.take(1);
        Ok(text)
    }

    /// `((…))`, unless the parentheses turn out to be two subshells.
    pub(super) fn arithmetic(&mut self) -> Step<Option<Part>> {
        let Some(inside) = self.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let end = inside.bytes().position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        self.fuel.burn(end.unwrap_or(inside.len()) * fuel::BYTE)?;
        let Some(end) = end.filter(|&end| inside[end..].starts_with("))")) else { return Ok(None) };
        self.take(end + 4);
        self.within(&inside[..end], |parser| parser.parts(Context::Heredoc))
            .map(|sum| Some(Part::Arithmetic(sum)))
    }
}

fn push(parts: &mut Word, text: &str, is_quoted: bool) {
    match (parts.last_mut(), is_quoted) {
        _ if text.is_empty() => {}
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => *last += text,
        (_, true) => parts.push(Part::Quoted(text.into())),
        (_, false) => parts.push(Part::Bare(text.into())),
    }
}

/// Reads backslash escapes as `$'…'` and `printf` do.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        plain += before;
        let (digits, radix, most) = match after.as_bytes().first() {
            Some(b'x') => (&after[1..], 16, 2),
            Some(b'u') => (&after[1..], 16, 4),
            _ => (after, 8, 3),
        };
        let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        if let Ok(code) = u32::from_str_radix(&digits[..length], radix) {
            plain.push(char::from_u32(code).filter(|c| *c >= '\t').unwrap_or('\n'));
            rest = &digits[length..];
            continue;
        }
        let mut chars = after.chars();
        plain.extend(chars.next().map(|c| match c {
            'n' => '\n',
            't' => '\t',
            _ => c,
        }));
        rest = chars.as_str();
    }
    plain + rest
}
