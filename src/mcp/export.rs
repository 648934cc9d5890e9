//! Definitions for others to use. A reference to a variable stands in for each secret.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::references::{Piece, pieces};
use super::{Definition, Place, Transport};

/// The variables that an export refers to, each with the value that it stands for.
#[derive(Default)]
pub struct Variables(BTreeMap<String, String>);

impl Variables {
    pub fn names(self) -> Vec<String> {
        self.0.into_keys().collect()
    }

    /// The definition without its secrets and inputs.
    pub fn stand_in(&mut self, definition: &Definition) -> Definition {
        let mut bare = Definition { inputs: BTreeMap::new(), ..definition.clone() };
        let mut shown = Vec::new();
        bare.masked().edit_texts(|place, text| shown.extend((!matches!(place, Place::Input(_))).then(|| text.clone())));
        let mut shown = shown.into_iter();
        bare.edit_texts(|_, text| {
            let has_secret = shown.next().as_ref() != Some(text);
            let rewrite = |piece: Piece| match piece {
                Piece::Input(name) => {
                    self.reference(&format!("{}_{name}", definition.name), &format!("{}\0{name}", definition.name))
                }
                Piece::Env { name, .. } if has_secret => Piece::Env { name, default: None }.to_string(),
                _ => piece.to_string(),
            };
            *text = pieces(text).into_iter().map(rewrite).collect();
        });
        bare.replace_secrets(|label, secret| match label.field {
            "env" if !label.name.contains(' ') => self.reference(&label.name, secret),
            _ => self.reference(&format!("{}_{}", definition.name, label.name), secret),
        });
        bare
    }

    /// Two different values never share a variable.
    fn reference(&mut self, wanted: &str, value: &str) -> String {
        let words = wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_").to_ascii_uppercase();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert_str(0, "MCP_");
        }
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        let name = names.find(|name| self.0.get(name).is_none_or(|known| known == value)).unwrap_or_default();
        self.0.insert(name.clone(), value.to_owned());
        Piece::Env { name: &name, default: None }.to_string()
    }
}

/// The `mcpServers` JSON that most clients read.
pub fn mcp_servers(definitions: &[Definition]) -> Value {
    let entry = |definition: &Definition| {
        let mut entry = Map::new();
        if definition.transport == Transport::StreamableHttp {
            entry.insert("type".to_owned(), "http".into());
        }
        entry.extend(
            definition
                .to_row()
                .into_iter()
                .filter(|(field, _)| !["name", "transport", "enabled"].contains(&field.as_str())),
        );
        if definition.enabled == Some(false) {
            entry.insert("disabled".to_owned(), true.into());
        }
        (definition.name.clone(), Value::Object(entry))
    };
    json!({ "mcpServers": definitions.iter().map(entry).collect::<Map<_, _>>() })
}
