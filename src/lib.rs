//! dsh-smc's core. Imports point down this list; docs/architecture.md has the map.

pub mod binding;

pub mod command;

pub mod api;

pub mod app;

pub mod bridge;
pub mod catalog;
pub mod clis;
pub mod mcp;
pub mod search;
pub mod skills;
pub mod sources;

pub mod store;

pub mod formats;

pub mod sys;

pub mod error;
pub mod limits;

#[cfg(test)]
mod testing;

/// The catalog's own entry. No skill of the user's gets this slug.
pub const INDEX_SKILL: &str = "smc-skill-index";
