//! What keeps MCP servers and CLIs from working, and skills from having what they require.

use std::path::Path;

use super::{Finding, Remedy, Severity};
use crate::app::App;
use crate::app::clis::{Cli, Missing, Readiness};
use crate::app::connections::Status;
use crate::app::servers::Server;
use crate::app::toolbox::Target;
use crate::clis::shell::{Location, Shell};
use crate::error::Error;
use crate::skills::skill::Skill;
use crate::sys::names;

pub fn servers(app: &App, project: Option<&Path>) -> Vec<Finding> {
    // The store's own records are reported with the rest of the store.
    let reported = app.servers.broken_records();
    let unusable = app.server_problems(project).into_iter().filter(|problem| !reported.contains(problem));
    let mut findings: Vec<_> =
        unusable.map(|problem| Finding::new(Severity::Error, problem, Remedy::EditFile)).collect();
    let servers = app.servers(project);
    findings.extend(
        servers.iter().filter(|server| !server.archived).filter_map(|server| server_fault(app, server, project)),
    );
    findings
}

fn server_fault(app: &App, server: &Server, project: Option<&Path>) -> Option<Finding> {
    let name = &server.definition.name;
    let (severity, problem, remedy) = if !server.trusted {
        let problem =
            Error::conflict("mcp-untrusted", "it came with this workspace, and does not run until it is trusted");
        (Severity::Warning, problem, Remedy::ReviewServer(name.clone()))
    } else if server.shadowed {
        let problem =
            Error::conflict("mcp-shadowed", "this workspace has a server of the same name, which is used here");
        (Severity::Note, problem, Remedy::EditServer(name.clone()))
    } else {
        (Severity::Error, launch_fault(app, server, project)?, Remedy::EditServer(name.clone()))
    };
    Some(Finding::new(
        severity,
        Error { message: format!("MCP server {name}: {}", problem.message), ..problem },
        remedy,
    ))
}

fn launch_fault(app: &App, server: &Server, project: Option<&Path>) -> Option<Error> {
    let definition = &server.definition;
    if let Err(problem) = app.launch(definition, server.workspace(project)) {
        // Each conversation brings the workspace that this question may lack.
        return Some(problem).filter(|problem| problem.code != "missing-workspace");
    }
    let health = app.connections.health(&Target::new(server, project).key);
    if health.status == Status::Failed {
        return Some(Error::failed("mcp-failed", health.error.unwrap_or_default()));
    }
    let command = &definition.command;
    let is_plain_name = !command.is_empty()
        && !command.contains(['/', '\\', '$'])
        && names::variable(&definition.env, "PATH").is_none();
    let is_absent = is_plain_name && !matches!(Shell::new(&app.env).locate(command), Location::Reachable(_));
    is_absent
        .then(|| Error::not_found("mcp-command-missing", format!("{} is not on the PATH", definition.masked().command)))
}

/// Of those that the model is meant to be told about.
pub fn clis(app: &App, project: Option<&Path>) -> Vec<Finding> {
    let probes = app.clis.probes.get();
    let fault = |Cli { name, command, location, .. }| {
        let problem = match location.path() {
            None => {
                Error::not_found("cli-missing", format!("the CLI {name} is announced, but {command} is not installed"))
            }
            Some(path) => {
                let cause = &probes.current(path)?.fault.as_ref()?.message;
                Error::conflict("cli-broken", format!("the CLI {name} failed its last probe: {cause}")).at(path)
            }
        };
        Some(Finding::new(Severity::Warning, problem, Remedy::HideCli(name)))
    };
    app.all_clis(project).into_iter().filter(|cli| cli.enabled).filter_map(fault).collect()
}

pub fn requirements(readiness: &Readiness, skill: &Skill) -> Vec<Finding> {
    let finding = |Missing { name, code, cause, fix, .. }| {
        let remedy = match code {
            "mcp-archived" => Remedy::ActivateServer(name),
            "mcp-untrusted" => Remedy::ReviewServer(name),
            _ => Remedy::Provide(fix),
        };
        Finding::new(Severity::Warning, Error::conflict(code, cause), remedy).about(&skill.slug)
    };
    readiness.missing(skill).into_iter().map(finding).collect()
}
