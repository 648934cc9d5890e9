//! What a conversation has been told. It is rebuilt from the messages that the model can still see, and from nothing
//! else. So a restart or a fork makes no difference, and a compaction brings the catalog back.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use xxhash_rust::xxh3::xxh3_64;

use super::Entry;
use super::message::{Line, Part, Source};

#[derive(Debug, Default)]
pub struct Told {
    pub has_catalog: bool,
    /// The largest that a message was made for.
    pub budget: usize,
    /// The id of each line, with its description as it was shown.
    pub listed: BTreeMap<String, String>,
    /// The same for suggestions.
    pub suggested: BTreeMap<String, String>,
    pub ready: BTreeSet<String>,
    /// The fingerprints of the entries that were only counted, sorted.
    counted: Vec<Fingerprint>,
}

/// Among 4,000 skills, one new skill in a million is taken for a counted one, and goes unannounced.
type Fingerprint = [u8; 4];

fn fingerprint(id: &str) -> Fingerprint {
    (xxh3_64(id.as_bytes()) as u32).to_le_bytes()
}

/// A record of some entries that is a fifth of the size of their names.
pub fn pack<'a>(entries: impl Iterator<Item = &'a Entry<'a>>) -> String {
    BASE64_STANDARD.encode(entries.flat_map(|entry| fingerprint(&entry.kind.id(entry.name))).collect::<Vec<u8>>())
}

impl Told {
    pub fn hear(&mut self, source: Source) {
        if source.part == Part::Whole {
            *self = Self { has_catalog: true, ready: std::mem::take(&mut self.ready), ..Self::default() };
        }
        for id in &source.removed {
            self.listed.remove(id);
            self.suggested.remove(id);
        }
        let removed: BTreeSet<Fingerprint> = source.removed.iter().map(|id| fingerprint(id)).collect();
        self.counted.retain(|counted| !removed.contains(counted));
        self.counted.extend(BASE64_STANDARD.decode(source.counted).unwrap_or_default().as_chunks::<4>().0);
        self.counted.sort();
        for Line { id, description, .. } in source.entries {
            self.suggested.remove(&id);
            let lines = if source.part == Part::Suggestions { &mut self.suggested } else { &mut self.listed };
            lines.insert(id, description);
        }
        self.ready.extend(source.ready);
        self.budget = self.budget.max(source.budget);
    }

    /// The description that a line had last.
    pub fn shown(&self, id: &str) -> Option<&String> {
        self.suggested.get(id).or_else(|| self.listed.get(id))
    }

    /// The id of each line that was shown.
    pub fn ids(&self) -> BTreeSet<&str> {
        self.listed.keys().chain(self.suggested.keys()).map(String::as_str).collect()
    }

    /// Whether it was shown, or at least counted.
    pub fn knows(&self, id: &str) -> bool {
        self.shown(id).is_some() || self.counted.binary_search(&fingerprint(id)).is_ok()
    }
}
