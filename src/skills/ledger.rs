//! The store's records of where skills live.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::store::record::Version;

/// `skills-registry.json`: skills that stay in a folder of the user's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Registry {
    pub version: Version,
    pub entries: Vec<Registration>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    pub slug: String,
    pub path: PathBuf,
    #[serde(default)]
    pub origin: String,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Registry {
    /// The folder or flat file of each registered skill. A `native` row only remembers a slug.
    pub fn places(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.iter().filter(|row| row.origin != "native").map(|row| match row.path.parent() {
            Some(folder) if row.path.ends_with("SKILL.md") || row.path.ends_with("DESCRIPTION.md") => folder.to_owned(),
            _ => row.path.clone(),
        })
    }
}
