//! `dsh-smc serve` and `dsh-smc setup`. Each returns the exit code.

use clap::Args;
use serde_json::{Value, json};

use super::{Context, Exit, fail, plans};
use crate::api::clients::{self, SetupStatus};
use crate::api::manage::Mode;
use crate::api::{self, tools};
use crate::app::App;
use crate::bridge::settings::Permission;
use crate::bridge::{self, Library, ToolDefinition};
use crate::catalog::Contents;
use crate::error::{self, Error, Result};
use crate::store::contexts::DEFAULT_ID;
use crate::store::layout::Environment;

const LIBRARY_TOOLS: [&str; 2] = ["skill_query", "skill"];

/// Offer DSH and the library to other agents, as an MCP server on stdin and stdout
#[derive(Args)]
pub struct Serve {}

/// Add that server to other agents' configuration; shows a preview unless you add --yes
#[derive(Args)]
pub struct Setup {
    /// Write the files
    #[arg(long, short)]
    yes: bool,
    /// Only these: claude-code, claude-desktop, codex, cursor, windsurf, zed, gemini, opencode, vscode
    #[arg(long, value_delimiter = ',', value_name = "CLIENTS")]
    only: Vec<String>,
    /// Take the entry out again
    #[arg(long, conflicts_with = "permission")]
    remove: bool,
    /// What delegated work may do by default [default: workspace-write]
    #[arg(long)]
    permission: Option<Permission>,
    /// Also write for a client that is not installed, or over another server named dsh-smc
    #[arg(long)]
    force: bool,
    /// Look for the clients' files under this folder instead of your home
    #[arg(long, value_name = "FOLDER")]
    home: Option<String>,
    #[arg(from_global)]
    json: bool,
}

pub fn serve(env: &Environment, _: Serve) -> i32 {
    let app = App::open(env.clone());
    let offered = tools::definitions().into_iter().filter(|tool| LIBRARY_TOOLS.contains(&tool.name));
    let tools = offered
        .map(|tool| ToolDefinition { name: tool.name, description: tool.description, parameters: tool.parameters })
        .collect();
    let catalog = catalog(&app);
    let call = Box::new(move |name: &str, args| ask_library(&app, name, args));
    let served = bridge::serve(env, Library { catalog, tools, call });
    served.map_or_else(|error| fail(&error, false), |()| Exit::Done) as i32
}

/// A client has none of DSH's servers and cannot select a skill, so it is told of neither.
fn catalog(app: &App) -> Option<String> {
    let offer = app.offer(DEFAULT_ID, None);
    app.opening(&Contents { on_request: 0, ..offer.contents_with(|_| false) }).map(|opening| opening.body)
}

fn ask_library(app: &App, tool: &str, args: Value) -> Result<Value> {
    // Cheaper than a watcher in each of many bridges that are seldom asked.
    app.library.suspect_everything();
    let answer = api::try_call(app, tool, &json!({ "sessionId": DEFAULT_ID, "args": args }).to_string());
    app.save_usage();
    // The usual advice names a tool that only DSH's own agents have.
    let answer = answer.map_err(|error| match error.code {
        "not-enabled" => {
            Error::conflict(error.code, "this skill is not in the default selection; only the user can add it")
        }
        _ => error,
    })?;
    Ok(serde_json::from_str(&answer).map_err(std::io::Error::from)?)
}

pub fn setup(env: &Environment, Setup { yes, only, remove, permission, force, home, json }: Setup) -> i32 {
    let ran = error::catch_panic(|| {
        let app = App::open(env.clone());
        app.start();
        let input = clients::Setup { only, remove, permission, force, home, mode: Mode { dry_run: !yes } };
        Context { app: &app, json }.show(&clients::setup(&app, input)?, |terminal, answer| {
            let absent = answer.clients.iter().filter(|row| row.status == SetupStatus::Skipped);
            let absent: Vec<&str> = absent.map(|row| row.id).collect();
            if !absent.is_empty() {
                terminal.remark(format!("Not installed: {}.", absent.join(", ")));
            }
            plans::describe_unconfirmed(terminal, &answer.outcome);
        })
    });
    ran.unwrap_or_else(|error| fail(&error, json)) as i32
}
