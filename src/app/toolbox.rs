//! The MCP tools and CLIs that the conversations of one workspace can find.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::App;
use super::clis::Announced;
use super::connections::knowledge::{Knowledge, KnownTool};
use super::parts::Part;
use super::servers::Server;
use crate::catalog::tokens;
use crate::limits;
use crate::mcp::Definition;
use crate::search::Index;
use crate::skills::library::{Library, Look};

/// Providers refuse longer tool names.
const TOOL_NAME_LENGTH: usize = 64;

/// What one connection is made to.
#[derive(Clone)]
pub struct Target {
    /// The same for all conversations that can share the connection.
    pub key: String,
    pub identity: u64,
    pub definition: Definition,
    pub workspace: Option<PathBuf>,
}

impl Target {
    pub fn new(server: &Server, project: Option<&Path>) -> Self {
        let (identity, workspace) = (server.identity(), server.workspace(project));
        let place = workspace.map_or(0, |folder| xxh3_64(folder.as_os_str().as_encoded_bytes()));
        let key = format!("{}-{:016x}", server.definition.name, identity ^ place);
        let definition = placed(server.definition.clone(), server.project.is_none() && workspace.is_some());
        Self { key, identity, definition, workspace: workspace.map(Path::to_owned) }
    }

    /// For a test of a definition that need not be saved. It shares its connection with nothing.
    pub fn trial(definition: Definition, workspace: Option<&Path>) -> Self {
        static TRIALS: AtomicU64 = AtomicU64::new(0);
        let number = TRIALS.fetch_add(1, Ordering::Relaxed);
        Self { key: format!("test {number}"), identity: number, definition, workspace: workspace.map(Path::to_owned) }
    }
}

/// A server of the user's that is only pointed at a workspace does not start in it, where `python -m` or `npx`
/// would run the workspace's own files.
pub fn placed(mut definition: Definition, is_guest: bool) -> Definition {
    if is_guest && definition.cwd.is_empty() {
        definition.cwd = "~".to_owned();
    }
    definition
}

/// An active server.
pub struct Served {
    pub target: Target,
    /// Until an edited definition is learnt, what was known before the edit stands in.
    pub knowledge: Option<Arc<Knowledge>>,
    pub is_learnt: bool,
    /// Its part of `Toolbox::tools`.
    pub tools: Range<usize>,
}

impl Served {
    pub fn name(&self) -> &str {
        &self.target.definition.name
    }

    pub fn is_pinned(&self) -> bool {
        self.target.definition.pinned
    }

    pub fn instructions(&self) -> &str {
        self.knowledge.as_ref().map_or("", |knowledge| &knowledge.instructions)
    }

    pub fn has_resources(&self) -> bool {
        self.knowledge.as_ref().is_some_and(|knowledge| knowledge.has_resources)
    }

    /// One that refers to the workspace needs a conversation that has one.
    pub fn can_start(&self) -> bool {
        self.target.workspace.is_some() || !self.target.definition.uses_workspace()
    }
}

/// A tool that is not disabled.
pub struct Tool {
    /// What the model calls it: DSH's name for it, unless another server's tool has that.
    pub id: String,
    /// Into `Toolbox::servers`.
    pub server: usize,
    pub known: Arc<KnownTool>,
    pub tokens: usize,
    /// Of everything that search reads.
    pub digest: u64,
}

#[derive(Default)]
pub struct Toolbox {
    /// Equal for toolboxes with the same content.
    pub digest: u64,
    pub servers: Vec<Served>,
    pub tools: Vec<Tool>,
    pub clis: Arc<Vec<Announced>>,
    pub(super) index: OnceLock<Index>,
}

impl Toolbox {
    pub fn server(&self, name: &str) -> Option<&Served> {
        self.servers.iter().find(|served| served.name() == name)
    }

    pub fn tool(&self, id: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.id == id)
    }

    pub fn server_of(&self, tool: &Tool) -> &Served {
        &self.servers[tool.server]
    }

    /// Each once.
    pub fn servers_of(&self, tools: &[&Tool]) -> Vec<&Served> {
        let positions: BTreeSet<usize> = tools.iter().map(|tool| tool.server).collect();
        positions.into_iter().map(|position| &self.servers[position]).collect()
    }

    /// What these tools cost, with their servers' instructions.
    pub fn tokens_with_instructions(&self, tools: &[&Tool]) -> usize {
        let instructions = self.servers_of(tools).into_iter().map(|served| tokens::estimate(served.instructions()));
        tools.iter().map(|tool| tool.tokens).chain(instructions).sum()
    }

    pub fn tools_of(&self, served: &Served) -> &[Tool] {
        &self.tools[served.tools.clone()]
    }

    pub fn is_empty(&self) -> bool {
        self.servers.is_empty() && self.clis.is_empty()
    }
}

