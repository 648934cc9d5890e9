//! Reading servers from other programs' configs, with an account of every field.

mod convert;
mod syntax;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Definition;
use super::clients::Kind;
use crate::error::{Error, Result};
use crate::formats::edit::{jsonc, toml};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "FieldFate")]
pub enum Fate {
    Kept,
    Converted,
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct FieldAccount {
    pub field: String,
    pub fate: Fate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

pub struct Found {
    /// As the source has it.
    pub name: String,
    pub definition: Result<Definition>,
    pub fields: Vec<FieldAccount>,
}

/// Whose rules a config follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Client(Kind),
    /// Rows like ours, as in `dsh-mcp.json`.
    Dsh,
    Unknown,
}

/// A file of an unknown kind, or a paste, which may be part of a README.
pub fn parse(text: &str) -> Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    parse_code(text).or_else(|error| fenced(text).map_or(Err(error), |code| parse_code(&code)))
}

/// It often lacks its outer braces.
fn parse_code(text: &str) -> Result<Value> {
    let code = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//"));
    match code.and_then(|line| line.chars().next()) {
        Some('"') => jsonc::parse(&format!("{{{text}\n}}")),
        Some('{' | '/') | None => jsonc::parse(text),
        Some(_) if text.contains("mcp_servers") => toml::parse(text),
        Some(_) if text.contains('{') => jsonc::parse(text),
        Some(_) => {
            Err(Error::invalid("broken-config", "this is neither JSON nor Codex's TOML; add a command by itself"))
        }
    }
}

/// What stands between code fences, if there are any. Every line keeps its number.
fn fenced(text: &str) -> Option<String> {
    let mut fences = 0;
    let code = |line: &str| {
        let is_fence = line.trim_start().starts_with("```");
        fences += usize::from(is_fence);
        if is_fence || fences % 2 == 0 { "\n".to_owned() } else { line.to_owned() }
    };
    let code = text.split_inclusive('\n').map(code).collect();
    (fences > 0).then_some(code)
}

/// The servers of a config. Without a `client`, its shape tells whose it is.
pub fn servers_in(config: &Value, client: Option<Kind>) -> Vec<Found> {
    let shapes = [
        (&config["mcpServers"], Dialect::Unknown),
        (&config["mcp_servers"], Dialect::Client(Kind::Codex)),
        (&config["context_servers"], Dialect::Client(Kind::Zed)),
        (&config["servers"], Dialect::Client(Kind::VsCode)),
    ];
    let has_holder = shapes.iter().any(|(holder, _)| holder.is_object() || holder.is_array());
    let mut found = Vec::new();
    for (holder, dialect) in shapes {
        found.extend(entries(holder).into_iter().map(|entry| (entry, dialect)));
    }
    // VS Code's settings and opencode both use `mcp.servers`. opencode also has servers right under `mcp`.
    let under_mcp = [&config["mcp"]["servers"], &config["mcp"]].into_iter().filter(|holder| !is_entry(holder));
    for (name, entry) in under_mcp.flat_map(entries).filter(|(_, entry)| is_entry(entry)) {
        let is_vs_code = !["local", "remote"].iter().any(|kind| entry["type"] == *kind) && !entry["command"].is_array();
        found.push(((name, entry), Dialect::Client(if is_vs_code { Kind::VsCode } else { Kind::Opencode })));
    }
    if !has_holder && found.is_empty() && client.is_none() {
        let bare = if is_entry(config) { vec![(name_of(config), config)] } else { entries(config) };
        found.extend(bare.into_iter().filter(|(_, entry)| is_entry(entry)).map(|entry| (entry, Dialect::Unknown)));
    }
    let convert = |((name, entry), dialect): ((&str, &Value), Dialect)| {
        let is_ours = entry["transport"].is_string() && dialect != Dialect::Unknown || config["version"].is_number();
        let dialect = client.map_or(if is_ours { Dialect::Dsh } else { dialect }, Dialect::Client);
        convert::convert(name, entry, dialect, is_switched_off(config, name))
    };
    found.into_iter().map(convert).collect()
}

/// `enablement` is the file in which Gemini CLI notes what `gemini mcp disable` switched off.
pub fn apply_enablement(servers: &mut [Found], enablement: &Value) {
    for found in servers.iter_mut().filter(|found| enablement[found.name.trim().to_lowercase()]["enabled"] == false) {
        found.definition.iter_mut().for_each(|definition| definition.enabled = Some(false));
    }
}

fn entries(holder: &Value) -> Vec<(&str, &Value)> {
    match holder {
        Value::Object(map) => map.iter().map(|(name, entry)| (name.as_str(), entry)).collect(),
        Value::Array(list) => list.iter().map(|entry| (name_of(entry), entry)).collect(),
        _ => Vec::new(),
    }
}

fn name_of(entry: &Value) -> &str {
    entry["name"].as_str().or(entry["serverName"].as_str()).unwrap_or_default()
}

fn is_entry(value: &Value) -> bool {
    ["command", "url", "httpUrl", "serverUrl"].iter().any(|field| value[field].is_string() || value[field].is_array())
}

/// Gemini CLI and Claude Code also switch servers off in lists beside them.
fn is_switched_off(config: &Value, name: &str) -> bool {
    let lists = |list: &Value| list.as_array().map(|names| names.iter().any(|listed| listed == name));
    [&config["mcp"]["excluded"], &config["disabledMcpServers"]].into_iter().any(|list| lists(list) == Some(true))
        || lists(&config["mcp"]["allowed"]) == Some(false)
}

impl Definition {
    /// Equal for two definitions that reach the same server in the same way, whatever their names.
    pub fn fingerprint(&self) -> String {
        let mut connection =
            Self { name: String::new(), inputs: Default::default(), rest: Default::default(), ..self.connection() };
        syntax::unwrap_cmd(&mut connection);
        if let Some(command) = connection.command.strip_suffix(".cmd").or(connection.command.strip_suffix(".exe")) {
            connection.command = command.to_owned();
        }
        Value::Object(connection.to_row()).to_string()
    }
}
