//! Runs operations, and takes them back after a failure or a crash.
//!
//! The whole list reaches the disk before the first one runs. While `<id>.pending` exists the change is not applied,
//! and that file's length counts the operations known to be done. The next one is in doubt, and the disk says whether
//! it happened. So nothing waits for the disk between operations: a count that lags after a power cut catches up.

use std::path::PathBuf;

use super::compile::Compiler;
use super::history::{Change, OPERATIONS, PENDING, SUMMARY};
use super::op::Op;
use super::{Journal, Progress, disk, to_json};
use crate::error::{Error, Kind, Result};
use crate::sys::{files, modes};

pub struct Run<'a> {
    journal: &'a Journal,
    id: String,
    counter: fs_err::File,
    ops: Vec<Op>,
    done: usize,
}

impl<'a> Run<'a> {
    pub fn apply(journal: &'a Journal, compiled: Compiler, change: &Change, progress: Progress) -> Result<()> {
        files::create_private_dir(&journal.history_folder())?;
        let marker = marker(journal, &change.id);
        let counter = disk::create(&marker, &[]).inspect_err(|_| drop(disk::remove(&marker)))?;
        let mut run = Self { journal, id: change.id.clone(), counter, ops: Vec::new(), done: 0 };
        let Err(mut error) = run.forward(compiled, change, progress) else { return Ok(()) };
        match run.back_out() {
            Ok(left) => left.iter().for_each(|left| error.message += &format!("; not put back: {left}")),
            Err(stuck) => error.message += &format!("; putting things back will be tried again, because: {stuck}"),
        }
        Err(error)
    }

    /// Reverts an interrupted change. Gives what it left alone because someone has changed it since.
    pub fn recover(journal: &'a Journal, id: String) -> Result<Vec<Error>> {
        let counter = fs_err::OpenOptions::new().write(true).open(marker(journal, &id))?;
        let list = journal.folder(&id).join(OPERATIONS);
        // The list arrives by a rename, so without it nothing ran.
        let ops: Vec<Op> = if list.exists() { super::read_json(&list)? } else { Vec::new() };
        let done = ops.len().min(counter.metadata()?.len() as usize);
        let mut run = Self { journal, id, counter, ops, done };
        while let Some(op) = run.ops.get(run.done) {
            op.settle(&run.tag("do"))?;
            op.inverse().settle(&run.tag("undo"))?;
            if !op.is_done() {
                break;
            }
            run.done += 1;
        }
        run.revert()
    }

    fn forward(&mut self, compiled: Compiler, change: &Change, progress: Progress) -> Result<()> {
        let folder = self.journal.folder(&self.id);
        disk::create_dir(&folder, Some(modes::PRIVATE_FOLDER))?;
        disk::create(&folder.join(SUMMARY), &to_json(change)?)?;
        let ops = compiled.stage()?;
        disk::replace(&folder.join(OPERATIONS), &folder.join("operations.part"), &to_json(&ops)?)?;
        self.ops = ops;
        while let Some(op) = self.ops.get(self.done) {
            op.perform(&self.tag("do"))?;
            self.done += 1;
            disk::set_len(&self.counter, self.done)?;
            progress(self.done, self.ops.len());
        }
        Ok(disk::remove(&marker(self.journal, &self.id))?)
    }

    fn back_out(mut self) -> Result<Vec<Error>> {
        if let Some(failed) = self.ops.get(self.done) {
            self.done += usize::from(failed.settle(&self.tag("do"))?);
        }
        self.revert()
    }

    fn revert(mut self) -> Result<Vec<Error>> {
        let mut left = Vec::new();
        let mut stranded: Vec<PathBuf> = Vec::new();
        while self.done > 0 {
            self.done -= 1;
            disk::set_len(&self.counter, self.done)?;
            let inverse = self.ops[self.done].inverse();
            // What could not be moved back keeps its company, such as its label in the trash.
            if matches!(&inverse, Op::Withdraw { path, .. } if stranded.iter().any(|kept| kept.parent() == path.parent()))
            {
                continue;
            }
            if let Err(error) = inverse.perform(&self.tag("undo"))
                && !inverse.settle(&self.tag("undo"))?
            {
                if error.kind != Kind::Conflict {
                    return Err(error);
                }
                stranded.extend(inverse.ends().map(|(from, _)| from.to_owned()));
                left.push(error);
            }
        }
        self.journal.forget(&self.id)?;
        disk::remove(&marker(self.journal, &self.id))?;
        Ok(left)
    }

    fn tag(&self, direction: &str) -> String {
        format!("{}-{}-{direction}", self.id, self.done)
    }
}

fn marker(journal: &Journal, id: &str) -> PathBuf {
    journal.history_folder().join(format!("{id}{PENDING}"))
}
