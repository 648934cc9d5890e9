//! MCP servers as they run: status, tools, test and reconnect.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Operation};
use super::servers::project;
use super::skills::Viewer;
use crate::app::App;
use crate::app::connections::knowledge::{Knowledge, KnownTool};
use crate::app::connections::{Health, Outcome, Status};
use crate::app::servers::Server;
use crate::app::toolbox::{self, Target};
use crate::error::{Error, Result};
use crate::mcp::Definition;
use crate::skills::skill::Level;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/mcp", list),
        Operation::new(Access::Post, "/mcp/test", test),
        Operation::new(Access::Post, "/mcp/reconnect", reconnect),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct ToolRow {
    /// What the model calls it.
    pub id: String,
    /// Its own name, which `disabledTools` holds.
    pub name: String,
    pub description: String,
    pub tokens: usize,
    pub enabled: bool,
    /// The conversation asked about has it, or else a new one would.
    pub selected: bool,
}

impl ToolRow {
    fn new(definition: &Definition, tool: &KnownTool) -> Self {
        Self {
            id: tool.name.clone(),
            name: tool.own_name.clone(),
            description: tool.description.clone(),
            tokens: toolbox::tokens_of(tool),
            enabled: !definition.disabled_tools.contains(&tool.own_name),
            selected: false,
        }
    }

    fn all_of(definition: &Definition, knowledge: &Knowledge) -> Vec<Self> {
        knowledge.tools.iter().map(|tool| Self::new(definition, tool)).collect()
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ServerRow {
    /// Masked.
    #[serde(flatten)]
    pub definition: Definition,
    #[serde(flatten)]
    pub health: Health,
    pub archived: bool,
    pub trusted: bool,
    pub shadowed: bool,
    /// What `/mcp/trust` takes.
    pub digest: Option<String>,
    pub project: Option<PathBuf>,
    pub level: Level,
    /// `null` until it has been learnt.
    pub tools: Option<Vec<ToolRow>>,
    /// Of its enabled tools.
    pub tokens: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct ServerList {
    pub servers: Vec<ServerRow>,
    pub problems: Vec<Error>,
}

pub fn list(app: &App, viewer: Viewer) -> Result<ServerList> {
    let offer = viewer.offer(app);
    let (project, equipment) = (offer.project.as_deref(), offer.equipment());
    let healths = app.connections.healths();
    let row = |server: &Server| {
        let target = Target::new(server, project);
        let knowledge = app.connections.knowledge.get(target.identity);
        let mut tools = knowledge.map(|knowledge| ToolRow::all_of(&server.definition, &knowledge));
        let served = offer.toolbox.servers.iter().find(|served| served.target.key == target.key);
        let enabled = tools.iter_mut().flatten().filter(|row| row.enabled);
        for (row, tool) in enabled.zip(served.map_or(&[][..], |served| offer.toolbox.tools_of(served))) {
            (row.id, row.selected) = (tool.id.clone(), equipment.has(&tool.id));
        }
        let shown = if server.trusted { server.definition.masked() } else { server.definition.for_review() };
        ServerRow {
            definition: shown.without_listed_fields(),
            health: healths.get(&target.key).cloned().unwrap_or_default(),
            archived: server.archived,
            trusted: server.trusted,
            shadowed: server.shadowed,
            digest: server.digest.clone(),
            project: server.project.clone(),
            level: server.level(),
            tokens: tools.iter().flatten().filter(|row| row.enabled).map(|row| row.tokens).sum(),
            tools,
        }
    };
    Ok(ServerList { servers: app.servers(project).iter().map(row).collect(), problems: app.server_problems(project) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestServer {
    /// As edited. Masked values stand for the saved server's.
    pub server: Definition,
    pub previous_name: Option<String>,
    pub cwd: Option<String>,
    /// Without it, a name means the project's server if there is one.
    pub level: Option<Level>,
}

#[derive(Serialize, JsonSchema)]
pub struct TestOutcome {
    pub ok: bool,
    #[serde(flatten)]
    pub health: Health,
    pub tools: Vec<ToolRow>,
}

#[derive(Serialize, JsonSchema)]
pub struct Tested {
    pub test: TestOutcome,
}

impl Tested {
    fn new(target: &Target, Outcome { health, knowledge }: Outcome) -> Self {
        let tools = knowledge.map(|knowledge| ToolRow::all_of(&target.definition, &knowledge)).unwrap_or_default();
        Self { test: TestOutcome { ok: health.status == Status::Running, health, tools } }
    }
}

pub fn test(app: &App, request: TestServer) -> Result<Tested> {
    let project = project(app, &request.cwd);
    let project = project.as_deref();
    let (name, servers) =
        (request.previous_name.as_deref().unwrap_or(request.server.name.trim()), app.servers(project));
    let is_meant =
        |server: &&Server| server.definition.name == name && request.level.is_none_or(|l| l == server.level());
    let saved = servers.iter().find(is_meant);
    if saved.is_some_and(|saved| !saved.trusted) {
        return Err(Error::conflict("untrusted", format!("{name} came with the workspace; review and trust it first")));
    }
    let definition = request.server.into_meant(saved.map(|saved| &saved.definition))?;
    let is_projects = saved.map(Server::level).or(request.level) == Some(Level::Project);
    let workspace = project.filter(|_| is_projects || definition.uses_workspace());
    let target = Target::trial(toolbox::placed(definition, !is_projects && workspace.is_some()), workspace);
    Ok(Tested::new(&target, app.test_connection(&target)?))
}

#[derive(Deserialize, JsonSchema)]
pub struct Reconnect {
    pub name: String,
    pub cwd: Option<String>,
}

pub fn reconnect(app: &App, request: Reconnect) -> Result<Tested> {
    let toolbox = app.toolbox(project(app, &request.cwd).as_deref());
    let inactive = || Error::not_found("unknown-server", format!("there is no active MCP server {:?}", request.name));
    let target = &toolbox.server(&request.name).ok_or_else(inactive)?.target;
    Ok(Tested::new(target, app.reconnect(target)?))
}
