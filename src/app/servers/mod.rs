//! The MCP servers that are defined, globally and in projects.

pub mod edit;
pub mod entry;
pub mod export;
pub mod import;
mod launch;
mod list;
mod profiles;
mod projects;
mod shelf;
pub mod sources;
pub mod takeover;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::SystemTime;

use foldhash::HashMap;
use parking_lot::Mutex;

pub use self::list::Server;
use crate::error::Error;
use crate::mcp::document::Document;
use crate::store::layout::Layout;
use crate::store::record::Record;

pub struct State {
    active: Record<Document>,
    archive: Record<Document>,
    approvals: Record<projects::Approvals>,
    project_files: projects::Files,
    listings: Mutex<HashMap<Option<PathBuf>, list::Listing>>,
    fallback_seen: Mutex<profiles::Seen>,
    /// When each patch file was last written, as far as DSH is sure to know.
    patches_reminded: Mutex<HashMap<PathBuf, SystemTime>>,
}

impl State {
    pub fn new(layout: &Layout) -> Self {
        Self {
            active: Record::new(layout.store.join("mcp.json")),
            archive: Record::new(layout.store.join("mcp-archive.json")),
            approvals: Record::new(layout.store.join("mcp-projects.json")),
            project_files: projects::Files::default(),
            listings: Mutex::default(),
            fallback_seen: Mutex::default(),
            patches_reminded: Mutex::default(),
        }
    }

    pub fn broken_records(&self) -> Vec<Error> {
        [self.active.strict().err(), self.archive.strict().err(), self.approvals.strict().err()]
            .into_iter()
            .flatten()
            .collect()
    }
}
