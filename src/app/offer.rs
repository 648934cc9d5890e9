//! What one conversation is offered at one moment: the library, through its selection and the settings.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use super::App;
use super::selection::Selection;
use super::toolbox::Toolbox;
use crate::catalog::{Claim, Entry, Standing};
use crate::skills::library::{Library, Look};
use crate::skills::manifest::Manifest;
use crate::skills::skill::Skill;
use crate::skills::snapshot::Snapshot;
use crate::store::marks::{Marks, Usage};
use crate::store::settings::Settings;

/// For how long a skill that was installed or edited counts as new.
const NEW_FOR_HOURS: u64 = 14 * 24;

pub struct Offer {
    pub project: Option<PathBuf>,
    pub snapshot: Arc<Snapshot>,
    pub toolbox: Arc<Toolbox>,
    /// The servers whose tools this conversation has had up front.
    pub kept_up_front: Arc<BTreeSet<String>>,
    /// The tools that it has because a message matched them.
    pub ready: Arc<BTreeSet<String>>,
    pub selection: Selection,
    pub marks: Arc<Marks>,
    pub usage: Arc<Usage>,
    pub settings: Arc<Settings>,
    hour: u64,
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
            ready: setting.ready,
            project,
            selection: self.selection(session_id),
            marks: self.library.marks.get(),
            usage: self.usage.record.get(),
            settings: self.settings.get(),
            hour: hour_of(SystemTime::now()),
        }
    }
}

pub fn skill_entry(skill: &Skill) -> Entry<'_> {
    let Manifest { name, description, .. } = skill.manifest();
    Entry { name: &skill.slug, written_name: (!name.is_ascii()).then_some(name), description, ..Entry::default() }
}

/// Since 1970. Skills that were installed together have the same.
pub fn hour_of(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() / 3600)
}

impl Offer {
    pub fn budget(&self) -> usize {
        self.settings.catalog_budget as usize
    }

    /// Whether the model may load it.
    pub fn allows(&self, skill: &Skill) -> bool {
        skill.is_findable() && self.selection.injects(skill)
    }

    /// Whether the user has turned it off, everywhere or here.
    pub fn is_skill_off(&self, skill: &Skill) -> bool {
        !skill.linked || self.selection.users_choice(skill) == Some(false)
    }

    /// Whether the model may load it once it has selected it.
    pub fn is_on_request(&self, skill: &Skill) -> bool {
        skill.is_findable() && !self.selection.chooses(skill) && !self.is_skill_off(skill)
    }

    pub fn loads(&self, skill: &Skill) -> u64 {
        self.usage.loads.get(&*skill.key).copied().unwrap_or(0)
    }

    pub fn entry<'a>(&self, skill: &'a Skill) -> Entry<'a> {
        Entry { claim: self.claim(skill), ..skill_entry(skill) }
    }

    fn claim(&self, skill: &Skill) -> Claim {
        let standing = if skill.is_in(&self.marks.pinned) {
            Standing::Pinned
        } else if self.selection.was_added(skill) {
            Standing::Added
        } else if skill.is_local() {
            Standing::Project
        } else if self.loads(skill) > 0 {
            Standing::Used
        } else if skill.manifest().is_general {
            Standing::General
        } else {
            Standing::Ordinary
        };
        let stamp = skill.found.stamp;
        let written = stamp.and_then(|stamp| stamp.modified).map(hour_of);
        let written = written.filter(|&hour| hour.abs_diff(self.hour) < NEW_FOR_HOURS);
        let hour = self.usage.last_loaded.get(&*skill.key).copied().or(written).unwrap_or(0);
        Claim { standing, hour: Reverse(hour), bytes: stamp.map_or(0, |stamp| stamp.size) }
    }

    pub fn allowed(&self) -> impl Iterator<Item = &Skill> {
        self.snapshot.skills.iter().filter(|skill| self.allows(skill))
    }
}
