//! Reading servers from other programs' configs, with an account of every field.

mod convert;
mod syntax;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Definition;
use super::clients::Kind;
use crate::error::Result;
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

/// A file of an unknown kind, or a paste, which often lacks its outer braces.
pub fn parse(text: &str) -> Result<Value> {
    let code = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//"));
    match code.and_then(|line| line.chars().next()) {
        Some('"') => jsonc::parse(&format!("{{{text}\n}}")),
        Some('{' | '/') | None => jsonc::parse(text),
        Some(_) if text.contains("mcp_servers") => toml::parse(text),
        Some(_) => jsonc::parse(text),
    }
}

/// The servers of a config. Without a `client`, its shape tells whose it is.
pub fn servers_in(config: &Value, client: Option<Kind>) -> Vec<Found> {
    let shapes = [
        (&config["mcpServers"], Dialect::Unknown),
        (&config["mcp_servers"], Dialect::Client(Kind::Codex)),
        (&config["context_servers"], Dialect::Client(Kind::Zed)),
        (&config["servers"], Dialect::Client(Kind::VsCode)),
        (&config["mcp"]["servers"], Dialect::Client(Kind::VsCode)),
    ];
    let mut holders: Vec<_> =
        shapes.into_iter().filter(|(holder, _)| holder.is_object() || holder.is_array()).collect();
    if holders.is_empty()
        && !is_entry(&config["mcp"])
        && entries(&config["mcp"]).iter().any(|(_, entry)| is_entry(entry))
    {
        holders.push((&config["mcp"], Dialect::Client(Kind::Opencode)));
    }
    let mut found: Vec<_> = holders
        .iter()
        .flat_map(|&(holder, dialect)| entries(holder).into_iter().map(move |entry| (entry, dialect)))
        .collect();
    if holders.is_empty() && client.is_none() {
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
