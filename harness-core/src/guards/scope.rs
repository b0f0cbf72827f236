//! Guards on which files changed.

use std::collections::BTreeSet;

use super::{Context, unless};
use crate::{
    Refusal, Writes,
    evidence::{Change, FileChange, Listing, Role},
};

pub(super) fn in_scope(cx: &Context<'_>) -> Vec<Refusal> {
    let Change { out_of_scope, protected, .. } = &*cx.facts.change;
    let mut refusals = Vec::new();
    if !out_of_scope.is_empty() {
        let message = format!("changed outside the scope: {}", Listing::from_iter(out_of_scope));
        let hint = match out_of_scope.iter().all(|path| path.ends_with("harness.toml")) {
            true => "undo that, or put the new policy to a person with `harness amend`",
            false => "undo that, or put it to a person with `harness amend --add-scope PATH`",
        };
        refusals.push(Refusal::new("out-of-scope", message, hint));
    }
    for file in &cx.facts.change.files {
        if let Some(reason) = protected.get(&file.path) {
            let message = format!("{} is protected: {reason}", file.path);
            refusals
                .push(Refusal::new("protected-path", message, "undo the change").waivable(file));
        }
    }
    refusals
}

pub(super) fn changed(cx: &Context<'_>) -> Vec<Refusal> {
    let hint = "do the work; if there is none to do, a person ends the task with `harness close`";
    unless(!cx.facts.change.files.is_empty(), "nothing-changed", "nothing has changed", hint)
}

pub(super) fn docs_changed(cx: &Context<'_>) -> Vec<Refusal> {
    let met = cx.facts.change.files.iter().any(|file| file.role == Role::Docs);
    unless(met, "docs-unchanged", "no document has changed", "bring the documents up to date")
}

/// Whether what was written since the stage was entered is what the stage allows.
pub(crate) fn writes_kept(cx: &Context<'_>, writes: Writes) -> Vec<Refusal> {
    let (then, now) = (&cx.state.change_on_entry, &cx.facts.change);
    if then.tree == now.tree {
        return Vec::new();
    }
    let allowed =
        |file: &FileChange| writes.allows(file.role) && !now.out_of_scope.contains(&file.path);
    let missing_from = |other: &Change, file: &FileChange| {
        let found = other.files.binary_search_by(|known| known.path.cmp(&file.path));
        !found.is_ok_and(|index| other.files[index].after == file.after)
    };
    let written = now.files.iter().filter(|file| missing_from(then, file));
    let undone = then.files.iter().filter(|file| missing_from(now, file));
    let paths: BTreeSet<&String> =
        written.chain(undone).filter(|f| !allowed(f)).map(|f| &f.path).collect();
    let message = format!("`{}` may write {writes}, but these changed: ", cx.state.stage);
    let message = format!("{message}{}", Listing::from_iter(&paths));
    unless(paths.is_empty(), "write-not-allowed", &message, "undo that, and do it at a later stage")
}
