//! `dsh-smc mcp`. Connections belong to DSH, so this shows what a server is, not whether it runs.

mod edit;
mod transfer;

use clap::{Args, Subcommand};

use super::manage::Confirmed;
use super::terminal::{Terminal, count};
use super::{Context, DryRun, Exit, plans};
use crate::api::connections::{self, ServerList, ServerRow, TestServer};
use crate::api::servers::{self, NamedServer, PinServer, ServerScope, SwitchServer, SwitchTool, TrustServers};
use crate::app::servers::edit::Level;
use crate::error::{Error, Result};
use crate::mcp::{Definition, Transport};

#[derive(Subcommand)]
pub enum Command {
    /// List the servers, this project's included
    List,
    /// Show a server's definition and its tools, with secrets masked
    Show { name: String },
    /// Define a server: add NAME -- COMMAND ARGS…, or add NAME --url URL
    Add(edit::Fields),
    /// Change or rename a server. What is not given stays
    Edit {
        #[command(flatten)]
        fields: edit::Fields,
        #[arg(long, value_name = "NAME")]
        rename: Option<String>,
    },
    /// Delete a server's definition
    #[command(visible_alias = "rm")]
    Remove(Named),
    /// Make an archived server available again
    Activate(Named),
    /// Keep a server's definition, and offer it to no conversation
    Archive(Named),
    /// Have a server's tools always offered, and its process kept running
    Pin(Named),
    /// Have it start on demand again
    Unpin(Named),
    /// Allow a disabled tool again
    EnableTool(Tool),
    /// Keep one of a server's tools from the model
    DisableTool(Tool),
    /// Review this project's servers, and allow them to run
    Trust {
        /// Without it, all of them
        name: Option<String>,
        #[command(flatten)]
        confirmed: Confirmed,
    },
    /// Take that trust back
    Distrust {
        name: Option<String>,
        #[command(flatten)]
        mode: DryRun,
    },
    /// Check a definition. Only DSH can connect to it, from the MCP tab
    Test { name: String },
    #[command(flatten)]
    Transfer(transfer::Command),
}

#[derive(Args, Clone, Copy)]
pub struct Scope {
    /// In this project's .dsh/mcp.json
    #[arg(long, conflicts_with = "user")]
    project: bool,
    /// Your own, even where the project has a namesake
    #[arg(long)]
    user: bool,
    #[command(flatten)]
    mode: DryRun,
}

#[derive(Args)]
pub struct Named {
    name: String,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Args)]
pub struct Tool {
    #[command(flatten)]
    server: Named,
    /// Its own name, as `mcp show` lists it
    tool: String,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let app = context.app;
        let named = |Named { name, scope }| NamedServer { name, scope: scope.within(context) };
        let set_tool = |Tool { server, tool }, enabled| {
            servers::set_tool(app, SwitchTool { tool, enabled, server: named(server) })
        };
        let changed = match self {
            Self::List => return context.show(&connections::list(app, context.viewer(None))?, list),
            Self::Show { name } => return context.show(&find(context, &name, Scope::ANY)?, show),
            Self::Add(fields) => return fields.add(context),
            Self::Edit { fields, rename } => return fields.edit(context, rename),
            Self::Trust { name, confirmed } => return trust(context, name, confirmed),
            Self::Distrust { name, mode } => {
                let request =
                    TrustServers { cwd: context.cwd(), name, digests: None, trusted: Some(false), mode: mode.into() };
                return context.show(&servers::trust(app, request)?, plans::describe);
            }
            Self::Test { name } => return test(context, &name),
            Self::Transfer(command) => return command.run(context),
            Self::Remove(server) => servers::delete(app, named(server)),
            Self::Activate(server) => servers::set_enabled(app, SwitchServer { enabled: true, server: named(server) }),
            Self::Archive(server) => servers::set_enabled(app, SwitchServer { enabled: false, server: named(server) }),
            Self::Pin(server) => servers::pin(app, PinServer { pinned: true, server: named(server) }),
            Self::Unpin(server) => servers::pin(app, PinServer { pinned: false, server: named(server) }),
            Self::EnableTool(tool) => set_tool(tool, true),
            Self::DisableTool(tool) => set_tool(tool, false),
        };
        context.show(&changed?, |terminal, answer| plans::describe(terminal, &answer.outcome))
    }
}

impl Scope {
    const ANY: Self = Self { project: false, user: false, mode: DryRun { dry_run: false } };

