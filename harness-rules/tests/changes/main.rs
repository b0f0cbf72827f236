//! What is told from paths and diffs: roles, weakened tests, and a project's checks.

mod detect;
mod inline;
mod roles;
mod weakening;

use harness_core::evidence::TextChange;

/// A change, in which an empty side is an absent file.
fn change(path: &str, before: &str, after: &str) -> TextChange {
    let [before, after] = [before, after].map(|text| (!text.is_empty()).then(|| text.to_owned()));
    TextChange { path: path.into(), role: harness_rules::role_of(path), before, after }
}
