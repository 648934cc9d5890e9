//! Opening conversations in DSH processes, and closing them. A process lives while a conversation is open in it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::sleep;

use super::acp::{self, Dsh};
use super::conversation::Conversation;
use super::presence::Holding;
use super::registry::Row;
use super::settings::{Permission, limit};
use super::{Bridge, blocking, launch, takeover};
use crate::error::{Error, Result};
use crate::sys::inspect;
use crate::sys::watchdog::Watchdog;

/// A DSH whose bridge has just died keeps its locks while it saves.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);
const SHORTEST_INTERVAL_MS: u64 = 100;

type Slot = Arc<tokio::sync::Mutex<Weak<Dsh>>>;

#[derive(Default)]
pub struct Pool {
    /// DSH's sandbox is the same for a whole process, so only these two decide who may share one.
    shared: Mutex<HashMap<(PathBuf, Permission), Slot>>,
    /// Has a receiver for each process that has not exited.
    running: watch::Sender<()>,
    watchdog: Mutex<Option<Watchdog>>,
}

impl Bridge {
    /// Makes a session, and gives `row` its id.
    pub(super) async fn create(self: &Arc<Self>, mut row: Row) -> Result<Arc<Conversation>> {
        self.registry.rows()?;
        let dsh = self.process_for(&row.cwd, row.permission).await?;
        let (id, seems_keyless) = dsh.new_session(&row.cwd).await?;
        // A gateway with one model looks the same, so our own search must find no key either.
        if seems_keyless && self.model_keys(&row.cwd).is_empty() {
            dsh.close(&id).await?;
            return Err(acp::no_credentials("DSH has no API key for DeepSeek"));
        }
        row.id = id;
        let conversation = self.remember(row.clone());
        let (registry, gate) = (self.registry.clone(), conversation.gate.lock().await);
        let registered = async {
            self.occupy(&conversation, dsh).await?;
            blocking(move || registry.update(|rows| rows.push(row))).await
        };
        let registered = registered.await;
        if registered.is_err() {
            self.close(&conversation).await;
        }
        drop(gate);
        registered.map(|()| conversation)
    }

    /// The process in which the conversation is open, after resuming it if need be.
    pub(super) async fn open(self: &Arc<Self>, conversation: &Conversation) -> Result<Arc<Dsh>> {
        let (_gate, row) = (conversation.gate.lock().await, &conversation.row);
        if let Some(dsh) = conversation.dsh() {
            return Ok(dsh);
        }
        self.close(conversation).await;
        self.settings.check(row.permission)?;
        let dsh = self.process_for(&row.cwd, row.permission).await?;
        let began = Instant::now();
        while let Err(error) = dsh.resume(&row.id, &row.cwd).await {
            match error.code {
                "locked" if began.elapsed() < LOCK_PATIENCE => sleep(LOCK_PATIENCE / 20).await,
                "locked" => return Err(self.check_free(&row.id).err().unwrap_or_else(takeover::held_by_stranger)),
                _ => return Err(error),
            }
        }
        if let Err(error) = self.occupy(conversation, dsh.clone()).await {
            self.close(conversation).await;
            return Err(error);
        }
        self.audit("resume", &row.id, json!({ "pid": dsh.pid }));
        Ok(dsh)
    }

    async fn occupy(&self, conversation: &Conversation, dsh: Arc<Dsh>) -> Result<()> {
        let row = &conversation.row;
        {
            let mut state = conversation.state.lock();
            (state.dsh, state.last_used) = (Some(dsh.clone()), Instant::now());
        }
        if let Some(identity) = inspect::Identity::of(dsh.pid) {
            self.presence
                .hold(&row.id, &Holding { dsh: identity, profile: self.settings.profile_name().to_owned() })?;
        }
        match row.reasoning_effort.as_ref().or(self.settings.reasoning_effort.as_ref()) {
            Some(effort) => dsh.set_effort(&row.id, effort).await,
            // A model that has no such level keeps its own default.
            None => dsh.set_effort(&row.id, "max").await.or(Ok(())),
        }
    }

    /// The caller holds the gate.
    pub(super) async fn close(&self, conversation: &Conversation) {
        let Some(dsh) = conversation.state.lock().dsh.take() else { return };
        if dsh.is_alive() {
            dsh.close(&conversation.row.id).await.unwrap_or_else(super::report);
        }
        self.presence.own().let_go(&conversation.row.id);
    }

