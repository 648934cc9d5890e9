//! What one conversation is offered at one moment: the library, through its selection and the settings.

use std::sync::Arc;

use super::App;
use super::selection::Selection;
use crate::catalog::listing::{self, Fit};
use crate::catalog::message::Message;
use crate::catalog::{Entry, Standing};
use crate::search::{self, Index};
use crate::skills::skill::Skill;
use crate::skills::snapshot::Snapshot;
use crate::store::marks::{Marks, Usage};
use crate::store::settings::Settings;

pub struct Offer {
    pub snapshot: Arc<Snapshot>,
    pub selection: Selection,
    pub marks: Arc<Marks>,
    pub usage: Arc<Usage>,
    pub settings: Arc<Settings>,
}

impl App {
    /// A live conversation is in its own workspace, unless `cwd` names another.
    pub fn offer(&self, session_id: &str, cwd: Option<&str>) -> Offer {
        Offer {
            snapshot: self.snapshot_for(session_id, cwd),
            selection: self.selection(session_id),
            marks: self.library.marks.get(),
            usage: self.usage.record.get(),
            settings: self.settings.get(),
        }
    }
}

impl Offer {
    pub fn budget(&self) -> usize {
        self.settings.catalog_budget as usize
    }

    /// Whether the model may load it.
    pub fn allows(&self, skill: &Skill) -> bool {
        skill.is_findable() && self.selection.injects(skill)
    }

    pub fn loads(&self, skill: &Skill) -> u64 {
        self.usage.loads.get(&*skill.key).copied().unwrap_or(0)
    }

    pub fn entry<'a>(&self, skill: &'a Skill) -> Entry<'a> {
        let standing = if skill.is_in(&self.marks.pinned) {
            Standing::Pinned
        } else if self.selection.was_added(skill) {
            Standing::Added
        } else if skill.is_local() {
            Standing::Workspace
        } else {
            Standing::Ordinary
        };
        Entry { slug: &skill.slug, description: &skill.manifest().description, standing, loads: self.loads(skill) }
    }

    pub fn allowed(&self) -> impl Iterator<Item = &Skill> {
        self.snapshot.skills.iter().filter(|skill| self.allows(skill))
    }

    pub fn entries(&self) -> Vec<Entry<'_>> {
        self.allowed().map(|skill| self.entry(skill)).collect()
    }

    /// The catalog of a new conversation. An empty library needs none.
    pub fn opening(&self) -> Option<(Fit, Message)> {
        let has_skills = self.snapshot.skills.iter().any(Skill::is_findable);
        has_skills.then(|| listing::opening(&self.entries(), self.budget(), &topics))
    }

    /// The strong matches for a user's message, by position in the snapshot, best first.
    pub fn matches(&self, index: &Index, message: &str) -> Vec<usize> {
        let hits = index.suggest(message, |position| self.allows(&self.snapshot.skills[position]));
        hits.iter().map(|hit| hit.position).collect()
    }

    /// The body of the index skill.
    pub fn index_text(&self) -> String {
        let section = |belongs: &dyn Fn(&Skill) -> bool| {
            let skills = self.snapshot.skills.iter().filter(|skill| skill.is_findable() && belongs(skill));
            skills.map(|skill| self.entry(skill)).collect()
        };
        let sections = [
            ("Enabled in this conversation", section(&|skill| self.selection.injects(skill))),
            ("Not enabled (`skill_select` enables one)", section(&|s| s.linked && !self.selection.chooses(s))),
            ("Unlinked (only the user can link one)", section(&|skill| !skill.linked)),
        ];
        listing::index(&sections, &topics)
    }
}

fn topics(entries: &[&Entry], count: usize) -> Vec<String> {
    let documents = entries.iter().map(|entry| (entry.slug, entry.description));
    search::topics(documents, count).into_iter().map(|(topic, _)| topic).collect()
}
