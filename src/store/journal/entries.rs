//! Edits to single entries of a JSON record, which can be undone whatever happened to the other entries.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json_tree::{Children, Node};
use super::plan::RecordFile;
use super::refusal;
use crate::error::{Error, Result};
use crate::formats::json;
use crate::store::typed;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Key {
    Row {
        field: String,
        id: String,
    },
    Member(String),
    Field(String),
    /// A list or object that was made to hold an entry. It stays if it has since gained others.
    Holder(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Edit {
    at: Vec<String>,
    key: Key,
    before: Option<Value>,
    after: Option<Value>,
    /// Where the entry stood, so that undo puts it back in its place.
    position: Option<usize>,
}

impl Edit {
    pub fn new(at: &[&str], key: Key, after: Option<Value>) -> Self {
        Self { at: at.iter().map(|&name| name.to_owned()).collect(), key, before: None, after, position: None }
    }
}

/// The edits of one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Edits {
    pub path: PathBuf,
    blank: Value,
    edits: Vec<Edit>,
    existed: bool,
    /// Undoing the edits that made the file removes it, unless it has since gained other entries.
    remove_if_blank: bool,
}

/// What edits come to, on the file as it is now.
pub struct Edited {
    /// Those that change something.
    pub effective: Edits,
    /// `None` when the file is to go.
    pub text: Option<Vec<u8>>,
}

impl Edits {
    /// Of several edits to one entry, the last counts.
    pub fn new(file: &RecordFile, edits: &[Edit]) -> Self {
        let mut seen = HashSet::new();
        let mut edits: Vec<_> = edits.iter().rev().filter(|edit| seen.insert((&edit.at, &edit.key))).cloned().collect();
        edits.reverse();
        Self { path: file.path.clone(), blank: file.blank.clone(), edits, existed: true, remove_if_blank: false }
    }

    pub fn inverse(&self) -> Self {
        let swap = |edit: &Edit| Edit { before: edit.after.clone(), after: edit.before.clone(), ..edit.clone() };
        self.with(self.edits.iter().rev().map(swap).collect(), true, !self.existed)
    }

    fn with(&self, edits: Vec<Edit>, existed: bool, remove_if_blank: bool) -> Self {
        Self { path: self.path.clone(), blank: self.blank.clone(), edits, existed, remove_if_blank }
    }

    /// Works on the text in `source`; `None` when nothing would change.
    /// With `guarded`, an entry that is neither as before nor as after is refused.
    pub fn work_out(&self, source: Option<&Path>, guarded: bool) -> Result<Option<Edited>> {
        let (old, mut plain) = (source.map(typed::read).transpose()?, None);
        let unreadable = |error| typed::broken(&self.path, &error);
        let mut root = match &old {
            Some(text) => typed::parse(&self.path, text, &mut plain, Node::parse_object)?,
            None => Node::New(self.blank.clone()),
        };
        let mut effective = Vec::new();
        for edit in &self.edits {
            apply(&mut root, edit, guarded, &mut effective).map_err(|error| error.at(&self.path))?;
        }
        if effective.is_empty() {
            return Ok(None);
        }
        let mut text = serde_json::to_string_pretty(&root).map_err(unreadable)?;
        text += old.as_ref().map_or("\n", |old| &old[old.trim_end().len()..]);
        let is_blank = self.remove_if_blank && root.to_value().map_err(unreadable)? == self.blank;
        let (text, gone) = match plain.and(old.as_ref()) {
            Some(typed) => (json::with_comments_of(typed, text), false),
            None => (text, is_blank),
        };
        let effective = self.with(effective, old.is_some(), self.remove_if_blank);
        Ok(Some(Edited { effective, text: (!gone).then_some(text.into_bytes()) }))
    }
}

fn apply(root: &mut Node, edit: &Edit, guarded: bool, effective: &mut Vec<Edit>) -> Result<()> {
    let Some(entries) = descend(root, edit, effective)? else { return Ok(()) };
    let (Key::Row { id, .. } | Key::Member(id) | Key::Field(id) | Key::Holder(id)) = &edit.key;
    let (found, before) = entries.get(id).map(|(position, node)| (position, node.to_value())).unzip();
    let before = before.transpose().map_err(|_| misshapen(edit))?;
    if before == edit.after {
        return Ok(());
    }
    if guarded && before != edit.before {
        return if matches!(edit.key, Key::Holder(_)) { Ok(()) } else { Err(refusal::entry_changed(id)) };
    }
    entries.set(id, edit.after.clone(), edit.position);
    effective.push(Edit { before, position: found, ..edit.clone() });
    Ok(())
}

/// The entries among which `edit` belongs. Missing holders are made, unless the edit is a removal.
fn descend<'n, 'a>(
    mut node: &'n mut Node<'a>,
    edit: &Edit,
    effective: &mut Vec<Edit>,
) -> Result<Option<&'n mut Children<'a>>> {
    let in_list = matches!(edit.key, Key::Row { .. } | Key::Member(_));
    for (depth, name) in edit.at.iter().enumerate() {
        let fields = node.fields().ok_or_else(|| misshapen(edit))?;
        if fields.get(name).is_none() {
            if edit.after.is_none() {
                return Ok(None);
            }
            let holder = if in_list && depth + 1 == edit.at.len() { json!([]) } else { json!({}) };
            fields.set(name, Some(holder.clone()), None);
            let (at, key) = (edit.at[..depth].to_vec(), Key::Holder(name.clone()));
            effective.push(Edit { at, key, before: None, after: Some(holder), position: None });
        }
        node = fields.get(name).ok_or_else(|| misshapen(edit))?.1;
    }
    let entries = match &edit.key {
        Key::Row { field, .. } => node.items(Some(field)),
        Key::Member(_) => node.items(None),
        Key::Field(_) | Key::Holder(_) => node.fields(),
    };
    entries.map(Some).ok_or_else(|| misshapen(edit))
}

fn misshapen(edit: &Edit) -> Error {
    Error::conflict("broken-record", format!("`{}` has the wrong shape, so the file was left alone", edit.at.join(".")))
}
