//! The skill library as it is on disk: read, named, and kept fresh. Nothing here writes.

mod general;
pub mod ledger;
pub mod library;
pub mod manifest;
pub mod saved;
pub mod scan;
pub mod skill;
pub mod slug;
pub mod snapshot;
mod switches;
