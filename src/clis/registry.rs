//! `cli.json`: the CLIs that the user registered, and the workspace skills whose scripts may run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Registry {
    pub entries: Vec<Entry>,
    /// The digest of each trusted skill's folder, by its real path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub trusted: BTreeMap<PathBuf, String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// Blank where it is the name.
    #[serde(default)]
    pub command: String,
    /// Announced to the model.
    #[serde(default, deserialize_with = "flag")]
    pub enabled: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub purpose: String,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Entry {
    pub fn command(&self) -> &str {
        Some(self.command.trim()).filter(|command| !command.is_empty()).unwrap_or(&self.name)
    }

    /// dsh-s-m-c-center keeps hints of its own among the rows.
    fn is_cli(&self) -> bool {
        self.rest.get("virtual").and_then(boolean) != Some(true)
    }
}

impl Registry {
    pub fn clis(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_cli())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.is_cli() && entry.name == name)
    }
}

pub fn is_valid_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.+-".contains(c))
}

/// Booleans come as strings and numbers too, in this file and from `cli-state`.
pub fn boolean(value: &Value) -> Option<bool> {
    match value {
        Value::String(text) => crate::formats::frontmatter::boolean(text),
        other => crate::formats::frontmatter::boolean(&other.to_string()),
    }
}

fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(boolean(&Value::deserialize(deserializer)?) == Some(true))
}
