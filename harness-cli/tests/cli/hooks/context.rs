//! What the agent is told, and when.

use super::*;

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
