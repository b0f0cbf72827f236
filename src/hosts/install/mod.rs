//! Registering Harness in a project's settings, and taking it out again. What is the user's stays as it is.

mod codex;
mod file;
mod json;

use std::{collections::BTreeMap, path::Path};

use harness_core::{Problem, Result, keywords};
use jsonc_parser::{cst::CstInputValue, json};
use serde::Serialize;

use self::{file::SettingsFile, json::Json};
use super::{Hook, Host};
use crate::Harness;

const TIMEOUT_SECONDS: u32 = 30;

keywords! {
    /// What was done to a settings file.
    pub enum Edit {
        /// It was already as it should be.
        Kept = "kept",
        /// It was made.
        Created = "created",
        /// It was changed.
        Updated = "updated",
        /// It held nothing but Harness's entries, and was removed.
        Removed = "removed",
    }
}

/// One settings file, and what was done to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SettingsChange {
    /// Whose it is.
    pub host: Host,
    /// Its path from the worktree's root.
    pub file: &'static str,
    /// What was done.
    pub edit: Edit,
}

impl Harness {
    /// Registers the hooks and the MCP server in the project's settings for each host. It is safe to
    /// repeat. If any file cannot be understood, none is written.
    #[tracing::instrument(skip(self))]
    pub fn install(&self, hosts: &[Host]) -> Result<Vec<SettingsChange>> {
        self.edit_settings(hosts, |host, file| {
            if file.name == codex::CONFIG {
                return codex::add_server(file);
            }
            let json = Json::parse(file, host)?;
            if file.name == host.hooks_file() {
                add_hooks(&json, host)?;
            }
            if Some(file.name) == servers_file(host) {
                json.add_server()?;
            }
            Ok(json.text())
        })
    }

    /// Takes out all that [`Harness::install`] put in. The policy, tasks and records stay.
    #[tracing::instrument(skip(self))]
    pub fn uninstall(&self, hosts: &[Host]) -> Result<Vec<SettingsChange>> {
        let mut changes = self.edit_settings(hosts, |host, file| {
            if !file.text.contains("harness") {
                return Ok(file.text.clone());
            }
            if file.name == codex::CONFIG {
                return codex::remove_server(file);
            }
            Ok(Json::parse(file, host)?.without_ours())
        })?;
        changes.retain(|change| change.edit != Edit::Kept);
        hosts.iter().for_each(|&host| super::health::forget(self.root(), host));
        Ok(changes)
    }

    fn edit_settings(
        &self,
        hosts: &[Host],
        edit: impl Fn(Host, &SettingsFile) -> Result<String>,
    ) -> Result<Vec<SettingsChange>> {
        let mut planned = Vec::new();
        for &host in Host::ALL.iter().filter(|host| hosts.contains(host)) {
            let servers = servers_file(host).filter(|name| *name != host.hooks_file());
            for name in [host.hooks_file()].into_iter().chain(servers) {
                let file = SettingsFile::read(self.root(), name)?;
                planned.push((host, edit(host, &file)?, file));
            }
        }
        let write = |(host, text, file): (Host, String, SettingsFile)| {
            Ok(SettingsChange { host, file: file.name, edit: file.replace(&text)? })
        };
        planned.into_iter().map(write).collect()
    }
}

/// Where a project lists its MCP servers. Copilot's list is the user's, which is not ours to change.
fn servers_file(host: Host) -> Option<&'static str> {
    match host {
        Host::Claude => Some(".mcp.json"),
        Host::Codex => Some(codex::CONFIG),
        Host::Gemini => Some(host.hooks_file()),
        Host::Copilot => None,
        Host::Cursor => Some(".cursor/mcp.json"),
    }
}

fn add_hooks(json: &Json, host: Host) -> Result<()> {
    if matches!(host, Host::Copilot | Host::Cursor) {
        json.add_version();
    }
    for (_, event) in host.hooks().iter().filter(|(_, event)| json.program(event).is_none()) {
        json.add_hook(event, entry(host))?;
    }
    Ok(())
}

/// The settings are shared with a team, so the command names no path of this machine.
fn entry(host: Host) -> CstInputValue {
    let (command, seconds, millis) =
        (format!("harness hook {host}"), TIMEOUT_SECONDS, TIMEOUT_SECONDS * 1000);
    match host {
        Host::Claude | Host::Codex => {
            json!({ "hooks": [{ "type": "command", "command": command, "timeout": seconds }] })
        }
        Host::Gemini => {
            json!({ "hooks": [{ "type": "command", "command": command, "timeout": millis }] })
        }
        Host::Copilot => json!({ "type": "command", "bash": command, "timeoutSec": seconds }),
        Host::Cursor => json!({ "command": command, "timeout": seconds }),
    }
}

/// What a host's settings say of Harness.
#[derive(Default)]
pub(super) struct Registered {
    /// The program that each hook runs.
    pub programs: BTreeMap<Hook, String>,
    /// What keeps the host from running any hook of this file.
    pub problems: Vec<Problem>,
}

pub(super) fn registered(root: &Path, host: Host) -> Result<Registered> {
    let file = SettingsFile::read(root, host.hooks_file())?;
    let json = Json::parse(&file, host)?;
    let programs = host
        .hooks()
        .iter()
        .filter_map(|&(hook, event)| Some((hook, json.program(event)?)))
        .collect();
    let switches = [("disableAllHooks", true), ("hooksConfig.enabled", false)];
    let mut problems = Vec::new();
    for (key, _) in switches.into_iter().filter(|&(key, off)| json.flag(key) == Some(off)) {
        problems.push(
            Problem::new(format!("`{key}` turns all hooks off"), "remove that setting")
                .at(file.name, None),
        );
    }
    if file.has_bom && matches!(host, Host::Codex | Host::Gemini) {
        let message = format!("{host} cannot read a file that begins with a byte order mark");
        problems.push(Problem::new(message, "save it as UTF-8 without one").at(file.name, Some(1)));
    }
    Ok(Registered { programs, problems })
}
