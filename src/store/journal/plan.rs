//! What a caller asks for. A plan is also its own preview, so contents and values are never serialized.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::entries::{Edit, Key};

/// Steps run in order, then the edits. Missing parent folders are made, and nothing in the way is overwritten.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Plan {
    /// A stable word for the history, such as `adopt`.
    pub action: String,
    /// Names of what it concerns, for the history.
    pub subjects: Vec<String>,
    pub steps: Vec<Step>,
    #[serde(skip)]
    pub(super) records: Vec<(RecordFile, Vec<Edit>)>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum Step {
    /// Works across file systems. Links inside keep reaching what they reached.
    Move { from: PathBuf, to: PathBuf },
    /// Copies `from` as it is before the plan runs. Undo refuses once the copy has changed.
    Copy { from: PathBuf, to: PathBuf },
    /// Does nothing if that very link is there.
    Link { path: PathBuf, target: PathBuf },
    /// Does nothing if nothing is there, and refuses anything but a link to `target`.
    Unlink { path: PathBuf, target: PathBuf },
    /// A new file is private. An existing one keeps its mode, and a link is written through.
    Write {
        path: PathBuf,
        #[serde(skip)]
        contents: Vec<u8>,
    },
    /// Does nothing unless the folder is empty.
    RemoveEmptyFolder { path: PathBuf },
    /// `note` stays with the item, for whoever restores it.
    Trash {
        path: PathBuf,
        #[serde(skip)]
        note: Value,
    },
    /// Takes an item out of the trash.
    Restore { id: String, to: PathBuf },
}

/// A JSON file of ours that also changes outside the journal, so that undo must touch only its own entries.
#[derive(Clone)]
pub struct RecordFile {
    pub path: PathBuf,
    /// What a missing file starts as.
    pub blank: Value,
}

impl Plan {
    pub fn new(action: &str) -> Self {
        Self { action: action.to_owned(), ..Self::default() }
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// Sets, or with `None` removes, the row whose `field` is `id` in the list at the keys `at`.
    pub fn set_row(&mut self, file: &RecordFile, at: &[&str], field: &str, id: &str, row: Option<Value>) {
        self.edit(file, Edit::new(at, Key::Row { field: field.to_owned(), id: id.to_owned() }, row));
    }

    /// Adds a string to, or removes it from, the list at the keys `at`.
    pub fn set_member(&mut self, file: &RecordFile, at: &[&str], member: &str, present: bool) {
        self.edit(file, Edit::new(at, Key::Member(member.to_owned()), present.then(|| member.into())));
    }

    /// Sets, or with `None` removes, a field of the object at the keys `at`.
    pub fn set_field(&mut self, file: &RecordFile, at: &[&str], name: &str, value: Option<Value>) {
        self.edit(file, Edit::new(at, Key::Field(name.to_owned()), value));
    }

    /// Edits the entries in which two states of the object at `at` differ. Lists of strings count as sets.
    /// `updatedAt` is left alone: every later write changes it, and undo would then refuse.
    pub fn set_difference(&mut self, file: &RecordFile, at: &[&str], before: &Value, after: &Value) {
        let names: BTreeSet<&String> =
            [before, after].into_iter().flat_map(Value::as_object).flat_map(Map::keys).collect();
        for name in names.into_iter().filter(|&name| name != "updatedAt" && before[name] != after[name]) {
            let (old, new, inside) = (&before[name], &after[name], [at, &[name]].concat());
            match (strings(old), strings(new)) {
                _ if new.is_object() => self.set_difference(file, &inside, old, new),
                (Some(old), Some(new)) => {
                    for member in old.symmetric_difference(&new) {
                        self.set_member(file, &inside, member, new.contains(member));
                    }
                }
                _ => self.set_field(file, at, name, after.get(name).cloned()),
            }
        }
    }

    /// Adds another plan's steps and edits after this one's.
    pub fn append(&mut self, other: Self) {
        self.steps.extend(other.steps);
        for (file, edits) in other.records {
            edits.into_iter().for_each(|edit| self.edit(&file, edit));
        }
    }

    fn edit(&mut self, file: &RecordFile, edit: Edit) {
        match self.records.iter_mut().find(|(known, _)| known.path == file.path) {
            Some((_, edits)) => edits.push(edit),
            None => self.records.push((file.clone(), vec![edit])),
        }
    }
}

fn strings(list: &Value) -> Option<BTreeSet<&str>> {
    if list.is_null() { Some(BTreeSet::new()) } else { list.as_array()?.iter().map(Value::as_str).collect() }
}
