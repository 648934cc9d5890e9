//! Adding and changing one MCP server.

use clap::Args;

use super::{Scope, find};
use crate::api::servers::{self, SaveServer};
use crate::command::{Context, Exit, plans};
use crate::error::{Error, Result};
use crate::mcp::{Definition, Transport};

#[derive(Args)]
pub struct Fields {
    name: String,
    /// The address of a streamable HTTP server
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// A variable for its process. Quote '${env:NAME}' to have it read at launch
    #[arg(long, short, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// A header for its requests
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// The value of an ${input:NAME} in the definition
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// The folder that its process starts in
    #[arg(long)]
    cwd: Option<String>,
    /// One line on what it is for
    #[arg(long)]
    description: Option<String>,
    #[command(flatten)]
    scope: Scope,
    /// The command that starts it, with its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

impl Fields {
    pub fn add(self, context: &Context) -> Result<Exit> {
        let definition = Definition { name: self.name.clone(), ..Definition::default() };
        self.save(context, definition, None)
    }

    /// What is not given stays. The saved secrets come back masked, and saving a mask keeps the secret.
    pub fn edit(mut self, context: &Context, new_name: Option<String>) -> Result<Exit> {
        let row = find(context, &self.name, self.scope)?;
        self.scope = Scope::of(&row, self.scope.mode);
        let definition = Definition { name: new_name.unwrap_or(self.name.clone()), ..row.definition };
        let previous_name = Some(self.name.clone());
        self.save(context, definition, previous_name)
    }

    fn save(self, context: &Context, mut server: Definition, previous_name: Option<String>) -> Result<Exit> {
        if let Some((command, args)) = self.command.split_first() {
            (server.transport, server.command, server.args) = (Transport::Stdio, command.clone(), args.to_vec());
            server.url.clear();
        }
        if let Some(url) = self.url {
            (server.transport, server.url) = (Transport::StreamableHttp, url);
            (server.command, server.args) = Default::default();
        }
        server.env.extend(pairs("--env", &self.env, '=')?);
        server.headers.extend(pairs("--header", &self.header, ':')?);
        server.inputs.extend(pairs("--input", &self.input, '=')?);
        server.cwd = self.cwd.unwrap_or(server.cwd);
        server.description = self.description.or(server.description);
        let (create, scope) = (previous_name.is_none(), self.scope.within(context));
        let answer = servers::save(context.app, SaveServer { server: server.to_row(), previous_name, create, scope })?;
        context.show(&answer, |terminal, answer| plans::describe(terminal, &answer.outcome))
    }
}

/// A mistake is not quoted, because the value may be a secret.
fn pairs(option: &str, typed: &[String], separator: char) -> Result<Vec<(String, String)>> {
    let pair = |text: &String| text.split_once(separator).map(|(name, value)| (name.into(), value.trim_start().into()));
    let malformed = || Error::invalid("usage", format!("{option} takes NAME{separator}VALUE"));
    typed.iter().map(pair).collect::<Option<_>>().ok_or_else(malformed)
}
