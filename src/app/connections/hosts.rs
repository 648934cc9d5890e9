//! How the command learns the state of a running DSH's connections, and asks it for a new one.
//!
//! Each DSH keeps `<pid>.json` current. `<pid>.<key>` is a request, which it removes once it has taken it up.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Health;
use crate::error::{Error, Result};
use crate::store::cache::Cached;
use crate::store::layout::Layout;
use crate::store::record;
use crate::sys::inspect::Identity;

const POLL: Duration = Duration::from_millis(50);
const STATE: &str = "json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub health: Health,
    /// How its last start ended, unless another is under way.
    pub outcome: Option<Health>,
}

#[derive(Serialize, Deserialize)]
struct Host {
    process: Identity,
    connections: BTreeMap<String, Published>,
}

pub struct Hosts {
    folder: Cached,
    published: Mutex<BTreeMap<String, Published>>,
}

impl Hosts {
    pub fn new(layout: &Layout) -> Self {
        Self { folder: layout.cache().join("hosts"), published: Mutex::default() }
    }

    /// With a read-only store the command sees no DSH, and nothing else is lost.
    pub fn publish(&self, connections: BTreeMap<String, Published>) {
        let (mut published, pid) = (self.published.lock(), std::process::id());
        if *published == connections {
            return;
        }
        if published.is_empty() {
            self.sweep();
        }
        published.clone_from(&connections);
        let host = Identity::of(pid).filter(|_| !connections.is_empty()).map(|process| Host { process, connections });
        let _ = match host.and_then(|host| serde_json::to_vec(&host).ok()) {
            Some(json) => self.file(pid, STATE).write(&json),
            None => std::fs::remove_file(self.file(pid, STATE)),
        };
    }

    /// The keys of the connections that this process is asked to make anew.
    pub fn requests(&self) -> Vec<String> {
        self.files().filter(|(pid, name)| *pid == std::process::id() && name != STATE).map(|(_, key)| key).collect()
    }

    /// After `publish`, so that the asker cannot take an earlier outcome for its own.
    pub fn acknowledge(&self, key: &str) {
        let _ = std::fs::remove_file(self.file(std::process::id(), key));
    }

    /// By key. Where the processes differ, the state that most needs attention.
    pub fn healths(&self) -> BTreeMap<String, Health> {
        let mut all: Vec<_> = self.running().flat_map(|host| host.connections).collect();
        all.sort_by_key(|(_, published)| published.health.status);
        all.into_iter().map(|(key, published)| (key, published.health)).collect()
    }

    /// Has each running DSH connect anew, and gives the worst outcome. `None` if none has this server.
    pub fn reconnect(&self, key: &str, time: Duration) -> Result<Option<Health>> {
        let asked: Vec<Identity> = self.running().map(|host| host.process).collect();
        asked.iter().try_for_each(|process| self.file(process.pid, key).write(&[]))?;
        let deadline = Instant::now() + time;
        let outcomes = asked.iter().map(|process| self.await_outcome(process.pid, key, deadline));
        Ok(outcomes.collect::<Result<Vec<_>>>()?.into_iter().flatten().max_by_key(|health| health.status))
    }

    fn await_outcome(&self, pid: u32, key: &str, deadline: Instant) -> Result<Option<Health>> {
        while Instant::now() < deadline {
            let is_taken_up = !self.file(pid, key).exists();
            let Some(mut host) = self.host(pid) else { return Ok(None) };
            match host.connections.remove(key) {
                None if is_taken_up => return Ok(None),
                Some(Published { outcome: outcome @ Some(_), .. }) if is_taken_up => return Ok(outcome),
                _ => std::thread::sleep(POLL),
            }
        }
        Err(Error::failed("no-answer", format!("DSH (process {pid}) does not answer")))
    }

    fn running(&self) -> impl Iterator<Item = Host> {
        self.files().filter(|(_, name)| name == STATE).filter_map(|(pid, _)| self.host(pid))
    }

    fn host(&self, pid: u32) -> Option<Host> {
        Some(record::read::<Host>(&self.file(pid, STATE)).ok()?.0).filter(|host| host.process.is_running())
    }

    /// Removes what killed processes left.
    fn sweep(&self) {
        for (pid, name) in self.files().filter(|(pid, _)| self.host(*pid).is_none()) {
            let _ = std::fs::remove_file(self.file(pid, &name));
        }
    }

    fn files(&self) -> impl Iterator<Item = (u32, String)> {
        std::fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(|entry| {
            let file_name = entry.file_name();
            let (pid, name) = file_name.to_str()?.split_once('.')?;
            Some((pid.parse().ok()?, name.to_owned()))
        })
    }

    fn file(&self, pid: u32, name: &str) -> Cached {
        self.folder.join(format!("{pid}.{name}"))
    }
}
