//! Manifests kept on disk between runs, so that a new process reads only the files that have changed.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use parking_lot::Mutex;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use super::manifest::Manifest;
use super::scan::Found;
use crate::error::Error;
use crate::store::cache::Cached;
use crate::sys::files::Stamp;

/// Fewer new files than this are read again sooner than the cache is written.
const WORTH_SAVING: usize = 50;

/// Other code may read the same file differently.
const READER: u64 = crate::source_digest![
    "general.rs",
    "manifest.rs",
    "saved.rs",
    "slug.rs",
    "../formats/frontmatter.rs",
    "../formats/requires.rs"
];

/// A code, a message and a line.
type Note<'a> = (&'a str, &'a str, Option<usize>);

/// Each manifest is decoded when it is asked for, so that the scan's threads share that work.
#[derive(Default)]
pub struct Saved {
    bytes: Vec<u8>,
    places: HashMap<u64, Range<usize>>,
    used: AtomicUsize,
}

fn key(entry: &Path, stamp: Option<Stamp>) -> u64 {
    let mut hasher = Xxh3Default::new();
    stamp.hash(&mut hasher);
    xxh3_64_with_seed(entry.as_os_str().as_encoded_bytes(), hasher.finish() ^ READER)
}

impl Saved {
    /// A file that cannot be read holds nothing.
    pub fn load(file: &Path) -> Self {
        let bytes = std::fs::read(file).unwrap_or_default();
        let entries: Vec<(u64, &[u8])> = postcard::from_bytes(&bytes).unwrap_or_default();
        let place = |(key, entry): (u64, &[u8])| {
            let start = entry.as_ptr().addr() - bytes.as_ptr().addr();
            (key, start..start + entry.len())
        };
        Self { places: entries.into_iter().map(place).collect(), bytes, used: AtomicUsize::new(0) }
    }

    pub fn get(&self, entry: &Path, file: &Path, stamp: Option<Stamp>) -> Option<Manifest> {
        let place = self.places.get(&key(entry, stamp))?.clone();
        let (manifest, notes): (Manifest, Vec<Note>) = postcard::from_bytes(&self.bytes[place]).ok()?;
        let note = |(code, message, line): Note| Error { line, ..Error::conflict(intern(code), message).at(file) };
        self.used.fetch_add(1, Ordering::Relaxed);
        Some(Manifest { notes: notes.into_iter().map(note).collect(), ..manifest })
    }

    /// Writes the file if enough of `skills` were not in it.
    pub fn refresh<'a>(&self, file: &Cached, skills: impl Iterator<Item = &'a Found>) {
        let skills: Vec<&Found> = skills.collect();
        if skills.len() < self.used.load(Ordering::Relaxed) + WORTH_SAVING {
            return;
        }
        let encode = |found: &Found| {
            let notes: Vec<Note> = found.manifest.notes.iter().map(|n| (n.code, &*n.message, n.line)).collect();
            Ok((key(&found.entry, found.stamp), postcard::to_stdvec(&(&found.manifest, notes))?))
        };
        let entries: postcard::Result<Vec<_>> = skills.into_iter().map(encode).collect();
        if let Ok(bytes) = entries.and_then(|entries| postcard::to_stdvec(&entries)) {
            // With a read-only store, every file is read at every start.
            let _ = file.write(&bytes);
        }
    }
}

fn intern(code: &str) -> &'static str {
    static CODES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut codes = CODES.lock();
    codes.get(code).copied().unwrap_or_else(|| {
        let kept = &*code.to_owned().leak();
        codes.insert(kept);
        kept
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skills::scan;
    use crate::sys::files;
    use crate::testing::Home;

    #[test]
    fn a_manifest_comes_back_whole_until_its_file_changes() {
        let folder = tempfile::TempDir::with_prefix("skills").unwrap();
        for n in 0..WORTH_SAVING {
            let text = format!("---\nname: Skill {n}\ndescription: Use when: it rains\n---\n");
            files::write_cache(&folder.path().join(format!("{n}/SKILL.md")), text.as_bytes()).unwrap();
        }
        let home = Home::new();
        let (skills, file) = (scan::scan(folder.path()).skills, home.app.layout.cache().join("saved"));
        Saved::default().refresh(&file, skills.iter().map(|found| &**found));
        let (saved, found) = (Saved::load(&file), &skills[0]);
        assert_eq!(found.manifest.notes.len(), 2);
        assert_eq!(saved.get(&found.entry, &found.file(), found.stamp).as_ref(), Some(&found.manifest));
        assert_eq!(saved.get(&found.entry, &found.file(), Stamp::of(&file)), None);
    }
}
