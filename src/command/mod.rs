//! The `dsh-smc` command. It reads arguments, calls an operation and shows the answer.

mod bridge;
mod browse;
mod clis;
mod doctor;
mod history;
mod install;
mod launch;
mod manage;
mod mcp;
mod plans;
mod progress;
mod selection;
mod terminal;

use clap::{Args, CommandFactory, Parser, Subcommand};
use serde::Serialize;

use self::terminal::Terminal;
use crate::api;
use crate::api::manage::Mode;
use crate::api::skills::Viewer;
use crate::app::App;
use crate::error::{self, Error, Kind, Result};
use crate::sources::secrets;
use crate::store::layout::Environment;
use crate::sys::memory;

const EPILOGUE: &str = "\
Examples:
  dsh-smc add owner/repo --skill pdf    Install a skill from GitHub
  dsh-smc search merge spreadsheets     Find skills by what they do
  dsh-smc doctor pdf                    Why doesn't the model see this?
  dsh-smc undo                          Take back the last change

Exit codes: 0 done, 1 failed, 2 bad input, 3 not found, 4 something needs your attention.";

/// Skills, MCP servers and CLIs for DeepSeek Harness. A running DSH sees every change within a second.
#[derive(Parser)]
#[command(name = "dsh-smc", version, no_binary_name = true, bin_name = "dsh-smc", after_help = EPILOGUE)]
struct Arguments {
    /// Answer in JSON, as the routes do
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Library(Box<Family>),
    Serve(bridge::Serve),
    Setup(bridge::Setup),
    /// Print the completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
enum Family {
    #[command(flatten)]
    Browse(browse::Command),
    #[command(flatten)]
    Install(install::Command),
    #[command(flatten)]
    Manage(manage::Command),
    #[command(flatten)]
    Selection(selection::Command),
    #[command(flatten)]
    History(history::Command),
    Doctor(doctor::Doctor),
    /// Manage MCP servers
    Mcp {
        #[command(subcommand)]
        command: Option<mcp::Command>,
    },
    /// Manage the command-line tools that the model is told about
    Cli {
        #[command(subcommand)]
        command: Option<clis::Command>,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    NotFound = 3,
    Attention = 4,
}

#[derive(Args, Clone, Copy)]
struct DryRun {
    /// Show what would change, and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
}

impl From<DryRun> for Mode {
    fn from(DryRun { dry_run }: DryRun) -> Self {
        Self { dry_run }
    }
}

#[derive(Serialize)]
struct Answer<T> {
    ok: bool,
    #[serde(flatten)]
    fields: T,
}

/// What every subcommand runs in.
struct Context<'a> {
    app: &'a App,
    json: bool,
}

/// Returns the exit code.
pub fn run(env: Environment, arguments: Vec<String>) -> i32 {
    if arguments.first().is_some_and(|first| first == "launch") {
        return launch::run(&env);
    }
    let Arguments { json, command } = match Arguments::try_parse_from(&arguments) {
        Ok(parsed) => parsed,
        Err(usage) => return explain(&usage, arguments.iter().any(|argument| argument == "--json")) as i32,
    };
    let ran = match command {
        Command::Serve(arguments) => return bridge::serve(&env, arguments),
        Command::Setup(arguments) => return bridge::setup(&env, arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "dsh-smc", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Done)
        }
        Command::Library(family) => error::catch_panic(|| family.run(env, json)),
    };
    ran.unwrap_or_else(|error| fail(&error, json)) as i32
}

impl Family {
    fn run(self, env: Environment, json: bool) -> Result<Exit> {
        memory::grow_in_strides();
        let app = App::open(env);
        let _bar = progress::follow(&app);
        app.start();
        let context = Context { app: &app, json };
        let exit = match self {
            Self::Browse(command) => command.run(&context),
            Self::Install(command) => command.run(&context),
            Self::Manage(command) => command.run(&context),
            Self::Selection(command) => command.run(&context),
            Self::History(command) => command.run(&context),
            Self::Doctor(command) => command.run(&context),
            Self::Mcp { command } => command.unwrap_or(mcp::Command::List).run(&context),
            Self::Cli { command } => command.unwrap_or(clis::Command::List).run(&context),
        };
        // The process is about to end, and freeing a large library would only delay that.
        std::mem::forget(app);
        exit
    }
}

impl Context<'_> {
    /// The library as seen from the working directory.
    fn viewer(&self, session_id: Option<String>) -> Viewer {
        Viewer { cwd: self.cwd(), session_id }
    }

    fn cwd(&self) -> Option<String> {
        Some(self.app.env.cwd.to_string_lossy().into_owned())
    }

    /// Prints an operation's answer as JSON, or else as `describe` words it. That decides the exit code either way.
    fn show<T: Serialize>(&self, answer: &T, describe: impl FnOnce(&mut Terminal, &T)) -> Result<Exit> {
        let mut terminal = Terminal::new(&self.app.env.home);
        describe(&mut terminal, answer);
        if self.json {
            terminal::print_json(&Answer { ok: true, fields: answer })?;
            return Ok(terminal.exit);
        }
        terminal.finish()
    }
}

/// Help, the version, or a mistake in the arguments.
fn explain(usage: &clap::Error, json: bool) -> Exit {
    if !usage.use_stderr() {
        return terminal::print(&usage.to_string()).map_or_else(|error| fail(&error, false), |()| Exit::Done);
    }
    let text = secrets::redact(usage.to_string().trim_end());
    if json {
        return fail(&Error::invalid("usage", text), json);
    }
    terminal::warn(&text);
    Exit::BadInput
}

fn fail(error: &Error, json: bool) -> Exit {
    if !json || terminal::print_json(&api::failure(error)).is_err() {
        terminal::warn(&format!("dsh-smc: {error}"));
    }
    match error.kind {
        Kind::Invalid => Exit::BadInput,
        Kind::NotFound => Exit::NotFound,
        Kind::Conflict => Exit::Attention,
        Kind::Failed => Exit::Failed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_declared_consistently() {
        Arguments::command().debug_assert();
    }
}