pub fn tokens_of(tool: &KnownTool) -> usize {
    tokens::of_json(&json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters }))
}

#[derive(Default)]
pub struct Toolboxes(Mutex<HashMap<Option<PathBuf>, Built>>);

struct Built {
    servers: Arc<Vec<Server>>,
    knowledge_revision: u64,
    toolbox: Arc<Toolbox>,
}

impl App {
    pub fn toolbox(&self, project: Option<&Path>) -> Arc<Toolbox> {
        self.toolbox_from(project, Library::snapshot)
    }

    pub(super) fn toolbox_from(&self, project: Option<&Path>, look: Look) -> Arc<Toolbox> {
        static NO_SERVERS: LazyLock<Arc<Vec<Server>>> = LazyLock::new(Arc::default);
        // DSH then runs them, and the model has no `mcp_select` to be told about.
        let servers = if self.parts.has_stopped(Part::Servers) { NO_SERVERS.clone() } else { self.servers(project) };
        let clis = self.announced_clis(project, look);
        let knowledge_revision = self.connections.knowledge.revision();
        let key = project.map(Path::to_owned);
        let mut built = self.toolboxes.0.lock();
        let is_current = |built: &&Built| {
            built.knowledge_revision == knowledge_revision
                && Arc::ptr_eq(&built.servers, &servers)
                && Arc::ptr_eq(&built.toolbox.clis, &clis)
        };
        if let Some(current) = built.get(&key).filter(is_current) {
            return current.toolbox.clone();
        }
        let before = built.get(&key).map(|built| built.toolbox.clone()).unwrap_or_default();
        let toolbox = Arc::new(self.build_toolbox(&servers, clis, project, &before));
        if built.len() > limits::OPEN_WORKSPACES {
            built.clear();
        }
        built.insert(key, Built { servers, knowledge_revision, toolbox: toolbox.clone() });
        toolbox
    }

    /// The user's own, and that of each project with a live conversation.
    pub fn live_toolboxes(&self) -> Vec<Arc<Toolbox>> {
        let projects = self.conversations.projects();
        std::iter::once(None).chain(projects.iter().map(|path| Some(&**path))).map(|p| self.toolbox(p)).collect()
    }

    fn build_toolbox(
        &self,
        servers: &[Server],
        clis: Arc<Vec<Announced>>,
        project: Option<&Path>,
        before: &Toolbox,
    ) -> Toolbox {
        let mut active: Vec<&Server> = servers.iter().filter(|server| server.is_active()).collect();
        active.sort_by_key(|server| &server.definition.name);
        let mut toolbox = Toolbox { clis, ..Toolbox::default() };
        let mut taken = HashSet::default();
        let mut content = String::new();
        for server in active {
            let (target, first) = (Target::new(server, project), toolbox.tools.len());
            let Definition { name, description, pinned, disabled_tools, .. } = &server.definition;
            let learnt = self.connections.knowledge.get(target.identity);
            let is_learnt = learnt.is_some();
            let knowledge = learnt.or_else(|| before.server(name)?.knowledge.clone());
            let about = format!("{description:?}{:?}", knowledge.as_ref().map(|k| (&k.instructions, k.has_resources)));
            for known in knowledge.iter().flat_map(|knowledge| &knowledge.tools) {
                // Disabled tools take their names too, so that disabling one never renames another.
                let id = if taken.insert(known.name.clone()) { known.name.clone() } else { renamed(name, known) };
                if !disabled_tools.contains(&known.own_name) {
                    let digest = xxh3_64(json!([id, about, known]).to_string().as_bytes());
                    content += &format!("{digest:x}");
                    let (server, known) = (toolbox.servers.len(), known.clone());
                    toolbox.tools.push(Tool { id, server, tokens: tokens_of(&known), known, digest });
                }
            }
            content += &format!("{}{pinned}{about}", target.key);
            toolbox.servers.push(Served { target, knowledge, is_learnt, tools: first..toolbox.tools.len() });
        }
        content.extend(toolbox.clis.iter().flat_map(|cli| [&*cli.name, &cli.command, &cli.purpose, &cli.help]));
        Toolbox { digest: xxh3_64(content.as_bytes()), ..toolbox }
    }
}

/// DSH's client calls both `foo`'s `bar__x` and `foo__bar`'s `x` `mcp__foo__bar__x`.
fn renamed(server: &str, tool: &KnownTool) -> String {
    let suffix = format!("_{:06x}", xxh3_64(server.as_bytes()) & 0xff_ffff);
    tool.name.chars().take(TOOL_NAME_LENGTH - suffix.len()).chain(suffix.chars()).collect()
}
