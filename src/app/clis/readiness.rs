//! Whether what a skill requires is there: commands, MCP servers and variables. Runs nothing.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;
use crate::app::servers::Server;
use crate::clis::shell::{self, Location, Shell, Variable};
use crate::skills::skill::Skill;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MissingKind {
    Bin,
    Mcp,
    Env,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Missing {
    pub kind: MissingKind,
    pub name: String,
    /// `bin-missing`, `bin-off-path`, `mcp-undefined`, `mcp-archived`, `mcp-untrusted`, `env-unset`,
    /// `env-secret-unset` or `env-withheld`.
    pub code: &'static str,
    pub cause: String,
    /// What the user can do about it.
    pub fix: String,
}

/// Looks each command up once, so make a new one for each operation.
pub struct Readiness<'a> {
    app: &'a App,
    shell: Shell<'a>,
    servers: Arc<Vec<Server>>,
    /// Those that DSH runs by itself.
    native_servers: OnceLock<Vec<String>>,
    locations: Mutex<HashMap<String, Location>>,
}

impl App {
    pub fn readiness(&self, project: Option<&Path>) -> Readiness<'_> {
        Readiness {
            app: self,
            shell: Shell::new(&self.env),
            servers: self.servers(project),
            native_servers: OnceLock::new(),
            locations: Mutex::default(),
        }
    }
}

impl Readiness<'_> {
    /// Empty when the skill is ready.
    pub fn missing(&self, skill: &Skill) -> Vec<Missing> {
        let requires = &skill.manifest().requires;
        let bins = requires.bins.chunks(1).chain(Some(&requires.any_bins[..]).filter(|any| !any.is_empty()));
        let servers = requires.mcp.iter().filter_map(|name| self.missing_server(name));
        let variables = requires.env.iter().filter_map(|name| self.missing_variable(name));
        bins.filter_map(|choices| self.missing_bin(choices)).chain(servers).chain(variables).collect()
    }

    /// The active servers that the skill requires, by the names that `mcp_select` takes.
    pub fn servers_for(&self, skill: &Skill) -> Vec<&str> {
        let active = |name| self.servers_called(name).find(|server| server.is_active());
        skill.manifest().requires.mcp.iter().filter_map(|name| Some(&*active(name)?.definition.name)).collect()
    }

    fn servers_called(&self, name: &str) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(move |server| server.definition.name.eq_ignore_ascii_case(name))
    }

    fn locate(&self, name: &str) -> Location {
        self.locations.lock().entry(name.to_owned()).or_insert_with(|| self.shell.locate(name)).clone()
    }

    /// One of `choices` is enough.
    fn missing_bin(&self, choices: &[String]) -> Option<Missing> {
        let locations: Vec<Location> = choices.iter().map(|name| self.locate(name)).collect();
        if locations.iter().any(|location| matches!(location, Location::Reachable(_))) {
            return None;
        }
        let name = choices.join(" | ");
        let (code, cause, fix) = match locations.iter().find_map(Location::path) {
            Some(path) => (
                "bin-off-path",
                format!("{} is installed, but not on the agent's PATH", path.display()),
                format!("add {} to the PATH that DSH starts with", path.parent().unwrap_or(path).display()),
            ),
            None => {
                let either = choices.join(" or ");
                ("bin-missing", format!("the command {either} is not installed"), format!("install {either}"))
            }
        };
        Some(Missing { kind: MissingKind::Bin, name, code, cause, fix })
    }

    fn missing_server(&self, name: &str) -> Option<Missing> {
        let native = || self.native_servers.get_or_init(|| self.app.native_server_names()).iter();
        if self.servers_called(name).any(Server::is_active) || native().any(|own| own.eq_ignore_ascii_case(name)) {
            return None;
        }
        let (code, state, fix) = match self.servers_called(name).next() {
            None => ("mcp-undefined", "is not defined", "add or import it"),
            Some(server) if server.archived => ("mcp-archived", "is archived", "activate it"),
            Some(_) => ("mcp-untrusted", "came with this workspace and is not trusted", "review and trust it"),
        };
        let (cause, fix) = (format!("the MCP server {name} {state}"), format!("{fix} in the MCP tab"));
        Some(Missing { kind: MissingKind::Mcp, name: name.to_owned(), code, cause, fix })
    }

    fn missing_variable(&self, name: &str) -> Option<Missing> {
        let in_startup_file = format!("put `export {name}=…` in a file, and start DSH with BASH_ENV naming that file");
        let (code, state, fix) = match self.shell.variable(name) {
            Variable::Set => return None,
            Variable::Withheld => ("env-withheld", "is set, but DSH keeps it from the agent's shell", in_startup_file),
            Variable::Unset if shell::is_withheld(name) => ("env-secret-unset", "is not set", in_startup_file),
            Variable::Unset => ("env-unset", "is not set", format!("start DSH with {name} set")),
        };
        let cause = format!("the variable {name} {state}");
        Some(Missing { kind: MissingKind::Env, name: name.to_owned(), code, cause, fix })
    }
}
