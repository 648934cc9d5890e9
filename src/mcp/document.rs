//! A file of definitions: a list of named rows, or a map by name.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Only read: the journal edits single rows, so that all else in the file survives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    servers: Option<Rows>,
    mcp_servers: Option<Rows>,
    /// Also makes serde refuse a list for the whole file.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "servers must be a list, or an object with one field for each")]
enum Rows {
    List(Vec<Value>),
    Map(Map<String, Value>),
}

/// One server as the file has it, whether usable or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Row<'a> {
    pub name: &'a str,
    pub value: &'a Value,
    pub holder: Holder,
}

/// The field of the file that holds rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Holder {
    pub field: &'static str,
    pub is_map: bool,
}

impl Document {
    fn holders(&self) -> impl Iterator<Item = (Holder, &Rows)> {
        [("servers", &self.servers), ("mcpServers", &self.mcp_servers)].into_iter().filter_map(|(field, rows)| {
            rows.as_ref().map(|rows| (Holder { field, is_map: matches!(rows, Rows::Map(_)) }, rows))
        })
    }

    /// Where a new row goes.
    pub fn holder(&self) -> Holder {
        self.holders().next().map_or(Holder { field: "servers", is_map: false }, |(holder, _)| holder)
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        let mut all = Vec::new();
        for (holder, rows) in self.holders() {
            match rows {
                Rows::List(list) => all.extend(list.iter().map(|value| Row {
                    name: value["name"].as_str().unwrap_or_default(),
                    value,
                    holder,
                })),
                Rows::Map(map) => all.extend(map.iter().map(|(name, value)| Row { name, value, holder })),
            }
        }
        all
    }

    pub fn row(&self, name: &str) -> Option<Row<'_>> {
        self.rows().into_iter().find(|row| row.name == name)
    }
}

impl Row<'_> {
    /// With its name, which a map keeps outside the row.
    pub fn named(&self) -> Value {
        let mut value = self.value.clone();
        if let Some(fields) = value.as_object_mut().filter(|_| self.holder.is_map) {
            fields.shift_insert(0, "name".to_owned(), self.name.into());
        }
        value
    }
}
