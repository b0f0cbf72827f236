//! Editing JSON settings in place, so that layout, key order and comments survive.

use harness_core::{Error, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
    json,
};

use super::{Host, SettingsFile};

const SERVER: &str = "harness";
const MEND: &str = "correct this line, and run the command again";

pub(super) struct Json<'a> {
    file: &'a SettingsFile,
    host: Host,
    root: CstRootNode,
    top: CstObject,
}

impl<'a> Json<'a> {
    pub fn parse(file: &'a SettingsFile, host: Host) -> Result<Self> {
        // A host drops a file that it cannot read, and our hooks with it. Only Gemini reads comments.
        let options = ParseOptions {
            allow_comments: host == Host::Gemini,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let root = CstRootNode::parse(&file.text, &options).map_err(|fault| {
            file.problem(
                fault.line_display(),
                format!("{host} cannot read this file: {}", fault.kind()),
                MEND,
            )
        })?;
        let top = root
            .object_value_or_create()
            .ok_or_else(|| file.problem(1, "it holds no JSON object", MEND))?;
        Ok(Self { file, host, root, top })
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    /// A true or false at a dotted path.
    pub fn flag(&self, path: &str) -> Option<bool> {
        let found = path.split('.').try_fold(CstNode::from(self.top.clone()), |node, key| {
            node.as_object()?.get(key)?.value()
        });
        Some(found?.as_boolean_lit()?.value())
    }

    /// The program of our hook for an event, if there is one.
    pub fn program(&self, event: &str) -> Option<String> {
        let entries = self.top.object_value("hooks")?.array_value(event)?.elements();
        entries.iter().flat_map(handlers).find_map(|handler| self.our_program(&handler))
    }

    pub fn add_version(&self) {
        if self.top.get("version").is_none() {
            self.top.insert(0, "version", json!(1));
        }
    }

    pub fn add_hook(&self, event: &str, entry: CstInputValue) -> Result<()> {
        let hooks = self.object("hooks")?;
        self.only_once(&hooks, event)?;
        let entries =
            hooks.array_value_or_create(event).ok_or_else(|| self.fault(event, "is not a list"))?;
        entries.append(entry);
        Ok(())
    }

    /// A server that already has our name is the user's choice.
    pub fn add_server(&self) -> Result<()> {
        let servers = self.object("mcpServers")?;
        if servers.get(SERVER).is_none() {
            servers.append(SERVER, json!({ "command": "harness", "args": ["mcp"] }));
        }
        Ok(())
    }

    /// The text without our entries and whatever held only them. It is empty if nothing else was there.
    pub fn without_ours(self) -> String {
        let events =
            self.top.object_value("hooks").map(|hooks| hooks.properties()).unwrap_or_default();
        for event in events {
            for entry in event.array_value().map(|entries| entries.elements()).unwrap_or_default() {
                let (ours, theirs): (Vec<_>, Vec<_>) = handlers(&entry)
                    .into_iter()
                    .partition(|handler| self.our_program(handler).is_some());
                if !ours.is_empty() && theirs.is_empty() {
                    entry.remove();
                    self.prune(event.clone(), "hooks");
                } else {
                    ours.into_iter().for_each(CstObject::remove);
                }
            }
        }
        let server = self.top.object_value("mcpServers").and_then(|servers| servers.get(SERVER));
        let is_ours = |server: &CstObjectProp| {
            server
                .object_value()
                .and_then(|server| text_of(&server, "command"))
                .is_some_and(|program| is_harness(&program))
        };
        if let Some(server) = server.filter(is_ours) {
            server.remove();
            self.top.get("mcpServers").filter(is_empty).into_iter().for_each(CstObjectProp::remove);
        }
        let text = self.text();
        let is_bare =
            matches!(&*text.split_whitespace().collect::<String>(), "{}" | r#"{"version":1}"#);
        if is_bare && text != self.file.text { String::new() } else { text }
    }

    fn prune(&self, property: CstObjectProp, parent: &str) {
        if is_empty(&property) {
            property.remove();
            self.top.get(parent).filter(is_empty).into_iter().for_each(CstObjectProp::remove);
        }
    }

    /// The program of a handler that runs `harness hook HOST` and nothing else, from whatever folder.
    fn our_program(&self, handler: &CstObject) -> Option<String> {
        let command = text_of(handler, "command").or_else(|| text_of(handler, "bash"))?;
        let words = shlex::split(&command)?;
        let [program, hook, host] = &words[..] else { return None };
        (is_harness(program) && hook == "hook" && host == self.host.as_str())
            .then(|| program.clone())
    }

    fn object(&self, key: &str) -> Result<CstObject> {
        self.only_once(&self.top, key)?;
        self.top.object_value_or_create(key).ok_or_else(|| self.fault(key, "is not an object"))
    }

    /// Of two equal keys a host reads the last, where we would write to the first.
    fn only_once(&self, object: &CstObject, key: &str) -> Result<()> {
        let uses = object
            .properties()
            .into_iter()
            .filter(|property| property.decoded_name().as_deref() == Some(key));
        if uses.count() > 1 { Err(self.fault(key, "is there twice")) } else { Ok(()) }
    }

    fn fault(&self, key: &str, fault: &str) -> Error {
        let line =
            self.file.line_at(self.file.text.find(&format!("\"{key}\"")).unwrap_or_default());
        self.file.problem(line, format!("`{key}` {fault}"), MEND)
    }
}

/// An entry's handlers: those of a group, or the entry itself where a host has no groups.
fn handlers(entry: &CstNode) -> Vec<CstObject> {
    let Some(entry) = entry.as_object() else { return Vec::new() };
    match entry.array_value("hooks") {
        Some(group) => group.elements().iter().filter_map(CstNode::as_object).collect(),
        None => vec![entry],
    }
}

fn text_of(object: &CstObject, key: &str) -> Option<String> {
    object.get(key)?.value()?.as_string_lit()?.decoded_value().ok()
}

fn is_harness(program: &str) -> bool {
    program.rsplit('/').next() == Some("harness")
}

/// Whether a property holds a list or an object with nothing in it, not even a comment.
fn is_empty(property: &CstObjectProp) -> bool {
    property.value().is_some_and(|value| {
        matches!(&*value.to_string().split_whitespace().collect::<String>(), "[]" | "{}")
    })
}
