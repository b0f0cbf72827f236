//! Parses commands. It never goes back over its input, and all that it does is charged to the fuel.

use std::{cell::OnceCell, rc::Rc};

use super::{
    fuel::{self, Fuel, Step, Stuck},
    syntax::{Assignment, Join, Node, Part, Redirect, Word},
    words::Context,
};

const MAX_NESTING: usize = 40;
const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub struct Parser<'a> {
    /// What is left to read.
    pub(super) rest: &'a str,
    pub(super) fuel: &'a Fuel,
    depth: usize,
    heredocs: Vec<Heredoc>,
}

/// A heredoc whose text begins after the next line break.
struct Heredoc {
    end: String,
    is_literal: bool,
    strips_tabs: bool,
    text: Rc<OnceCell<Word>>,
}

pub fn parse(text: &str, fuel: &Fuel) -> Step<Node> {
    Parser { rest: "", fuel, depth: 0, heredocs: Vec::new() }.within(text, Parser::script)
}

impl<'a> Parser<'a> {
    /// Reads other text, such as the inside of backticks.
    pub(super) fn within<'b, T>(
        &self,
        text: &'b str,
        read: impl FnOnce(&mut Parser<'b>) -> Step<T>,
    ) -> Step<T>
    where
        'a: 'b,
    {
        self.fuel.burn(text.len() * fuel::BYTE)?;
        Parser { rest: text, fuel: self.fuel, depth: self.depth, heredocs: Vec::new() }.nested(read)
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if self.depth == MAX_NESTING {
            return Err(Stuck("it is nested too deeply"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    pub(super) fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(stop).unwrap_or(self.rest.len()))
    }

    fn at(&self, keyword: &str) -> bool {
        self.rest
            .strip_prefix(keyword)
            .is_some_and(|rest| rest.bytes().next().is_none_or(ends_word))
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.blanks();
        self.at(keyword) && self.eat(keyword)
    }

    fn expect(&mut self, keyword: &str) -> Step<()> {
        self.keyword(keyword).then_some(()).ok_or(Stuck("a compound command in it is not closed"))
    }

    fn blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    fn blank_lines(&mut self) -> Step<()> {
        self.blanks();
        while self.eat("\n") {
            for heredoc in std::mem::take(&mut self.heredocs) {
                self.heredoc_text(heredoc)?;
            }
            self.blanks();
        }
        Ok(())
    }

    fn heredoc_text(&mut self, heredoc: Heredoc) -> Step<()> {
        let mut text = String::new();
        while !self.rest.is_empty() {
            let line = self.take_until(|byte| byte == b'\n');
            let line = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { line };
            if let Some(after) = line.strip_prefix(&heredoc.end) {
                // Bash lets the parenthesis that closes a substitution share the last line.
                if after.is_empty()
                    || (matches!(after, ")" | ")\"") && self.rest.trim_start().is_empty())
                {
                    self.eat("\n");
                    self.rest = if after.is_empty() { self.rest } else { after };
                    break;
                }
            }
            self.eat("\n");
            text.extend([line, "\n"]);
        }
        let word = match heredoc.is_literal {
            true => vec![Part::Quoted(text)],
            false => self.within(&text, |parser| parser.parts(Context::Heredoc))?,
        };
        heredoc.text.get_or_init(|| word);
        Ok(())
    }

    pub(super) fn script(&mut self) -> Step<Node> {
        let list = self.list()?;
        self.rest.is_empty().then_some(list).ok_or(Stuck("it is not valid shell"))
    }

    /// The commands up to a closing parenthesis, and that parenthesis.
    pub(super) fn parenthesised(&mut self) -> Step<Node> {
        let list = self.list()?;
        self.eat(")").then_some(list).ok_or(Stuck("a parenthesis in it is not closed"))
    }

    fn list(&mut self) -> Step<Node> {
        let mut items = Vec::new();
        loop {
            self.blank_lines()?;
            let closes = [")", ";;", ";&"].iter().any(|token| self.rest.starts_with(token));
            if self.rest.is_empty() || closes || CLOSERS.iter().any(|keyword| self.at(keyword)) {
                return Ok(Node::List(items));
            }
            let node = self.pipeline()?;
            items.push(if self.eat("&&") {
                (node, Join::And)
            } else if self.eat("||") {
                (node, Join::Or)
            } else if self.eat("&") {
                (Node::Subshell(node.into()), Join::Then)
            } else {
                let _ = self.rest.starts_with(";;") || self.rest.starts_with(";&") || self.eat(";");
                (node, Join::Then)
            });
        }
    }

    fn pipeline(&mut self) -> Step<Node> {
        while self.keyword("!")
            || self.keyword("time")
            || self.keyword("-p")
            || self.keyword("coproc")
        {}
        let mut commands = Vec::new();
        loop {
            let command = self.nested(Self::command)?;
            self.blanks();
            let goes_on = !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|"));
            if !goes_on && commands.is_empty() {
                return Ok(command);
            }
            commands.push(command);
            if !goes_on {
                return Ok(Node::Pipeline(commands));
            }
            self.blank_lines()?;
        }
    }

    fn command(&mut self) -> Step<Node> {
        self.fuel.burn(fuel::WORD)?;
        self.blanks();
        let mut redirects = Vec::new();
        let node = match self.compound()? {
            Some(node) => node,
            None => self.simple(&mut redirects)?,
        };
        while self.redirect(&mut redirects)? {}
        Ok(if redirects.is_empty() { node } else { Node::Redirected(node.into(), redirects) })
    }

    fn compound(&mut self) -> Step<Option<Node>> {
        Ok(Some(if let Some(sum) = self.arithmetic()? {
            Node::Words(vec![vec![sum]])
        } else if self.eat("(") {
            Node::Subshell(self.parenthesised()?.into())
        } else if self.keyword("{") {
            self.closed_by("}")?
        } else if self.keyword("if") {
            self.branches()?
        } else if self.keyword("while") || self.keyword("until") {
            let condition = self.closed_by("do")?;
            Node::List(vec![
                (condition, Join::Then),
                (Node::Maybe(self.closed_by("done")?.into()), Join::Then),
            ])
        } else if self.keyword("for") || self.keyword("select") {
            self.for_loop()?
        } else if self.keyword("case") {
            self.cases()?
        } else if self.keyword("[[") {
            self.condition()?
        } else if self.keyword("function") {
            self.blanks();
            let name = self.take_until(ends_word);
            self.function(name.into())?
        } else {
            return Ok(None);
        }))
    }

    fn closed_by(&mut self, keyword: &str) -> Step<Node> {
        let list = self.list()?;
        self.expect(keyword).map(|()| list)
    }

    fn branches(&mut self) -> Step<Node> {
        let mut items = Vec::new();
        loop {
            items.push((self.closed_by("then")?, Join::And));
            items.push((Node::Maybe(self.list()?.into()), Join::Or));
            if !self.keyword("elif") {
                break;
            }
        }
        if self.keyword("else") {
            items.push((Node::Maybe(self.list()?.into()), Join::Then));
        }
        self.expect("fi").map(|()| Node::List(items))
    }

    fn for_loop(&mut self) -> Step<Node> {
        self.blanks();
        let (name, words) = match self.arithmetic()? {
            Some(sum) => ("_", vec![vec![sum]]),
            None => {
                let name = self.take_until(ends_word);
                self.blank_lines()?;
                let all = Part::Variable {
                    name: "@".into(),
                    operator: "",
                    operand: Vec::new(),
                    is_quoted: true,
                };
                (name, if self.keyword("in") { self.words()? } else { vec![vec![all]] })
            }
        };
        self.blanks();
        self.eat(";");
        self.blank_lines()?;
        let body =
            if self.keyword("do") { self.closed_by("done")? } else { self.nested(Self::command)? };
        Ok(Node::For(name.into(), words, body.into()))
    }

    fn cases(&mut self) -> Step<Node> {
        self.blanks();
        let mut items = vec![(Node::Words(vec![self.word()?]), Join::Then)];
        self.blank_lines()?;
        self.expect("in")?;
        loop {
            self.blank_lines()?;
            if self.keyword("esac") {
                return Ok(Node::List(items));
            }
            self.eat("(");
            let mut patterns = self.words()?;
            while self.eat("|") {
                patterns.extend(self.words()?);
            }
            if !self.eat(")") {
                return Err(Stuck("a `case` in it is not closed"));
            }
            items.push((Node::Words(patterns), Join::Then));
            items.push((Node::Maybe(self.list()?.into()), Join::Then));
            let _ = self.eat(";;&") || self.eat(";;") || self.eat(";&");
        }
    }

    /// `[[ … ]]`, as a call of `test`. Its operators are neither redirections nor pipes.
    fn condition(&mut self) -> Step<Node> {
        let mut words = vec![vec![Part::Bare("test".into())]];
        while !self.keyword("]]") {
            let word = self.word()?;
            if !word.is_empty() {
                words.push(word);
            } else if self.rest.is_empty() {
                return Err(Stuck("a `[[` in it is not closed"));
            } else {
                self.take(1);
            }
        }
        Ok(Node::Simple(Vec::new(), words))
    }

    fn function(&mut self, name: String) -> Step<Node> {
        self.blanks();
        if self.eat("(") {
            self.blanks();
            if !self.eat(")") {
                return Err(Stuck("it is not valid shell"));
            }
        }
        self.blank_lines()?;
        Ok(Node::Function(name, self.nested(Self::command)?.into()))
    }

    fn words(&mut self) -> Step<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.blanks();
            match self.word()? {
                word if word.is_empty() => return Ok(words),
                word => words.push(word),
            }
        }
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Step<Node> {
        let (mut assignments, mut words, before) =
            (Vec::new(), Vec::<Word>::new(), self.rest.len());
        loop {
            if self.redirect(redirects)? {
                continue;
            }
            let name = match words.first().map(Vec::as_slice) {
                Some([Part::Bare(name)]) => name.as_str(),
                _ => "",
            };
            let declares = matches!(name, "export" | "local" | "declare" | "readonly" | "typeset");
            if (words.is_empty() || declares)
                && let Some(assignment) = self.assignment()?
            {
                assignments.push(assignment);
                continue;
            }
            if words.len() == 1 && self.rest.starts_with('(') {
                return self.function(name.into());
            }
            match self.word()? {
                word if !word.is_empty() => words.push(word),
                _ if self.rest.len() == before || self.rest.starts_with('(') => {
                    return Err(Stuck("it is not valid shell"));
                }
                _ if declares && !assignments.is_empty() => {
                    return Ok(Node::Simple(assignments, Vec::new()));
                }
                _ => return Ok(Node::Simple(assignments, words)),
            }
        }
    }

    fn assignment(&mut self) -> Step<Option<Assignment>> {
        let is_name =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'[' | b']');
        let (target, rest) = self.rest.split_at(self.rest.bytes().take_while(is_name).count());
        if !target.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || !(rest.starts_with('=') || rest.starts_with("+="))
        {
            return Ok(None);
        }
        self.rest = rest;
        let (name, appends) = (target.split('[').next().unwrap_or(target), self.eat("+"));
        self.eat("=");
        let (is_array, mut values) = (self.eat("("), Vec::new());
        if is_array {
            while !self.eat(")") {
                let before = self.rest.len();
                values.extend(self.words()?);
                self.blank_lines()?;
                if self.rest.len() == before {
                    return Err(Stuck("an array in it is not closed"));
                }
            }
        } else {
            values.push(self.word()?);
        }
        let is_item = name != target;
        Ok(Some(Assignment {
            name: name.into(),
            appends: appends || is_item,
            is_array: is_array || is_item,
            values,
        }))
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Step<bool> {
        const OPERATORS: [&str; 12] =
            ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
        self.blanks();
        let (number, rest) =
            self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        if !rest.starts_with(['<', '>', '&']) || rest.starts_with("<(") || rest.starts_with(">(") {
            return Ok(false);
        }
        let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator))
        else {
            return Ok(false);
        };
        self.take(number.len() + operator.len());
        self.blanks();
        let word = self.word()?;
        let is_descriptor = matches!(&word[..], [Part::Bare(n)] if n.bytes().all(|b| b.is_ascii_digit() || b == b'-'));
        redirects.push(match operator {
            _ if word.is_empty() => return Err(Stuck("a redirection in it has no target")),
            "<&" | ">&" if is_descriptor => return Ok(true),
            "<<<" => Redirect::Text(Rc::new(word.into())),
            "<<" | "<<-" => {
                let (text, mut end) = (Rc::<OnceCell<Word>>::default(), String::new());
                for part in &word {
                    let (Part::Bare(piece) | Part::Quoted(piece)) = part else {
                        return Err(Stuck("a heredoc in it ends with no plain word"));
                    };
                    end += piece;
                }
                let is_literal = word.iter().any(|part| matches!(part, Part::Quoted(_)));
                self.heredocs.push(Heredoc {
                    end,
                    is_literal,
                    strips_tabs: operator == "<<-",
                    text: text.clone(),
                });
                Redirect::Text(text)
            }
            "<" | "<&" => Redirect::From(word),
            _ => Redirect::To {
                file: word,
                appends: matches!(operator, ">>" | "&>>" | "<>"),
                is_stdout: matches!(number, "" | "1"),
            },
        });
        Ok(true)
    }
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}
