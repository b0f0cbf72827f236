//! Before a tool call.

use super::*;

#[test]
fn each_host_gets_its_own_denial_of_a_write_before_g0() {
    let repo = at_g0();
    let patch = "*** Begin Patch\n*** Update File: billing/rules\n@@\n-a\n+b\n*** End Patch\n";
    let (file, path) =
        (json!({ "file_path": "billing/rules" }), json!({ "path": "billing/rules" }));
    let nested = "/hookSpecificOutput/permissionDecision";
    for (host, event, payload, pointer, keys) in [
        ("claude", "PreToolUse", json!({ "tool_name": "Write", "tool_input": file }), nested, 1),
        ("claude", "PreToolUse", json!({ "tool_name": "Edit", "tool_input": patch }), nested, 1),
        (
            "codex",
            "PreToolUse",
            json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } }),
            nested,
            1,
        ),
        (
            "gemini",
            "BeforeTool",
            json!({ "tool_name": "replace", "tool_input": file }),
            "/decision",
            2,
        ),
        (
            "copilot",
            "",
            json!({ "toolName": "create", "toolArgs": path }),
            "/permissionDecision",
            2,
        ),
        (
            "copilot",
            "",
            json!({ "toolName": "edit", "toolArgs": path.to_string() }),
            "/permissionDecision",
            2,
        ),
        (
            "copilot",
            "",
            json!({ "toolName": "apply_patch", "toolArgs": patch }),
            "/permissionDecision",
            2,
        ),
        (
            "cursor",
            "preToolUse",
            json!({ "tool_name": "Delete", "tool_input": file }),
            "/permission",
            3,
        ),
    ] {
        let reply = Chat::new(&repo, host).send(event, payload);
        assert_eq!(reply.pointer(pointer), Some(&json!("deny")), "{host}: {reply}");
        assert_eq!(reply.as_object().unwrap().len(), keys, "{host}: {reply}");
    }
}

#[test]
fn no_objection_grants_nothing() {
    let repo = at_g0();
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "git status" } });
    for host in ["claude", "codex", "copilot"] {
        assert_eq!(Chat::new(&repo, host).send("PreToolUse", call.clone()), Value::Null);
    }
    assert_eq!(
        Chat::new(&repo, "cursor").send("preToolUse", call),
        json!({ "permission": "allow" })
    );
}

#[test]
fn a_host_that_cannot_ask_denies_and_says_how_a_person_grants_it() {
    let repo = Repo::buggy();
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "npm publish" } });
    let reply = |host| {
        Chat::new(&repo, host).send("PreToolUse", call.clone())["hookSpecificOutput"].clone()
    };
    assert_eq!(reply("claude")["permissionDecision"], "ask");
    let denial = reply("codex");
    assert_eq!(denial["permissionDecision"], "deny");
    let granting = words(&denial["permissionDecisionReason"]).rsplit('`').nth(1).unwrap();
    assert_eq!(
        repo.typing(granting.strip_prefix("harness ").unwrap(), "y\n").exit,
        0,
        "{granting}"
    );
    assert_eq!(reply("codex"), Value::Null);
}

#[test]
fn every_file_of_a_patch_is_judged() {
    let repo = Repo::buggy();
    repo.begin(BUG);
    let judge = |rest: &str| {
        let patch =
            format!("*** Begin Patch\r\n*** Update File: billing/rules\r\n{rest}\r\n*** End Patch");
        let call = json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } });
        Chat::new(&repo, "codex").send("PreToolUse", call)["hookSpecificOutput"]["permissionDecision"].clone()
    };
    assert_eq!(judge("+*** Add File: web/quoted"), Value::Null);
    for rest in ["*** Add File: web/new", "*** Delete File: web/page", "*** Move to: web/rules"] {
        assert_eq!(judge(rest), "deny", "{rest}");
    }
}

#[test]
fn a_payload_that_cannot_be_read_stops_a_tool_and_nothing_else() {
    let repo = at_g0();
    let chat = Chat::new(&repo, "codex");
    for broken in [
        "",
        "[]",
        r#"{"tool_name": "Bash", "#,
        r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash"}"#,
    ] {
        let ran = chat.raw(broken);
        assert_eq!(ran.json()["hookSpecificOutput"]["permissionDecision"], "deny", "{broken}");
    }
    assert_eq!(chat.raw(r#"{"hook_event_name": "Stop", "stop_hook_active": tr"#).stdout, "");
    assert_eq!(chat.send("PostToolUse", json!({ "tool_name": "Write" })), Value::Null);
    let half_an_emoji = chat
        .raw(r#"{"hook_event_name": "Stop", "last_assistant_message": "All tests pass. \ud83d"}"#);
    assert_eq!(half_an_emoji.json()["decision"], "block");
}
