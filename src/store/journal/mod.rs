//! Every change to files is planned, journalled, then applied, and can be undone.
//!
//! A [`Plan`] of steps is compiled to operations that each have an inverse. A failure or a crash runs the inverses of
//! those that were done; an undo is a new change made of all the inverses. Whoever applies, undoes, recovers or erases
//! holds the store's lock.

mod compile;
mod disk;
mod entries;
mod forecast;
mod history;
mod json_tree;
mod op;
mod plan;
pub mod refusal;
mod relink;
mod run;
#[cfg(test)]
pub(crate) mod tests;
mod trash;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::compile::Compiler;
pub use self::history::Change;
use self::history::{KEPT_SUBJECTS, OPERATIONS};
use self::op::Op;
pub use self::plan::{Plan, RecordFile, Step};
use self::run::Run;
pub use self::trash::TrashItem;
use crate::error::{Error, Result};
use crate::sys::files;

/// Hears how many operations are done, and of how many.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

pub struct Journal {
    store: PathBuf,
}

impl Journal {
    pub fn new(store: &Path) -> Self {
        Self { store: store.to_owned() }
    }

    /// Refuses what `apply` would refuse before it starts, and writes nothing.
    pub fn check(&self, plan: &Plan, now: Timestamp) -> Result<()> {
        Compiler::new(self, self.listing()?.next_id(now), now).plan(plan)
    }

    /// Applies all of the plan or none of it. `None` when there was nothing to do.
    pub fn apply(&self, plan: &Plan, now: Timestamp, progress: Progress) -> Result<Option<Change>> {
        let change = Change {
            id: String::new(),
            action: plan.action.clone(),
            at: now,
            subjects: plan.subjects.iter().take(KEPT_SUBJECTS).cloned().collect(),
            count: plan.subjects.len(),
            undoes: None,
            undone: false,
            places: Vec::new(),
        };
        self.commit(change, progress, |compiler| compiler.plan(plan))
    }

    /// The change with this id, or else the latest that is neither undone nor itself an undo.
    pub fn undoable(&self, id: Option<&str>) -> Result<Change> {
        let wanted = |change: &Change| id.map_or(!change.undone && change.undoes.is_none(), |id| change.id == id);
        match (self.history()?.into_iter().find(wanted), id) {
            (Some(change), _) if change.undone => Err(Error::conflict("already-undone", "that change is undone")),
            (Some(change), _) => Ok(change),
            (None, Some(id)) => Err(Error::not_found("unknown-change", format!("the history has no change `{id}`"))),
            (None, None) => Err(Error::not_found("nothing-to-undo", "there is nothing to undo")),
        }
    }

    /// As `check`. Edits to the contents of files only show when the undo runs.
    pub fn check_undo(&self, change: &Change, now: Timestamp) -> Result<()> {
        self.invert(change, &mut Compiler::new(self, self.listing()?.next_id(now), now))
    }

    /// Refuses, with nothing changed, if it would lose anything that happened since. An undo can be undone.
    pub fn undo(&self, change: &Change, now: Timestamp, progress: Progress) -> Result<Option<Change>> {
        let undo = Change { action: "undo".to_owned(), at: now, undoes: Some(change.id.clone()), ..change.clone() };
        self.commit(undo, progress, |compiler| self.invert(change, compiler))
    }

    /// Needs no lock. True also while another process is applying a change.
    pub fn is_interrupted(&self) -> bool {
        self.listing().is_ok_and(|listing| !listing.pending.is_empty())
    }

    /// Reverts a change that a crash interrupted. Gives what it left alone because someone has changed it since.
    pub fn recover(&self) -> Result<Vec<Error>> {
        let mut left = Vec::new();
        for id in self.listing()?.pending {
            left.extend(Run::recover(self, id.to_string())?);
        }
        Ok(left)
    }

    fn invert(&self, change: &Change, compiler: &mut Compiler) -> Result<()> {
        let ops: Vec<Op> = read_json(&self.folder(&change.id).join(OPERATIONS))?;
        ops.iter().rev().try_for_each(|op| compiler.push(op.inverse()))
    }

    fn commit(
        &self,
        change: Change,
        progress: Progress,
        compile: impl FnOnce(&mut Compiler) -> Result<()>,
    ) -> Result<Option<Change>> {
        let listing = self.listing()?;
        if !listing.pending.is_empty() {
            let message = "an interrupted change must be reverted first; try again";
            return Err(Error::conflict("interrupted", message).at(self.history_folder()));
        }
        let change = Change { id: listing.next_id(change.at), ..change };
        let mut compiler = Compiler::new(self, change.id.clone(), change.at);
        compile(&mut compiler)?;
        // An undo with nothing left to do is still recorded, so that the next undo moves on.
        if compiler.ops.is_empty() && change.undoes.is_none() {
            return Ok(None);
        }
        let places = compiler.ops.iter().flat_map(Op::places).map(Path::to_owned).collect();
        Run::apply(self, compiler, &change, progress)?;
        self.prune(&listing);
        Ok(Some(Change { places, ..change }))
    }
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::invalid("bad-path", format!("cannot record the change: {error}")))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    // serde's own message may quote a value, and these files can hold secrets.
    serde_json::from_str(&files::read_text(path, u64::MAX)?)
        .map_err(|error| Error::conflict("broken-record", "the file is damaged").at(path).on_line(error.line()))
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    match fs_err::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect(),
    }
}
