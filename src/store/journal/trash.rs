//! A deleted file or folder waits as `trash/<id>/files`, beside a label that says where it was.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Journal, disk, names_in, read_json};
use crate::error::{Error, Result};
use crate::sys::links;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrashItem {
    pub id: String,
    /// Where it was.
    pub path: PathBuf,
    pub deleted_at: Timestamp,
    pub note: Value,
}

impl Journal {
    pub fn trash_folder(&self) -> PathBuf {
        self.store.join("trash")
    }

    pub(super) fn trash_label(&self, id: &str) -> PathBuf {
        self.trash_folder().join(id).join("label.json")
    }

    pub fn trashed_files(&self, item: &TrashItem) -> PathBuf {
        self.trash_folder().join(&item.id).join("files")
    }

    pub fn trash_item(&self, id: &str) -> Result<TrashItem> {
        let well_formed = id.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        if !well_formed || !links::occupied(&self.trash_label(id)) {
            return Err(Error::not_found("not-in-trash", format!("the trash holds nothing with the id `{id}`")));
        }
        Ok(TrashItem { id: id.to_owned(), ..read_json(&self.trash_label(id))? })
    }

    /// Newest first. A folder whose label cannot be read is neither listed nor ever emptied.
    pub fn trash(&self) -> Result<Vec<TrashItem>> {
        let mut items: Vec<_> = names_in(&self.trash_folder())?.iter().flat_map(|id| self.trash_item(id)).collect();
        items.sort_by_key(|item| std::cmp::Reverse(item.deleted_at));
        Ok(items)
    }

    /// The one thing that cannot be undone. The caller holds the store's lock.
    pub fn erase(&self, item: &TrashItem) -> Result<()> {
        // Renamed first, so that half an item is never restored.
        let erasing = self.trash_folder().join(".erasing");
        disk::remove_tree(&erasing)?;
        disk::rename(&self.trash_folder().join(&item.id), &erasing)?;
        Ok(disk::remove_tree(&erasing)?)
    }
}
