//! Gates passed from the chat.

use super::*;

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
