//! Defining MCP servers. Each change takes `dryRun`, and answers with its plan and the id to undo.

pub mod exchange;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::manage::Mode;
use super::operation::{Access, Operation};
use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Outcome};
use crate::app::servers::edit;
use crate::app::servers::entry::{self, Scope};
use crate::error::Result;
use crate::mcp::Definition;
use crate::skills::skill::Level;

pub fn operations() -> Vec<Operation> {
    let edits = [
        Operation::new(Access::Post, "/mcp/save", save),
        Operation::new(Access::Post, "/mcp/enabled", set_enabled),
        Operation::new(Access::Post, "/mcp/restore-all", restore_all),
        Operation::new(Access::Post, "/mcp/delete", delete),
        Operation::new(Access::Post, "/mcp/pin", pin),
        Operation::new(Access::Post, "/mcp/tool", set_tool),
        Operation::new(Access::Post, "/mcp/trust", trust),
    ];
    edits.into_iter().chain(exchange::operations()).collect()
}

/// The project that a request names, if any.
pub(super) fn project(app: &App, cwd: &Option<String>) -> Option<PathBuf> {
    cwd.as_deref().filter(|cwd| !cwd.is_empty()).map(|cwd| app.project(cwd))
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct ServerScope {
    pub cwd: Option<String>,
    /// Without it, a name means the project's server if there is one, and a new server is the user's.
    pub level: Option<Level>,
    #[serde(flatten)]
    pub mode: Mode,
}

impl ServerScope {
    fn resolve(&self, app: &App) -> Scope {
        Scope { project: project(app, &self.cwd), level: self.level }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct NamedServer {
    pub name: String,
    #[serde(flatten)]
    pub scope: ServerScope,
}

#[derive(Serialize, JsonSchema)]
pub struct ServerChanged {
    pub name: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl NamedServer {
    fn change(
        self,
        app: &App,
        action: &str,
        plan: impl FnOnce(&mut Draft, &Scope, &str) -> Result<Item>,
    ) -> Result<ServerChanged> {
        let scope = self.scope.resolve(app);
        let build = |draft: &mut Draft| plan(draft, &scope, &self.name).map(|item| draft.add(item));
        Ok(ServerChanged { outcome: app.change_quickly(action, self.scope.mode.dry_run, build)?, name: self.name })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SaveServer {
    /// A masked value keeps the real one. Beyond the connection's own fields, one that is left out is kept, and
    /// `null` removes it.
    #[schemars(with = "Definition")]
    pub server: Map<String, Value>,
    /// The server to edit, which is renamed if need be.
    pub previous_name: Option<String>,
    /// Refuses to replace a server of the same name.
    #[serde(default)]
    pub create: bool,
    #[serde(flatten)]
    pub scope: ServerScope,
}

#[derive(Serialize, JsonSchema)]
pub struct ServerSaved {
    pub server: Definition,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn save(app: &App, input: SaveServer) -> Result<ServerSaved> {
    let (scope, mut server) = (input.scope.resolve(app), Definition::default());
    let outcome = app.change_quickly("mcp-save", input.scope.mode.dry_run, |draft| {
        server = edit::save(draft, &scope, input.server, input.previous_name.as_deref(), input.create)?.masked();
        Ok(())
    })?;
    Ok(ServerSaved { server, outcome })
}

#[derive(Deserialize, JsonSchema)]
pub struct SwitchServer {
    /// False archives it.
    pub enabled: bool,
    #[serde(flatten)]
    pub server: NamedServer,
}

pub fn set_enabled(app: &App, SwitchServer { enabled, server }: SwitchServer) -> Result<ServerChanged> {
    let action = if enabled { "mcp-activate" } else { "mcp-archive" };
    server.change(app, action, |draft, scope, name| edit::set_enabled(draft, scope, name, enabled))
}

#[derive(Serialize, JsonSchema)]
pub struct ServersRestored {
    pub restored: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn restore_all(app: &App, mode: Mode) -> Result<ServersRestored> {
    let outcome = app.change_quickly("mcp-activate", mode.dry_run, edit::restore_all)?;
    Ok(ServersRestored { restored: outcome.plan.items.len(), outcome })
}

pub fn delete(app: &App, server: NamedServer) -> Result<ServerChanged> {
    server.change(app, "mcp-delete", edit::delete)
}

#[derive(Deserialize, JsonSchema)]
pub struct PinServer {
    pub pinned: bool,
    #[serde(flatten)]
    pub server: NamedServer,
}

pub fn pin(app: &App, PinServer { pinned, server }: PinServer) -> Result<ServerChanged> {
    let action = if pinned { "mcp-pin" } else { "mcp-unpin" };
    server.change(app, action, |draft, scope, name| edit::set_pinned(draft, scope, name, pinned))
}

#[derive(Deserialize, JsonSchema)]
pub struct SwitchTool {
    /// The tool's own name.
    pub tool: String,
    pub enabled: bool,
    #[serde(flatten)]
    pub server: NamedServer,
}

pub fn set_tool(app: &App, SwitchTool { tool, enabled, server }: SwitchTool) -> Result<ServerChanged> {
    server.change(app, "mcp-tool", |draft, scope, name| edit::set_tool(draft, scope, name, &tool, enabled))
}

#[derive(Deserialize, JsonSchema)]
pub struct TrustServers {
    pub cwd: Option<String>,
    /// Without it, every server of the project.
    pub name: Option<String>,
    /// The `digest` of each server that the user was shown. Refused if the content is no longer that.
    pub digests: Option<Vec<String>>,
    /// False takes trust back.
    pub trusted: Option<bool>,
    #[serde(flatten)]
    pub mode: Mode,
}

pub fn trust(app: &App, input: TrustServers) -> Result<Outcome> {
    let project = project(app, &input.cwd).ok_or_else(entry::no_project)?;
    let trusted = input.trusted.unwrap_or(true);
    app.change_quickly(if trusted { "mcp-trust" } else { "mcp-distrust" }, input.mode.dry_run, |draft| {
        edit::set_trusted(draft, &project, input.name.as_deref(), input.digests.as_deref(), trusted)
    })
}
