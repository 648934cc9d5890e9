//! `dsh-smc serve`: an MCP server through which other agents hand work to DSH.
//!
//! A conversation is DSH's session and a row of the registry. A process is only a cache of it.

mod acp;
mod audit;
mod conversation;
mod doctor;
mod folders;
mod launch;
mod pool;
mod presence;
mod redact;
mod registry;
mod route;
mod runs;
mod server;
pub mod settings;
mod takeover;
mod teams;
mod tools;
mod turn;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::Value;

use self::conversation::Conversation;
pub use self::launch::{command_script, dsh_on_path};
use self::settings::Settings;
use crate::error::{Error, Result};
use crate::store::layout::{Environment, Layout};

/// The library's tools, which the bridge offers beside its own.
pub struct Library {
    /// What a client's model should know of it from the start.
    pub catalog: Option<String>,
    pub tools: Vec<ToolDefinition>,
    pub call: Box<CallLibrary>,
}

/// Takes a tool's name and arguments. It may block.
pub type CallLibrary = dyn Fn(&str, Value) -> Result<Value> + Send + Sync;

pub struct ToolDefinition {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

struct Bridge {
    env: Environment,
    layout: Layout,
    settings: Settings,
    registry: registry::Registry,
    runs: runs::Runs,
    presence: presence::Presence,
    pool: pool::Pool,
    teams: OnceLock<teams::Teams>,
    /// Those that a call has named since the start.
    conversations: Mutex<HashMap<String, Arc<Conversation>>>,
}

/// Serves on stdin and stdout until the client hangs up.
pub fn serve(env: &Environment, library: Library) -> Result<()> {
    let settings = Settings::read(env)?;
    let bridge = Arc::new(Bridge {
        env: env.clone(),
        layout: Layout::new(env),
        registry: registry::Registry::new(settings.state.clone()),
        runs: runs::Runs::new(settings.runs_folder()),
        presence: presence::Presence::new(settings.locks_folder()),
        pool: pool::Pool::default(),
        teams: OnceLock::new(),
        conversations: Mutex::default(),
        settings,
    });
    bridge.recover();
    bridge.runs.prune(bridge.settings.sentinel_ttl_ms);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let upkeep = [tokio::spawn(bridge.clone().keep_reaping()), tokio::spawn(bridge.clone().keep_answering())];
        let served = server::run(bridge.clone(), library).await;
        bridge.shut_down().await;
        upkeep.iter().for_each(tokio::task::JoinHandle::abort);
        served
    });
    // A read of stdin cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    bridge.presence.leave(&bridge.runs);
    served
}

/// The folders of the conversations that the web UI has yet to list, now that it has `listed`.
pub fn awaiting_workspace(env: &Environment, listed: &[String]) -> Result<BTreeMap<String, PathBuf>> {
    let registry = registry::Registry::new(Settings::read(env)?.state);
    if !listed.is_empty() {
        registry.update(|rows| rows.iter_mut().for_each(|row| row.awaits_workspace &= !listed.contains(&row.id)))?;
    }
    Ok(registry.rows()?.into_iter().filter(|row| row.awaits_workspace).map(|row| (row.id, row.cwd)).collect())
}

impl Bridge {
    fn conversation(&self, id: &str) -> Result<Arc<Conversation>> {
        Ok(self.remember(self.registry.find(id)?))
    }

    fn remember(&self, row: registry::Row) -> Arc<Conversation> {
        self.conversations.lock().entry(row.id.clone()).or_insert_with(|| Arc::new(Conversation::new(row))).clone()
    }

    fn in_memory(&self, id: &str) -> Option<Arc<Conversation>> {
        self.conversations.lock().get(id).cloned()
    }

    fn known(&self) -> Vec<Arc<Conversation>> {
        self.conversations.lock().values().cloned().collect()
    }

    fn redactor(&self, cwd: &Path) -> redact::Redactor {
        redact::Redactor::new(&self.env, &self.layout.dsh_home, cwd)
    }

    /// Lands the sentinels that dead bridges owe.
    fn recover(&self) {
        self.presence.recover(&self.runs).unwrap_or_else(report);
    }
}

/// For a failure that has no caller to tell. Stdout belongs to MCP.
fn report(error: Error) {
    log(&error.to_string());
}

/// Unlike `eprintln!`, survives a client that has closed stderr.
fn log(line: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "dsh-smc: {line}");
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::failed("panic", error.to_string()))?
}

fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
