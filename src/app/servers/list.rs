//! The user's servers and a project's, as one list.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::projects::{self, Approvals};
use crate::app::App;
use crate::error::Error;
use crate::limits;
use crate::mcp::Definition;
use crate::mcp::document::{Document, Row};
use crate::skills::skill::Level;

#[derive(Clone, Debug, PartialEq)]
pub struct Server {
    /// With its secrets: show `definition.masked()`.
    pub definition: Definition,
    pub project: Option<PathBuf>,
    pub archived: bool,
    /// Always true of the user's own.
    pub trusted: bool,
    /// An active server of the project has its name.
    pub shadowed: bool,
    /// Stands for the exact content of a project's server, when the user is asked to trust it.
    pub digest: Option<String>,
    identity: u64,
    uses_workspace: bool,
}

impl Server {
    fn new(mut definition: Definition, project: Option<&Path>, in_archive: bool) -> Self {
        let archived = in_archive || definition.enabled == Some(false);
        definition.enabled = Some(!archived);
        let mut connection = json!([definition.connection(), project.map(Path::to_string_lossy)]);
        connection.sort_all_objects();
        Self {
            identity: xxh3_64(connection.to_string().as_bytes()),
            uses_workspace: definition.uses_workspace(),
            project: project.map(Path::to_owned),
            trusted: project.is_none(),
            shadowed: false,
            digest: None,
            archived,
            definition,
        }
    }

    pub fn level(&self) -> Level {
        if self.project.is_some() { Level::Project } else { Level::User }
    }

    pub fn is_active(&self) -> bool {
        !self.archived && self.trusted && !self.shadowed
    }

    /// The same in every process, for as long as nothing changes that decides the connection.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// The project to launch it in, for a conversation in `current`. Each needs a process of its own.
    pub fn workspace<'a>(&'a self, current: Option<&'a Path>) -> Option<&'a Path> {
        self.project.as_deref().or(current.filter(|_| self.uses_workspace))
    }
}

#[derive(Clone)]
pub struct Listing {
    sources: Sources,
    servers: Arc<Vec<Server>>,
    problems: Vec<Error>,
}

#[derive(Clone)]
struct Sources {
    active: Arc<Document>,
    archive: Arc<Document>,
    project: Option<(Arc<Document>, Arc<Approvals>)>,
}

impl Sources {
    fn addresses(&self) -> impl PartialEq {
        let project = self.project.as_ref().map(|(file, approvals)| (Arc::as_ptr(file), Arc::as_ptr(approvals)));
        (Arc::as_ptr(&self.active), Arc::as_ptr(&self.archive), project)
    }
}

impl App {
    /// The project's, then the user's, then the archive. The same `Arc` while nothing has changed.
    pub fn servers(&self, project: Option<&Path>) -> Arc<Vec<Server>> {
        self.server_listing(project).servers
    }

    /// Files that cannot be read, and rows that cannot be used.
    pub fn server_problems(&self, project: Option<&Path>) -> Vec<Error> {
        let mut problems = self.servers.broken_records();
        problems.extend(project.and_then(|project| self.project_file(project).problem));
        problems.extend(self.server_listing(project).problems);
        problems
    }

    fn server_listing(&self, project: Option<&Path>) -> Listing {
        let state = &self.servers;
        let sources = Sources {
            active: state.active.get(),
            archive: state.archive.get(),
            project: project.map(|project| (self.project_file(project).document, state.approvals.get())),
        };
        let key = project.map(Path::to_owned);
        let mut listings = state.listings.lock();
        let known = listings.get(&key);
        if let Some(known) = known.filter(|known| known.sources.addresses() == sources.addresses()) {
            return known.clone();
        }
        let (servers, problems) = self.list_servers(&sources, project);
        let same = known.map(|known| known.servers.clone()).filter(|known| **known == servers);
        let listing = Listing { sources, servers: same.unwrap_or_else(|| Arc::new(servers)), problems };
        if listings.len() > limits::OPEN_WORKSPACES {
            listings.retain(|project, _| project.is_none());
        }
        listings.insert(key, listing.clone());
        listing
    }

    fn list_servers(&self, sources: &Sources, project: Option<&Path>) -> (Vec<Server>, Vec<Error>) {
        let (mut servers, mut problems) = (Vec::new(), Vec::new());
        if let Some((project, (document, approvals))) = project.zip(sources.project.as_ref()) {
            for (row, definition) in
                usable(document, &projects::file_of(project), &mut HashSet::default(), &mut problems)
            {
                let (approval, digest) = (approvals.of(project, row.name), Some(projects::digest(row.named())));
                let server = Server::new(Definition { inputs: approval.inputs, ..definition }, Some(project), false);
                servers.push(Server { trusted: approval.trusted == digest, digest, ..server });
            }
        }
        let active = servers.iter().filter(|server| server.is_active());
        let shadows: HashSet<String> = active.map(|server| server.definition.name.clone()).collect();
        let mut names = HashSet::default();
        let shelves = [(&sources.active, &self.servers.active, false), (&sources.archive, &self.servers.archive, true)];
        for (document, record, in_archive) in shelves {
            for (row, definition) in usable(document, record.path(), &mut names, &mut problems) {
                servers
                    .push(Server { shadowed: shadows.contains(row.name), ..Server::new(definition, None, in_archive) });
            }
        }
        (servers, problems)
    }
}

fn usable<'a>(
    document: &'a Document,
    path: &Path,
    names: &mut HashSet<&'a str>,
    problems: &mut Vec<Error>,
) -> Vec<(Row<'a>, Definition)> {
    let mut usable = Vec::new();
    for (index, row) in document.rows().into_iter().enumerate() {
        let definition = Definition::from_row(&row.named()).and_then(|definition| match names.insert(row.name) {
            true => Ok(definition),
            false => Err(Error::conflict("server-exists", "an earlier server has this name")),
        });
        match definition {
            Ok(definition) => usable.push((row, definition)),
            Err(error) => {
                let message = format!("server {} ({:?}) is left out: {}", index + 1, row.name, error.message);
                problems.push(Error { message, ..error }.at(path));
            }
        }
    }
    usable
}
