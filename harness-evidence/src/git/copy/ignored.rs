//! What a copy takes from the worktree's ignored files: dependencies and settings, never builds.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use harness_core::{Error, Result, evidence::FileChange};

use super::{Gap, Replica, files, program, python};
use crate::git::{GitWorkspace, caches::is_virtualenv, listing::Status, names};

/// Larger ignored files are data or build output, not settings.
const MAX_LOOSE_BYTES: u64 = 1 << 20;

const DEPENDENCIES: &[&str] = &["Pods", "bower_components", "vendor"];
const OUTPUT_FOLDERS: &[&str] = &["_build", "build", "coverage", "dist", "obj", "out", "target"];
const OUTPUT_ENDINGS: &[&str] =
    &[".log", ".map", ".min.css", ".min.js", ".sarif", ".tap", ".tsbuildinfo", ".xml", "bundle.js"];
/// Where tools keep compiled project code inside `node_modules`.
const NODE_CACHES: &[&str] = &[".cache", ".tmp", ".vite", ".vite-temp", ".vitest"];

pub fn bring(
    replica: &mut Replica,
    source: &GitWorkspace,
    status: &Status,
    changes: &[FileChange],
    dir: &Path,
) -> Result<()> {
    let changed: HashSet<&str> = changes.iter().map(|change| stem(&change.path)).collect();
    let mut packages = Vec::new();
    for name in status.caches.iter().chain(&status.ignored) {
        let name = name.trim_end_matches('/');
        let relative = names::join(Path::new(""), name);
        let (from, to, last) = (source.path(name), dir.join(&relative), names::split(name).1);
        if !files::is_free(dir, &relative) {
            continue;
        }
        if last == "node_modules" && from.is_dir() {
            mirror_node_modules(replica, &from, &to, &mut packages)?;
        } else if last.ends_with(".egg-info") || from.join("composer/installed.json").is_file() {
            // Composer's loader finds the project from its own real path, so a link would not do.
            replica.copy_folder(&from, &to)?;
        } else if is_virtualenv(&from) || DEPENDENCIES.contains(&last) {
            files::link(&from, &to)?;
            replica.shared.push(from);
        } else if last.ends_with(".so") || last.ends_with(".pyd") {
            let cause = format!("{name} was built in the worktree, so the copy lacks it");
            replica
                .gaps
                .push(Gap { cause, affects: |words| python::is_run_by(words) && !builds(words) });
        } else if status.caches.binary_search_by(|cache| cache.as_str().cmp(name)).is_err()
            && !changed.contains(stem(name))
            && is_setting(name, &from)
        {
            replica.copy_file(&from, &to)?;
        }
    }
    replica.gaps.extend(packages.iter().find_map(|(from, to)| unbuilt(from, to)));
    Ok(())
}

/// Links each package, so that the project's own packages can lead into the copy.
fn mirror_node_modules(
    replica: &mut Replica,
    from: &Path,
    to: &Path,
    own: &mut Vec<(PathBuf, PathBuf)>,
) -> Result<()> {
    let unreadable = |cause| Error::io("read", from, cause);
    for item in fs::read_dir(from).map_err(unreadable)? {
        let item = item.map_err(unreadable)?;
        let (name, from, to) = (item.file_name(), item.path(), to.join(item.file_name()));
        let name = name.to_string_lossy();
        if from.is_symlink() {
            let Ok(real) = from.canonicalize() else { continue };
            let installed = real.components().any(|part| part.as_os_str() == "node_modules");
            let copied = replica.remap(&real).filter(|_| !installed);
            files::link(copied.as_ref().unwrap_or(&real), &to)?;
            own.extend(copied.map(|copied| (real, copied)));
        } else if !from.is_dir() {
            replica.copy_file(&from, &to)?;
        } else if name.starts_with('@') || name == ".bin" {
            mirror_node_modules(replica, &from, &to, own)?;
        } else if !NODE_CACHES.contains(&&*name) {
            files::link(&from, &to)?;
        }
    }
    Ok(())
}

/// The gap left by a package of the project whose entry point is build output.
fn unbuilt(original: &Path, copied: &Path) -> Option<Gap> {
    let manifest: serde_json::Value =
        serde_json::from_slice(&fs::read(copied.join("package.json")).ok()?).ok()?;
    let fields = ["/main", "/exports", "/exports/.", "/exports/./import", "/exports/./default"];
    let mut entries = fields.iter().filter_map(|field| manifest.pointer(field)?.as_str());
    let entry =
        entries.find(|entry| original.join(entry).exists() && !copied.join(entry).exists())?;
    let name = manifest["name"].as_str().unwrap_or_default();
    Some(Gap {
        cause: format!("the package {name} needs {entry}, which was built in the worktree"),
        affects: |words| {
            let runners = ["bun", "jest", "mocha", "node", "npm", "npx", "pnpm", "vitest", "yarn"];
            words.iter().any(|word| runners.contains(&program(word))) && !builds(words)
        },
    })
}

/// Whether a command builds what it needs.
fn builds(words: &[String]) -> bool {
    words
        .iter()
        .any(|word| word.starts_with("build") || ["make", "tsc", "turbo"].contains(&program(word)))
}

/// Whether an ignored file is small text that does not look like a build's or a run's output.
fn is_setting(name: &str, path: &Path) -> bool {
    !name.split('/').any(|part| OUTPUT_FOLDERS.contains(&part))
        && !OUTPUT_ENDINGS.iter().any(|ending| name.ends_with(ending))
        && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_LOOSE_BYTES)
        && fs::read(path).is_ok_and(|bytes| !bytes.contains(&0))
}

/// What a generated file shares with its source: `api` for `api.proto`, `api_pb2.py` and `api.js`.
fn stem(name: &str) -> &str {
    let last = names::split(name).1;
    // Settings and lockfiles are named after their neighbours, and are not made from them.
    if last.starts_with('.') || last.ends_with(".lock") {
        return name;
    }
    let stem = last.split('.').next().unwrap_or(last);
    stem.split("_pb2").next().unwrap_or(stem)
}
