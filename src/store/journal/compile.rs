//! Turns steps into operations, and checks each against the forecast. Only `stage` writes.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::entries::Edits;
use super::forecast::{Entry, Forecast, rebase};
use super::op::Op;
use super::plan::{Plan, Step};
use super::relink::{self, Relink};
use super::trash::TrashItem;
use super::{Journal, disk, refusal};
use crate::error::{Error, Result};
use crate::sys::spelling::is_within;
use crate::sys::{files, links, modes, names};

/// What goes into a slot of the change's folder before the first operation runs.
enum Filling {
    Bytes(Vec<u8>),
    /// Not waited for: there can be thousands, and a lost one costs no file.
    Label(Vec<u8>),
    Tree {
        from: PathBuf,
        to: PathBuf,
        relinks: Vec<Relink>,
    },
}

pub struct Compiler<'a> {
    journal: &'a Journal,
    pub id: String,
    now: Timestamp,
    forecast: Forecast,
    pub ops: Vec<Op>,
    slots: Vec<(PathBuf, Filling)>,
}

impl<'a> Compiler<'a> {
    pub fn new(journal: &'a Journal, id: String, now: Timestamp) -> Self {
        let mut forecast = Forecast::default();
        forecast.set(&journal.folder(&id), Entry::NewFolder);
        Self { journal, id, now, forecast, ops: Vec::new(), slots: Vec::new() }
    }

    pub fn plan(&mut self, plan: &Plan) -> Result<()> {
        plan.steps.iter().try_for_each(|step| self.step(step))?;
        plan.records.iter().try_for_each(|(file, edits)| self.edit(&Edits::new(file, edits), false))
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        match step.clone() {
            Step::Move { from, to } => self.relocate(from, to),
            Step::Copy { from, to } => self.copy(&from, to),
            Step::Link { path, target } => self.push(Op::Link { path, target }),
            Step::Unlink { path, target } => self.push(Op::Unlink { path, target }),
            Step::Write { path, contents } => self.write(path, contents),
            Step::RemoveEmptyFolder { path } => match self.forecast.at(&path) {
                Entry::Disk(folder) => {
                    let mode = Some(modes::of(&fs_err::metadata(folder)?));
                    self.push(Op::RemoveFolder { path, mode })
                }
                _ => Ok(()),
            },
            Step::Trash { path, note } => {
                let id = format!("{}-{}", self.id, self.ops.len());
                let item = TrashItem { id, path: path.clone(), deleted_at: self.now, note };
                self.place(self.journal.trash_label(&item.id), Entry::NewFile, Filling::Label(super::to_json(&item)?))?;
                self.push(Op::Move { from: path, to: self.journal.trashed_files(&item) })
            }
            Step::Restore { id, to } => {
                let item = self.journal.trash_item(&id)?;
                let (files, label) = (self.journal.trashed_files(&item), self.journal.trash_label(&id));
                self.push(Op::Move { from: files, to })?;
                let slot = self.journal.folder(&self.id).join(&id);
                self.push(Op::Move { from: label.clone(), to: slot })?;
                let path = label.parent().unwrap_or(&label).to_owned();
                self.push(Op::RemoveFolder { path, mode: Some(modes::PRIVATE_FOLDER) })
            }
        }
    }

    fn relocate(&mut self, from: PathBuf, to: PathBuf) -> Result<()> {
        refuse_overlap(&from, &to)?;
        let relinks = match self.forecast.at(&from) {
            Entry::Disk(tree) => relink::needed(&tree, &from, &to)?,
            _ => Vec::new(),
        };
        self.push(Op::Move { from, to })?;
        for Relink { path, old, new } in relinks {
            // An earlier step may have dealt with the link.
            if self.forecast.links_to(&path, &old) {
                self.push(Op::Unlink { path: path.clone(), target: old })?;
                self.push(Op::Link { path, target: new })?;
            }
        }
        Ok(())
    }

    fn copy(&mut self, from: &Path, to: PathBuf) -> Result<()> {
        let from = dunce::canonicalize(from).map_err(|_| refusal::missing(from))?;
        refuse_overlap(&from, &to)?;
        refuse_overlap(&from, &self.journal.folder(&self.id))?;
        let relinks = relink::needed(&from, &from, &to)?;
        self.place(to.clone(), Entry::Disk(from.clone()), Filling::Tree { from, to, relinks })
    }

    fn write(&mut self, path: PathBuf, contents: Vec<u8>) -> Result<()> {
        let old = match self.forecast.at(&path) {
            Entry::Nothing => return self.place(path, Entry::NewFile, Filling::Bytes(contents)),
            Entry::Disk(file) if file.is_file() => fs_err::read(file)?,
            _ => return Err(refusal::in_the_way(&path)),
        };
        if old != contents {
            let (old, new) = (self.slot(Filling::Bytes(old)), self.slot(Filling::Bytes(contents)));
            self.push(Op::Replace { path, old, new })?;
        }
        Ok(())
    }

