//! What the store remembers about single skills, by their keys.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::record::Version;

/// `skills-marks.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    pub version: Version,
    /// Switched off, although DSH's roots hold them.
    pub off: BTreeSet<String>,
    /// Where the user's native skills among those are, which tells each from a later namesake.
    #[serde(rename = "offAt", skip_serializing_if = "BTreeMap::is_empty")]
    pub off_at: BTreeMap<String, PathBuf>,
    pub pinned: BTreeSet<String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// `usage.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub version: Version,
    pub loads: BTreeMap<String, u64>,
    /// In hours since 1970.
    #[serde(rename = "lastLoaded", skip_serializing_if = "BTreeMap::is_empty")]
    pub last_loaded: BTreeMap<String, u64>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}
