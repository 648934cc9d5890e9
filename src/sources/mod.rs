//! Where skills come from: git repositories, folders and archives. Nothing here writes outside a temporary folder.

pub mod address;
mod archive;
mod git;
pub mod merge;
pub mod secrets;
pub mod stage;
pub mod tree;

/// Of an archive, packed or unpacked, and of all the skills in one change.
pub const SOURCE_BYTES: u64 = 1 << 30;
pub const SOURCE_ENTRIES: usize = 200_000;
pub const SKILL_BYTES: u64 = 256 << 20;
pub const SKILL_ENTRIES: usize = 20_000;
