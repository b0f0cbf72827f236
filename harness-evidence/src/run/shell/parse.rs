//! As much of the shell's grammar as decides an exit code.

use std::{iter::Peekable, str::Chars};

use super::{Call, is_among};

const MAX_DEPTH: usize = 32;

#[derive(Debug)]
pub(super) enum Node {
    Call(Call),
    /// One after another.
    List(Vec<Node>),
    /// The first, then each that is joined by `&&` (true) or `||` (false).
    Chain(Box<Node>, Vec<(bool, Node)>),
    Pipe(Vec<Node>),
    Not(Box<Node>),
    Background(Box<Node>),
    /// `( )` and `sh -c`.
    Subshell(Box<Node>),
    /// A condition, what follows from it, and what follows otherwise.
    If(Box<[Node; 3]>),
    Loop(Box<Node>),
}

impl Node {
    pub fn calls<'a>(&'a self, calls: &mut Vec<&'a Call>) {
        match self {
            Self::Call(call) => calls.push(call),
            Self::List(nodes) | Self::Pipe(nodes) => nodes.iter().for_each(|n| n.calls(calls)),
            Self::If(nodes) => nodes.iter().for_each(|node| node.calls(calls)),
            Self::Chain(first, rest) => {
                first.calls(calls);
                rest.iter().for_each(|(_, node)| node.calls(calls));
            }
            Self::Not(node) | Self::Background(node) | Self::Subshell(node) | Self::Loop(node) => {
                node.calls(calls);
            }
        }
    }
}

/// The script's structure, unless it is malformed or nested too deeply.
pub(super) fn parse(text: &str, depth: usize) -> Option<Node> {
    let mut parser = Parser { tokens: tokens(text)?, depth };
    parser.tokens.reverse();
    parser.list().filter(|_| parser.tokens.is_empty())
}

/// A word or an operator. Only a bare one can be syntax.
struct Token {
    text: String,
    bare: bool,
}

fn tokens(text: &str) -> Option<Vec<Token>> {
    let mut chars = text.chars().peekable();
    let (mut tokens, mut here_ends) = (Vec::<Token>::new(), Vec::new());
    let operator = |text: String| Token { text, bare: true };
    while let Some(&c) = chars.peek() {
        match c {
            ' ' | '\t' | '\r' => drop(chars.next()),
            '#' => while chars.next_if(|c| *c != '\n').is_some() {},
            '\n' => {
                chars.next();
                tokens.push(operator(";".into()));
                for end in here_ends.drain(..) {
                    let mut line = || chars.by_ref().take_while(|c| *c != '\n').collect::<String>();
                    (0..text.len()).find(|_| line().trim() == end)?;
                }
            }
            '<' | '>' => {
                let mut arrow = String::new();
                while let Some(c) = chars.next_if(|c| "<>&|-".contains(*c)) {
                    arrow.push(c);
                }
                while !arrow.ends_with("&-") && chars.next_if_eq(&' ').is_some() {}
                let target = match chars.next_if_eq(&'(') {
                    Some(_) => balanced(&mut chars, '(', ')')?,
                    None => word(&mut chars)?.text,
                };
                if arrow == "<<" || arrow == "<<-" {
                    here_ends.push(target);
                }
            }
            ';' | '(' | ')' => tokens.push(operator(chars.next()?.into())),
            '&' | '|' => {
                chars.next();
                match (c, chars.peek()) {
                    ('&', Some('>')) => {}
                    ('|', Some('&')) => tokens.push(chars.next().map(|_| operator("|".into()))?),
                    _ => {
                        let text = [c].into_iter().chain(chars.next_if_eq(&c)).collect();
                        tokens.push(operator(text));
                    }
                }
            }
            _ => {
                let word = word(&mut chars)?;
                let is_descriptor = word.text.len() == 1 && matches!(chars.peek(), Some('<' | '>'));
                if !(word.bare && (word.text.is_empty() || is_descriptor && c.is_ascii_digit())) {
                    tokens.push(word);
                }
            }
        }
    }
    Some(tokens)
}

fn word(chars: &mut Peekable<Chars<'_>>) -> Option<Token> {
    let (mut text, mut bare, mut quoted) = (String::new(), true, false);
    while let Some(c) = chars.next_if(|c| quoted || !" \t\r\n;&|()<>".contains(*c)) {
        match c {
            '"' => quoted = !quoted,
            '\'' if !quoted => text += &balanced(chars, '\'', '\'')?,
            '\\' if chars.next_if_eq(&'\n').is_some() => continue,
            '\\' => text.push(chars.next()?),
            '`' => text += &format!("`{}`", balanced(chars, '`', '`')?),
            '$' if chars.next_if_eq(&'(').is_some() => {
                text += &format!("$({})", balanced(chars, '(', ')')?);
            }
            _ => text.push(c),
        }
        bare &= !"\"'\\".contains(c);
    }
    (!quoted).then_some(Token { text, bare })
}

