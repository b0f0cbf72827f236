//! The `test` script of a `package.json`, with the flags that make its runner write a report.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Found, Report, Repository, ancestors};
use crate::roles::{among, split_path};

pub(super) fn find<'a>(repository: &Repository<'a>) -> Vec<Found<'a>> {
    let read =
        |folder| serde_json::from_str(&repository.read(folder, "package.json")).unwrap_or_default();
    let packages: BTreeMap<&str, Value> = repository
        .folders_with("package.json")
        .into_iter()
        .map(|folder| (folder, read(folder)))
        .collect();
    let is_workspace = |folder: &str| {
        repository.has(folder, "pnpm-workspace.yaml")
            || packages.get(folder).is_some_and(|package| !package["workspaces"].is_null())
    };
    let script = |folder: &str| test_script(packages.get(folder)?);
    let workspace_of = |folder| ancestors(folder).skip(1).find(|outer| is_workspace(outer));
    // A root script that only calls its members' would stop at the first failure and give no report.
    let is_fan_out = |folder: &str| {
        let fans_out = |script: &str| {
            script
                .split(' ')
                .any(|word| among(word, "--workspaces -ws --recursive workspaces turbo lerna nx"))
                || script.starts_with("pnpm -r")
        };
        is_workspace(folder)
            && script(folder).is_some_and(fans_out)
            && packages
                .keys()
                .any(|member| workspace_of(member) == Some(folder) && script(member).is_some())
    };
    let found = |(&folder, package): (&&'a str, &Value)| {
        let workspace = workspace_of(folder);
        if is_fan_out(folder)
            || workspace.is_some_and(|outer| script(outer).is_some() && !is_fan_out(outer))
        {
            return None;
        }
        let tool = manager(repository, &packages, folder);
        let (command, report) = command(tool, script(folder)?, package);
        Some(Found {
            folder,
            tool,
            command,
            report,
            reaches_out: workspace.is_some() || package.to_string().contains(":../"),
        })
    };
    packages.iter().filter_map(found).collect()
}

fn test_script(package: &Value) -> Option<&str> {
    let script = package["scripts"]["test"].as_str()?.trim();
    let is_idle = |part: &str| {
        part.split_whitespace().next().is_none_or(|word| among(word, "echo exit true"))
    };
    (!script.split(['&', ';']).all(is_idle)).then_some(script)
}

fn manager(
    repository: &Repository,
    packages: &BTreeMap<&str, Value>,
    folder: &str,
) -> &'static str {
    let lockfiles = [
        ("pnpm", "pnpm-lock.yaml"),
        ("pnpm", "pnpm-workspace.yaml"),
        ("yarn", "yarn.lock"),
        ("npm", "package-lock.json"),
    ];
    let named_in = |outer| {
        let declared = packages
            .get(outer)
            .and_then(|package| package["packageManager"].as_str())
            .unwrap_or("");
        let declared = lockfiles.iter().find(|(tool, _)| declared.starts_with(tool));
        declared
            .or_else(|| lockfiles.iter().find(|(_, file)| repository.has(outer, file)))
            .map(|(tool, _)| *tool)
    };
    ancestors(folder).find_map(named_in).unwrap_or("npm")
}

fn command(tool: &str, script: &str, package: &Value) -> (String, Report) {
    // Flags reach only the last command of a script.
    let last = script.rsplit("&&").next().unwrap_or(script);
    let words: Vec<_> =
        last.split_whitespace().map(|word| split_path(word).1.trim_end_matches(".js")).collect();
    let runs = |runner: &str| words.contains(&runner) && !last.contains(['|', ';']);
    let with = |flags: &str| {
        format!("{tool} {} {flags}", if tool == "npm" { "test --" } else { "run test" })
    };
    if runs("vitest") {
        (
            with("--run --bail=0 --reporter=default --reporter=junit --outputFile.junit={report}"),
            Report::Written("xml"),
        )
    } else if runs("jest") || runs("react-scripts") {
        (
            with("--ci --watchAll=false --bail=0 --json --outputFile={report}"),
            Report::Written("json"),
        )
    } else if (runs("mocha") || runs("_mocha")) && (runs("-R") || last.contains("--reporter")) {
        // Mocha refuses a second reporter, so the script is run with its own replaced.
        let mut words = last.split_whitespace();
        let mut kept = Vec::new();
        while let Some(word) = words.next() {
            match word {
                "-R" | "--reporter" => drop(words.next()),
                _ => kept.extend((!word.starts_with("--reporter=")).then_some(word)),
            }
        }
        let script =
            format!("{} {} {MOCHA_FLAGS}", &script[..script.len() - last.len()], kept.join(" "));
        (
            format!("PATH=\"$PWD/node_modules/.bin:$PATH\" && {}", script.trim()),
            Report::Written("xml"),
        )
    } else if runs("mocha") || runs("_mocha") {
        (with(MOCHA_FLAGS), Report::Written("xml"))
    } else if runs("--test") && !last.contains("--test-reporter") {
        // Node reads flags after a file's name as more files.
        (format!("NODE_OPTIONS=\"$NODE_OPTIONS --test-reporter=tap\" {tool} test"), Report::Stdout)
    } else if runs("ava") {
        (with("--tap"), Report::Stdout)
    } else if runs("tape") {
        (format!("{tool} test"), Report::Stdout)
    } else if let [_, "run", name] = words[..]
        && let Some(inner) =
            package["scripts"][name].as_str().filter(|_| script == last && name != "test")
        && let (command, report @ (Report::Stdout | Report::Written(_))) =
            command(tool, inner, &Value::Null)
    {
        let [plain, run] = ["", "run "].map(|run| format!("{tool} {run}test"));
        (command.replace(&run, &plain).replace(&plain, &format!("{tool} run {name}")), report)
    } else {
        (format!("{tool} test"), Report::None)
    }
}

const MOCHA_FLAGS: &str = "--no-bail --reporter xunit --reporter-option output={report}";