    fn place(&mut self, path: PathBuf, entry: Entry, filling: Filling) -> Result<()> {
        let slot = self.slot(filling);
        self.forecast.set(&slot, entry);
        self.push(Op::Place { slot, path, digest: 0 })
    }

    fn slot(&mut self, filling: Filling) -> PathBuf {
        let slot = self.journal.folder(&self.id).join(self.slots.len().to_string());
        self.slots.push((slot.clone(), filling));
        slot
    }

    fn edit(&mut self, edits: &Edits, guarded: bool) -> Result<()> {
        let source = match self.forecast.at(&edits.path) {
            Entry::Nothing => None,
            Entry::Disk(file) => Some(file),
            _ => return Err(refusal::in_the_way(&edits.path)),
        };
        if let Some(edited) = edits.work_out(source.as_deref(), guarded)? {
            self.make_parents(&edits.path)?;
            self.forecast.set(&edits.path, if edited.text.is_some() { Entry::NewFile } else { Entry::Nothing });
            self.ops.push(Op::Edit { edits: edited.effective, ready: edited.text });
        }
        Ok(())
    }

    /// Adds an operation, unless it would change nothing.
    pub fn push(&mut self, op: Op) -> Result<()> {
        match &op {
            Op::Move { from, to }
            | Op::Place { slot: from, path: to, .. }
            | Op::Withdraw { path: from, slot: to, .. } => {
                names::check(from)?;
                if self.forecast.is_free(from) {
                    return Err(refusal::missing(from));
                }
                self.clear_way(to)?;
                self.forecast.moved(from, to);
            }
            Op::Link { path, target } if self.forecast.links_to(path, target) => return Ok(()),
            Op::Link { path, target } => {
                self.clear_way(path)?;
                self.forecast.set(path, Entry::Link(target.clone()));
            }
            Op::Unlink { path, .. } | Op::RemoveFolder { path, .. } if self.forecast.is_free(path) => return Ok(()),
            Op::Unlink { path, target } if self.forecast.links_to(path, target) => {
                self.forecast.set(path, Entry::Nothing);
            }
            Op::Unlink { path, .. } => return Err(refusal::not_our_link(path)),
            Op::MakeFolder { path, .. } if !self.forecast.is_free(path) => return Ok(()),
            Op::MakeFolder { path, .. } => {
                self.make_parents(path)?;
                self.forecast.set(path, Entry::NewFolder);
            }
            Op::RemoveFolder { path, .. } if self.forecast.is_empty_folder(path) => {
                self.forecast.set(path, Entry::Nothing);
            }
            Op::RemoveFolder { .. } => return Ok(()),
            Op::Replace { path, .. } => self.forecast.set(path, Entry::NewFile),
            Op::Edit { edits, .. } => return self.edit(edits, true),
        }
        self.ops.push(op);
        Ok(())
    }

    fn clear_way(&mut self, path: &Path) -> Result<()> {
        if self.forecast.is_free(path) { self.make_parents(path) } else { Err(refusal::in_the_way(path)) }
    }

    fn make_parents(&mut self, path: &Path) -> Result<()> {
        let relative = || Error::invalid("relative-path", "a plan takes absolute paths").at(path);
        let parent = path.parent().filter(|_| path.is_absolute()).ok_or_else(relative)?;
        // The store is there before anything runs, because the journal lives in it.
        if is_within(&self.journal.store, parent) {
            return Ok(());
        }
        let mode = is_within(parent, &self.journal.store).then_some(modes::PRIVATE_FOLDER);
        self.push(Op::MakeFolder { path: parent.to_owned(), mode })
    }

    /// Fills the slots, and gives the operations their digests.
    pub fn stage(mut self) -> Result<Vec<Op>> {
        let mut written = Vec::new();
        for (slot, filling) in &self.slots {
            match filling {
                Filling::Bytes(bytes) => written.push(disk::create(slot, bytes).map(|_| slot.as_path())?),
                Filling::Label(bytes) => drop(disk::create(slot, bytes)?),
                Filling::Tree { from, to, relinks } => {
                    disk::copy_tree(from, slot, false)?;
                    // A read-only folder could not be moved into place.
                    modes::set(slot, modes::of(&fs_err::metadata(slot)?) | 0o200)?;
                    for Relink { path, new, .. } in relinks {
                        let link = rebase(path, to, slot);
                        disk::remove(&link)?;
                        disk::link(&link, new)?;
                    }
                }
            }
        }
        files::sync_together(&written)?;
        let own = self.journal.folder(&self.id);
        for op in &mut self.ops {
            if let Op::Place { slot, digest, .. } = op
                && slot.starts_with(&own)
            {
                *digest = disk::digest(slot)?;
            }
        }
        Ok(self.ops)
    }
}

fn refuse_overlap(from: &Path, to: &Path) -> Result<()> {
    let (source, destination) = (links::real_place(from), links::real_place(to));
    if destination.starts_with(&source) || source.starts_with(&destination) {
        return Err(refusal::overlap(from, to));
    }
    Ok(())
}
