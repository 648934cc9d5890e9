//! Sentinels: one file for each turn, which appears whole when the turn has ended and never changes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::folders::{age, entries, name_of};
use super::settings;
use crate::error::{Error, Result};
use crate::store::record;
use crate::sys::files;

const PREFIX: &str = "run-";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    Cancelled,
    Error,
}

/// Holds no prompt, reasoning or tool input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentinel {
    pub conversation_id: String,
    pub run_id: String,
    pub status: Status,
    pub answer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_reason: Option<String>,
    pub tool_calls: usize,
    pub started_at: String,
    pub ended_at: String,
}

impl Sentinel {
    /// A new run's sentinel, as it lands if the bridge never sees the end.
    pub fn unfinished(conversation_id: &str) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (time, count) = (jiff::Timestamp::now().as_microsecond(), COUNT.fetch_add(1, Ordering::Relaxed));
        let error = "the bridge ended during this turn. The conversation is intact: send again to go on";
        Self {
            conversation_id: conversation_id.to_owned(),
            run_id: format!("{PREFIX}{time}-{}-{count}", std::process::id()),
            status: Status::Error,
            answer: String::new(),
            error: Some(error.to_owned()),
            stop_reason: None,
            tool_calls: 0,
            started_at: super::now(),
            ended_at: String::new(),
        }
    }
}

pub struct Runs {
    folder: PathBuf,
}

impl Runs {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn path(&self, conversation_id: &str, run_id: &str) -> PathBuf {
        self.folder.join(conversation_id).join(format!("{run_id}.json"))
    }

    /// Makes the folder that the caller is about to watch.
    pub fn prepare(&self, conversation_id: &str) -> Result<PathBuf> {
        let folder = self.folder.join(conversation_id);
        files::create_private_dir(&folder)?;
        Ok(folder)
    }

    /// The first to land a run's sentinel wins. Gives what the file holds.
    pub fn land(&self, sentinel: Sentinel) -> Result<Sentinel> {
        let sentinel = Sentinel { ended_at: super::now(), ..sentinel };
        let path = self.path(&sentinel.conversation_id, &sentinel.run_id);
        let mut staged =
            tempfile::Builder::new().prefix(".smc-").tempfile_in(self.prepare(&sentinel.conversation_id)?)?;
        staged.write_all(&serde_json::to_vec_pretty(&sentinel).map_err(io::Error::from)?)?;
        match staged.persist_noclobber(&path) {
            Ok(_) => Ok(sentinel),
            Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => Ok(record::read(&path)?.0),
            Err(failed) => Err(Error::from(failed.error).at(path)),
        }
    }

    /// Without `run_id`, the conversation's latest.
    pub fn read(&self, conversation_id: &str, run_id: Option<&str>) -> Result<Option<Sentinel>> {
        let sentinels = sentinels_in(&self.folder.join(conversation_id));
        let found = sentinels.filter(|path| run_id.is_none_or(|id| path.file_stem() == Some(id.as_ref()))).max();
        found.map(|path| Ok(record::read(&path)?.0)).transpose()
    }

    /// The folder may be one that the user named, so only what reads as a sentinel of ours goes.
    pub fn prune(&self, ttl_ms: u64) {
        let is_old = |path: &Path| age(path).is_some_and(|age| age > settings::limit(ttl_ms));
        for path in entries(&self.folder).flat_map(|folder| sentinels_in(&folder)) {
            if is_old(&path) && record::read::<Sentinel>(&path).is_ok() && std::fs::remove_file(&path).is_ok() {
                let _ = path.parent().map(std::fs::remove_dir);
            }
        }
    }
}

fn sentinels_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(|path| name_of(path).starts_with(PREFIX) && name_of(path).ends_with(".json"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_sentinel_of_a_run_stays() {
        let folder = tempfile::tempdir().unwrap();
        let (runs, unfinished) = (Runs::new(folder.path().to_owned()), Sentinel::unfinished("c"));
        let done = runs.land(Sentinel { status: Status::Done, ..unfinished.clone() }).unwrap();
        assert_eq!(runs.land(unfinished).unwrap(), done);
        assert_eq!(runs.read("c", None).unwrap(), Some(done));
        assert_eq!(entries(&folder.path().join("c")).count(), 1);
    }

    #[test]
    fn pruning_takes_old_sentinels_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let runs = Runs::new(folder.path().to_owned());
        let [old, new] = [(); 2].map(|()| runs.path("c", &runs.land(Sentinel::unfinished("c")).unwrap().run_id));
        let foreign = runs.path("c", "run-of-the-user");
        std::fs::write(&foreign, "{}").unwrap();
        for path in [&old, &foreign] {
            files::open_private(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        runs.prune(0);
        assert!(old.exists());
        runs.prune(60_000);
        assert_eq!([old, new, foreign].map(|path| path.exists()), [false, true, true]);
    }
}
