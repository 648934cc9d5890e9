//! What one conversation is offered at one moment: the library, through its selection and the settings.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::App;
use super::selection::Selection;
use super::toolbox::Toolbox;
use crate::catalog::listing::{self, Fit};
use crate::catalog::message::Message;
use crate::catalog::{Entry, Standing, notes};
use crate::search;
use crate::skills::library::{Library, Look};
use crate::skills::skill::Skill;
use crate::skills::snapshot::Snapshot;
use crate::store::marks::{Marks, Usage};
use crate::store::settings::Settings;

pub struct Offer {
    pub project: Option<PathBuf>,
    pub snapshot: Arc<Snapshot>,
    pub toolbox: Arc<Toolbox>,
    /// The servers whose tools this conversation has had up front.
    pub kept_up_front: Arc<BTreeSet<String>>,
    pub selection: Selection,
    pub marks: Arc<Marks>,
    pub usage: Arc<Usage>,
    pub settings: Arc<Settings>,
}

impl App {
    /// A live conversation is in its own workspace, unless `cwd` names another.
    pub fn offer(&self, session_id: &str, cwd: Option<&str>) -> Offer {
        self.offer_from(session_id, cwd, Library::snapshot)
    }

    pub(super) fn offer_from(&self, session_id: &str, cwd: Option<&str>, look: Look) -> Offer {
        let setting = self.conversations.setting(session_id);
        let project = self.project_for(session_id, cwd);
        Offer {
            snapshot: self.joined_snapshot(look(&self.library, project.as_deref()), setting.provided),
            toolbox: self.toolbox_from(project.as_deref(), look),
            kept_up_front: setting.up_front,
            project,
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

    pub fn skill_budget(&self) -> usize {
        self.budget().saturating_sub(if self.toolbox.is_empty() { 0 } else { notes::RESERVE })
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
        has_skills.then(|| listing::opening(&self.entries(), self.skill_budget(), &topics))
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
