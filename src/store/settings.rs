//! `settings.json`.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    #[serde(deserialize_with = "unless_false")]
    pub enabled: bool,
    #[serde(deserialize_with = "unless_false")]
    pub announce_to_agent: bool,
    /// In tokens.
    pub catalog_budget: u32,
    #[serde(deserialize_with = "unless_false")]
    pub suggest: bool,
    #[serde(flatten)]
    #[schemars(skip)]
    pub rest: Map<String, Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: true, announce_to_agent: true, catalog_budget: 4000, suggest: true, rest: Map::new() }
    }
}

/// As in dsh-s-m-c-center, whose file this is too.
fn unless_false<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Value::deserialize(deserializer)? != Value::Bool(false))
}
