//! Moving MCP servers in from other configs, and out.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ServerScope, project};
use crate::api::manage::Mode;
use crate::api::operation::{Access, Operation};
use crate::app::App;
use crate::app::manage::outcome::Outcome;
use crate::app::servers::export::{Export, Format};
use crate::app::servers::import::{Candidate, Import};
use crate::app::servers::sources::{CONSOLE, Source};
use crate::app::servers::takeover;
use crate::error::{Error, Result};
use crate::mcp::clients::CLIENTS;
use crate::skills::skill::Level;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/mcp/sources", sources),
        Operation::new(Access::Post, "/mcp/import", import),
        Operation::new(Access::Post, "/mcp/export", export),
        Operation::new(Access::Post, "/mcp/takeover", take_over),
    ]
}

#[derive(Deserialize, JsonSchema)]
pub struct FindServerSources {
    pub cwd: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ServerSource {
    pub client: &'static str,
    pub label: &'static str,
    pub path: PathBuf,
    pub level: Level,
    pub count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<Error>,
}

#[derive(Serialize, JsonSchema)]
pub struct ServerSources {
    pub sources: Vec<ServerSource>,
}

pub fn sources(app: &App, input: FindServerSources) -> Result<ServerSources> {
    let row = |Source { client, label, path, level, servers, .. }| {
        let count = servers.as_ref().map_or(0, Vec::len);
        ServerSource { client, label, path: path.unwrap_or_default(), level, count, problem: servers.err() }
    };
    Ok(ServerSources {
        sources: app.server_sources(project(app, &input.cwd).as_deref()).into_iter().map(row).collect(),
    })
}

/// From `text`, `path` or `client`; without any, from every source. The dry run is the preview.
#[derive(Deserialize, JsonSchema)]
pub struct ImportServers {
    pub text: Option<String>,
    pub path: Option<String>,
    pub client: Option<String>,
    /// Ids from the preview, or names.
    pub only: Option<Vec<String>>,
    /// A server whose name is taken replaces that one, and does not get a number.
    #[serde(default)]
    pub replace: bool,
    #[serde(flatten)]
    pub scope: ServerScope,
}

#[derive(Serialize, JsonSchema)]
pub struct ServersImported {
    pub candidates: Vec<Candidate>,
    /// Configs that cannot be read.
    pub problems: Vec<Error>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn import(app: &App, input: ImportServers) -> Result<ServersImported> {
    let scope = input.scope.resolve(app);
    let project = scope.project.as_deref();
    let sources = match (&input.text, &input.path, &input.client) {
        (None, None, None) => app.server_sources(project),
        (Some(text), None, None) => with_servers(vec![Source::text(text)])?,
        (None, Some(path), None) => with_servers(app.server_source(app.env.resolve(path), project))?,
        (None, None, Some(id)) => {
            let ids: Vec<&str> = CLIENTS.iter().map(|client| client.id).chain([CONSOLE]).collect();
            if !ids.contains(&id.as_str()) {
                return Err(Error::invalid("unknown-client", format!("the client must be one of {}", ids.join(", "))));
            }
            with_servers(app.server_sources(project).into_iter().filter(|source| source.client == id).collect())?
        }
        _ => return Err(Error::invalid("bad-request", "give only one of text, path and client")),
    };
    let problems = sources.iter().filter_map(|source| source.servers.as_ref().err().cloned()).collect();
    let (import, mut candidates) = (Import { scope, only: input.only.as_deref(), replace: input.replace }, Vec::new());
    let outcome = app.change_quickly("mcp-import", input.scope.mode.dry_run, |draft| {
        candidates = import.plan(draft, sources)?;
        Ok(())
    })?;
    Ok(ServersImported { candidates, problems, outcome })
}

/// What was asked for by name must hold something.
fn with_servers(sources: Vec<Source>) -> Result<Vec<Source>> {
    if sources.iter().any(|source| source.servers.as_ref().is_ok_and(|servers| !servers.is_empty())) {
        return Ok(sources);
    }
    let nothing = Error::not_found("no-servers", "no MCP servers were found there");
    let path = sources.first().and_then(|source| source.path.clone());
    Err(sources.into_iter().find_map(|source| source.servers.err()).unwrap_or(Error { path, ..nothing }))
}

#[derive(Deserialize, JsonSchema)]
pub struct ExportServers {
    #[serde(default)]
    pub format: Format,
    /// Without it, all that are active.
    pub names: Option<Vec<String>>,
    pub cwd: Option<String>,
}

pub fn export(app: &App, input: ExportServers) -> Result<Export> {
    app.export_servers(input.format, input.names.as_deref(), project(app, &input.cwd).as_deref())
}

#[derive(Deserialize, JsonSchema)]
pub struct TakeOverServers {
    /// Without it, each profile that has the plugin.
    pub profile: Option<String>,
    pub names: Option<Vec<String>>,
    #[serde(flatten)]
    pub mode: Mode,
}

pub fn take_over(app: &App, input: TakeOverServers) -> Result<Outcome> {
    app.change_quickly("mcp-takeover", input.mode.dry_run, |draft| {
        takeover::take_over(draft, input.profile.as_deref(), input.names.as_deref())
    })
}
