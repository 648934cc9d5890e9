//! A skill as the library knows it: what was found on disk, under its slug, with its state.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use super::scan::Found;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Native,
    Stored,
    Registered,
    Provided,
}

/// Where a skill is reached, in DSH's order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    ProjectDsh,
    ProjectAgents,
    Custom,
    UserDsh,
    UserAgents,
    Plugin,
    Store,
    Registry,
}

impl Source {
    /// DSH's own rank for the root; the lower wins.
    pub fn rank(self) -> u32 {
        (self as u32 + 1) * 100
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Project,
    User,
}

#[derive(Clone, Debug)]
pub struct Skill {
    /// Unique in its snapshot. A workspace's namesake takes the plain slug from a user's skill.
    pub slug: Arc<str>,
    /// What the store's records call it: the same in every workspace. A project's skill has `<slug>@<project>`.
    pub key: Arc<str>,
    /// Other ids under which records may hold it, from dsh-s-m-c-center.
    pub aliases: Vec<String>,
    pub found: Arc<Found>,
    pub group: Group,
    pub source: Source,
    /// The other paths in DSH's roots that lead to it.
    pub links: Vec<PathBuf>,
    /// The global switch: it is in DSH's roots, and no record switches it off.
    pub linked: bool,
    /// The slug that it would have, had another skill not won it.
    pub shadowed_by: Option<Arc<str>>,
    /// Its text is the winner's, so only the winner is offered.
    pub duplicate: bool,
}

impl Skill {
    pub fn manifest(&self) -> &Manifest {
        &self.found.manifest
    }

    pub fn level(&self) -> Level {
        if self.source <= Source::ProjectAgents { Level::Project } else { Level::User }
    }

    /// A workspace's own skills and other plugins' are on unless turned off, whatever the default lists.
    pub fn is_local(&self) -> bool {
        self.level() == Level::Project || self.group == Group::Provided
    }

    pub fn in_roots(&self) -> bool {
        self.source < Source::Store
    }

    /// Whether the model may know that it exists.
    pub fn is_findable(&self) -> bool {
        self.manifest().model_invocable && !self.duplicate
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.key).chain(self.aliases.iter().map(String::as_str))
    }

    pub fn is_in(&self, set: &BTreeSet<String>) -> bool {
        self.ids().any(|id| set.contains(id))
    }

    /// Puts it in a record's set under its key, or takes it out under every id.
    pub fn set_in(&self, set: &mut BTreeSet<String>, member: bool) {
        for id in self.ids() {
            set.remove(id);
        }
        if member {
            set.insert(self.key.to_string());
        }
    }
}
