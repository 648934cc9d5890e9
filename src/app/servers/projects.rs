//! A project's own file of servers, and what the user has said about it, which stays in the store.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::app::App;
use crate::error::{Error, Result};
use crate::formats::edit::jsonc;
use crate::limits;
use crate::mcp::document::Document;
use crate::store::journal::{Plan, RecordFile};
use crate::sys::files::{self, Stamp};
use crate::sys::spelling::same_path;

/// `mcp-projects.json`: by project, then by server.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approvals {
    projects: BTreeMap<String, BTreeMap<String, Approval>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approval {
    /// The digest of the row that the user trusts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trusted: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, String>,
}

impl Approvals {
    pub fn of(&self, project: &Path, name: &str) -> Approval {
        self.projects
            .get(&*project.to_string_lossy())
            .and_then(|servers| servers.get(name))
            .cloned()
            .unwrap_or_default()
    }
}

pub fn approve(app: &App, plan: &mut Plan, project: &Path, name: &str, approval: &Approval) {
    let file = RecordFile { path: app.servers.approvals.path().to_owned(), blank: json!({ "version": 1 }) };
    let value = (*approval != Approval::default()).then(|| json!(approval));
    plan.set_field(&file, &["projects", &project.to_string_lossy()], name, value);
}

/// Of a named row. The order of its fields does not count.
pub fn digest(mut row: Value) -> String {
    row.sort_all_objects();
    Sha256::digest(row.to_string()).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn file_of(project: &Path) -> PathBuf {
    project.join(".dsh").join("mcp.json")
}

/// People write this file as they do their editor's, with comments.
fn read(path: &Path) -> Result<Document> {
    serde_json::from_value(jsonc::parse(&files::read_text(path, limits::CONFIG_BYTES)?)?).map_err(|_| {
        Error::conflict("wrong-shape", "the file should hold an object whose `servers` is a list or an object")
    })
}

/// Not `Record`s, which would leave a copy in the project.
#[derive(Default)]
pub struct Files(Mutex<HashMap<PathBuf, File>>);

#[derive(Clone, Default)]
pub struct File {
    stamp: Option<Stamp>,
    /// While the file is broken, what it last held.
    pub document: Arc<Document>,
    pub problem: Option<Error>,
}

impl App {
    /// There `.dsh/mcp.json` is an older place of the user's own servers.
    pub(super) fn is_dsh_homes_parent(&self, folder: &Path) -> bool {
        same_path(&folder.join(".dsh"), &self.layout.dsh_home)
    }

    pub(super) fn project_file(&self, project: &Path) -> File {
        let path = file_of(project);
        let stamp = Stamp::of(&path).filter(|_| !self.is_dsh_homes_parent(project));
        let mut files = self.servers.project_files.0.lock();
        if files.len() >= limits::OPEN_WORKSPACES && !files.contains_key(project) {
            files.clear();
        }
        let file = files.entry(project.to_owned()).or_default();
        if std::mem::replace(&mut file.stamp, stamp) != stamp {
            match stamp.map(|_| read(&path).map_err(|error| error.at(&path))).transpose() {
                Ok(read) => (file.document, file.problem) = (Arc::new(read.unwrap_or_default()), None),
                Err(problem) => file.problem = Some(problem),
            }
        }
        file.clone()
    }
}
