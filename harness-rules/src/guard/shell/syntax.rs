//! The shape of a shell command, as far as its effects depend on it.

use std::{cell::OnceCell, rc::Rc};

#[derive(Debug)]
pub enum Node {
    /// Assignments, then a program and its arguments.
    Simple(Vec<Assignment>, Vec<Word>),
    Pipeline(Vec<Node>),
    /// Commands in order, each with what joins it to the next. `if` and `while` become lists too.
    List(Vec<(Node, Join)>),
    /// A branch, which may or may not run.
    Maybe(Box<Node>),
    Subshell(Box<Node>),
    For(String, Vec<Word>, Box<Node>),
    Function(String, Rc<Node>),
    Redirected(Box<Node>, Vec<Redirect>),
    /// Words that are expanded and not run, such as the subject of a `case`.
    Words(Vec<Word>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    And,
    Or,
    Then,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub appends: bool,
    pub is_array: bool,
    pub values: Vec<Word>,
}

#[derive(Debug)]
pub enum Redirect {
    From(Word),
    /// A heredoc or a here-string. A heredoc's text comes after the rest of its line.
    Text(Rc<OnceCell<Word>>),
    To {
        file: Word,
        appends: bool,
        is_stdout: bool,
    },
}

pub type Word = Vec<Part>;

#[derive(Debug)]
pub enum Part {
    /// Text in which globs, braces and `~` are live.
    Bare(String),
    Quoted(String),
    /// `${name<operator><operand>}`.
    Variable {
        name: String,
        operator: &'static str,
        operand: Word,
        is_quoted: bool,
    },
    /// `$(…)` or backticks.
    Output {
        of: Node,
        is_quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Pipe(Node),
    Arithmetic(Word),
}
