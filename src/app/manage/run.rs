//! The one way to change the library: lock, recover, plan, apply.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::draft::Draft;
use super::outcome::{Item, Outcome, Summary, Verb};
use crate::app::App;
use crate::app::events::Event;
use crate::error::Result;
use crate::store::journal::{Change, Journal, Plan};
use crate::store::lock::Lock;
use crate::sys::{files, links};

const INSTRUCTIONS: &str = include_str!("instructions.txt");
pub(super) const INSTRUCTIONS_FILE: &str = "HOW-TO-RECOVER.txt";
/// Shorter work is over before a bar could show, and is looked at again path by path.
const MANY_OPERATIONS: usize = 100;

impl App {
    pub fn journal(&self) -> Journal {
        Journal::new(&self.layout.store)
    }

    /// Has `build` plan a change against the disk as it is, then applies it, or for a dry run only checks it.
    /// `action` names it in the history and in progress events.
    pub fn change(&self, action: &str, dry_run: bool, build: impl FnOnce(&mut Draft) -> Result<()>) -> Result<Outcome> {
        self.change_quickly(action, dry_run, |draft| {
            self.library.suspect_everything();
            build(draft)
        })
    }

    /// A quick change that concerns one thing.
    pub fn change_one(
        &self,
        action: &str,
        dry_run: bool,
        plan_one: impl FnOnce(&mut Draft) -> Result<Item>,
    ) -> Result<Outcome> {
        self.change_quickly(action, dry_run, |draft| plan_one(draft).map(|item| draft.add(item)))
    }

    /// As `change`, without first comparing every skill with its file. For changes that move no skill.
    pub fn change_quickly(
        &self,
        action: &str,
        dry_run: bool,
        build: impl FnOnce(&mut Draft) -> Result<()>,
    ) -> Result<Outcome> {
        let _lock = self.lock_unless(dry_run)?;
        let mut draft = Draft::new(self, action);
        draft.dry_run = dry_run;
        build(&mut draft)?;
        let (plan, summary) = draft.finish();
        let change = if dry_run {
            self.journal().check(&plan, Timestamp::now())?;
            None
        } else {
            let change = self.apply(&self.journal(), &plan)?;
            self.keep_fallback();
            change
        };
        Ok(Outcome { plan: summary, dry_run, change: change.map(|change| change.id) })
    }

    /// Undoes the change with this id, or else the latest. Also gives the change that it undid.
    pub fn undo(&self, id: Option<&str>, dry_run: bool) -> Result<(Outcome, Change)> {
        let _lock = self.lock_unless(dry_run)?;
        let journal = self.journal();
        let target = journal.undoable(id)?;
        let change = if dry_run {
            journal.check_undo(&target, Timestamp::now())?;
            None
        } else {
            let undone = journal.undo(&target, Timestamp::now(), &self.progress("undo"));
            self.look_again(&undone);
            self.keep_fallback();
            undone?.map(|change| change.id)
        };
        let items = target.subjects.iter().map(|slug| Item::new(slug, Verb::Undo)).collect();
        let plan = Summary { action: "undo".to_owned(), items, refused: Vec::new() };
        Ok((Outcome { plan, dry_run, change }, target))
    }

    /// The caller holds the lock of the journal's store.
    pub(super) fn apply(&self, journal: &Journal, plan: &Plan) -> Result<Option<Change>> {
        let applied = journal.apply(plan, Timestamp::now(), &self.progress(&plan.action));
        self.look_again(&applied);
        if let Err(problem) = self.leave_instructions() {
            self.report(problem);
        }
        applied
    }

    /// Has the next reader see what a change did.
    fn look_again(&self, applied: &Result<Option<Change>>) {
        // Links from anywhere may lead to the skills inside such a folder.
        let holds_skills = |path: &PathBuf| path.is_dir() && !path.join("SKILL.md").exists();
        match applied {
            Ok(None) => {}
            Ok(Some(Change { places, .. })) if places.len() < MANY_OPERATIONS && !places.iter().any(holds_skills) => {
                self.library.suspect(places.iter().flat_map(|path| [links::real_place(path), path.clone()]));
            }
            _ => self.library.suspect_everything(),
        }
    }

    /// Another process may have died in the middle of a change. That is reverted first, or it would later be
    /// reverted along with what the caller writes.
    pub fn lock(&self) -> Result<Lock> {
        let lock = Lock::acquire(&self.layout.store)?;
        // Changes wait until it is reverted, but settings and choices need not.
        if let Err(problem) = self.revert_interrupted(&lock) {
            self.report(problem);
        }
        Ok(lock)
    }

    pub(super) fn lock_unless(&self, dry_run: bool) -> Result<Option<Lock>> {
        let lock = (!dry_run).then(|| Lock::acquire(&self.layout.store)).transpose()?;
        lock.iter().try_for_each(|lock| self.revert_interrupted(lock))?;
        Ok(lock)
    }

    /// Never waits: whoever holds the lock is applying that change, or has reverted it.
    pub fn recover(&self) -> Result<()> {
        if self.journal().is_interrupted()
            && let Some(lock) = Lock::within(&self.layout.store, Duration::ZERO)?
        {
            self.revert_interrupted(&lock)?;
        }
        Ok(())
    }

    fn revert_interrupted(&self, _held: &Lock) -> Result<()> {
        let journal = self.journal();
        if journal.is_interrupted() {
            let recovered = journal.recover();
            self.library.suspect_everything();
            recovered?.into_iter().for_each(|left| self.report(left));
        }
        Ok(())
    }

    /// Keeps a file in the store that says how to get everything back without the plugin.
    pub(super) fn leave_instructions(&self) -> Result<()> {
        let path = self.layout.store.join(INSTRUCTIONS_FILE);
        if self.layout.store.is_dir() && !path.exists() {
            files::write_cache(&path, INSTRUCTIONS.as_bytes())?;
        }
        Ok(())
    }

    /// Emits at most one event for each percent.
    pub fn progress(&self, task: &str) -> impl Fn(usize, usize) {
        move |done, total| {
            if total >= MANY_OPERATIONS && (done == total || done.is_multiple_of(total.div_ceil(100))) {
                self.events.emit(Event::Progress { task: task.to_owned(), done, total });
            }
        }
    }
}
