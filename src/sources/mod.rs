//! Where skills come from: git repositories, folders and archives. Nothing here writes outside a temporary folder.

pub mod address;
mod archive;
mod git;
pub mod merge;
pub mod secrets;
pub mod stage;
pub mod tree;
mod unpacked;
