//! Codex lists its MCP servers in TOML. Ours is one block at the end, so the rest is never rewritten.

use harness_core::{Result, Source};

use super::SettingsFile;

pub(super) const CONFIG: &str = ".codex/config.toml";

/// Codex gives a tool one minute by default, which few test suites keep to.
const BLOCK: &str =
    "[mcp_servers.harness]\ncommand = \"harness\"\nargs = [\"mcp\"]\ntool_timeout_sec = 3600\n";

pub(super) fn add_server(file: &SettingsFile) -> Result<String> {
    if has_server(&file.text)? {
        return Ok(file.text.clone());
    }
    let text = file.text.clone()
        + &in_style_of(file, if file.text.is_empty() { "" } else { "\n" })
        + &in_style_of(file, BLOCK);
    match has_server(&text) {
        Ok(true) => Ok(text),
        _ => Err(by_hand(
            file,
            "`mcp_servers` is written so that no table can be added",
            "write each server as `[mcp_servers.NAME]`",
        )),
    }
}

pub(super) fn remove_server(file: &SettingsFile) -> Result<String> {
    if !has_server(&file.text)? {
        return Ok(file.text.clone());
    }
    let (block, newline) = (in_style_of(file, BLOCK), in_style_of(file, "\n"));
    // Any line that was added to our table would fall to the table above it.
    let is_whole = |(_, after): &(&str, &str)| {
        after
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with('#'))
            .is_none_or(|line| line.starts_with('['))
    };
    let rest = file.text.split_once(&block).filter(is_whole).map(|(before, after)| {
        match after.is_empty() {
            true => before.strip_suffix(&newline).unwrap_or(before).to_owned(),
            false => [before, after].concat(),
        }
    });
    let rest = rest.filter(|rest| matches!(has_server(rest), Ok(false)));
    rest.ok_or_else(|| {
        by_hand(
            file,
            "`mcp_servers.harness` is not as Harness wrote it",
            "remove that table by hand, and run the command again",
        )
    })
}

fn has_server(text: &str) -> Result<bool> {
    let config: toml::Table = Source::new(CONFIG, text).parse()?;
    Ok(config.get("mcp_servers").is_some_and(|servers| servers.get("harness").is_some()))
}

fn in_style_of(file: &SettingsFile, text: &str) -> String {
    if file.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() }
}

fn by_hand(file: &SettingsFile, message: &str, hint: &str) -> harness_core::Error {
    let offset = file.text.find("mcp_servers.harness").or_else(|| file.text.find("mcp_servers"));
    file.problem(file.line_at(offset.unwrap_or_default()), message, hint)
}
