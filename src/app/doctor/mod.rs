//! Finds what is wrong, each thing with its remedy. It changes nothing and runs nothing.

pub mod library;
pub mod skill;
#[cfg(test)]
mod tests;
mod tools;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something does not work.
    Error,
    /// It works, though perhaps not as the user expects.
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    EditFile,
    MendRecord,
    CheckAccess,
    RenameSkill,
    RepairLinks,
    DeleteLink(PathBuf),
    EnablePlugin,
    UpdatePlugin,
    Link(String),
    Select {
        slug: String,
        session: String,
    },
    Pin(String),
    Remove(String),
    Unregister(String),
    Restore(String),
    Register(PathBuf),
    AllowModel,
    Search(String),
    EditServer(String),
    ReviewServer(String),
    ActivateServer(String),
    HideCli(String),
    /// Says how to get what a skill requires.
    Provide(String),
}

pub struct Finding {
    pub severity: Severity,
    pub slug: Option<String>,
    pub problem: Error,
    pub remedy: Remedy,
}

impl Finding {
    fn new(severity: Severity, problem: Error, remedy: Remedy) -> Self {
        Self { severity, slug: None, problem, remedy }
    }

    fn about(self, slug: &str) -> Self {
        Self { slug: Some(slug.to_owned()), ..self }
    }
}
