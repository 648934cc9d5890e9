//! What each server offers, learnt from one connection and kept, so that listing it needs no process.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::store::cache::Cached;
use crate::store::layout::Layout;
use crate::store::record;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Knowledge {
    pub tools: Vec<Arc<KnownTool>>,
    pub instructions: String,
    pub has_resources: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KnownTool {
    /// As DSH's client names it.
    pub name: String,
    /// As its server does.
    pub own_name: String,
    pub description: String,
    pub parameters: Value,
    pub output_schema: Value,
}

/// By `Server::identity`, so that a changed definition is learnt again.
pub struct Cache {
    folder: Cached,
    known: Mutex<HashMap<u64, Arc<Knowledge>>>,
    revision: AtomicU64,
}

impl Cache {
    pub fn new(layout: &Layout) -> Self {
        Self { folder: layout.cache().join("mcp"), known: Mutex::default(), revision: AtomicU64::new(0) }
    }

    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    /// A file that cannot be read only means that the server is learnt again.
    pub fn get(&self, identity: u64) -> Option<Arc<Knowledge>> {
        match self.known.lock().entry(identity) {
            Entry::Occupied(known) => Some(known.get().clone()),
            Entry::Vacant(unknown) => Some(Arc::clone(unknown.insert(record::read(&self.file(identity)).ok()?.0))),
        }
    }

    pub fn put(&self, identity: u64, knowledge: Arc<Knowledge>) {
        if self.get(identity).is_some_and(|known| known == knowledge) {
            return;
        }
        if let Ok(json) = serde_json::to_vec(&knowledge) {
            // With a read-only store, servers are learnt at every start.
            let _ = self.file(identity).write(&json);
        }
        self.known.lock().insert(identity, knowledge);
        self.revision.fetch_add(1, Ordering::Release);
    }

    fn file(&self, identity: u64) -> Cached {
        self.folder.join(format!("{identity:016x}.json"))
    }
}
