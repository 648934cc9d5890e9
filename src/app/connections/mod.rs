//! The state of each MCP connection. DSH's own client holds the connection; the shim starts and stops it
//! as `plan` says, and reports back.

mod hosts;
pub mod knowledge;
mod launch;
pub mod plan;
mod probe;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use self::hosts::{Hosts, Published};
use self::knowledge::Knowledge;
use self::launch::Started;
use super::App;
use super::events::Event;
use super::toolbox::Target;
use crate::error::{Error, Result};
use crate::store::layout::Layout;

/// A first `npx` may have to download the server.
const START_TIME: Duration = Duration::from_secs(90);
const TEST_TIME: Duration = Duration::from_secs(30);
/// For the shim to take up a request, or to report that the time is over.
const SHIM_TIME: Duration = Duration::from_secs(5);

pub fn overdue(time: Duration) -> String {
    format!("no answer within {} s; if it is still being downloaded, try again", time.as_secs())
}

/// In rising order of the attention that each needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    hosts: Hosts,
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
    /// Since it last ran.
    failures: u32,
    started: Started,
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

impl Connection {
    /// A start that is under way is fresh enough.
    fn request(&mut self) {
        (self.outcome, self.awaited, self.requested) = (None, true, self.health.status != Status::Starting);
    }
}

impl Table {
    fn entry(&mut self, target: &Target) -> &mut Connection {
        self.by_key.entry(target.key.clone()).or_insert_with(|| Connection {
            target: target.clone(),
            health: Health::default(),
            health_since: Instant::now(),
            failures: 0,
            started: Started::default(),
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
        Self {
            knowledge: knowledge::Cache::new(layout),
            table: Mutex::default(),
            reported: Condvar::new(),
            hosts: Hosts::new(layout),
        }
    }

    /// By key. A process that holds no connections, as the command, tells of each running DSH's.
    pub fn healths(&self) -> BTreeMap<String, Health> {
        let table = self.table.lock();
        match table.has_host {
            true => table.by_key.iter().map(|(key, connection)| (key.clone(), connection.health.clone())).collect(),
            false => self.hosts.healths(),
        }
    }

    pub fn health(&self, key: &str) -> Health {
        self.healths().remove(key).unwrap_or_default()
    }

    pub fn up_since(&self, key: &str) -> Option<Instant> {
        self.table.lock().by_key.get(key)?.up_since
    }

    /// Keeps the server running for this conversation, once the shim has started it.
    pub fn hold(&self, target: &Target, session_id: &str) {
        self.table.lock().entry(target).users.insert(session_id.to_owned());
    }

    pub fn scrub(&self, key: &str, text: &str) -> String {
        self.table.lock().by_key.get(key).map_or_else(|| text.to_owned(), |connection| connection.started.scrub(text))
    }

    fn publish(&self, table: &Table) {
        let published = |(key, connection): (&String, &Connection)| {
            let outcome = connection.outcome.as_ref().map(|outcome| outcome.health.clone());
            (!connection.is_test).then(|| (key.clone(), Published { health: connection.health.clone(), outcome }))
        };
        self.hosts.publish(table.by_key.iter().filter_map(published).collect());
    }
}

impl App {
    /// The config for DSH's client, and how long the start may take.
    pub fn start_connection(&self, key: &str) -> Result<(Map<String, Value>, Duration)> {
        self.report_connection(key, Status::Starting, None, None);
        let mut table = self.connections.table.lock();
        let connection = table.get(key)?;
        let (config, started) = Started::prepare(self, &connection.target)?;
        connection.started = started;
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
        let learnt = learnt.map(|knowledge| connection.started.scrubbed(knowledge));
        if let Some(knowledge) = learnt.as_ref().filter(|_| !connection.is_test) {
            self.connections.knowledge.put(connection.target.identity, knowledge.clone());
        }
        let health = connection.started.health(status, error);
        let before = std::mem::replace(&mut connection.health, health.clone()).status;
        connection.health_since = Instant::now();
        match status {
            Status::Running if before != Status::Running => {
                (connection.up_since, connection.failures) = (Some(Instant::now()), 0);
            }
            Status::Idle | Status::Failed => {
                connection.started.stop();
                connection.up_since = None;
                connection.failures += u32::from(status == Status::Failed);
            }
            _ => {}
        }
        if before == Status::Starting {
            connection.awaited = false;
            connection.outcome = Some(Outcome { health: health.clone(), knowledge: learnt });
        }
        self.connections.publish(&table);
        self.connections.reported.notify_all();
        self.events.changed("connections");
        health
    }

    /// Ends the server's connection if it has one, makes a new one, and waits for the outcome.
    pub fn reconnect(&self, target: &Target) -> Result<Outcome> {
        if self.connections.table.lock().has_host {
            return self.request_start(target, false, START_TIME);
        }
        let health = self.connecting(|| self.connections.hosts.reconnect(&target.key, START_TIME + SHIM_TIME))?;
        let name = &target.definition.name;
        let unused = format!("no running DSH has {name}; `dsh-smc mcp test {name}` makes a connection of its own");
        let health = health.ok_or_else(|| Error::conflict("no-host", unused))?;
        let knowledge = self.connections.knowledge.get(target.identity).filter(|_| health.status == Status::Running);
        Ok(Outcome { health, knowledge })
    }

    /// Makes a connection of its own, which disturbs no running one, and ends it again.
    pub fn test_connection(&self, target: &Target) -> Result<Outcome> {
        if !self.connections.table.lock().has_host {
            return self.connecting(|| probe::run(self, target));
        }
        let outcome = self.request_start(target, true, TEST_TIME);
        self.connections.table.lock().by_key.remove(&target.key);
        self.events.changed("connections");
        outcome
    }

    fn connecting<T>(&self, wait: impl FnOnce() -> T) -> T {
        let progress = |done| self.events.emit(Event::Progress { task: "connect".to_owned(), done, total: 1 });
        progress(0);
        let outcome = wait();
        progress(1);
        outcome
    }

    fn request_start(&self, target: &Target, is_test: bool, time: Duration) -> Result<Outcome> {
        let mut table = self.connections.table.lock();
        let connection = table.entry(target);
        connection.is_test = is_test;
        connection.request();
        self.events.changed("connections");
        let is_pending =
            |table: &mut Table| table.has_host && table.get(&target.key).is_ok_and(|c| c.outcome.is_none());
        self.connections.reported.wait_while_for(&mut table, is_pending, time + SHIM_TIME);
        let outcome = table.get(&target.key).ok().and_then(|connection| connection.outcome.clone());
        outcome.ok_or_else(|| Error::conflict("no-host", "dsh-smc was switched off before the server answered"))
    }
}
