//! Who holds a conversation's write lock, and getting it from another bridge.
//!
//! The lock is DSH's own, and only its holder's death or consent frees it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;
use tokio::time::sleep;

use super::Bridge;
use super::conversation::Conversation;
use super::presence::Folder;
use super::settings::limit;
use crate::error::{Error, Result};

const BEAT: Duration = Duration::from_millis(250);
/// How long the holder gets to hand over before its process is ended.
const HANDOVER: Duration = Duration::from_secs(3);

pub const WEB_UI_WARNING: &str = "No bridge has this conversation open. If DSH's web UI or desktop app opens it now, \
                                  it keeps the write lock until it is restarted. Follow it with dsh_read instead.";

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LockHolder {
    #[serde(rename = "self")]
    This,
    LiveMcp,
    StaleMcp,
    /// No bridge: the lock is free, or the web UI has it.
    None,
}

pub fn held_by_stranger() -> Error {
    let message = "a DSH that no bridge started has this conversation open, most likely the web UI or the desktop \
                   app, which keeps the lock for good and is never ended from here. Restart it, or begin another \
                   conversation with dsh_start";
    Error::conflict("locked", message)
}

impl Bridge {
    pub(super) fn lock_holder(&self, id: &str) -> LockHolder {
        if self.in_memory(id).is_some_and(|conversation| conversation.dsh().is_some()) {
            return LockHolder::This;
        }
        match self.presence.holder(id) {
            Some(other) if other.silence() > limit(self.settings.lock_stale_ms) => LockHolder::StaleMcp,
            Some(_) => LockHolder::LiveMcp,
            None => LockHolder::None,
        }
    }

    pub(super) fn check_free(&self, id: &str) -> Result<()> {
        let message = match self.lock_holder(id) {
            LockHolder::This | LockHolder::None => return Ok(()),
            LockHolder::LiveMcp => {
                "another client's bridge has this conversation open. Call dsh_release there, or dsh_takeover with force"
            }
            LockHolder::StaleMcp => "a bridge that no longer answers has this conversation open. Call dsh_takeover",
        };
        Err(Error::conflict("locked", message))
    }

    /// Gives the id of the process that had to be ended, if one did.
    pub(super) async fn take_over(self: &Arc<Self>, conversation: &Conversation, force: bool) -> Result<Option<u32>> {
        let (id, mut killed) = (&conversation.row.id, None);
        self.settings.check(conversation.row.permission)?;
        if !force && self.lock_holder(id) == LockHolder::LiveMcp {
            self.check_free(id)?;
        }
        if let Some(other) = self.presence.holder(id) {
            other.ask_for(id)?;
            let asked = Instant::now();
            while self.presence.holder(id).is_some() && asked.elapsed() < HANDOVER {
                sleep(BEAT / 5).await;
            }
            other.withdraw(id);
            if self.presence.holder(id).as_ref() == Some(&other) {
                killed = self.end_holder(&other, id, force)?;
            }
        }
        self.recover();
        self.open(conversation).await?;
        self.audit("takeover", id, json!({ "force": force, "killed_pid": killed }));
        Ok(killed)
    }

    /// Ends only the very process that a bridge recorded as its own, and only if it still runs as a bridge starts it.
    fn end_holder(&self, other: &Folder, id: &str, force: bool) -> Result<Option<u32>> {
        let Some(holding) = other.holding(id) else { return other.abandon(id, &self.runs).map(|()| None) };
        let sharing = other.sharing(&holding);
        if !force && sharing.len() > 1 {
            let message = format!("its process serves {}. Pass force to end it for all of them", sharing.join(", "));
            return Err(Error::conflict("shared-process", message));
        }
        let killed = holding.dsh.kill_if_running(&["--profile", &holding.profile, "--patch"]);
        if !killed && holding.dsh.is_running() {
            let message = format!("process {} cannot be shown to be a bridge's, so it is left alone", holding.dsh.pid);
            return Err(Error::conflict("not-ours", message));
        }
        sharing.iter().try_for_each(|id| other.abandon(id, &self.runs))?;
        Ok(killed.then_some(holding.dsh.pid))
    }

    /// Shows other bridges that this one answers, and hands over what they ask for.
    pub(super) async fn keep_answering(self: Arc<Self>) {
        loop {
            sleep(BEAT).await;
            let known = self.known();
            if !known.iter().any(|conversation| conversation.is_held()) {
                continue;
            }
            self.presence.beat();
            let wanted = self.presence.own().wanted();
            for conversation in known.into_iter().filter(|conversation| wanted.contains(&conversation.row.id)) {
                self.presence.own().withdraw(&conversation.row.id);
                let bridge = self.clone();
                tokio::spawn(async move { bridge.release(&conversation, true).await });
            }
        }
    }
}
