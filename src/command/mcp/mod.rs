//! `dsh-smc mcp`.

mod describe;
mod edit;
mod transfer;

use clap::{Args, Subcommand};

use super::manage::Confirmed;
use super::{Context, DryRun, Exit, plans};
use crate::api::connections::{self, Reconnect, ServerList, ServerRow, TestServer};
use crate::api::servers::{self, NamedServer, PinServer, ServerScope, SwitchServer, SwitchTool, TrustServers};
use crate::app::servers::entry;
use crate::error::{Error, Result};
use crate::skills::skill::Level;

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
    /// Connect to a server once, and list its tools. Needs no running DSH
    Test { name: String },
    /// Have each running DSH connect to a server anew
    Reconnect { name: String },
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
            Self::List => return context.show(&connections::list(app, context.viewer(None))?, describe::list),
            Self::Show { name } => return context.show(&find(context, &name, Scope::ANY)?, describe::show),
            Self::Add(fields) => return fields.add(context),
            Self::Edit { fields, rename } => return fields.edit(context, rename),
            Self::Trust { name, confirmed } => return trust(context, name, confirmed),
            Self::Distrust { name, mode } => {
                let request =
                    TrustServers { cwd: context.cwd(), name, digests: None, trusted: Some(false), mode: mode.into() };
                return context.show(&servers::trust(app, request)?, plans::describe);
            }
            Self::Test { name } => return test(context, &name),
            Self::Reconnect { name } => {
                let request = Reconnect { name, cwd: context.cwd() };
                return context.show(&connections::reconnect(app, request)?, describe::connected);
            }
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
    let row = servers.into_iter().find(|row| row.definition.name == name && is_in_scope(row));
    // A file that cannot be read may hold it, or its own row may be at fault.
    let explains = |problem: &Error| problem.line.is_some() || problem.message.contains(&format!("({name:?})"));
    row.ok_or_else(|| problems.into_iter().find(explains).unwrap_or_else(|| entry::unknown(name)))
}

/// What is trusted is the very content that is shown.
fn trust(context: &Context, name: Option<String>, confirmed: Confirmed) -> Result<Exit> {
    let mut shown = connections::list(context.app, context.viewer(None))?.servers;
    shown.retain(|row| row.project.is_some() && name.as_ref().is_none_or(|name| *name == row.definition.name));
    let digests = Some(shown.iter().filter_map(|row| row.digest.clone()).collect());
    let request = TrustServers { cwd: context.cwd(), name, digests, trusted: Some(true), mode: confirmed.into() };
    context.show(&servers::trust(context.app, request)?, |terminal, outcome| {
        shown.iter().for_each(|row| describe::definition(terminal, &row.definition));
        plans::describe_unconfirmed(terminal, outcome);
    })
}

fn test(context: &Context, name: &str) -> Result<Exit> {
    let server = find(context, name, Scope::ANY)?.definition;
    let request = TestServer { server, previous_name: None, cwd: context.cwd(), level: None };
    context.show(&connections::test(context.app, request)?, describe::connected)
}
