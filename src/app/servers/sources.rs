//! The configs on this machine that servers can be imported from.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::app::App;
use crate::error::{Error, Result};
use crate::limits;
use crate::mcp::clients::{CLIENTS, Client, Kind};
use crate::mcp::import::{self, Found};
use crate::skills::skill::Level;
use crate::sys::files;
use crate::sys::spelling::same_path;

/// dsh-mcp-console's file, which is no other program's.
pub const CONSOLE: &str = "dsh-mcp-console";

const ENABLEMENT: &str = "mcp-server-enablement.json";

pub struct Source {
    /// A client's id, or `text` or `file`.
    pub client: &'static str,
    pub label: &'static str,
    pub path: Option<PathBuf>,
    pub level: Level,
    /// False if it came with a workspace.
    pub is_users: bool,
    pub servers: Result<Vec<Found>>,
}

impl Source {
    pub fn text(text: &str) -> Self {
        // Elsewhere the line is shown after the file's path.
        let placed = |error: Error| match error.line {
            Some(line) => Error { message: format!("line {line}: {}", error.message), ..error },
            None => error,
        };
        let servers = servers_in(text).map_err(placed);
        Self { client: "text", label: "Pasted text", path: None, level: Level::User, is_users: true, servers }
    }

    fn unknown_file(path: PathBuf) -> Self {
        let text = files::read_text(&path, limits::CONFIG_BYTES);
        let servers = text.and_then(|text| servers_in(&text).map_err(|error| error.at(&path)));
        Self { client: "file", label: "File", path: Some(path), level: Level::User, is_users: true, servers }
    }

    fn of(client: &Client, path: &Path, level: Level, config: Result<&Value>) -> Self {
        let servers = config.map(|config| import::servers_in(config, Some(client.kind)));
        Self { client: client.id, label: client.label, path: Some(path.to_owned()), level, is_users: true, servers }
    }
}

fn servers_in(text: &str) -> Result<Vec<Found>> {
    Ok(import::servers_in(&import::parse(text)?, None))
}

fn read(client: &Client, path: &Path) -> Result<Value> {
    client.parse(&files::read_text(path, limits::CONFIG_BYTES)?).map_err(|error| error.at(path))
}

impl App {
    /// Those that exist: the user's first, then the project's.
    pub fn server_sources(&self, project: Option<&Path>) -> Vec<Source> {
        let console = Some(self.layout.dsh_home.join("dsh-mcp.json")).filter(|path| path.exists());
        let console =
            console.map(|path| Source { client: CONSOLE, label: "MCP console", ..Source::unknown_file(path) });
        let mut sources = Vec::from_iter(console);
        for client in &CLIENTS {
            let (own, first) = (client.user_files(&self.env, std::env::consts::OS), sources.len());
            for path in own.iter().filter(|path| path.exists()) {
                let config = read(client, path);
                sources.push(Source::of(client, path, Level::User, config.as_ref().map_err(Clone::clone)));
                // Claude Code keeps the user's private servers for a project in the same file.
                let projects = config
                    .as_ref()
                    .ok()
                    .filter(|_| client.kind == Kind::ClaudeCode)
                    .and_then(|config| config["projects"].as_object());
                let is_this = |folder: &str| project.is_some_and(|project| same_path(Path::new(folder), project));
                let local = projects.into_iter().flatten().filter(|(folder, _)| is_this(folder));
                sources.extend(local.map(|(_, config)| Source::of(client, path, Level::Project, Ok(config))));
            }
            let files = project.map(|project| client.project_files(project)).unwrap_or_default();
            for path in files.iter().filter(|path| path.exists() && !own.contains(path)) {
                let config = read(client, path);
                sources.push(Source {
                    is_users: false,
                    ..Source::of(client, path, Level::Project, config.as_ref().map_err(Clone::clone))
                });
            }
            let enablement = (client.kind == Kind::Gemini).then(|| read(client, &own[0].with_file_name(ENABLEMENT)));
            if let Some(Ok(enablement)) = enablement {
                let found = sources[first..].iter_mut().flat_map(|source| &mut source.servers);
                found.for_each(|servers| import::apply_enablement(servers, &enablement));
            }
        }
        sources.sort_by_key(|source| source.level == Level::Project);
        sources
    }

    /// A client's own file is read by that client's rules.
    pub fn server_source(&self, path: PathBuf, project: Option<&Path>) -> Vec<Source> {
        let mut known = self.server_sources(project);
        known.retain(|source| source.path.as_ref().is_some_and(|known| same_path(known, &path)));
        if known.is_empty() { vec![Source::unknown_file(path)] } else { known }
    }
}
