//! dsh-smc's core. Imports point down this list; docs/architecture.md has the map.

pub mod search;

pub mod store;

pub mod sys;

pub mod error;
