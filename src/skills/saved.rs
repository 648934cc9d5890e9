//! Manifests kept on disk between runs, so that a new process reads only the files that have changed.

use std::hash::{Hash, Hasher};
use std::path::Path;

use foldhash::HashMap;
use xxhash_rust::xxh3::Xxh3;

use super::manifest::Manifest;
use super::scan::Found;
use crate::sys::files::{self, Stamp};

/// Fewer new files than this are read again sooner than the cache is written.
const WORTH_SAVING: usize = 50;

#[derive(Default)]
pub struct Saved(HashMap<u64, Manifest>);

/// Another version may read the same file differently.
fn key(entry: &Path, stamp: Option<Stamp>) -> u64 {
    let mut hasher = Xxh3::new();
    (env!("CARGO_PKG_VERSION"), entry.as_os_str(), stamp).hash(&mut hasher);
    hasher.finish()
}

impl Saved {
    /// A file that cannot be read holds nothing.
    pub fn load(file: &Path) -> Self {
        Self(std::fs::read(file).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default())
    }

    pub fn get(&self, entry: &Path, stamp: Option<Stamp>) -> Option<Manifest> {
        self.0.get(&key(entry, stamp)).cloned()
    }

    /// Writes the file if enough of `skills` were not in it. Those with notes are few, and always read anew.
    pub fn refresh<'a>(&self, file: &Path, skills: impl Iterator<Item = &'a Found>) {
        let clean = skills.filter(|found| found.manifest.notes.is_empty());
        let all: HashMap<u64, &Manifest> =
            clean.map(|found| (key(&found.entry, found.stamp), &found.manifest)).collect();
        if all.keys().filter(|key| !self.0.contains_key(key)).count() >= WORTH_SAVING
            && let Ok(bytes) = postcard::to_stdvec(&all)
        {
            // With a read-only store, every file is read at every start.
            let _ = files::write_cache(file, &bytes);
        }
    }
}
