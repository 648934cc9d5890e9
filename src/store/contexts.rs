//! `contexts.json`: the default set of skills, and each conversation's difference from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::record::Version;

/// What routes call the default.
pub const DEFAULT_ID: &str = "_default";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Contexts {
    #[serde(default)]
    pub version: Version,
    #[serde(default)]
    pub default: DefaultSet,
    #[serde(default)]
    pub sessions: BTreeMap<String, Arc<Session>>,
    /// The workspaces whose older files were folded in. Absent in a file that dsh-s-m-c-center began,
    /// which had done that already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folded_workspaces: Option<BTreeSet<PathBuf>>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Default for Contexts {
    fn default() -> Self {
        Self {
            version: Version::default(),
            default: DefaultSet::default(),
            sessions: BTreeMap::new(),
            folded_workspaces: Some(BTreeSet::new()),
            rest: Map::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DefaultSet {
    pub selected: BTreeSet<String>,
    /// Makes an empty `selected` mean none. Without it, that means unset: every linked skill.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only: bool,
    /// Left out of what would otherwise be on.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub except: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl DefaultSet {
    /// Whether it names its members, rather than being all skills but some.
    pub fn is_list(&self) -> bool {
        self.only || !self.selected.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    pub on: BTreeSet<String>,
    pub off: BTreeSet<String>,
    /// Those of `on` and `off` that the model chose.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub by_model: BTreeSet<String>,
    /// MCP tools, by id, and whole servers, by name, that were turned on or off.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mcp: BTreeMap<String, bool>,
    /// Those of `mcp` that the model chose.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub mcp_by_model: BTreeSet<String>,
    /// The conversation whose difference this one started from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Contexts {
    /// The row to change, made if there is none.
    pub fn session_mut(&mut self, id: &str, now: &str) -> &mut Session {
        let session = Arc::make_mut(self.sessions.entry(id.to_owned()).or_default());
        session.updated_at = Some(now.to_owned());
        session
    }
}
