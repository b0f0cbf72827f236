//! Knowing that a person is there, and asking them.

use std::io::{IsTerminal, stdin};

use harness::{Assurance, Error, Harness, Person, Refusal, Result};

use crate::output::{BOLD, Text};

/// Variables that the runner and the agent hosts give to the commands they run.
pub const AGENT_MARKS: [&str; 13] = [
    "HARNESS_AGENT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "GEMINI_CLI",
    "COPILOT_CLI",
    "COPILOT_AGENT_SESSION_ID",
    "CURSOR_AGENT",
    "OPENCODE",
];

pub fn agent_mark() -> Option<&'static str> {
    AGENT_MARKS.into_iter().find(|name| std::env::var_os(name).is_some())
}

const ASK_A_PERSON: &str = "ask a person to run it in a terminal of their own";

/// The person at the terminal.
pub fn at_terminal(harness: &Harness) -> Result<Person, Refusal> {
    let person = outside_any_agent(harness)?;
    let message = "this is a person's command, and standard input is no terminal";
    stdin()
        .is_terminal()
        .then_some(person)
        .ok_or_else(|| Refusal::new("needs-terminal", message, ASK_A_PERSON))
}

/// Whoever runs this, unless an agent does. Only a terminal or a signature shows that it is a person.
pub fn outside_any_agent(harness: &Harness) -> Result<Person, Refusal> {
    if let Some(mark) = agent_mark() {
        let message =
            format!("this is a person's command, and it was run under an agent ({mark} is set)");
        return Err(Refusal::new("needs-person", message, ASK_A_PERSON));
    }
    let name =
        harness.user_email().or_else(|| std::env::var("USER").ok().filter(|name| !name.is_empty()));
    Ok(Person::new(name.unwrap_or("unnamed".into()), Assurance::Terminal))
}

/// Asks for one line. `None` at the end of input.
pub fn ask(question: &str) -> Result<Option<String>> {
    Text::default().add(BOLD, format!("{question} ")).eprint();
    let mut line = String::new();
    let read =
        stdin().read_line(&mut line).map_err(|cause| Error::io("read", "the terminal", cause))?;
    Ok((read > 0).then(|| line.trim().to_owned()))
}

/// Asks until the answer is an empty line.
pub fn ask_list(question: &str) -> Result<Vec<String>> {
    let mut answers = Vec::new();
    while let Some(answer) =
        ask(&format!("{question} (empty to finish):"))?.filter(|a| !a.is_empty())
    {
        answers.push(answer);
    }
    Ok(answers)
}

pub fn confirms(question: &str) -> Result<bool> {
    let answer = ask(&format!("{question} [y/N]"))?.unwrap_or_default().to_lowercase();
    Ok(matches!(&*answer, "y" | "yes"))
}
