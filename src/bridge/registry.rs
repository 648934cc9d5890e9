//! The conversations that bridges have started, in one file that they all share.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::settings::Permission;
use crate::error::{Error, Result};
use crate::store::lock::Lock;
use crate::store::record::{Record, Version};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// DSH's session id.
    pub id: String,
    pub cwd: PathBuf,
    pub permission: Permission,
    pub keep_alive: bool,
    pub reasoning_effort: Option<String>,
    /// Whether the web UI has yet to list it under its folder.
    pub awaits_workspace: bool,
    pub created_at: String,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Document {
    version: Version,
    conversations: Vec<Row>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone)]
pub struct Registry(Arc<Record<Document>>);

impl Registry {
    pub fn new(path: PathBuf) -> Self {
        Self(Arc::new(Record::new(path)))
    }

    /// Oldest first.
    pub fn rows(&self) -> Result<Vec<Row>> {
        Ok(self.0.strict()?.conversations.clone())
    }

    pub fn find(&self, id: &str) -> Result<Row> {
        self.0.strict()?.conversations.iter().find(|row| row.id == id).cloned().ok_or_else(|| {
            let message = format!("there is no conversation {id:?}. See dsh_list, or begin one with dsh_start");
            Error::not_found("unknown-conversation", message)
        })
    }

    /// Waits for other bridges, so that none writes over another's rows.
    pub fn update(&self, change: impl FnOnce(&mut Vec<Row>)) -> Result<()> {
        let lock = Lock::acquire(self.0.path().parent().unwrap_or(self.0.path()))?;
        self.0.update(&lock, |document| {
            change(&mut document.conversations);
            Ok(())
        })
    }
}
