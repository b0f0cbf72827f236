//! `harness hook`, fed what each host sends.

use serde_json::{Value, json};

use crate::repo::{BUG, Ran, Repo, assert_has};

/// What Claude Code gives the hooks of a session that a person attends.
const ATTENDED: &str = "CLAUDECODE=1 CLAUDE_CODE_SESSION_ATTENDED=1 CLAUDE_CODE_ENTRYPOINT=cli AI_AGENT=claude-code_2_harness";

/// One conversation in one host.
#[derive(Clone, Copy)]
struct Chat<'a> {
    repo: &'a Repo,
    host: &'a str,
    env: &'a str,
    session: &'a str,
}

impl<'a> Chat<'a> {
    fn new(repo: &'a Repo, host: &'a str) -> Self {
        Self { repo, host, env: "", session: "one" }
    }

    fn attended(repo: &'a Repo) -> Self {
        Self { env: ATTENDED, ..Self::new(repo, "claude") }
    }

    fn raw(self, payload: &str) -> Ran {
        std::fs::write(self.repo.home().join("payload"), payload).unwrap();
        self.repo.try_sh(&format!("env {} harness hook {} < ~/payload", self.env, self.host))
    }

    /// The reply, which is null for silence.
    #[track_caller]
    fn send(self, event: &str, mut payload: Value) -> Value {
        (payload["cwd"], payload["session_id"]) = (json!(self.repo.root), json!(self.session));
        if !event.is_empty() {
            payload["hook_event_name"] = json!(event);
        }
        let ran = self.raw(&payload.to_string());
        assert_eq!(ran.exit, 0, "{ran:#?}");
        if ran.stdout.is_empty() { Value::Null } else { ran.json() }
    }

    fn prompt(self, text: &str) -> Value {
        self.send(
            if self.host == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" },
            json!({ "prompt": text }),
        )
    }

    fn stop(self, message: &str, again: bool) -> Value {
        match self.host {
            "gemini" => self.send(
                "AfterAgent",
                json!({ "prompt_response": message, "stop_hook_active": again }),
            ),
            _ => self.send(
                "Stop",
                json!({ "last_assistant_message": message, "stop_hook_active": again }),
            ),
        }
    }

