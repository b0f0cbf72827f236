//! Statements handed to a database's client.

use super::{Args, Call};
use crate::guard::{
    Rule,
    shell::{
        Shell,
        fuel::{self, Step},
        value::{Source, plain},
    },
    wildcard,
};

/// Calls of document stores and of object mappers that empty a collection, without spaces and in lower case.
const EMPTYING_CALLS: [&str; 15] = [
    "dropdatabase(",
    "drop_database(",
    ".drop()",
    "deletemany({})",
    "deletemany()",
    "delete_many({})",
    ".remove({})",
    "updatemany({},",
    ".delete_all",
    ".destroy_all",
    ".all().delete()",
    ".drop_all(",
    ".flushall(",
    ".flushdb(",
    "::truncate(",
];

pub fn query(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<()> {
    let is_scratch = |file: &str| file == ":memory:" || shell.scene.is_temp(&shell.absolute(file));
    if matches!(call.name, "sqlite" | "duckdb")
        && Args::new(call.arguments, "").operand(0).is_some_and(is_scratch)
    {
        return Ok(());
    }
    for text in call.arguments.iter().map(String::as_str).chain([call.input]) {
        let after_flag = text.strip_prefix("--").and_then(|flag| Some(flag.split_once('=')?.1));
        let text =
            after_flag.or(text.strip_prefix("-e")).or(text.strip_prefix("-c")).unwrap_or(text);
        shell.statements(text)?;
        for source in shell.sources(text)? {
            if let Source::Content(path) = source {
                shell.named_script(&path);
            }
        }
    }
    Ok(())
}

impl Shell<'_> {
    /// Looks for a statement that destroys data.
    pub(super) fn statements(&mut self, text: &str) -> Step<()> {
        self.fuel.burn(text.len() * 6 * fuel::BYTE)?;
        let text = without_text(&plain(text).to_ascii_lowercase());
        let is_undone = text.trim_end_matches([';', ' ', '\n']).ends_with("rollback");
        if let Some(what) = text.split(';').filter(|_| !is_undone).find_map(harm) {
            self.stop(Rule::Destroy, format!("it runs {what} on a database"));
        }
        self.emptying_calls(&text)
    }

    pub(super) fn emptying_calls(&mut self, code: &str) -> Step<()> {
        self.fuel.burn(code.len() * 3 * fuel::BYTE)?;
        let squeezed = code.replace(' ', "").to_ascii_lowercase();
        if let Some(call) = EMPTYING_CALLS.iter().find(|call| squeezed.contains(**call)) {
            self.stop(
                Rule::Destroy,
                format!("it calls `{}` on a database", call.trim_matches(['.', '(', ',', ':'])),
            );
        }
        Ok(())
    }
}

/// SQL without its comments and its quoted text.
fn without_text(sql: &str) -> String {
    let code: String = sql.split('\'').step_by(2).collect();
    code.lines().flat_map(|line| [line.split("--").next().unwrap_or(line), "\n"]).collect()
}

fn harm(statement: &str) -> Option<&'static str> {
    let words: Vec<&str> = statement
        .split(|c: char| c.is_whitespace() || c == '"')
        .filter(|word| !word.is_empty())
        .collect();
    let condition =
        words.iter().position(|word| *word == "where").map(|at| words[at + 1..].concat());
    let is_unbounded =
        condition.is_none_or(|condition| wildcard::any("1=1 true 1 id>0", &condition));
    match words[..] {
        ["drop", kind, ..]
            if !matches!(kind, "index" | "view" | "trigger" | "function" | "temporary") =>
        {
            Some("DROP")
        }
        ["truncate", _, ..] => Some("TRUNCATE"),
        ["delete", "from", ..] => Some("DELETE"),
        ["update", ..] if words.contains(&"set") && is_unbounded => Some("UPDATE of every row"),
        ["alter", "table", ..]
            if words.windows(2).any(|pair| {
                pair[0] == "drop" && !wildcard::any("constraint index not default", pair[1])
            }) =>
        {
            Some("DROP COLUMN")
        }
        ["flushall" | "flushdb", ..] | [".restore", ..] => Some("a command that empties it"),
        ["match", ..] if words.contains(&"delete") => Some("DELETE"),
        _ => None,
    }
}
