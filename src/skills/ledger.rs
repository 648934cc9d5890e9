//! The store's records of where skills live.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::store::journal::{Plan, RecordFile};
use crate::store::record::{self, Version};
use crate::sys::links;

/// `skills-registry.json`: skills that stay in a folder of the user's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Registry {
    pub version: Version,
    pub entries: Vec<Registration>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    pub slug: String,
    pub path: PathBuf,
    #[serde(default)]
    pub origin: String,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Registry {
    /// A `native` row only remembers a slug.
    pub fn registered(&self) -> impl Iterator<Item = &Registration> {
        self.entries.iter().filter(|row| row.origin != "native")
    }

    /// The folder or flat file of each registered skill.
    pub fn places(&self) -> impl Iterator<Item = PathBuf> {
        self.registered().map(|row| entry_of(&row.path).to_owned())
    }
}

/// People also name a skill by its Markdown file.
pub fn entry_of(path: &Path) -> &Path {
    path.parent().filter(|_| path.ends_with("SKILL.md") || path.ends_with("DESCRIPTION.md")).unwrap_or(path)
}

/// `skills/index.json`: where stored skills came from. A folder with no row is a stored skill too.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Index {
    pub entries: Vec<IndexRow>,
    /// Once this is set, dsh-s-m-c-center moves nothing into the store by itself.
    pub migrated_at: Option<String>,
    /// What dsh-s-m-c-center could not move.
    pub failures: Vec<Failure>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IndexRow {
    /// The name of its folder in the store.
    pub slug: String,
    pub name: String,
    /// Where giving it back puts it. Empty for a skill that was made, installed or copied here.
    pub origin: PathBuf,
    pub adopted_at: String,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Failure {
    pub path: String,
    pub reason: String,
}

impl Failure {
    /// `subject` stands in where the problem names no path.
    pub fn new(subject: &str, problem: &Error) -> Self {
        let path = problem.path.as_ref().map_or_else(|| subject.to_owned(), |path| path.display().to_string());
        Self { path, reason: problem.message.clone() }
    }
}

/// `skills-links.json`. The disk decides what is linked; this says which links are ours.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Links {
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub slug: String,
    pub link_path: PathBuf,
    pub target_path: PathBuf,
    #[serde(default)]
    pub created_at: String,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// `skill-sets.json`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Sets {
    pub sets: Vec<Set>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Set {
    pub name: String,
    /// The skills' keys.
    pub skills: BTreeSet<String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// A record that is a list of rows, which plans change one at a time.
pub trait Ledger: Default + DeserializeOwned {
    type Row: Serialize;
    /// From the store.
    const FILE: &'static [&'static str];
    const LIST: &'static str;
    /// The field that tells rows apart.
    const KEY: &'static str;

    fn path(store: &Path) -> PathBuf {
        Self::FILE.iter().fold(store.to_owned(), |path, name| path.join(name))
    }

    fn file(store: &Path) -> RecordFile {
        RecordFile { path: Self::path(store), blank: json!({ "version": 1, Self::LIST: [] }) }
    }

    fn read(store: &Path) -> Result<Self> {
        let path = Self::path(store);
        if links::occupied(&path) { Ok(record::read(&path)?.0) } else { Ok(Self::default()) }
    }

    fn put(plan: &mut Plan, store: &Path, row: &Self::Row) -> Result<()> {
        let row = serde_json::to_value(row).map_err(|error| Error::invalid("not-unicode", error.to_string()))?;
        let id = row[Self::KEY].as_str().unwrap_or_default().to_owned();
        plan.set_row(&Self::file(store), &[Self::LIST], Self::KEY, &id, Some(row));
        Ok(())
    }

    fn remove(plan: &mut Plan, store: &Path, id: impl AsRef<OsStr>) {
        plan.set_row(&Self::file(store), &[Self::LIST], Self::KEY, &id.as_ref().to_string_lossy(), None);
    }
}

impl Ledger for Index {
    type Row = IndexRow;
    const FILE: &'static [&'static str] = &["skills", "index.json"];
    const LIST: &'static str = "entries";
    const KEY: &'static str = "slug";
}

impl Ledger for Links {
    type Row = Link;
    const FILE: &'static [&'static str] = &["skills-links.json"];
    const LIST: &'static str = "links";
    const KEY: &'static str = "linkPath";
}

impl Ledger for Registry {
    type Row = Registration;
    const FILE: &'static [&'static str] = &["skills-registry.json"];
    const LIST: &'static str = "entries";
    const KEY: &'static str = "path";
}

impl Ledger for Sets {
    type Row = Set;
    const FILE: &'static [&'static str] = &["skill-sets.json"];
    const LIST: &'static str = "sets";
    const KEY: &'static str = "name";
}