    fn of(row: &ServerRow, mode: DryRun) -> Self {
        Self { project: row.project.is_some(), user: row.project.is_none(), mode }
    }

    fn within(self, context: &Context) -> ServerScope {
        let level = self.project.then_some(Level::Project).or(self.user.then_some(Level::User));
        ServerScope { cwd: context.cwd(), level, mode: self.mode.into() }
    }
}

fn find(context: &Context, name: &str, scope: Scope) -> Result<ServerRow> {
    let ServerList { servers, problems, .. } = connections::list(context.app, context.viewer(None))?;
    let is_in_scope = |row: &ServerRow| if row.project.is_some() { !scope.user } else { !scope.project };
    let unknown = Error::not_found("unknown-server", format!("there is no MCP server {name:?}"));
    let row = servers.into_iter().find(|row| row.definition.name == name && is_in_scope(row));
    row.ok_or_else(|| problems.into_iter().find(|problem| problem.code == "broken-record").unwrap_or(unknown))
}

/// What is trusted is the very content that is shown.
fn trust(context: &Context, name: Option<String>, confirmed: Confirmed) -> Result<Exit> {
    let mut shown = connections::list(context.app, context.viewer(None))?.servers;
    shown.retain(|row| row.project.is_some() && name.as_ref().is_none_or(|name| *name == row.definition.name));
    let digests = Some(shown.iter().filter_map(|row| row.digest.clone()).collect());
    let request = TrustServers { cwd: context.cwd(), name, digests, trusted: Some(true), mode: confirmed.into() };
    context.show(&servers::trust(context.app, request)?, |terminal, outcome| {
        shown.iter().for_each(|row| definition(terminal, &row.definition));
        plans::describe_unconfirmed(terminal, outcome);
    })
}

fn test(context: &Context, name: &str) -> Result<Exit> {
    let request =
        TestServer { server: find(context, name, Scope::ANY)?.definition, previous_name: None, cwd: context.cwd() };
    context.show(&connections::test(context.app, request)?, |terminal, answer| {
        terminal.line(answer.test.health.error.clone().unwrap_or_else(|| count(answer.test.tools.len(), "tool")));
        terminal.exit = if answer.test.ok { Exit::Done } else { Exit::Attention };
    })
}

fn state(row: &ServerRow) -> &'static str {
    match row {
        ServerRow { archived: true, .. } => "archived",
        ServerRow { trusted: false, .. } => "untrusted",
        ServerRow { shadowed: true, .. } => "shadowed",
        _ if row.definition.pinned => "pinned",
        _ => "active",
    }
}

fn address(definition: &Definition) -> String {
    match definition.transport {
        Transport::Stdio => [std::slice::from_ref(&definition.command), &definition.args].concat().join(" "),
        Transport::StreamableHttp => definition.url.clone(),
    }
}

fn cost(row: &ServerRow) -> String {
    let known = |tools: &Vec<_>| format!("{}, {}", count(tools.len(), "tool"), count(row.tokens, "token"));
    row.tools.as_ref().map_or("tools not yet known".to_owned(), known)
}

fn list(terminal: &mut Terminal, ServerList { servers, problems, .. }: &ServerList) {
    let texts: Vec<_> = servers.iter().map(|row| (cost(row), address(&row.definition))).collect();
    let rows = servers.iter().zip(&texts).map(|(row, (cost, address))| {
        [&*row.definition.name, state(row), if row.project.is_some() { "project" } else { "user" }, cost, address]
    });
    terminal.table(&rows.collect::<Vec<_>>());
    problems.iter().for_each(|problem| terminal.remark(problem.to_string()));
    if servers.is_empty() && problems.is_empty() {
        terminal.remark("No servers yet. `dsh-smc mcp add` defines one, and `dsh-smc mcp import` finds other agents'.");
    }
}

fn definition(terminal: &mut Terminal, definition: &Definition) {
    terminal.block(&format!("{:#}", serde_json::Value::from(definition.to_row())));
}

fn show(terminal: &mut Terminal, row: &ServerRow) {
    definition(terminal, &row.definition);
    terminal.line(format!("{}; {}", state(row), cost(row)));
    let tools = || row.tools.iter().flatten();
    let costs: Vec<String> =
        tools().map(|tool| if tool.enabled { count(tool.tokens, "token") } else { "disabled".into() }).collect();
    terminal.table(&tools().zip(&costs).map(|(tool, cost)| [&*tool.name, cost, &tool.description]).collect::<Vec<_>>());
}
