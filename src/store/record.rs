//! One JSON file of the store. A file that does not parse is reported and left alone, never taken for empty.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::lock::Lock;
use super::typed;
use crate::error::{Error, Kind, Result};
use crate::formats::json;
use crate::sys::files::{self, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version(u32);

impl Default for Version {
    fn default() -> Self {
        Self(1)
    }
}

pub struct Record<T> {
    path: PathBuf,
    cache: Mutex<Cache<T>>,
}

#[derive(Default)]
struct Cache<T> {
    stamp: Option<Stamp>,
    value: Arc<T>,
    /// The file's text, if it is more than plain JSON.
    typed: Option<String>,
    problem: Option<Error>,
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned> Record<T> {
    pub fn new(path: PathBuf) -> Self {
        Self { path, cache: Mutex::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the file holds now or, while it is broken, what it last held. The same `Arc` until that changes.
    pub fn get(&self) -> Arc<T> {
        self.current().value.clone()
    }

    /// What the file holds now. For those who are about to act on it.
    pub fn strict(&self) -> Result<Arc<T>> {
        let cache = self.current();
        cache.problem.clone().map_or_else(|| Ok(cache.value.clone()), Err)
    }

    /// `None` while there is no file.
    pub fn stamp(&self) -> Option<Stamp> {
        self.current().stamp
    }

    /// Applies `change` to what is on disk, and writes the result if it differs.
    pub fn update<R>(&self, _held: &Lock, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let before = self.strict()?;
        let mut after = T::clone(&before);
        let result = change(&mut after)?;
        if after != *before {
            let text = serde_json::to_string_pretty(&after).map_err(|e| Error::failed("io", e.to_string()))? + "\n";
            let mut cache = self.cache.lock();
            let typed = cache.typed.as_ref().map(|typed| json::with_comments_of(typed, text.clone()));
            let text = typed.clone().unwrap_or(text);
            files::write_atomic(&self.path, text.as_bytes())?;
            *cache = Cache { stamp: Stamp::of(&self.path), value: Arc::new(after), typed, problem: None };
            self.keep_copy(&text);
        }
        Ok(result)
    }

    fn current(&self) -> MutexGuard<'_, Cache<T>> {
        let mut cache = self.cache.lock();
        // A link into a folder that has gone is no empty record, and must not be written over.
        let stamp = Stamp::of(&self.path).or_else(|| self.path.symlink_metadata().ok().as_ref().map(Stamp::from));
        // What the system refused, it may allow without any change to the file.
        if stamp == cache.stamp && cache.problem.as_ref().is_none_or(|problem| problem.kind != Kind::Failed) {
            return cache;
        }
        let is_first_read = std::mem::replace(&mut cache.stamp, stamp).is_none();
        match stamp.map(|_| parse(&self.path)).transpose() {
            Ok(None) => *cache = Cache::default(),
            Ok(Some((value, text, is_plain))) => {
                self.keep_copy(&text);
                *cache = Cache { stamp, value: Arc::new(value), typed: (!is_plain).then_some(text), problem: None };
            }
            Err(problem) => {
                cache.problem = Some(problem);
                if is_first_read && let Ok((value, _)) = read(&typed::last_good(&self.path)) {
                    cache.value = Arc::new(value);
                }
            }
        }
        cache
    }

    fn keep_copy(&self, text: &str) {
        let path = typed::last_good(&self.path);
        if !std::fs::read(&path).is_ok_and(|kept| kept == text.as_bytes()) {
            // A store that is read-only still serves.
            let _ = files::write_cache(&path, text.as_bytes());
        }
    }
}

/// Parses a JSON file, with an error that names the file and the line.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<(T, String)> {
    parse(path).map(|(value, text, _)| (value, text))
}

/// Also tells whether the text is plain JSON.
fn parse<T: DeserializeOwned>(path: &Path) -> Result<(T, String, bool)> {
    let (text, mut plain) = (typed::read(path)?, None);
    let value = typed::parse(path, &text, &mut plain, serde_json::from_str)?;
    Ok((value, text, plain.is_none()))
}
