//! The CLIs that are known, and whether skills have what they need.

mod announce;
mod inventory;
mod probing;
mod readiness;
mod register;

use std::sync::Arc;

use parking_lot::Mutex;

pub use self::announce::Announced;
pub use self::inventory::{Cli, CliSource};
pub use self::readiness::{Missing, Readiness};
pub use self::register::Registration;
use crate::clis::probe::Probes;
use crate::clis::registry::Registry;
use crate::error::Error;
use crate::store::layout::Layout;
use crate::store::record::Record;

pub struct State {
    pub registry: Record<Registry>,
    pub probes: Record<Probes>,
    brought: Mutex<Vec<inventory::Brought>>,
    announced: Mutex<Vec<Arc<Vec<Announced>>>>,
}

impl State {
    pub fn new(layout: &Layout) -> Self {
        Self {
            registry: Record::new(layout.store.join("cli.json")),
            probes: Record::new(layout.store.join("cli-probes.json")),
            brought: Mutex::default(),
            announced: Mutex::default(),
        }
    }

    pub fn broken_records(&self) -> Vec<Error> {
        self.registry.strict().err().into_iter().chain(self.probes.strict().err()).collect()
    }
}

#[cfg(test)]
mod tests;
