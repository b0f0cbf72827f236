//! Whether the hooks are alive.

use super::*;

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
