//! The changes that were applied: one folder each under `history/`, named by an id that grows with time.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::forecast::rebase;
use super::{Journal, Plan, Step, disk, names_in, read_json, to_json};
use crate::error::Result;
use crate::limits::KEPT_CHANGES;
use crate::sys::links;

/// Ids are times in milliseconds. In a folder that the store shares, `history/2024` is the user's.
const FIRST_ID: u64 = 1_000_000_000_000;
pub(super) const KEPT_SUBJECTS: usize = 20;
pub(super) const SUMMARY: &str = "change.json";
pub(super) const OPERATIONS: &str = "operations.json";
pub(super) const PENDING: &str = ".pending";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub id: String,
    pub action: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The first few of the `count` things that it concerned.
    pub subjects: Vec<String>,
    pub count: usize,
    /// The change that this one undid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    pub undone: bool,
    /// Where it moved, linked or wrote files, records aside. Known only to whoever has just applied it.
    #[serde(skip)]
    pub places: Vec<PathBuf>,
}

/// The ids in `history/`, oldest first.
pub(super) struct Listing {
    pub applied: Vec<u64>,
    pub pending: Vec<u64>,
}

impl Listing {
    pub fn next_id(&self, now: Timestamp) -> String {
        let after_last = self.applied.last().map_or(FIRST_ID, |last| last.saturating_add(1));
        after_last.max(now.as_millisecond().unsigned_abs()).to_string()
    }
}

impl Journal {
    pub(super) fn history_folder(&self) -> PathBuf {
        self.store.join("history")
    }

    pub(super) fn folder(&self, id: &str) -> PathBuf {
        self.history_folder().join(id)
    }

    pub(super) fn listing(&self) -> Result<Listing> {
        let names = names_in(&self.history_folder())?;
        let pending: Vec<u64> = names.iter().filter_map(|name| name.strip_suffix(PENDING)?.parse().ok()).collect();
        let mut applied: Vec<u64> = names.iter().flat_map(|name| name.parse()).collect();
        applied.retain(|id| *id >= FIRST_ID && !pending.contains(id));
        applied.sort_unstable();
        Ok(Listing { applied, pending })
    }

    /// Newest first.
    pub fn history(&self) -> Result<Vec<Change>> {
        let mut undone = HashSet::new();
        let mut changes = Vec::new();
        for id in self.listing()?.applied.iter().rev().map(u64::to_string) {
            // Readers take no lock, so a change may be pruned under us.
            let Ok(change) = read_json::<Change>(&self.folder(&id).join(SUMMARY)) else { continue };
            let change = Change { undone: undone.contains(&id), id, ..change };
            undone.extend(change.undoes.clone().filter(|_| !change.undone));
            changes.push(change);
        }
        Ok(changes)
    }

    /// Has the history follow the store to `new`, and name the paths there. A damaged change stays behind.
    pub fn plan_move(&self, plan: &mut Plan, new: &Path) -> Result<()> {
        for id in self.listing()?.applied.iter().map(u64::to_string) {
            let (from, to) = (self.folder(&id), Self::new(new).folder(&id));
            let is_free = !links::occupied(&to) || links::real_place(&to) == links::real_place(&from);
            if let Some(mut operations) = read_json(&from.join(OPERATIONS)).ok().filter(|_| is_free) {
                rebase_all(&mut operations, &self.store, new);
                plan.push(Step::Move { from, to: to.clone() });
                plan.push(Step::Write { path: to.join(OPERATIONS), contents: to_json(&operations)? });
            }
        }
        Ok(())
    }

    /// For a store that is being given up. The folder stays if it also holds files of the user's.
    pub fn forget_history(&self) -> Result<()> {
        self.listing()?.applied.iter().try_for_each(|id| self.forget(&id.to_string()))?;
        let _ = std::fs::remove_dir(self.history_folder());
        Ok(())
    }

    /// Makes room for one more. What cannot be removed now is tried again next time.
    pub(super) fn prune(&self, listing: &Listing) {
        for id in listing.applied.iter().rev().skip(KEPT_CHANGES - 1) {
            let _ = self.forget(&id.to_string());
        }
    }

    /// The summary and the operations go first, so that nothing ever runs against half a folder.
    pub(super) fn forget(&self, id: &str) -> Result<()> {
        let folder = self.folder(id);
        Ok([folder.join(SUMMARY), folder.join(OPERATIONS), folder]
            .iter()
            .try_for_each(|path| disk::remove_tree(path))?)
    }
}

fn rebase_all(value: &mut Value, old: &Path, new: &Path) {
    match value {
        Value::String(text) => *text = rebase(Path::new(text), old, new).to_string_lossy().into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| rebase_all(item, old, new)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rebase_all(field, old, new)),
        _ => {}
    }
}
