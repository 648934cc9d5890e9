//! Bringing MCP servers in from other configs, and writing them out.

use std::io::Read;

use clap::{Args, Subcommand};

use super::Scope;
use super::describe::address;
use crate::api::servers::exchange::{self, ExportServers, ImportServers, ServersImported, TakeOverServers};
use crate::app::servers::export::Format;
use crate::command::manage::Confirmed;
use crate::command::terminal::{Terminal, word};
use crate::command::{Context, Exit, plans};
use crate::error::{Error, Result};
use crate::limits;
use crate::mcp::import::Fate;

#[derive(Subcommand)]
pub enum Command {
    /// Copy servers from a config file, or from every other agent's on this machine
    Import(Import),
    /// Print servers as mcpServers JSON, with references in place of secrets
    Export {
        /// Without any, all that are active
        names: Vec<String>,
        /// As a patch for a DSH profile
        #[arg(long)]
        yaml: bool,
    },
    /// Take over the servers that a DSH profile starts by itself
    Takeover {
        /// Without any, all of them
        names: Vec<String>,
        /// Without it, each profile that has the plugin
        #[arg(long)]
        profile: Option<String>,
        #[command(flatten)]
        confirmed: Confirmed,
    },
}

#[derive(Args)]
pub struct Import {
    /// A config file, or - for stdin
    file: Option<String>,
    /// One agent's configs, such as claude-code, codex or cursor
    #[arg(long, conflicts_with = "file")]
    client: Option<String>,
    /// Take only these servers
    #[arg(long, value_name = "NAME", num_args = 1..)]
    only: Option<Vec<String>>,
    /// Replace a server of the same name, and do not number the new one
    #[arg(long)]
    replace: bool,
    /// Go ahead. Without this, only the plan is shown
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let unless_empty = |names: Vec<String>| Some(names).filter(|names| !names.is_empty());
        match self {
            Self::Import(import) => import.run(context),
            Self::Export { names, yaml } => {
                let format = if yaml { Format::Yaml } else { Format::Json };
                let request = ExportServers { format, names: unless_empty(names), cwd: context.cwd() };
                context.show(&exchange::export(context.app, request)?, |terminal, export| {
                    terminal.block(&export.text);
                    export.notes.iter().for_each(|note| terminal.remark(note.to_string()));
                    if !export.variables.is_empty() {
                        terminal.remark(format!("Variables to set where it is used: {}", export.variables.join(", ")));
                    }
                })
            }
            Self::Takeover { names, profile, confirmed } => {
                let request = TakeOverServers { profile, names: unless_empty(names), mode: confirmed.into() };
                context.show(&exchange::take_over(context.app, request)?, plans::describe_unconfirmed)
            }
        }
    }
}

impl Import {
    fn run(self, context: &Context) -> Result<Exit> {
        let Self { mut file, client, only, replace, yes, scope } = self;
        let text = file.take_if(|file| file == "-").map(|_| read_stdin()).transpose()?;
        let mut scope = scope.within(context);
        scope.mode.dry_run |= !yes;
        let request = ImportServers { text, path: file, client, only, replace, scope };
        context.show(&exchange::import(context.app, request)?, imported)
    }
}

fn read_stdin() -> Result<String> {
    let text = std::io::read_to_string(std::io::stdin().take(limits::REQUEST_BYTES as u64 + 1))?;
    if text.len() > limits::REQUEST_BYTES {
        return Err(Error::invalid(
            "too-large",
            format!("stdin may have {} bytes; name a file", limits::REQUEST_BYTES),
        ));
    }
    Ok(text)
}

fn imported(terminal: &mut Terminal, ServersImported { candidates, problems, outcome }: &ServersImported) {
    for candidate in candidates {
        let from = candidate.path.as_ref().map(|path| format!(" from {}", terminal.path(path))).unwrap_or_default();
        let saved = candidate.server.as_ref().map(|server| format!(" as {}: {}", server.name, address(server)));
        terminal.line(format!("{:<8}  {}{from}{}", word(candidate.state), candidate.name, saved.unwrap_or_default()));
        for field in candidate.fields.iter().filter(|field| field.fate != Fate::Kept) {
            terminal.line(format!(
                "  {} {}: {}",
                word(field.fate),
                field.field,
                field.note.as_deref().unwrap_or_default()
            ));
        }
        if let Some(problem) = &candidate.problem {
            terminal.line(format!("  {}", problem.message));
            terminal.exit = Exit::Attention;
        }
    }
    problems.iter().for_each(|problem| terminal.remark(problem.to_string()));
    plans::conclude(terminal, outcome);
    plans::ask_for_yes(terminal, outcome);
}
