//! The open library: its records, snapshots and events, and the work that spans features.

mod called;
pub mod clients;
pub mod clis;
pub mod connections;
mod contents;
pub mod conversation;
pub mod doctor;
pub mod equipment;
pub mod events;
pub mod finder;
mod follow;
pub mod install;
pub mod manage;
pub mod offer;
mod outage;
pub mod parts;
pub mod selection;
pub mod servers;
pub mod step;
mod suggest;
pub mod tool_selection;
pub mod toolbox;
pub mod usage;

use std::path::PathBuf;
use std::sync::{Arc, Once};

use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::skills::library::Library;
use crate::skills::skill::Skill;
use crate::skills::snapshot::Snapshot;
use crate::store::contexts::Contexts;
use crate::store::layout::{self, Environment, Layout};
use crate::store::record::Record;
use crate::store::settings::Settings;

pub struct App {
    pub env: Environment,
    pub layout: Layout,
    pub library: Library,
    pub contexts: Record<Contexts>,
    pub settings: Record<Settings>,
    pub usage: usage::Counter,
    pub servers: servers::State,
    pub clis: clis::State,
    pub connections: connections::Connections,
    pub toolboxes: toolbox::Toolboxes,
    pub finder: finder::Finder,
    pub conversations: conversation::Conversations,
    pub parts: parts::Parts,
    pub events: events::Events,
    follower: follow::Follower,
    moves_store: bool,
    started: Once,
    reported: Mutex<Vec<Error>>,
}

impl App {
    /// Uses the store where it is. Writes nothing; `start` may, once.
    pub fn open(env: Environment) -> Arc<Self> {
        Self::with_layout(Layout::new(&env), env, false)
    }

    /// For the plugin inside DSH, whose `start` alone moves the store. Reads one link.
    pub fn open_in_dsh(env: Environment) -> Arc<Self> {
        let moves_store = !env.vars.contains_key(layout::BRIDGED_VARIABLE);
        Self::with_layout(Layout::new(&env), env, moves_store)
    }

    fn with_layout(layout: Layout, env: Environment, moves_store: bool) -> Arc<Self> {
        Arc::new(Self {
            library: Library::new(&layout),
            contexts: Record::new(layout.store.join("contexts.json")),
            settings: Record::new(layout.store.join("settings.json")),
            usage: usage::Counter::new(&layout),
            servers: servers::State::new(&layout),
            clis: clis::State::new(&layout),
            connections: connections::Connections::new(&layout),
            toolboxes: toolbox::Toolboxes::default(),
            finder: finder::Finder::new(&layout),
            conversations: conversation::Conversations::default(),
            parts: parts::Parts::new(&layout),
            events: events::Events::default(),
            follower: follow::Follower::default(),
            moves_store,
            started: Once::new(),
            reported: Mutex::default(),
            env,
            layout,
        })
    }

    /// Runs before the first operation.
    pub fn start(&self) {
        self.started.call_once_force(|_| manage::on_start(self));
    }

    /// ISO 8601 with milliseconds, so that times compare as text.
    pub fn now(&self) -> String {
        format!("{:.3}", jiff::Timestamp::now())
    }

    pub fn project(&self, cwd: &str) -> PathBuf {
        layout::project_of(&self.env.resolve(cwd)).to_owned()
    }

    /// The library as seen from `cwd`; without one, the user's skills alone.
    pub fn snapshot(&self, cwd: Option<&str>) -> Arc<Snapshot> {
        self.library.snapshot(cwd.filter(|cwd| !cwd.is_empty()).map(|cwd| self.project(cwd)).as_deref())
    }

    /// The skill that `pick` finds in `snapshot` or else in any open workspace, for callers that name none.
    pub fn locate(&self, snapshot: &Snapshot, pick: impl Fn(&Snapshot) -> Option<&Skill>) -> Option<Skill> {
        pick(snapshot).cloned().or_else(|| self.library.snapshots().iter().find_map(|other| pick(other).cloned()))
    }

    pub fn skill(&self, snapshot: &Snapshot, slug: &str) -> Result<Skill> {
        self.locate(snapshot, |snapshot| snapshot.find(slug))
            .ok_or_else(|| Error::not_found("unknown-skill", format!("there is no skill {slug:?}")))
    }

    /// Keeps a failure of background work, which has no caller to tell, for `problems`.
    pub fn report(&self, problem: Error) {
        const KEPT: usize = 50;
        let mut reported = self.reported.lock();
        if !reported.contains(&problem) {
            reported.truncate(KEPT - 1);
            reported.insert(0, problem.clone());
            self.events.emit(events::Event::Problem { text: problem.to_string() });
        }
    }

    /// What is wrong with the store, and what went wrong in the background.
    pub fn problems(&self) -> Vec<Error> {
        let mut problems = self.broken_records();
        let reported: Vec<Error> = self.reported.lock().iter().filter(|p| !problems.contains(p)).cloned().collect();
        problems.extend(reported);
        problems
    }

    fn broken_records(&self) -> Vec<Error> {
        let records = [
            self.settings.strict().err(),
            self.contexts.strict().err(),
            self.library.marks.strict().err(),
            self.library.registry.strict().err(),
            self.usage.record.strict().err(),
        ];
        records.into_iter().flatten().chain(self.servers.broken_records()).chain(self.clis.broken_records()).collect()
    }
}
