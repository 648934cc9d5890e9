//! Keeps an off mark with the native skill that it was made for, when a newer namesake takes that skill's key.

use std::path::PathBuf;
use std::sync::Arc;

use super::skill::{Group, Skill};
use super::snapshot::Snapshot;
use crate::store::marks::Marks;
use crate::sys::spelling::{PathMap, same_path};

/// A mark that stands under `from` belongs to the skill at `position`.
struct Displaced {
    from: String,
    position: usize,
}

impl Snapshot {
    /// An identical copy is no other skill, so it keeps the mark.
    fn displaced(&self, marks: &Marks) -> Vec<Displaced> {
        let is_anothers = |(key, place): &(&String, &PathBuf)| {
            marks.off.contains(*key)
                && self.get(key).is_none_or(|now| now.has_place() && !same_path(&now.found.entry, place))
        };
        let keys = PathMap::from_iter(marks.off_at.iter().filter(is_anothers).map(|(key, place)| (&**place, key)));
        if keys.is_empty() {
            return Vec::new();
        }
        let displaced = |(position, skill): (usize, &Skill)| {
            let from = keys.get(&skill.found.entry).filter(|_| !skill.duplicate)?;
            Some(Displaced { from: from.to_string(), position })
        };
        self.skills.iter().enumerate().filter_map(displaced).collect()
    }

    /// `marks`, with each off mark under the key that its skill has in this snapshot.
    pub fn rekeyed(&self, marks: &Arc<Marks>) -> Arc<Marks> {
        let (displaced, mut marks) = (self.displaced(marks), marks.clone());
        for Displaced { from, .. } in &displaced {
            Arc::make_mut(&mut marks).off.remove(from);
        }
        for Displaced { position, .. } in displaced {
            self.skills[position].switch(Arc::make_mut(&mut marks), false);
        }
        marks
    }

    /// For the snapshot of the user's skills.
    pub fn with_switches_in_place(mut self, marks: &Arc<Marks>) -> Self {
        let rekeyed = self.rekeyed(marks);
        if !Arc::ptr_eq(&rekeyed, marks) {
            self.skills.iter_mut().for_each(|skill| skill.linked = skill.in_roots() && !skill.is_in(&rekeyed.off));
        }
        self
    }
}

impl Skill {
    /// Whether only its place tells it from a namesake. Other skills have a record, or their project in their key.
    fn has_place(&self) -> bool {
        self.group == Group::Native && !self.is_local()
    }

    pub fn switch(&self, marks: &mut Marks, on: bool) {
        self.set_in(&mut marks.off, !on);
        marks.off_at.remove(&*self.key);
        if !on && self.has_place() {
            marks.off_at.insert(self.key.to_string(), self.found.entry.clone());
        }
    }
}
