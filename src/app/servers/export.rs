//! Servers as text to share, without their secrets.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::entry;
use crate::app::App;
use crate::error::{Error, Result};
use crate::formats::edit::yaml;
use crate::mcp::export::{self, Variables};
use crate::mcp::native::Native;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ExportFormat")]
pub enum Format {
    /// `mcpServers`, as most clients read it.
    #[default]
    Json,
    /// A patch for a DSH profile.
    Yaml,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ServerExport")]
pub struct Export {
    pub text: String,
    /// The environment variables that stand in for secrets.
    pub variables: Vec<String>,
    pub notes: Vec<Error>,
}

impl App {
    /// The servers named, or else all that are active.
    pub fn export_servers(&self, format: Format, names: Option<&[String]>, project: Option<&Path>) -> Result<Export> {
        let all = self.servers(project);
        let named = |name: &String| {
            all.iter().find(|server| server.definition.name == *name).ok_or_else(|| entry::unknown(name))
        };
        let servers: Vec<_> = match names {
            Some(names) => {
                names.iter().collect::<std::collections::BTreeSet<_>>().into_iter().map(named).collect::<Result<_>>()?
            }
            None => all.iter().filter(|server| server.is_active()).collect(),
        };
        let mut variables = Variables::default();
        let mut definitions: Vec<_> = servers.iter().map(|server| variables.stand_in(&server.definition)).collect();
        definitions
            .iter_mut()
            .zip(&servers)
            .for_each(|(definition, server)| definition.enabled = Some(!server.archived && server.trusted));
        let mut notes = self.server_problems(project);
        let text = match format {
            Format::Json => format!("{:#}\n", export::mcp_servers(&definitions)),
            Format::Yaml => {
                let mut entries = Vec::new();
                for definition in &definitions {
                    let (name, native) = (&definition.name, Native::new(definition, &self.surroundings(project)));
                    entries.push(native.entry(&format!("mcp-{name}"), definition.enabled == Some(true)));
                    notes.extend(
                        native.obstacle.map(|note| Error { message: format!("{name}: {}", note.message), ..note }),
                    );
                }
                yaml::append("", &json!({ "insert": entries }), None)?
            }
        };
        Ok(Export { text, variables: variables.names(), notes })
    }
}
