//! From a definition to what DSH's client is given.

use std::cmp::Reverse;
use std::path::Path;

use serde_json::{Map, Value};

use crate::app::App;
use crate::error::Result;
use crate::mcp::references::{Piece, Surroundings};
use crate::mcp::{Definition, Transport, secrets};
use crate::store::layout::BRIDGED_VARIABLE;

/// Scrubbing anything shorter would garble every message.
const SHORTEST_SECRET: usize = 4;

pub struct Launch {
    /// For DSH's client, with references resolved.
    pub config: Map<String, Value>,
    /// Values to scrub from the server's stderr and errors, longest first.
    pub secrets: Vec<String>,
}

impl App {
    /// `project` is `Server::workspace`: the value of `${workspaceFolder}`, and where a relative `cwd` starts.
    pub fn launch(&self, definition: &Definition, project: Option<&Path>) -> Result<Launch> {
        let surroundings = self.surroundings(project);
        let mut resolved = definition.resolved(&surroundings)?.checked()?;
        if resolved.transport == Transport::Stdio {
            resolved.cwd = self.working_folder(&resolved.cwd, project);
        }
        let mut secrets: Vec<String> = resolved.secrets().into_values().flatten().collect();
        definition.for_each_piece(|piece| {
            if let Piece::Env { name, .. } = piece {
                let value = surroundings.variable(name).filter(|value| !secrets::is_harmless(name, value));
                secrets.extend(value.map(str::to_owned));
            }
        });
        let mut secrets: Vec<String> = secrets.iter().flat_map(|secret| secrets::echoes(secret)).collect();
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.sort_by_cached_key(|secret| (Reverse(secret.len()), secret.clone()));
        secrets.dedup();
        Ok(Launch { config: resolved.client_config(), secrets })
    }

    pub(super) fn surroundings<'a>(&'a self, workspace: Option<&'a Path>) -> Surroundings<'a> {
        Surroundings { vars: &self.env.vars, home: &self.env.home, workspace }
    }

    fn working_folder(&self, cwd: &str, project: Option<&Path>) -> String {
        let folder = match project {
            _ if Path::new(cwd).starts_with("~") => self.env.resolve(cwd),
            Some(project) => project.join(cwd).components().collect(),
            // Such a DSH works in the caller's workspace, which is not trusted to supply a server's files.
            None if self.env.vars.contains_key(BRIDGED_VARIABLE) => self.env.home.join(cwd).components().collect(),
            None => cwd.into(),
        };
        folder.to_string_lossy().into_owned()
    }
}
