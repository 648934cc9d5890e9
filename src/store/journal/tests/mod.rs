//! The journal on real temporary folders.

mod behaviour;
pub mod faults;
mod interruptions;
mod world;

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::sys::{links, modes};

/// Each path's mode, and its bytes or target.
pub type Tree = BTreeMap<PathBuf, (u32, String)>;

/// In memory where the system offers that, because these tests wait for the disk thousands of times.
pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}

/// Everything under `root` but the journal's own folder.
pub fn tree(root: &Path) -> Tree {
    let entries = super::disk::walk(root).map(Result::unwrap);
    let described = entries.map(|entry| {
        let contents = match links::target(entry.path()) {
            Some(target) => format!("-> {}", target.display()).replace(MAIN_SEPARATOR, "/"),
            None => std::fs::read_to_string(entry.path()).unwrap_or_else(|_| "folder".to_owned()),
        };
        (
            entry.path().strip_prefix(root).unwrap().to_owned(),
            (modes::of(&entry.path().symlink_metadata().unwrap()), contents),
        )
    });
    described.filter(|(path, _)| !path.iter().any(|part| part == "history")).collect()
}
