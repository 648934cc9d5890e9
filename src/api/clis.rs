//! Listing, registering and probing CLIs.

mod row;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::row::{CliHelp, CliRow, CliState, CliStatus};
use self::row::{help, last_probe, row, state};
use super::operation::{Access, Operation};
use super::servers::project;
use crate::app::App;
use crate::app::clis::{Cli, CliSource, Registration};
use crate::clis::scripts::Scripts;
use crate::clis::shell::Location;
use crate::error::{Error, Result};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/cli", list),
        Operation::new(Access::Get, "/cli/detail", detail),
        Operation::new(Access::Post, "/cli/probe", probe),
        Operation::new(Access::Post, "/cli/probe-all", probe_all),
        Operation::new(Access::Post, "/cli/save", save),
        Operation::new(Access::Post, "/cli/enabled", set_enabled),
        Operation::new(Access::Post, "/cli/delete", delete),
        Operation::new(Access::Post, "/cli/scripts", scripts),
        Operation::new(Access::Post, "/cli/trust", trust),
    ]
}

fn rows(app: &App, clis: Vec<Cli>) -> CliList {
    let probes = app.clis.probes.get();
    CliList { items: clis.into_iter().map(|cli| row(app, cli, &probes)).collect(), problems: app.clis.broken_records() }
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct ListClis {
    pub cwd: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct CliList {
    pub items: Vec<CliRow>,
    pub problems: Vec<Error>,
}

pub fn list(app: &App, ListClis { cwd }: ListClis) -> Result<CliList> {
    Ok(rows(app, app.all_clis(project(app, &cwd).as_deref())))
}

#[derive(Serialize, JsonSchema)]
pub struct CliDetail {
    pub cli: CliRow,
    #[serde(flatten)]
    pub help: CliHelp,
}

/// What the last probe found.
pub fn detail(app: &App, NamedCli { name, cwd }: NamedCli) -> Result<CliDetail> {
    let (cli, probes) = (app.cli(project(app, &cwd).as_deref(), &name)?, app.clis.probes.get());
    Ok(CliDetail { help: help(&cli, &probes), cli: row(app, cli, &probes) })
}

#[derive(Deserialize, JsonSchema)]
pub struct ProbeCli {
    pub name: String,
    pub cwd: Option<String>,
    /// Ask again although the file is the same, as a version manager's shim always is.
    #[serde(default)]
    pub refresh: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct CliProbe {
    pub state: CliState,
    pub subcommands: CliHelp,
}

pub fn probe(app: &App, ProbeCli { name, cwd, refresh }: ProbeCli) -> Result<CliProbe> {
    let project = project(app, &cwd);
    app.probe_clis(&[app.cli(project.as_deref(), &name)?], refresh)?;
    let (cli, probes) = (app.cli(project.as_deref(), &name)?, app.clis.probes.get());
    Ok(CliProbe { state: state(app, &cli, &probes), subcommands: help(&cli, &probes) })
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct ProbeClis {
    /// Without names: all but those that only an untrusted workspace names, and well-known ones off the PATH.
    pub names: Option<Vec<String>>,
    pub cwd: Option<String>,
    #[serde(default)]
    pub refresh: bool,
}

/// Gives the rows of those that were probed.
pub fn probe_all(app: &App, ProbeClis { names, cwd, refresh }: ProbeClis) -> Result<CliList> {
    let project = project(app, &cwd);
    let chosen: Vec<Cli> = match names {
        Some(names) => app.clis_named(project.as_deref(), &names)?,
        None => {
            let may_run = |cli: &Cli| match cli.source {
                CliSource::System if !cli.registered => matches!(cli.location, Location::Reachable(_)),
                _ => !cli.from_workspace || app.is_trusted(cli) == Some(true),
            };
            app.all_clis(project.as_deref()).into_iter().filter(may_run).collect()
        }
    };
    app.probe_clis(&chosen, refresh)?;
    let names: Vec<String> = chosen.into_iter().map(|cli| cli.name).collect();
    Ok(rows(app, app.clis_named(project.as_deref(), &names)?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SaveCli {
    pub entry: Registration,
    /// To rename.
    pub previous_name: Option<String>,
    /// Refuses to change an entry of the same name.
    #[serde(default)]
    pub create: bool,
    pub cwd: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SavedCli {
    pub name: String,
    pub entry: Registration,
}

pub fn save(app: &App, SaveCli { entry, previous_name, create, cwd }: SaveCli) -> Result<SavedCli> {
    let entry = app.register_cli(entry, previous_name.as_deref(), create)?;
    if entry.enabled {
        learn_help(app, project(app, &cwd).as_deref(), &entry.name);
    }
    Ok(SavedCli { name: entry.name.clone(), entry: entry.into() })
}

/// The model finds an announced CLI by its help. The entry is saved whatever comes of this.
fn learn_help(app: &App, project: Option<&Path>, name: &str) {
    let unprobed = app.cli(project, name).ok().filter(|cli| last_probe(cli, &app.clis.probes.get()).is_none());
    if let Some(Err(problem)) = unprobed.map(|cli| app.probe_clis(&[cli], false)) {
        app.report(problem);
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct AnnounceCli {
    pub name: String,
    pub enabled: bool,
    pub cwd: Option<String>,
}

/// Announcing a CLI that was only discovered registers it.
pub fn set_enabled(app: &App, AnnounceCli { name, enabled, cwd }: AnnounceCli) -> Result<SavedCli> {
    app.cli(project(app, &cwd).as_deref(), &name)?;
    let entry = Registration { name, enabled: Some(enabled), ..Registration::default() };
    save(app, SaveCli { entry, previous_name: None, create: false, cwd })
}

#[derive(Deserialize, JsonSchema)]
pub struct NamedCli {
    pub name: String,
    pub cwd: Option<String>,
}

/// Removes the registration, never the program.
pub fn delete(app: &App, NamedCli { name, .. }: NamedCli) -> Result<SavedCli> {
    Ok(SavedCli { entry: app.unregister_cli(&name)?.into(), name })
}

#[derive(Serialize, JsonSchema)]
pub struct CliScripts {
    pub folder: PathBuf,
    pub files: Vec<String>,
    /// The text of `cli-state`, which is what a probe runs.
    pub script: Option<String>,
    /// Of all the files. Pass it to `/cli/trust`.
    pub digest: String,
}

fn scripts_of(app: &App, name: &str, cwd: &Option<String>) -> Result<Scripts> {
    let scripts = app.cli(project(app, cwd).as_deref(), name)?.guarded_scripts().cloned();
    scripts.ok_or_else(|| Error::invalid("nothing-to-trust", format!("no skill of this workspace brings {name}")))
}

/// What the user is asked to trust.
pub fn scripts(app: &App, NamedCli { name, cwd }: NamedCli) -> Result<CliScripts> {
    let scripts = scripts_of(app, &name, &cwd)?;
    let content = scripts.content()?;
    Ok(CliScripts {
        script: scripts.state_text()?,
        folder: scripts.folder,
        files: content.files,
        digest: content.digest,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct TrustCli {
    pub name: String,
    pub cwd: Option<String>,
    /// From `/cli/scripts`. Without it, the trust is taken back.
    pub digest: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct CliTrust {
    pub trusted: bool,
}

pub fn trust(app: &App, TrustCli { name, cwd, digest }: TrustCli) -> Result<CliTrust> {
    let trusted = digest.is_some();
    app.trust_scripts(&scripts_of(app, &name, &cwd)?, digest)?;
    Ok(CliTrust { trusted })
}