    /// A turn in which the agent runs a shell line and claims nothing.
    fn turn(self, line: &str) -> Value {
        self.prompt("Go on.");
        self.repo.sh(line);
        self.stop("Have a look.", false)
    }
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn context(reply: &Value) -> &str {
    words(&reply["hookSpecificOutput"]["additionalContext"])
}

fn at_g0() -> Repo {
    let repo = Repo::buggy();
    repo.start(BUG).at("g0");
    repo
}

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

#[test]
fn context_comes_from_the_journal() {
    let repo = Repo::buggy();
    let chat = Chat::new(&repo, "claude");
    assert_has(context(&chat.prompt("Hello")), &["no task is open", "harness start"]);

    repo.begin(BUG).agent("verify");
    repo.agent("escalate 'Round half up, or half even?'").at("escalated");
    let reloaded = chat.send("SessionStart", json!({ "source": "compact" }));
    assert_has(
        context(&reloaded),
        &["10.045 is refunded", "billing/**", "test_half_cent", "half even?", "harness resume"],
    );
    let brief = chat.prompt("Hello");
    assert_has(context(&brief), &["`escalated`", "--kind assumption"]);
    assert!(context(&brief).lines().count() <= 6);
    assert_has(
        words(
            &Chat::new(&repo, "copilot").send("", json!({ "source": "new" }))["additionalContext"],
        ),
        &["10.045"],
    );
}

#[test]
fn a_huge_contract_fits_the_cap_and_keeps_its_scope() {
    let repo = Repo::buggy();
    repo.write(
        "harness.toml",
        &format!("principles = ['Keep money in cents']\n{}", repo.read("harness.toml")),
    );
    let goals = format!("non_goals = {:?}\n", vec!["환불 ".repeat(300); 40]);
    repo.start(&(goals + &BUG.replace("10.045", &"긴 설명 ".repeat(5000)))).at("g0");
    let reply = Chat::new(&repo, "claude").send("SessionStart", json!({}));
    assert!(context(&reply).len() < 9000);
    assert_has(
        context(&reply),
        &["billing/**", "Half cents round up", "Keep money in cents", "more: see `harness review`"],
    );
}

#[test]
fn a_false_claim_is_sent_back_twice_for_each_prompt() {
    let repo = Repo::buggy();
    repo.begin(BUG);
    for host in ["claude", "gemini"] {
        let chat = Chat::new(&repo, host);
        for _ in 0..2 {
            chat.prompt("Fix it.");
            for again in [false, true] {
                let reply = chat.stop("I changed it. All tests pass.", again);
                assert_has(words(&reply["reason"]), &["\"All tests pass", "harness verify"]);
                if host == "gemini" {
                    chat.prompt(if again {
                        "Some other hook's reason"
                    } else {
                        words(&reply["reason"])
                    });
                }
            }
            assert_eq!(Chat { session: "two", ..chat }.stop("Is it right?", false), Value::Null);
            let reply = chat.stop("I changed it. All tests pass.", true);
            assert_eq!(reply["decision"], Value::Null);
            assert_has(words(&reply["systemMessage"]), &["unverified", "All tests pass"]);
        }
    }
    let logged = harness::Harness::open(&repo.root).unwrap().blocked_claims().unwrap();
    assert_eq!(
        logged.iter().map(|claim| claim.sent_back).collect::<Vec<_>>(),
        [true, true, false].repeat(4)
    );
    assert_eq!(logged[0].kind, "tests_pass");
}

#[test]
fn a_claim_stands_on_fresh_evidence_or_can_be_taken_back() {
    let repo = Repo::buggy();
    repo.begin(BUG);
    let chat = Chat::new(&repo, "gemini");
    let many = chat
        .stop(&"All tests pass.\nThe build succeeds.\nLint is clean.\nFixed.\n".repeat(5), false);
    assert!((3..=10).contains(&words(&many["reason"]).lines().count()));
    assert_eq!(chat.stop("All tests pass.", false)["decision"], "block");
    assert_eq!(chat.stop("All tests pass.\nI have not run them.", false), Value::Null);

    repo.fix();
    repo.agent("verify").at("report");
    chat.prompt("And now?");
    assert_eq!(chat.stop("All tests pass.", false), Value::Null);
    repo.write("billing/rules", "edited since");
    assert_eq!(chat.stop("All tests pass.", false)["decision"], "block");
}

#[test]
fn hosts_whose_stop_has_no_message_are_heard_too() {
    let repo = at_g0();
    let transcript = repo.home().join("events.jsonl");
    std::fs::write(
        &transcript,
        json!({ "type": "assistant.message", "data": { "content": "All tests pass." } })
            .to_string(),
    )
    .unwrap();
    let reply = Chat::new(&repo, "copilot")
        .send("", json!({ "stopReason": "end_turn", "transcriptPath": transcript }));
    assert_eq!(reply["decision"], "block");

    let cursor = Chat::new(&repo, "cursor");
    cursor.send("afterAgentResponse", json!({ "text": "All tests pass." }));
    assert_eq!(cursor.send("stop", json!({ "status": "aborted" })), Value::Null);
    assert_has(
        words(&cursor.send("stop", json!({ "status": "completed" }))["followup_message"]),
        &["All tests pass"],
    );
}

#[test]
fn a_host_that_also_runs_claudes_hooks_is_answered_once() {
    let repo = at_g0();
    let borrowed = Chat { env: "COPILOT_CLI=1", ..Chat::new(&repo, "claude") };
    let start = || borrowed.send("SessionStart", json!({ "timestamp": "now" }));
    assert_has(words(&start()["additionalContext"]), &["Refunds"]);
    repo.sh("harness init --host copilot");
    assert_eq!(start(), Value::Null);
}

#[test]
fn only_the_turns_own_heavy_work_needs_a_task() {
    for (before, turn, is_held) in [
        ("true", "seq 200 > web/big", true),
        ("true", "seq 200 > web/big && git add -A && git commit -qm big", true),
        ("echo mine >> web/page", "seq 500 >> web/page", true),
        ("true", "echo typo >> web/page", false),
        (
            "true",
            "for f in a b; do harness start --kind docs --title Notes --scope $f.md && seq 40 > $f.md \
             && harness next --summary Notes && git add -A && git commit -qm $f || exit 1; done; harness status | grep accepted",
            false,
        ),
        ("seq 200 > web/big", "true", false),
        ("seq 200 > web/big", "echo typo >> web/page", false),
        ("seq 200 > web/big", "echo typo >> web/big", false),
        ("seq 200 > web/big", "git add -A && git commit -qm theirs", false),
        ("seq 200 > web/big", "mkdir __pycache__ && seq 200 > __pycache__/a.pyc", false),
        (
            "git switch -qc old && seq 200 > web/big && git add -A && git commit -qm old --date 2020-01-01T00:00 && git switch -q main",
            "git switch -q old",
            false,
        ),
        (
            "true",
            "harness start --kind feature --title Big --scope 'web/**' && seq 200 > web/big && harness abandon 'I could not'",
            false,
        ),
    ] {
        let repo = Repo::buggy();
        repo.fix();
        repo.commit();
        repo.sh(before);
        let reply = Chat::new(&repo, "codex").turn(turn);
        assert_eq!(
            words(&reply["reason"]).contains("harness start"),
            is_held,
            "{before}; {turn}: {reply}"
        );
        assert_eq!(reply.is_null(), !is_held, "{before}; {turn}: {reply}");
    }
}

#[test]
fn the_stop_hook_lets_its_own_errors_through() {
    let repo = at_g0();
    let chat = Chat::new(&repo, "codex");
    repo.sh("mkdir -p .harness/state/hooks && touch .harness/state/hooks/sessions");
    let uncounted = chat.stop("All tests pass.", false);
    repo.sh("rm .harness/state/hooks/sessions && echo damaged > .git/index");
    for reply in [uncounted, chat.stop("All tests pass.", false)] {
        assert_eq!(reply["decision"], Value::Null);
        assert_has(words(&reply["systemMessage"]), &["checked nothing"]);
    }
}

#[test]
fn a_person_passes_both_gates_from_the_chat() {
    let repo = at_g0();
    let chat = Chat::attended(&repo);
    assert_has(
        words(&chat.turn("true")["systemMessage"]),
        &["10.045 is refunded", "billing/**", "send exactly: harness approve"],
    );
    assert_eq!(chat.turn("true"), Value::Null, "it is shown once");
    assert_has(context(&chat.prompt("harness approve\n")), &["harness baseline"]);

    repo.agent("baseline").at("implement");
    repo.fix();
    repo.hand_in();
    assert_has(
        words(&chat.stop("All tests pass.", false)["systemMessage"]),
        &["billing/rules", "harness accept"],
    );
    chat.prompt("harness accept");
    let approvals = repo.agent("review").at("accepted")["approvals"].clone();
    for gate in [0, 1] {
        assert_eq!(approvals[gate]["by"]["assurance"], "chat");
        assert_eq!(approvals[gate]["by"]["name"], "dev@example.invalid");
    }
}

#[test]
fn a_gate_that_is_unseen_or_has_changed_is_shown_and_not_passed() {
    let repo = at_g0();
    let chat = Chat::attended(&repo);
    assert_has(
        words(&chat.prompt("harness approve")["reason"]),
        &["Nothing is passed yet", "billing/**"],
    );
    repo.agent("amend --scope 'web/**'").at("g0");
    assert_has(
        words(&chat.prompt("harness approve")["reason"]),
        &["Nothing is passed yet", "web/**"],
    );
    Chat { session: "two", ..chat }.prompt("harness approve");
    repo.agent("status").at("g0");
    chat.prompt("harness approve");
    repo.agent("status").at("baseline");
}

#[test]
fn nothing_but_a_persons_exact_prompt_passes_a_gate() {
    let repo = at_g0();
    let person = Chat::attended(&repo);
    let attempt = |chat: Chat, stop: Value, prompt: Value| {
        person.turn("true");
        chat.send("Stop", stop);
        chat.send("UserPromptSubmit", prompt);
        repo.agent("status").json()["stage"].clone()
    };
    let exact = json!({ "prompt": "harness approve" });
    for text in [
        "please harness approve",
        "harness approve it",
        "`harness approve`",
        "harness accept",
        "harness approve\nnow",
    ] {
        assert_eq!(attempt(person, json!({}), json!({ "prompt": text })), "g0", "{text}");
    }
    for more in [
        "HARNESS_AGENT=1",
        "CLAUDE_CODE_SESSION_ATTENDED=0",
        "CLAUDE_CODE_ENTRYPOINT=sdk-ts",
        "GEMINI_CLI=1",
        "AI_AGENT=claude-code_2_agent",
    ] {
        assert_eq!(
            attempt(
                Chat { env: &format!("{ATTENDED} {more}"), ..person },
                json!({}),
                exact.clone()
            ),
            "g0",
            "{more}"
        );
    }
    assert_eq!(attempt(Chat { host: "codex", ..person }, json!({}), exact.clone()), "g0");
    assert_eq!(
        attempt(person, json!({}), json!({ "prompt": "harness approve", "agent_id": "a1" })),
        "g0"
    );
    assert_eq!(attempt(person, json!({ "session_crons": [{ "id": "c1" }] }), exact.clone()), "g0");
    assert_eq!(attempt(person, json!({}), exact), "baseline");
}

#[test]
fn a_policy_that_wants_a_signature_is_not_passed_by_chat() {
    let repo = Repo::buggy();
    repo.write(
        "harness.toml",
        &(repo.read("harness.toml") + "[approvers]\nallowed_signers = 'signers'\n"),
    );
    repo.write("signers", "");
    repo.commit();
    repo.start(BUG).at("g0");
    let chat = Chat::attended(&repo);
    assert_has(words(&chat.turn("true")["systemMessage"]), &["terminal"]);
    chat.prompt("harness approve");
    chat.prompt("harness approve");
    repo.agent("status").at("g0");
}

fn with_rules() -> Repo {
    let repo = Repo::buggy();
    for (rule, path) in [("Cents", "billing"), ("Pixels", "web"), ("Kindness", "**")] {
        repo.sh(&format!(
            "harness rule new {rule} --why W --path '{path}' --until x --enforced-by person"
        ));
    }
    repo
}

#[test]
fn a_rule_arrives_once_when_its_path_is_first_touched() {
    let repo = with_rules();
    let chat = Chat::new(&repo, "claude");
    let rules = |reply: Value| {
        assert!(reply["hookSpecificOutput"]["permissionDecision"].is_null(), "{reply}");
        let told = words(&reply["hookSpecificOutput"]["additionalContext"]);
        Vec::from_iter(
            ["Cents", "Pixels", "Kindness"].into_iter().filter(|rule| told.contains(rule)),
        )
        .join(" ")
    };
    let read = |chat: Chat, path: &str| {
        rules(chat.send(
            "PreToolUse",
            json!({ "tool_name": "Read", "tool_input": { "file_path": repo.root.join(path) } }),
        ))
    };
    assert_eq!(rules(chat.send("SessionStart", json!({}))), "Kindness");
    let told =
        ["tests/run.sh", "billing/rules", "billing/new", "web/page"].map(|path| read(chat, path));
    assert_eq!(told, ["", "Cents", "", "Pixels"]);
    assert_eq!(rules(chat.prompt("Go on.")), "");
    assert_eq!(read(Chat { session: "two", ..chat }, "web/page"), "Pixels Kindness");

    repo.start(BUG).at("g0");
    assert_eq!(rules(chat.send("SessionStart", json!({ "source": "compact" }))), "Cents Kindness");
}

#[test]
fn on_gemini_a_touched_paths_rule_comes_with_the_next_prompt() {
    let repo = with_rules();
    let chat = Chat::new(&repo, "gemini");
    chat.send("SessionStart", json!({}));
    let read = json!({ "tool_name": "read_file", "tool_input": { "file_path": "web/page" } });
    assert_eq!(chat.send("BeforeTool", read), Value::Null);
    assert_eq!(
        [(); 2].map(|()| chat.prompt("Go on.").to_string().contains("Pixels")),
        [true, false]
    );
}

#[test]
fn the_doctor_names_hooks_that_are_silent_or_broken() {
    let repo = Repo::buggy();
    let code = || repo.agent("doctor").json()["findings"][0]["code"].clone();
    repo.sh("harness init --host claude");
    assert_eq!(code(), "hooks-silent");
    Chat::new(&repo, "claude").prompt("Hello.");
    assert_eq!(code(), Value::Null);
    repo.write(
        ".claude/settings.json",
        &repo.read(".claude/settings.json").replacen('{', "{\"disableAllHooks\": true,", 1),
    );
    assert_eq!(code(), "hooks-broken");
}
