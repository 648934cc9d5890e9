//! Why a plan or an undo stops instead of destroying something.

use std::path::Path;

use crate::error::Error;

pub fn in_the_way(path: &Path) -> Error {
    Error::conflict("in-the-way", "something is already here; move it or choose another name").at(path)
}

pub fn missing(path: &Path) -> Error {
    Error::conflict("missing", "this is no longer here").at(path)
}

pub fn not_our_link(path: &Path) -> Error {
    Error::conflict("not-our-link", "this is not the link that dsh-smc made, so it was left alone").at(path)
}

pub fn changed(path: &Path) -> Error {
    Error::conflict("changed-since", "this has changed since, and going on would lose that change").at(path)
}

pub fn entry_changed(id: &str) -> Error {
    Error::conflict("changed-since", format!("the entry `{id}` has changed since; undo the later change first"))
}

pub fn overlap(from: &Path, to: &Path) -> Error {
    Error::invalid("overlap", format!("this overlaps the destination, {}", to.display())).at(from)
}
