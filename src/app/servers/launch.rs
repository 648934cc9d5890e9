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
/// A shorter password is often an ordinary word of a tool's description too.
const SHORTEST_CREDENTIAL: usize = 10;

pub struct Launch {
    /// For DSH's client, with references resolved.
    pub config: Map<String, Value>,
    /// Values to scrub from the server's stderr and errors, longest first.
    pub secrets: Vec<String>,
    /// Those that are surely secret, which go from what it tells the model too.
    pub credentials: Vec<String>,
}

impl App {
    /// `project` is `Server::workspace`: the value of `${workspaceFolder}`, and where a relative `cwd` starts.
    pub fn launch(&self, definition: &Definition, project: Option<&Path>) -> Result<Launch> {
        let surroundings = self.surroundings(project);
        let mut resolved = definition.resolved(&surroundings)?.checked()?;
        if resolved.transport == Transport::Stdio {
            resolved.cwd = self.working_folder(&resolved.cwd, project);
        }
        let labelled = resolved.secrets();
        let mut named: Vec<(&str, &str)> = Vec::new();
        named.extend(labelled.iter().flat_map(|(label, values)| values.iter().map(|value| (&*label.name, &**value))));
        let mut variables = Vec::new();
        definition.for_each_piece(|piece| {
            if let Piece::Env { name, .. } = piece {
                variables.push(name.to_owned());
            }
        });
        let values = variables.iter().filter_map(|name| Some((&**name, surroundings.variable(name)?)));
        named.extend(values.filter(|(name, value)| !secrets::is_harmless(name, value)));
        let credentials = named.iter().flat_map(|(name, value)| secrets::credentials(name, value));
        Ok(Launch {
            config: resolved.client_config(),
            secrets: echoes(named.iter().map(|(_, value)| *value), SHORTEST_SECRET),
            credentials: echoes(credentials.chain(definition.inputs.values().map(String::as_str)), SHORTEST_CREDENTIAL),
        })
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

fn echoes<'a>(values: impl Iterator<Item = &'a str>, shortest: usize) -> Vec<String> {
    let mut echoes: Vec<String> = values.flat_map(secrets::echoes).filter(|echo| echo.len() >= shortest).collect();
    echoes.sort_by_cached_key(|echo| (Reverse(echo.len()), echo.clone()));
    echoes.dedup();
    echoes
}
