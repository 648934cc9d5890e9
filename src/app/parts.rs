//! The parts of the plugin that have stopped, because this DSH lacks something that they need or has changed it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::App;
use super::events::Event;
use crate::error::Error;
use crate::store::cache::Cached;
use crate::store::layout::Layout;
use crate::store::record;
use crate::sys::inspect::Identity;

/// What can stop by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "PartName")]
pub enum Part {
    Catalog,
    Servers,
    Scan,
    Page,
    Fallback,
    Timing,
    Resources,
    Advice,
    Announcement,
    Project,
    Forks,
    Workspaces,
}

impl Part {
    fn is_within_catalog(self) -> bool {
        matches!(
            self,
            Self::Servers
                | Self::Timing
                | Self::Resources
                | Self::Advice
                | Self::Announcement
                | Self::Project
                | Self::Forks
        )
    }

    fn problem(self, cause: &str) -> Error {
        let (code, effect) = match self {
            Self::Catalog => (
                "catalog-stopped",
                "DSH lists every skill and runs the MCP servers itself, so there is no budget, search or selection",
            ),
            Self::Servers => {
                ("servers-stopped", "DSH runs the MCP servers itself, and sends all their tools with every request")
            }
            Self::Scan => (
                "scan-stopped",
                "DSH scans the skill folders itself for /name and the / picker, which may offer a skill that is off",
            ),
            Self::Page => ("page-stopped", "the Tool manager page does not work; the dsh-smc command does"),
            Self::Fallback => ("fallback-stopped", "DSH cannot be told to run the MCP servers while dsh-smc is off"),
            Self::Timing => (
                "timing-stopped",
                "a conversation may get its MCP tools late, and has to load those that match a message",
            ),
            Self::Resources => ("resources-stopped", "the model cannot read the resources of MCP servers"),
            Self::Advice => ("advice-stopped", "a model that calls an MCP tool before loading it is not told how"),
            Self::Announcement => ("announcement-stopped", "the system prompt does not mention dsh-smc"),
            Self::Project => {
                ("project-stopped", "a conversation that moves to another project keeps the first one's skills")
            }
            Self::Forks => ("forks-stopped", "a fork starts from the default, and not from its conversation's choices"),
            Self::Workspaces => (
                "workspaces-stopped",
                "archiving a conversation does not stop its MCP servers, and the bridge's conversations are not listed",
            ),
        };
        Error::failed(code, format!("{effect}. This DSH does not work as dsh-smc expects: {cause}"))
    }
}

/// Each with its cause.
pub type Stopped = BTreeMap<Part, String>;

/// Kept for the command, until another DSH starts after this one has ended.
#[derive(Serialize, Deserialize)]
struct Published {
    process: Identity,
    stopped: Stopped,
}

pub struct Parts {
    folder: Cached,
    /// `None` in a process that is no DSH.
    own: Mutex<Option<Stopped>>,
}

impl Parts {
    pub fn new(layout: &Layout) -> Self {
        Self { folder: layout.cache().join("stopped"), own: Mutex::default() }
    }

    pub fn has_stopped(&self, part: Part) -> bool {
        self.own.lock().as_ref().is_some_and(|stopped| stopped.contains_key(&part))
    }

    /// Those of this DSH or, for the command, of every DSH.
    pub fn problems(&self) -> Vec<Error> {
        let own = self.own.lock().clone();
        let stopped = own.unwrap_or_else(|| self.published().flat_map(|(_, published)| published.stopped).collect());
        stopped.iter().map(|(part, cause)| part.problem(cause)).collect()
    }

    /// With a read-only store only the log and the page tell.
    fn publish(&self, stopped: &Stopped) {
        let pid = std::process::id();
        for (path, _) in self.published().filter(|(_, old)| old.process.pid == pid || !old.process.is_running()) {
            let _ = std::fs::remove_file(path);
        }
        if !stopped.is_empty()
            && let Some(process) = Identity::of(pid)
            && let Ok(json) = serde_json::to_vec(&Published { process, stopped: stopped.clone() })
        {
            let _ = self.folder.join(format!("{pid}.json")).write(&json);
        }
    }

    fn published(&self) -> impl Iterator<Item = (PathBuf, Published)> {
        let paths = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter_map(|path| record::read(&path).ok().map(|(published, _)| (path, published)))
    }
}

impl App {
    /// Takes the shim's word for what has stopped, and logs what is new.
    pub fn report_stopped(&self, mut stopped: Stopped) {
        if stopped.contains_key(&Part::Catalog) {
            stopped.retain(|part, _| !part.is_within_catalog());
        }
        let before = self.parts.own.lock().replace(stopped.clone());
        if before.as_ref() == Some(&stopped) {
            return;
        }
        self.parts.publish(&stopped);
        let before = before.unwrap_or_default();
        for (part, cause) in stopped.iter().filter(|(part, _)| !before.contains_key(part)) {
            self.events.emit(Event::Problem { text: part.problem(cause).to_string() });
        }
        self.events.changed("parts");
    }
}
