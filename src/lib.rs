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

/// A hash of source files, for a cache that holds only for the code that wrote it.
macro_rules! source_digest {
    ($($file:literal),+ $(,)?) => {{
        let mut digest = 0;
        $(digest = xxhash_rust::const_xxh3::xxh3_64_with_seed(include_bytes!($file), digest);)+
        digest
    }};
}
use source_digest;
