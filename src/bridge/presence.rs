//! What bridges know of each other. Each keeps a folder, and the OS locks its `alive` file for as long as it lives.
//!
//! In it, `<conversation>.held` names the process that has a conversation open, `<conversation>.wanted` is another
//! bridge's request for it, and `<conversation>.owed` is the sentinel that a running turn gets if the bridge dies.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::folders::{age, entries, name_of};
use super::runs::{Runs, Sentinel};
use crate::error::Result;
use crate::store::lock::Lock;
use crate::store::record;
use crate::sys::files;
use crate::sys::inspect::Identity;

const PREFIX: &str = "bridge-";
const ALIVE: &str = "alive";

pub struct Presence {
    root: PathBuf,
    own: Folder,
    /// Made with the first conversation, so that a bridge that is only asked for skills writes nothing.
    alive: Mutex<Option<File>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holding {
    pub dsh: Identity,
    pub profile: String,
}

/// One bridge's folder.
#[derive(Clone, PartialEq)]
pub struct Folder(PathBuf);

impl Presence {
    pub fn new(root: PathBuf) -> Self {
        let name = format!("{PREFIX}{}-{}", std::process::id(), jiff::Timestamp::now().as_microsecond());
        Self { own: Folder(root.join(name)), root, alive: Mutex::default() }
    }

    pub fn own(&self) -> &Folder {
        &self.own
    }

    pub fn hold(&self, conversation_id: &str, holding: &Holding) -> Result<()> {
        self.write(conversation_id, "held", holding)
    }

    pub fn owe(&self, sentinel: &Sentinel) -> Result<()> {
        self.write(&sentinel.conversation_id, "owed", sentinel)
    }

    fn write(&self, conversation_id: &str, kind: &str, value: &impl Serialize) -> Result<()> {
        self.enter()?;
        self.beat();
        let json = serde_json::to_vec(value).map_err(io::Error::from)?;
        Ok(files::write_cache(&self.own.file(conversation_id, kind), &json)?)
    }

    /// Makes this bridge's folder, which goes with all that is in it when the bridge has ended.
    pub fn enter(&self) -> Result<&Path> {
        let mut alive = self.alive.lock();
        if alive.is_none() {
            // Under the lock of `recover`, which would take a folder that is not yet locked for a dead bridge's.
            let _lock = Lock::acquire(&self.root)?;
            files::create_private_dir(&self.own.0)?;
            alive.insert(files::open_private(&self.own.0.join(ALIVE))?).lock()?;
        }
        Ok(&self.own.0)
    }

    pub fn beat(&self) {
        let _ = self.alive.lock().as_ref().map(|file| file.set_modified(SystemTime::now()));
    }

    fn others(&self) -> impl Iterator<Item = Folder> {
        let is_bridge = |path: &PathBuf| name_of(path).starts_with(PREFIX) && path.join(ALIVE).is_file();
        entries(&self.root).filter(is_bridge).map(Folder).filter(|folder| *folder != self.own)
    }

    /// The other bridge that has the conversation open, or is opening it for a turn.
    pub fn holder(&self, conversation_id: &str) -> Option<Folder> {
        let has = |folder: &Folder| ["held", "owed"].iter().any(|kind| folder.file(conversation_id, kind).exists());
        self.others().find(|folder| has(folder) && !folder.is_dead())
    }

    pub fn recover(&self, runs: &Runs) -> Result<()> {
        if !self.others().any(|folder| folder.is_dead()) {
            return Ok(());
        }
        let _lock = Lock::acquire(&self.root)?;
        self.others().filter(Folder::is_dead).try_for_each(|folder| folder.wind_up(runs))
    }

    pub fn leave(&self, runs: &Runs) {
        let mut alive = self.alive.lock();
        if alive.is_some() {
            let _lock = Lock::acquire(&self.root);
            *alive = None;
            self.own.wind_up(runs).unwrap_or_else(super::report);
        }
    }
}

impl Folder {
    fn file(&self, conversation_id: &str, kind: &str) -> PathBuf {
        self.0.join(format!("{conversation_id}.{kind}"))
    }

    fn conversations(&self, kind: &str) -> Vec<String> {
        let id = |path: PathBuf| Some(name_of(&path).strip_suffix(kind)?.strip_suffix('.')?.to_owned());
        entries(&self.0).filter_map(id).collect()
    }

    fn is_dead(&self) -> bool {
        File::open(self.0.join(ALIVE)).is_ok_and(|file| file.try_lock_shared().is_ok())
    }

    /// How long ago the bridge last showed that it answers.
    pub fn silence(&self) -> Duration {
        age(&self.0.join(ALIVE)).unwrap_or_default()
    }

    pub fn holding(&self, conversation_id: &str) -> Option<Holding> {
        record::read(&self.file(conversation_id, "held")).ok().map(|(holding, _)| holding)
    }

    /// The conversations that are open in the same process.
    pub fn sharing(&self, holding: &Holding) -> Vec<String> {
        self.conversations("held").into_iter().filter(|id| self.holding(id).as_ref() == Some(holding)).collect()
    }

    pub fn owed(&self, conversation_id: &str) -> Option<Sentinel> {
        record::read(&self.file(conversation_id, "owed")).ok().map(|(sentinel, _)| sentinel)
    }

    pub fn settle(&self, conversation_id: &str) {
        let _ = std::fs::remove_file(self.file(conversation_id, "owed"));
    }

    pub fn let_go(&self, conversation_id: &str) {
        let _ = std::fs::remove_file(self.file(conversation_id, "held"));
    }

    pub fn ask_for(&self, conversation_id: &str) -> Result<()> {
        Ok(fs_err::write(self.file(conversation_id, "wanted"), "")?)
    }

    pub fn withdraw(&self, conversation_id: &str) {
        let _ = std::fs::remove_file(self.file(conversation_id, "wanted"));
    }

    pub fn wanted(&self) -> Vec<String> {
        self.conversations("wanted")
    }

    /// Does for a conversation what its bridge no longer can.
    pub fn abandon(&self, conversation_id: &str, runs: &Runs) -> Result<()> {
        self.owed(conversation_id).map(|sentinel| runs.land(sentinel)).transpose()?;
        self.settle(conversation_id);
        self.let_go(conversation_id);
        Ok(())
    }

    fn wind_up(&self, runs: &Runs) -> Result<()> {
        self.conversations("owed").iter().try_for_each(|id| self.abandon(id, runs))?;
        Ok(fs_err::remove_dir_all(&self.0)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dead_bridge_has_its_turn_ended_for_it() {
        let folder = tempfile::tempdir().unwrap();
        let runs = Runs::new(folder.path().join("runs"));
        let first = Presence::new(folder.path().join("locks"));
        let sentinel = Sentinel::unfinished("c");
        first.owe(&sentinel).unwrap();
        let second = Presence::new(folder.path().join("locks"));

        second.recover(&runs).unwrap();
        assert!(second.holder("c").is_some() && runs.read("c", None).unwrap().is_none());

        // Closing is not enough while another test's child has a copy. Wine unlocks, and then reports a failure.
        let _ = first.alive.lock().take().unwrap().unlock();
        second.recover(&runs).unwrap();
        assert!(second.holder("c").is_none());
        assert_eq!(runs.read("c", None).unwrap().unwrap().run_id, sentinel.run_id);
    }
}
