//! Gives each snapshot its search index, derived from the last one so that only changed skills are read.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::App;
use crate::search::{Document, Index};
use crate::skills::manifest;
use crate::skills::skill::Skill;
use crate::skills::snapshot::Snapshot;

#[derive(Default)]
pub struct Finder {
    /// The newest comes last.
    indexes: Mutex<Vec<(Weak<Snapshot>, Index)>>,
}

impl Finder {
    /// Positions in it are those of `snapshot.skills`.
    pub fn index(&self, snapshot: &Arc<Snapshot>) -> Index {
        index_of(&mut self.indexes.lock(), snapshot)
    }

    /// `None` if another thread is still building after `patience`.
    pub fn index_within(&self, snapshot: &Arc<Snapshot>, patience: Duration) -> Option<Index> {
        Some(index_of(&mut *self.indexes.try_lock_for(patience)?, snapshot))
    }
}

fn index_of(indexes: &mut Vec<(Weak<Snapshot>, Index)>, snapshot: &Arc<Snapshot>) -> Index {
    if let Some((_, index)) = indexes.iter().find(|(of, _)| of.as_ptr() == Arc::as_ptr(snapshot)) {
        return index.clone();
    }
    let id = |skill: &Skill| xxh3_64_with_seed(skill.slug.as_bytes(), skill.manifest().digest);
    let ids: Vec<u64> = snapshot.skills.iter().map(id).collect();
    let base = indexes.last().map(|(_, index)| index.clone()).unwrap_or_default();
    let index = base.with(&ids, |position| document(&snapshot.skills[position]));
    indexes.retain(|(of, _)| of.strong_count() > 0);
    indexes.push((Arc::downgrade(snapshot), index.clone()));
    index
}

fn document(skill: &Skill) -> Document {
    let manifest = skill.manifest();
    // A file that has just become unreadable is still found by its name; the next scan reports it.
    let body = skill.found.stamp.and_then(|_| manifest::read_body(&skill.found.file()).ok());
    Document {
        name: skill.slug.to_string(),
        aliases: (manifest.name != *skill.slug).then(|| manifest.name.clone()).into_iter().collect(),
        description: [&*manifest.description, manifest.when_to_use.as_deref().unwrap_or_default()].join("\n"),
        body: body.unwrap_or_default(),
    }
}

impl App {
    /// Builds ahead of need, so that no prompt waits for it.
    pub fn prepare_search(&self) {
        for snapshot in self.library.snapshots() {
            self.finder.index(&snapshot);
        }
    }
}
