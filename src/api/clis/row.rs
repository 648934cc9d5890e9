//! A CLI as it is shown.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;
use crate::app::clis::{Cli, CliSource};
use crate::clis::probe::{Fault, FaultCode, Probe, Probes};
use crate::clis::scripts::ApiKey;
use crate::clis::shell::Location;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CliStatus {
    /// It exists, and has not been probed since it last changed.
    Found,
    Ok,
    Slow,
    /// It did not answer in time.
    Silent,
    Broken,
    /// Installed, but not on the agent's PATH.
    OffPath,
    Missing,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CliState {
    pub status: CliStatus,
    pub exists: bool,
    pub path: Option<String>,
    pub version: Option<String>,
    pub need_update: Option<bool>,
    pub api_key: Option<ApiKey>,
    /// Why it, or its skill's `cli-state`, does not work.
    pub error: Option<String>,
    pub fault: Option<FaultCode>,
    /// Whether its `cli-state` may run. Null unless that came with a workspace.
    pub trusted: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CliRow {
    pub name: String,
    pub command: String,
    pub source: CliSource,
    pub purpose: String,
    /// The purpose as the user wrote it.
    pub own_purpose: String,
    /// Announced to the model.
    pub enabled: bool,
    pub registered: bool,
    /// The slug of the skill that brings it.
    pub skill: Option<Arc<str>>,
    pub required_by: Vec<Arc<str>>,
    #[serde(flatten)]
    pub state: CliState,
}

pub fn last_probe<'a>(cli: &Cli, probes: &'a Probes) -> Option<&'a Probe> {
    probes.current(cli.location.path()?)
}

pub fn state(app: &App, cli: &Cli, probes: &Probes) -> CliState {
    let (probe, report) = (last_probe(cli, probes), cli.report(probes));
    let status = match (&cli.location, probe) {
        (Location::Missing, _) => CliStatus::Missing,
        (Location::OffPath(_), _) => CliStatus::OffPath,
        (_, None) => CliStatus::Found,
        (_, Some(Probe { fault: Some(Fault { code: FaultCode::NoAnswer, .. }), .. })) => CliStatus::Silent,
        (_, Some(Probe { fault: Some(_), .. })) => CliStatus::Broken,
        (_, Some(Probe { slow: true, .. })) => CliStatus::Slow,
        (_, Some(_)) => CliStatus::Ok,
    };
    let fault = probe.and_then(|probe| probe.fault.as_ref()).or_else(|| report?.fault.as_ref());
    CliState {
        status,
        exists: status != CliStatus::Missing,
        path: cli.location.path().map(|path| path.to_string_lossy().into_owned()),
        version: probe.and_then(|probe| probe.version.clone()),
        need_update: report.and_then(|report| report.need_update),
        api_key: report.and_then(|report| report.api_key.clone()),
        error: fault.map(|fault| fault.message.clone()),
        fault: fault.map(|fault| fault.code),
        trusted: app.is_trusted(cli),
    }
}

pub fn row(app: &App, cli: Cli, probes: &Probes) -> CliRow {
    CliRow {
        state: state(app, &cli, probes),
        purpose: cli.purpose(probes),
        name: cli.name,
        command: cli.command,
        source: cli.source,
        own_purpose: cli.own_purpose,
        enabled: cli.enabled,
        registered: cli.registered,
        skill: cli.brought_by.map(|(skill, _)| skill.slug),
        required_by: cli.required_by,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct CliHelp {
    pub subcommands: Vec<String>,
    pub help: String,
}

pub fn help(cli: &Cli, probes: &Probes) -> CliHelp {
    let Probe { subcommands, help, .. } = last_probe(cli, probes).cloned().unwrap_or_default();
    CliHelp { subcommands, help }
}
