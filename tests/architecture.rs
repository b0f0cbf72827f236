//! The invariants of `docs/architecture.md` that a test can hold.

use std::{fs, path::Path};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn crates_depend_only_downwards() {
    for (folder, allowed) in [
        ("harness-core", &[][..]),
        ("harness-rules", &["harness-core"]),
        ("harness-evidence", &["harness-core"]),
        (".", &["harness-core", "harness-evidence", "harness-rules"]),
        ("harness-cli", &["harness"]),
        ("harness-postgres", &["harness-core"]),
    ] {
        let manifest = fs::read_to_string(root().join(folder).join("Cargo.toml")).unwrap();
        let manifest: toml::Table = toml::from_str(&manifest).unwrap();
        let dependencies = manifest["dependencies"].as_table().unwrap().keys();
        let ours: Vec<&String> = dependencies.filter(|name| name.contains("harness")).collect();
        assert_eq!(ours, allowed, "{folder}");
    }
}

/// Each use of a word in the code under `folder`, leaving out comments and tests.
fn uses(folder: &Path, words: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(uses(&path, words));
        } else if path.extension().is_some_and(|ending| ending == "rs")
            && !path.ends_with("tests.rs")
        {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().take_while(|line| *line != "#[cfg(test)]").map(str::trim);
            let code = code.filter(|line| !line.starts_with("//"));
            let bad = code.filter(|line| {
                words.iter().any(|word| line.split('"').step_by(2).any(|part| part.contains(word)))
            });
            found.extend(bad.map(|line| format!("{}: {line}", path.display())));
        }
    }
    found
}

#[test]
fn the_engine_knows_nothing_of_the_world() {
    let worldly = [
        "std::fs",
        " fs::",
        "process::",
        "env::",
        "net::",
        "Utc::now",
        "Instant",
        "SystemTime",
        "new_v4",
    ];
    assert_eq!(uses(&root().join("harness-core/src"), &worldly), [""; 0]);
}

#[test]
fn libraries_neither_print_nor_exit() {
    for folder in ["src", "harness-core/src", "harness-rules/src", "harness-evidence/src"] {
        assert_eq!(uses(&root().join(folder), &["println!", "print!", "process::exit"]), [""; 0]);
    }
}
