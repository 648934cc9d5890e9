//! dsh-smc's core. Imports point down this list; docs/architecture.md has the map.

// The only public module, so that the compiler finds what nothing uses.
pub mod binding;

mod command;

mod api;

mod app;

mod bridge;
mod catalog;
mod clis;
mod mcp;
mod search;
mod skills;
mod sources;

mod store;

mod formats;

mod sys;

mod error;
mod limits;
mod runtime;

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
