//! A plan as people read it: one row for each thing, whatever the number of steps behind it.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    /// Nothing changes: it is already so, or the row only carries a warning.
    Keep,
    Link,
    Unlink,
    /// By a record; no file changes.
    SwitchOn,
    SwitchOff,
    Install,
    Update,
    Create,
    Adopt,
    Copy,
    GiveBack,
    /// Moves to a plain folder outside DSH's roots.
    SetAside,
    Register,
    Unregister,
    Trash,
    Restore,
    /// For good.
    Erase,
    Repoint,
    /// Only a record goes.
    Forget,
    Save,
    Select,
    Deselect,
    Undo,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "PlanItem")]
pub struct Item {
    /// A skill's slug, or the name of a set or a file.
    pub slug: String,
    pub action: Verb,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<PathBuf>,
    /// What the user may not expect. It goes ahead all the same.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Error>,
}

impl Item {
    pub fn new(slug: &str, action: Verb) -> Self {
        Self { slug: slug.to_owned(), action, from: None, to: None, warnings: Vec::new() }
    }

    pub fn from(self, path: &Path) -> Self {
        Self { from: Some(path.to_owned()), ..self }
    }

    pub fn to(self, path: &Path) -> Self {
        Self { to: Some(path.to_owned()), ..self }
    }

    pub fn warn(mut self, warnings: impl IntoIterator<Item = Error>) -> Self {
        self.warnings.extend(warnings);
        self
    }
}

/// Something that was asked for and is left as it is.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Refusal {
    pub slug: String,
    pub problem: Error,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "PlanSummary")]
pub struct Summary {
    pub action: String,
    pub items: Vec<Item>,
    pub refused: Vec<Refusal>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub plan: Summary,
    pub dry_run: bool,
    /// The id to undo. Absent after a dry run, and when there was nothing to do or nothing can be undone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
}
