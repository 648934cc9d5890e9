//! Says when the store goes away, and takes back what was said of an outage once it is over.

use std::time::SystemTime;

use super::App;
use super::manage::relocate::store_gone;
use crate::store::layout::Layout;
use crate::store::lock::Lock;

pub struct Outage {
    had_store: bool,
    missing_since: Option<SystemTime>,
}

impl Outage {
    pub fn new(layout: &Layout) -> Self {
        Self { had_store: layout.has_had_store(), missing_since: None }
    }

    /// False before there ever was one.
    pub fn is_store_gone(&mut self, app: &App) -> bool {
        let store = &app.layout.store;
        let is_there = store.is_dir();
        if !is_there && self.missing_since.is_none() {
            self.missing_since = Some(SystemTime::now());
            if self.had_store {
                app.report(store_gone(&app.layout));
            }
        }
        // A store that was begun since is not the one that went.
        if let Some(since) = self.missing_since.take_if(|_| is_there)
            && Lock::first_taken(store).is_some_and(|begun| begun < since)
        {
            app.reported.lock().retain(|problem| *problem != store_gone(&app.layout));
        }
        self.had_store |= is_there;
        self.had_store && !is_there
    }
}

impl App {
    /// For when a write to the store has gone through.
    pub(super) fn forget_refused_writes(&self) {
        let store = self.layout.store.to_string_lossy();
        let mut reported = self.reported.lock();
        reported.retain(|problem| {
            !matches!(problem.code, "denied" | "disk-full" | "busy" | "in-use")
                || !problem.to_string().contains(&*store)
        });
    }
}