    async fn process_for(self: &Arc<Self>, cwd: &Path, permission: Permission) -> Result<Arc<Dsh>> {
        let shared = || self.pool.shared.lock().entry((cwd.to_owned(), permission)).or_default().clone();
        let slot = self.settings.shared_process.then(shared).unwrap_or_default();
        let mut slot = slot.lock().await;
        if let Some(dsh) = slot.upgrade().filter(|dsh| dsh.is_alive()) {
            return Ok(dsh);
        }
        if !cwd.is_dir() {
            return Err(Error::not_found("no-folder", "the conversation's folder is gone; put it back").at(cwd));
        }
        let (bridge, cwd) = (self.clone(), cwd.to_owned());
        let launch = blocking(move || bridge.prepare_launch(&cwd, permission)).await?;
        self.enforce_caps(1).await;
        self.start_watchdog().unwrap_or_else(super::report);
        let patience = limit(self.settings.request_timeout_ms);
        let dsh = Arc::new(Dsh::start(launch, self.clone(), patience, self.pool.running.subscribe()).await?);
        *slot = Arc::downgrade(&dsh);
        Ok(dsh)
    }

    /// A bridge with no client lands what dead ones owe, and exits. So one is started when this one is killed.
    pub(super) fn start_watchdog(&self) -> Result<()> {
        let mut running = self.pool.watchdog.lock();
        if running.is_none() {
            let (node, script) = (&self.env.runtime.executable, launch::command_script(&self.env));
            *running = Some(Watchdog::start(&[node.as_ref(), script.as_ref(), "serve".as_ref()])?);
        }
        Ok(())
    }

    pub(super) async fn keep_reaping(self: Arc<Self>) {
        loop {
            sleep(limit(self.settings.reap_interval_ms).max(limit(SHORTEST_INTERVAL_MS))).await;
            self.recover();
            for conversation in self.known() {
                let is_idle = conversation.state.lock().last_used.elapsed() > limit(self.settings.idle_ttl_ms);
                if (is_idle && !conversation.row.keep_alive) || conversation.dsh().is_none() {
                    self.reap(&conversation).await;
                }
            }
            self.enforce_caps(0).await;
        }
    }

    /// Leaves a conversation alone while anything else is happening to it.
    async fn reap(&self, conversation: &Conversation) {
        let Ok(_gate) = conversation.gate.try_lock() else { return };
        if conversation.run().is_none() && conversation.state.lock().dsh.is_some() {
            self.close(conversation).await;
            self.audit("reap", &conversation.row.id, json!({}));
        }
    }

    /// The open conversations, by the id of their process.
    pub(super) fn processes(&self) -> BTreeMap<u32, Vec<Arc<Conversation>>> {
        let mut processes = BTreeMap::<_, Vec<_>>::new();
        for conversation in self.known() {
            if let Some(dsh) = conversation.dsh() {
                processes.entry(dsh.pid).or_default().push(conversation);
            }
        }
        processes
    }

    /// Ends idle processes, least recently used first. One that is kept alive goes last, and only for its memory.
    async fn enforce_caps(&self, starting: u64) {
        let (max_live, max_bytes) = (self.settings.max_live, self.settings.max_rss_mb.saturating_mul(1 << 20));
        let is_kept = |group: &[Arc<Conversation>]| group.iter().any(|one| one.row.keep_alive);
        let size = |pid| if max_bytes == 0 { 0 } else { inspect::memory(pid) };
        let mut processes: Vec<_> = self.processes().into_iter().map(|(pid, group)| (size(pid), group)).collect();
        processes.sort_by_key(|(_, group)| (is_kept(group), group.iter().map(|one| one.state.lock().last_used).max()));
        let mut live = processes.len() as u64 + starting;
        let mut bytes: u64 = processes.iter().map(|(size, _)| size).sum();
        for (size, group) in processes {
            let is_over = (max_live > 0 && live > max_live && !is_kept(&group)) || bytes > max_bytes;
            if is_over && group.iter().all(|one| one.run().is_none()) {
                for conversation in &group {
                    self.reap(conversation).await;
                }
                (live, bytes) = (live - 1, bytes - size);
            }
        }
    }

    /// Cancels every turn, and gives DSH time to save.
    pub(super) async fn shut_down(self: &Arc<Self>) {
        const PATIENCE: Duration = Duration::from_secs(8);
        let mut releases = tokio::task::JoinSet::new();
        for conversation in self.known() {
            let bridge = self.clone();
            releases.spawn(async move { bridge.release(&conversation, true).await });
        }
        let stopped = async {
            releases.join_all().await;
            self.pool.running.closed().await;
        };
        let _ = tokio::time::timeout(PATIENCE, stopped).await;
        self.pool.watchdog.lock().take();
    }
}