/// The text up to the `close` that matches an `open` just read.
fn balanced(chars: &mut Peekable<Chars<'_>>, open: char, close: char) -> Option<String> {
    let (mut text, mut depth) = (String::new(), 0);
    loop {
        match chars.next()? {
            c if c == close && depth == 0 => return Some(text),
            c if open != close && "'\"".contains(c) => {
                text += &format!("{c}{}{c}", balanced(chars, c, c)?);
            }
            c => {
                depth += i32::from(c == open) - i32::from(c == close);
                text.push(c);
            }
        }
    }
}

struct Parser {
    /// The next is the last.
    tokens: Vec<Token>,
    depth: usize,
}

impl Parser {
    fn sees(&self, syntax: &str) -> bool {
        self.tokens.last().is_some_and(|token| token.bare && is_among(syntax, &token.text))
    }

    fn take(&mut self, syntax: &str) -> Option<String> {
        self.sees(syntax).then(|| self.tokens.pop())?.map(|token| token.text)
    }

    /// Takes an operator that a new line may follow.
    fn take_joint(&mut self, syntax: &str) -> Option<String> {
        let joint = self.take(syntax)?;
        while self.take(";").is_some() {}
        Some(joint)
    }

    fn skip_past(&mut self, syntax: &str) -> Option<Vec<String>> {
        let mut words = Vec::new();
        while self.take(syntax).is_none() {
            words.push(self.tokens.pop()?.text);
        }
        Some(words)
    }

    fn list(&mut self) -> Option<Node> {
        let mut nodes = Vec::new();
        loop {
            self.take_joint(";");
            if self.tokens.is_empty() || self.sees(") } then elif else fi do done") {
                return Some(Node::List(nodes));
            }
            let (first, mut rest) = (self.pipe()?.into(), Vec::new());
            while let Some(joint) = self.take_joint("&& ||") {
                rest.push((joint == "&&", self.pipe()?));
            }
            let chain = Node::Chain(first, rest);
            nodes.push(if self.take("&").is_some() {
                Node::Background(chain.into())
            } else {
                chain
            });
        }
    }

    fn list_before(&mut self, syntax: &str) -> Option<Node> {
        self.list().filter(|_| self.take(syntax).is_some())
    }

    fn pipe(&mut self) -> Option<Node> {
        let negated = self.take("!").is_some();
        let mut nodes = vec![self.nested(Self::command)?];
        while self.take_joint("|").is_some() {
            nodes.push(self.nested(Self::command)?);
        }
        let node = if nodes.len() == 1 { nodes.pop()? } else { Node::Pipe(nodes) };
        Some(if negated { Node::Not(node.into()) } else { node })
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Option<Node>) -> Option<Node> {
        self.depth += 1;
        let node = if self.depth > MAX_DEPTH { None } else { rule(self) };
        self.depth -= 1;
        node
    }

    fn command(&mut self) -> Option<Node> {
        let opaque = |name: &str| Node::Call(Call::new(vec![name.into()]));
        match self.take("( { if for while until case [[").as_deref() {
            Some("(") => Some(Node::Subshell(self.list_before(")")?.into())),
            Some("{") => self.list_before("}"),
            Some("if") => self.branches(),
            Some("case") => self.skip_past("esac").map(|_| opaque("case")),
            Some("[[") => self.skip_past("]]").map(|_| opaque("[[")),
            Some(_) => {
                self.skip_past("do")?;
                Some(Node::Loop(self.list_before("done")?.into()))
            }
            None => self.call(),
        }
    }

    fn branches(&mut self) -> Option<Node> {
        let (condition, then) = (self.list_before("then")?, self.list()?);
        let otherwise = match self.take("elif else fi")?.as_str() {
            "elif" => self.nested(Self::branches)?,
            "else" => self.list_before("fi")?,
            _ => Node::List(Vec::new()),
        };
        Some(Node::If(Box::new([condition, then, otherwise])))
    }

    fn call(&mut self) -> Option<Node> {
        let mut words = Vec::new();
        while !self.tokens.is_empty() && !self.sees("; & && | || ( )") {
            words.extend(self.tokens.pop().map(|token| token.text));
        }
        words.first()?;
        if self.take("(").is_some() {
            // A function's definition does nothing yet.
            self.skip_past(")")?;
            return self.nested(Self::command).map(|_| Node::List(Vec::new()));
        }
        let call = Call::new(words);
        let script = call.args().iter().position(|arg| arg.starts_with('-') && arg.ends_with('c'));
        match script.filter(|_| is_among("sh bash dash zsh ksh", call.name())) {
            Some(at) => {
                let options = ["set".to_owned()].into_iter().chain(call.args()[..=at].to_vec());
                let body = parse(call.args().get(at + 1)?, self.depth)?;
                let set = Node::Call(Call::new(options.collect()));
                Some(Node::Subshell(Node::List(vec![set, body]).into()))
            }
            None => Some(Node::Call(call)),
        }
    }
}
