//! From a [`Reaction`] to each host's exact reply. Codex ignores a reply with one key too many, and
//! "allow" would grant a permission on Claude Code and Copilot, so no objection is silence.

use harness::hosts::{Hook, Host, Reaction, Ruling};
use serde_json::{Value, json};

pub fn write(host: Host, hook: Hook, reaction: Reaction) -> Option<Value> {
    let event = host.hooks().iter().find(|(known, _)| *known == hook)?.1;
    let mut reply = match (hook, reaction.ruling) {
        // Cursor can be set to take silence for a failure, and its "allow" grants nothing.
        (Hook::Tool, Ruling::Proceed) if host == Host::Cursor => json!({ "permission": "allow" }),
        (Hook::Prompt, Ruling::Proceed) if host == Host::Cursor => json!({ "continue": true }),
        (_, Ruling::Proceed) => json!({}),
        (Hook::Tool, Ruling::Ask(reason)) => permission(host, event, "ask", &reason),
        (Hook::Tool, Ruling::Refuse(reason)) => permission(host, event, "deny", &reason),
        (_, Ruling::Ask(reason) | Ruling::Refuse(reason)) => match host {
            Host::Cursor => json!({ "followup_message": reason }),
            _ => json!({ "decision": "block", "reason": reason }),
        },
    };
    if !reaction.context.is_empty() {
        let context = reaction.context;
        match host {
            Host::Copilot => reply["additionalContext"] = json!(context),
            Host::Cursor if hook == Hook::Start => reply["additional_context"] = json!(context),
            Host::Cursor => {}
            _ => {
                reply["hookSpecificOutput"] =
                    json!({ "hookEventName": event, "additionalContext": context })
            }
        }
    }
    if !reaction.notice.is_empty() {
        match host {
            // These have no message for the person, but keep a hook's standard error in their logs.
            Host::Copilot | Host::Cursor => {
                crate::output::Text::default().document(&reaction.notice).eprint()
            }
            _ => reply["systemMessage"] = json!(reaction.notice),
        }
    }
    (reply != json!({})).then_some(reply)
}

fn permission(host: Host, event: &str, decision: &str, reason: &str) -> Value {
    match host {
        Host::Claude | Host::Codex => json!({
            "hookSpecificOutput": { "hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reason }
        }),
        Host::Gemini => json!({ "decision": decision, "reason": reason }),
        Host::Copilot => {
            json!({ "permissionDecision": decision, "permissionDecisionReason": reason })
        }
        Host::Cursor => {
            json!({ "permission": decision, "user_message": reason, "agent_message": reason })
        }
    }
}
