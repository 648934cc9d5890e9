//! The background thread that follows the disk, announces changes and keeps the search index ready.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::App;
use super::events::Event;
use super::outage::Outage;
use crate::error::{self, Error, Result};
use crate::sys::files::Stamp;
use crate::sys::memory;
use crate::sys::watch::{Change, Watcher};

const TICK: Duration = Duration::from_millis(200);
/// Some mounts send no events, so every file is also compared now and then: after a rest this many
/// times as long as the comparison took. That is every tick for a small library.
const REST_WHILE_WATCHED: u32 = 300;
const REST_WHILE_UNWATCHED: u32 = 15;
/// Before the system is asked again for what it refused.
const RETRY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Follower {
    thread: OnceLock<Thread>,
    closed: AtomicBool,
}

impl App {
    /// Follows the disk until `close`.
    pub fn follow(self: &Arc<Self>) -> Result<()> {
        let app = self.clone();
        let handle = thread::Builder::new().name("dsh-smc".to_owned()).spawn(move || {
            let mut state = State::new(&app);
            while !app.follower.closed.load(Ordering::Relaxed) {
                if let Err(problem) = error::catch_panic(|| state.tick(&app)) {
                    app.report(problem);
                }
                thread::park_timeout(TICK);
            }
            if !state.outage.is_store_gone(&app) {
                app.save_usage();
            }
        })?;
        let _ = self.follower.thread.set(handle.thread().clone());
        Ok(())
    }

    /// Announces our own writes now rather than at the next tick.
    pub fn nudge(&self) {
        self.follower.thread.get().inspect(|thread| thread.unpark());
    }

    pub fn close(&self) {
        self.follower.closed.store(true, Ordering::Relaxed);
        self.events.clear();
        self.nudge();
    }
}

struct State {
    watcher: Watcher,
    generation: Option<u64>,
    records: BTreeMap<String, Stamp>,
    toolboxes: Vec<u64>,
    broken: Vec<Error>,
    outage: Outage,
    next_comparison: Instant,
    next_watch: Instant,
    next_recovery: Instant,
}

impl State {
    fn new(app: &Arc<App>) -> Self {
        let weak = Arc::downgrade(app);
        let watcher = Watcher::new(move |change| match (weak.upgrade(), change) {
            (Some(app), Change::Paths(paths)) => app.library.suspect(paths),
            (Some(app), Change::Unknown) => app.library.suspect_everything(),
            (None, _) => {}
        });
        Self {
            watcher,
            generation: None,
            records: BTreeMap::new(),
            toolboxes: Vec::new(),
            broken: Vec::new(),
            outage: Outage::new(&app.layout),
            next_comparison: Instant::now(),
            next_watch: Instant::now(),
            next_recovery: Instant::now(),
        }
    }

    fn tick(&mut self, app: &App) -> Result<()> {
        app.start();
        // What is written in the background would begin a new store in the way of the one that went.
        let may_write = !self.outage.is_store_gone(app);
        if may_write {
            self.recover(app);
            app.save_usage();
        }
        self.announce_records(app);
        app.follow_fallback();
        if self.generation.is_none() && !app.settings.get().enabled {
            return Ok(());
        }
        let is_first = self.generation.is_none();
        let generation = Some(self.compare(app));
        let changed = std::mem::replace(&mut self.generation, generation) != generation;
        if changed {
            app.events.changed("skills");
        }
        let toolboxes: Vec<u64> = app.live_toolboxes().iter().map(|toolbox| toolbox.digest).collect();
        let tools_changed = self.toolboxes != toolboxes;
        if tools_changed {
            self.toolboxes = toolboxes;
            app.events.changed("connections");
        }
        if (changed || tools_changed) && may_write {
            app.prepare_search();
        }
        if self.watcher.forget_lost() || changed || (!self.watcher.is_complete() && Instant::now() > self.next_watch) {
            self.next_watch = Instant::now() + RETRY;
            // A change between the scan and the start of the watch would otherwise be missed.
            app.library.suspect(self.watcher.watch(app.library.folders()));
        }
        if is_first {
            memory::release();
        }
        Ok(())
    }

    /// Until its change is reverted, a process that was killed may leave a skill out of reach.
    fn recover(&mut self, app: &App) {
        if Instant::now() >= self.next_recovery
            && let Err(problem) = app.recover()
        {
            self.next_recovery = Instant::now() + RETRY;
            app.report(problem);
        }
    }

    fn compare(&mut self, app: &App) -> u64 {
        let started = Instant::now();
        if started < self.next_comparison {
            return app.library.generation();
        }
        app.library.suspect_everything();
        let generation = app.library.generation();
        // A pass that found something also read it, and says nothing about what a comparison costs.
        if Some(generation) == self.generation {
            let rest = if self.watcher.is_complete() { REST_WHILE_WATCHED } else { REST_WHILE_UNWATCHED };
            self.next_comparison = started + started.elapsed() * rest;
        }
        generation
    }

    fn announce_records(&mut self, app: &App) {
        let records = record_stamps(&app.layout.store);
        let gone = self.records.keys().filter(|name| !records.contains_key(*name));
        let written = records.iter().filter(|(name, stamp)| self.records.get(*name) != Some(stamp));
        written.map(|(name, _)| name).chain(gone).for_each(|name| app.events.changed(name));
        if self.generation.is_some() && records != self.records {
            app.forget_refused_writes();
        }
        self.records = records;

        let broken = app.broken_records();
        for problem in broken.iter().filter(|problem| !self.broken.contains(problem)) {
            app.events.emit(Event::Problem { text: problem.to_string() });
        }
        self.broken = broken;
    }
}

fn record_stamps(store: &Path) -> BTreeMap<String, Stamp> {
    let stamped = |entry: std::fs::DirEntry| {
        Some((entry.file_name().to_str()?.strip_suffix(".json")?.to_owned(), Stamp::of(&entry.path())?))
    };
    std::fs::read_dir(store).into_iter().flatten().flatten().filter_map(stamped).collect()
}
