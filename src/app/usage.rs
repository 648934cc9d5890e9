//! Counts each skill's loads. A load never waits for the store: counts are saved in the background.

use std::collections::BTreeMap;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::App;
use super::offer::hour_of;
use crate::skills::skill::Skill;
use crate::store::layout::Layout;
use crate::store::marks::Usage;
use crate::store::record::Record;

pub struct Counter {
    pub record: Record<Usage>,
    unsaved: Mutex<BTreeMap<String, u64>>,
}

impl Counter {
    pub fn new(layout: &Layout) -> Self {
        Self { record: Record::new(layout.store.join("usage.json")), unsaved: Mutex::default() }
    }
}

impl App {
    pub fn count_load(&self, skill: &Skill) {
        *self.usage.unsaved.lock().entry(skill.key.to_string()).or_default() += 1;
        self.nudge();
    }

    pub fn save_usage(&self) {
        let unsaved = std::mem::take(&mut *self.usage.unsaved.lock());
        if unsaved.is_empty() || self.usage.record.strict().is_err() {
            return;
        }
        let add = |usage: &mut Usage| {
            for (key, count) in unsaved {
                usage.last_loaded.insert(key.clone(), hour_of(SystemTime::now()));
                let loads = usage.loads.entry(key).or_default();
                *loads = loads.saturating_add(count);
            }
            Ok(())
        };
        if let Err(problem) = self.lock().and_then(|lock| self.usage.record.update(&lock, add)) {
            self.report(problem);
        }
    }
}
