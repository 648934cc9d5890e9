//! The state of each MCP connection. DSH's own client holds the connection; the shim starts and stops it
//! as `plan` says, and reports back.

pub mod knowledge;
mod launch;
pub mod plan;

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use self::knowledge::Knowledge;
use self::launch::Started;
use super::App;
use super::toolbox::Target;
use crate::error::{Error, Result};
use crate::store::layout::Layout;

/// A first `npx` may have to download the server.
const START_TIME: Duration = Duration::from_secs(90);
const TEST_TIME: Duration = Duration::from_secs(15);
/// For the shim to take up a request, or to report that the time is over.
const SHIM_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ServerStatus")]
pub enum Status {
    #[default]
    Idle,
    Starting,
    Running,
    Reconnecting,
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Health {
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The last lines before it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
}

#[derive(Clone)]
pub struct Outcome {
    pub health: Health,
    pub knowledge: Option<Arc<Knowledge>>,
}

pub struct Connections {
    pub knowledge: knowledge::Cache,
    table: Mutex<Table>,
    reported: Condvar,
}

#[derive(Default)]
struct Table {
    by_key: HashMap<String, Connection>,
    /// Whether a shim is taking plans.
    has_host: bool,
}

struct Connection {
    target: Target,
    health: Health,
    health_since: Instant,
    started: Option<Started>,
    /// When its present process came up, and with it a new state.
    up_since: Option<Instant>,
    /// The conversations that keep it running.
    users: foldhash::HashSet<String>,
    /// A fresh start is wanted, and no plan has ordered it yet.
    requested: bool,
    /// Somebody is waiting for `outcome`.
    awaited: bool,
    /// How the last start ended. Taken away when a new one is requested.
    outcome: Option<Outcome>,
    is_test: bool,
}

impl Table {
    fn entry(&mut self, target: &Target) -> &mut Connection {
        self.by_key.entry(target.key.clone()).or_insert_with(|| Connection {
            target: target.clone(),
            health: Health::default(),
            health_since: Instant::now(),
            started: None,
            up_since: None,
            users: foldhash::HashSet::default(),
            requested: false,
            awaited: false,
            outcome: None,
            is_test: false,
        })
    }

    fn get(&mut self, key: &str) -> Result<&mut Connection> {
        self.by_key
            .get_mut(key)
            .ok_or_else(|| Error::not_found("unknown-server", "this MCP server is no longer defined"))
    }
}

impl Connections {
    pub fn new(layout: &Layout) -> Self {
        Self { knowledge: knowledge::Cache::new(layout), table: Mutex::default(), reported: Condvar::new() }
    }

    pub fn health(&self, key: &str) -> Health {
        self.table.lock().by_key.get(key).map(|connection| connection.health.clone()).unwrap_or_default()
    }

    pub fn up_since(&self, key: &str) -> Option<Instant> {
        self.table.lock().by_key.get(key)?.up_since
    }

    /// Keeps the server running for this conversation, once the shim has started it.
    pub fn hold(&self, target: &Target, session_id: &str) {
        self.table.lock().entry(target).users.insert(session_id.to_owned());
    }

    pub fn scrub(&self, key: &str, text: &str) -> String {
        let table = self.table.lock();
        let started = table.by_key.get(key).and_then(|connection| connection.started.as_ref());
        started.map_or_else(|| text.to_owned(), |started| started.scrub(text))
    }
}

impl App {
    /// The config for DSH's client, and how long the start may take.
    pub fn start_connection(&self, key: &str, launcher: &[String]) -> Result<(Map<String, Value>, Duration)> {
        let mut table = self.connections.table.lock();
        let connection = table.get(key)?;
        let (config, started) = Started::prepare(self, &connection.target, launcher)?;
        connection.started = Some(started);
        Ok((config, if connection.is_test { TEST_TIME } else { START_TIME }))
    }

    /// Takes the shim's word for a connection's state.
    pub fn report_connection(
        &self,
        key: &str,
        status: Status,
        error: Option<&str>,
        learnt: Option<Knowledge>,
    ) -> Health {
        let mut table = self.connections.table.lock();
        let Ok(connection) = table.get(key) else { return Health::default() };
        let learnt = learnt.map(Arc::new);
        if let Some(knowledge) = learnt.as_ref().filter(|_| !connection.is_test) {
            self.connections.knowledge.put(connection.target.identity, knowledge.clone());
        }
        let started = connection.started.as_ref();
        let error = error.map(|error| started.map_or_else(|| error.to_owned(), |started| started.scrub(error)));
        let is_unwell = matches!(status, Status::Failed | Status::Reconnecting);
        let stderr = started.filter(|_| is_unwell).and_then(Started::stderr);
        let before = std::mem::replace(&mut connection.health, Health { status, error, stderr }).status;
        connection.health_since = Instant::now();
        match status {
            Status::Running if before != Status::Running => connection.up_since = Some(Instant::now()),
            Status::Idle | Status::Failed => (connection.started, connection.up_since) = (None, None),
            _ => {}
        }
        if before == Status::Starting {
            connection.awaited = false;
            connection.outcome = Some(Outcome { health: connection.health.clone(), knowledge: learnt });
        }
        self.connections.reported.notify_all();
        self.events.changed("connections");
        connection.health.clone()
    }

    /// Ends the server's connection if it has one, makes a new one, and waits for the outcome.
    pub fn reconnect(&self, target: &Target) -> Result<Outcome> {
        self.request_start(target, false, START_TIME)
    }

    /// Makes a connection of its own, which disturbs no running one, and ends it again.
    pub fn test_connection(&self, target: &Target) -> Result<Outcome> {
        let outcome = self.request_start(target, true, TEST_TIME);
        self.connections.table.lock().by_key.remove(&target.key);
        self.events.changed("connections");
        outcome
    }

    fn request_start(&self, target: &Target, is_test: bool, time: Duration) -> Result<Outcome> {
        let no_host = || Error::conflict("no-host", "this needs a running DSH with dsh-smc enabled; use its page");
        let mut table = self.connections.table.lock();
        if !table.has_host {
            return Err(no_host());
        }
        let connection = table.entry(target);
        (connection.outcome, connection.awaited) = (None, true);
        (connection.requested, connection.is_test) = (connection.health.status != Status::Starting, is_test);
        self.events.changed("connections");
        let is_pending =
            |table: &mut Table| table.has_host && table.get(&target.key).is_ok_and(|c| c.outcome.is_none());
        self.connections.reported.wait_while_for(&mut table, is_pending, time + SHIM_TIME);
        table.get(&target.key).ok().and_then(|connection| connection.outcome.clone()).ok_or_else(no_host)
    }
}
