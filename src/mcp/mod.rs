//! Definitions of MCP servers: their shapes here and elsewhere, their references and their secrets. No I/O.

mod definition;
pub mod document;
pub mod references;
pub mod secrets;

pub use self::definition::{Definition, Place, Transport};
