//! Registering the bridge with other agents.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manage::Mode;
use super::operation::{Access, Nothing, Operation};
use crate::app::App;
use crate::app::clients::{self, Config, State};
use crate::app::manage::outcome::{Outcome, Verb};
use crate::bridge::settings::Permission;
use crate::error::{Error, Result};
use crate::mcp::clients::CLIENTS;
use crate::store::layout::Environment;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/clients", list),
        Operation::new(Access::Internal, "clients.setup", setup),
        Operation::new(Access::Internal, "host.delegated", delegated),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct ClientRow {
    pub id: &'static str,
    pub label: &'static str,
    pub path: PathBuf,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<Error>,
}

#[derive(Serialize, JsonSchema)]
pub struct Clients {
    pub clients: Vec<ClientRow>,
}

pub fn list(app: &App, _: Nothing) -> Result<Clients> {
    let row = |config: Config| {
        let (state, problem) = config.state().map_or_else(|error| (State::Broken, Some(error)), |state| (state, None));
        ClientRow { id: config.client.id, label: config.client.label, path: config.path, state, problem }
    };
    Ok(Clients { clients: clients::configs(&app.env).map(row).collect() })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "ClientSetup")]
pub struct Setup {
    /// Ids of clients. Default: all that are installed.
    pub only: Vec<String>,
    pub remove: bool,
    pub permission: Option<Permission>,
    /// Also writes for a client that is not installed, and over an entry of our name that is not ours.
    pub force: bool,
    /// Looks for the clients' files under this folder alone.
    pub home: Option<String>,
    #[serde(flatten)]
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SetupStatus {
    Changed,
    Unchanged,
    /// It is not installed.
    Skipped,
    Failed,
}

#[derive(Serialize, JsonSchema)]
pub struct SetupRow {
    pub id: &'static str,
    pub label: &'static str,
    pub path: PathBuf,
    pub status: SetupStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SetupAnswer {
    /// `plan`, `apply` or `remove`.
    pub mode: &'static str,
    pub clients: Vec<SetupRow>,
    pub changed: usize,
    pub skipped: usize,
    pub failed: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn setup(app: &App, input: Setup) -> Result<SetupAnswer> {
    let configs = chosen(app, &input)?;
    let action = if input.remove { "remove-bridge" } else { "set-up-bridge" };
    let outcome = app.change_quickly(action, input.mode.dry_run, |draft| {
        for config in configs.iter().filter(|config| config.is_installed || input.force) {
            draft.attempt(config.client.id, |draft| match input.remove {
                true => config.unregister(draft),
                false => config.register(draft, input.permission, input.force),
            });
        }
        Ok(())
    })?;
    let clients: Vec<SetupRow> = configs.into_iter().map(|config| report(config, &outcome)).collect();
    let count = |status| clients.iter().filter(|row| row.status == status).count();
    let [changed, skipped, failed] = [SetupStatus::Changed, SetupStatus::Skipped, SetupStatus::Failed].map(count);
    let mode = match (outcome.dry_run, input.remove) {
        (true, _) => "plan",
        (false, true) => "remove",
        (false, false) => "apply",
    };
    Ok(SetupAnswer { mode, clients, changed, skipped, failed, outcome })
}

fn chosen(app: &App, input: &Setup) -> Result<Vec<Config>> {
    let ids = CLIENTS.each_ref().map(|client| client.id);
    if let Some(unknown) = input.only.iter().find(|id| !ids.contains(&id.trim())) {
        let message = format!("there is no client {unknown:?}; choose from {}", ids.join(", "));
        return Err(Error::invalid("unknown-client", message));
    }
    let env = match input.home.as_deref().map(|home| app.env.resolve(home)) {
        Some(home) if !home.is_dir() => return Err(Error::not_found("no-folder", "there is no such folder").at(home)),
        Some(home) => Environment { home, ..Environment::default() },
        None => app.env.clone(),
    };
    let is_chosen =
        |config: &Config| input.only.is_empty() || input.only.iter().any(|id| id.trim() == config.client.id);
    Ok(clients::configs(&env).filter(is_chosen).collect())
}

fn report(Config { client, path, .. }: Config, outcome: &Outcome) -> SetupRow {
    let refusal = outcome.plan.refused.iter().find(|refusal| refusal.slug == client.id);
    let status = match outcome.plan.items.iter().find(|item| item.slug == client.id) {
        Some(item) if item.action == Verb::Keep => SetupStatus::Unchanged,
        Some(_) => SetupStatus::Changed,
        None if refusal.is_some() => SetupStatus::Failed,
        None => SetupStatus::Skipped,
    };
    SetupRow { id: client.id, label: client.label, path, status, error: refusal.map(|r| r.problem.to_string()) }
}

#[derive(Deserialize, JsonSchema)]
pub struct Listed {
    /// The conversations of the last answer that have been dealt with.
    pub listed: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Delegated {
    /// The folder of each, by session id.
    pub folders: BTreeMap<String, PathBuf>,
}

/// The bridges' conversations that the web UI has yet to list under a workspace.
fn delegated(app: &App, Listed { listed }: Listed) -> Result<Delegated> {
    Ok(Delegated { folders: crate::bridge::awaiting_workspace(&app.env, &listed)? })
}
