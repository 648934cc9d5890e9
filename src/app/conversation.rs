//! Live conversations: where each works, and what it remembers between steps.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Instant;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::App;
use super::step::Memory;
use super::toolbox::Served;
use crate::skills::scan::Found;
use crate::skills::skill;
use crate::skills::snapshot::Snapshot;
use crate::store::contexts::Session;

/// How DSH changes the library for one conversation.
#[derive(Default, PartialEq)]
pub struct Provided {
    /// Its own, and those of other plugins.
    pub skills: Vec<(skill::Source, Arc<Found>)>,
    /// The names that its configuration keeps from the model.
    pub excluded: BTreeSet<String>,
}

#[derive(Default)]
pub struct Conversations {
    live: Mutex<HashMap<String, Arc<Conversation>>>,
    /// Most conversations have the same provided skills, and share these.
    joined: Mutex<Vec<Joined>>,
}

struct Joined {
    base: Weak<Snapshot>,
    provided: Arc<Provided>,
    snapshot: Arc<Snapshot>,
}

#[derive(Default)]
pub struct Conversation {
    pub setting: Mutex<Setting>,
    pub memory: Mutex<Memory>,
    /// For each server that it has used, when the process that answered came up.
    servers_seen: Mutex<HashMap<String, Instant>>,
}

#[derive(Clone, Default)]
pub struct Setting {
    pub project: Option<PathBuf>,
    pub provided: Arc<Provided>,
    /// The servers whose tools it has had up front.
    pub up_front: Arc<BTreeSet<String>>,
    /// The tools that it has because a message matched them.
    pub ready: Arc<BTreeSet<String>>,
    /// Its parent's difference, which holds even while it cannot be saved.
    pub inherited: Option<Arc<Session>>,
    pub last_active: Option<Instant>,
    /// It began before this process took it up.
    pub is_resumed: bool,
}

impl Conversations {
    pub fn get_or_open(&self, id: &str) -> Arc<Conversation> {
        self.live.lock().entry(id.to_owned()).or_default().clone()
    }

    pub fn close(&self, id: &str) {
        self.live.lock().remove(id);
    }

    /// The default one for a conversation that is not live.
    pub fn setting(&self, id: &str) -> Setting {
        self.live.lock().get(id).map(|conversation| conversation.setting.lock().clone()).unwrap_or_default()
    }

    pub fn projects(&self) -> BTreeSet<PathBuf> {
        self.live.lock().values().filter_map(|conversation| conversation.setting.lock().project.clone()).collect()
    }
}

impl App {
    /// Notes that a conversation is active, and where it works.
    pub fn place_conversation(&self, id: &str, cwd: Option<&str>) -> Arc<Conversation> {
        let conversation = self.conversations.get_or_open(id);
        conversation.setting.lock().last_active = Some(Instant::now());
        if let Some(cwd) = cwd {
            let project = self.project(cwd);
            let before = conversation.setting.lock().project.replace(project.clone());
            if before.as_ref() != Some(&project) {
                self.fold_old_contexts(&project);
                self.fold_old_contexts(&self.env.resolve(cwd));
            }
        }
        conversation
    }

    /// The project of `cwd`, or else that of the conversation if it is live.
    pub fn project_for(&self, id: &str, cwd: Option<&str>) -> Option<PathBuf> {
        cwd.filter(|cwd| !cwd.is_empty())
            .map(|cwd| self.project(cwd))
            .or_else(|| self.conversations.setting(id).project)
    }

    pub(super) fn joined_snapshot(&self, base: Arc<Snapshot>, provided: Arc<Provided>) -> Arc<Snapshot> {
        if *provided == Provided::default() {
            return base;
        }
        let mut joined = self.conversations.joined.lock();
        joined.retain(|joined| joined.base.strong_count() > 0);
        let is_same = |joined: &&Joined| joined.base.as_ptr() == Arc::as_ptr(&base) && joined.provided == provided;
        if let Some(same) = joined.iter().find(is_same) {
            return same.snapshot.clone();
        }
        let mut snapshot = base.with_provided(&provided.skills, &self.library.marks.get().off);
        let is_excluded = |name: &str| provided.excluded.contains(name);
        snapshot.skills.retain(|skill| !is_excluded(&skill.slug) && !is_excluded(&skill.manifest().name));
        let snapshot = Arc::new(snapshot);
        joined.push(Joined { base: Arc::downgrade(&base), provided, snapshot: snapshot.clone() });
        snapshot
    }

    /// Notes which process of a server a conversation has met, and tells whether it may have known an earlier one.
    pub fn meets_new_process(&self, id: &str, served: &Served) -> bool {
        let Some(up_since) = self.connections.up_since(&served.target.key) else { return false };
        let conversation = self.conversations.get_or_open(id);
        let seen = conversation.servers_seen.lock().insert(served.name().to_owned(), up_since);
        match seen {
            Some(seen) => seen != up_since,
            None => conversation.setting.lock().is_resumed,
        }
    }
}
