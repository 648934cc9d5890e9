//! The CLIs that the model is told about.

use std::path::Path;
use std::sync::Arc;

use super::inventory::Cli;
use crate::app::App;
use crate::clis::shell::Location;
use crate::skills::library::Look;

/// Workspaces may differ in what they announce, and each keeps its list.
const LISTS_KEPT: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Announced {
    pub name: String,
    /// What works in the agent's shell: a name, or a full path.
    pub command: String,
    /// One line; may be empty.
    pub purpose: String,
    /// From the last probe, for search.
    pub help: String,
}

impl App {
    /// Those that are switched on and exist, in name order. The same `Arc` while nothing changes. Runs nothing.
    pub fn announced_clis(&self, project: Option<&Path>, look: Look) -> Arc<Vec<Announced>> {
        let probes = self.clis.probes.get();
        let announce = |cli: Cli| {
            let path = cli.location.path()?;
            let is_reachable = matches!(cli.location, Location::Reachable(_));
            Some(Announced {
                purpose: cli.purpose(&probes),
                help: probes.commands.get(path).map(|probe| probe.help.clone()).unwrap_or_default(),
                command: if is_reachable { cli.command } else { path.to_string_lossy().into_owned() },
                name: cli.name,
            })
        };
        let announced: Vec<Announced> = self.enabled_clis(project, look).into_iter().filter_map(announce).collect();

        let mut lists = self.clis.announced.lock();
        let same = lists.iter().position(|list| **list == announced);
        let list = same.map_or_else(|| Arc::new(announced), |position| lists.remove(position));
        lists.insert(0, list.clone());
        lists.truncate(LISTS_KEPT);
        list
    }
}
