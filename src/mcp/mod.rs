//! Definitions of MCP servers: their shapes here and elsewhere, their references and their secrets. No I/O.

pub mod clients;
mod definition;
pub mod document;
pub mod export;
pub mod fallback;
mod form;
pub mod import;
pub mod native;
pub mod references;
pub mod secrets;

pub use self::definition::{Definition, NAME_LENGTH, Place, Transport};

fn pattern(pattern: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(pattern).expect("a valid pattern")
}
