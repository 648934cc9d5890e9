//! What a conversation has been told. It is rebuilt from the messages that the model can still see,
//! so a resume repeats nothing and a compaction brings the catalog back.

use std::collections::{BTreeMap, BTreeSet};

use super::message::{Part, Source, Suggested};

#[derive(Debug, Default)]
pub struct Told {
    pub has_catalog: bool,
    /// Each listed name, with its description as it was shown.
    pub listed: BTreeMap<String, String>,
    pub suggested: BTreeSet<String>,
    /// The same as `listed`, for CLIs and MCP servers.
    pub notes: BTreeMap<String, String>,
}

impl Told {
    pub fn hear(&mut self, source: Source) {
        if source.part == Part::Whole {
            self.has_catalog = true;
            self.listed.clear();
        }
        let lines = if source.part == Part::Notes { &mut self.notes } else { &mut self.listed };
        for name in &source.removed {
            lines.remove(name);
            self.suggested.remove(name);
        }
        if source.part == Part::Suggestions {
            self.suggested.extend(source.entries.into_iter().map(|line| line.name));
        } else {
            lines.extend(source.entries.into_iter().map(|line| (line.name, line.description)));
        }
    }

    /// The skills that were listed or suggested.
    pub fn skills(&self) -> impl Iterator<Item = &str> {
        let suggested = self.suggested.iter().filter(|name| Suggested::of(name) == Suggested::Skill);
        self.listed.keys().chain(suggested).map(String::as_str)
    }

    pub fn has_shown(&self, name: &str) -> bool {
        self.listed.contains_key(name) || self.suggested.contains(name) || self.notes.contains_key(name)
    }
}
