//! Claude Code's hook format.

use std::path::PathBuf;

use harness::guard::{self, Action, Rule, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Payload {
    cwd: Option<PathBuf>,
    hook_event_name: Option<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
}

/// The reply to a payload. No objection is silence: "allow" would skip the host's own checks.
pub fn reply(payload: &[u8]) -> Option<String> {
    let verdict = match serde_json::from_slice::<Payload>(payload) {
        Ok(payload)
            if payload.hook_event_name.as_deref().is_some_and(|event| event != "PreToolUse") =>
        {
            return None;
        }
        Ok(payload) => match action(&payload) {
            Some(action) => guard::check(&super::place(payload.cwd), action.as_slice()),
            None => Verdict::by(Rule::Unclear, "the hook's input names no command or file"),
        },
        Err(fault) => {
            Verdict::by(Rule::Unclear, format!("the hook's input cannot be read: {fault}"))
        }
    };
    (!verdict.is_pass()).then(|| {
        let output = json!({
            "hookEventName": "PreToolUse",
            "permissionDecision": verdict.decision,
            "permissionDecisionReason": verdict.to_string(),
        });
        json!({ "hookSpecificOutput": output }).to_string()
    })
}

/// What the tool would do, if the guard has a say in it. `None` if a needed field is missing.
fn action(payload: &Payload) -> Option<Option<Action>> {
    let field = |name: &str| payload.tool_input[name].as_str();
    Some(match &*payload.tool_name {
        "Bash" => Some(Action::Shell(field("command")?.into())),
        "Monitor" => field("command").map(|command| Action::Shell(command.into())),
        "Read" => Some(Action::Read(field("file_path")?.into())),
        "Grep" => field("path").map(|path| Action::Read(path.into())),
        "Edit" | "MultiEdit" | "Write" => Some(Action::Edit(field("file_path")?.into())),
        "NotebookEdit" => Some(Action::Edit(field("notebook_path")?.into())),
        "" => return None,
        name => name.starts_with("mcp__").then(|| Action::Tool(name.into())),
    })
}
