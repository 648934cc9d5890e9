//! Links inside a tree that would reach something else once the tree stands elsewhere.

use std::path::{Component, Path, PathBuf};

use super::disk;
use super::forecast::rebase;
use crate::error::Result;
use crate::sys::links;

pub struct Relink {
    /// The link's path in the tree's new place.
    pub path: PathBuf,
    pub old: PathBuf,
    pub new: PathBuf,
}

/// For the tree that is at `tree` today and goes from `from` to `to`. A relative link stays relative.
pub fn needed(tree: &Path, from: &Path, to: &Path) -> Result<Vec<Relink>> {
    let mut relinks = Vec::new();
    for entry in disk::walk(tree) {
        let entry = entry?;
        let Some(old) = entry.file_type().is_symlink().then(|| links::target(entry.path())).flatten() else { continue };
        let new = if old.is_absolute() {
            rebase(&old, from, to)
        } else if leaves_the_tree(entry.depth(), &old) {
            let (from, to) = (links::real_place(from), links::real_place(to));
            let reached = links::normalize(&rebase(entry.path(), tree, &from).with_file_name(&old));
            let link = rebase(entry.path(), tree, &to);
            links::relative(link.parent().unwrap_or(&link), &rebase(&reached, &from, &to))
        } else {
            continue;
        };
        if new != old {
            relinks.push(Relink { path: rebase(entry.path(), tree, to), old, new });
        }
    }
    Ok(relinks)
}

fn leaves_the_tree(link_depth: usize, target: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::ParentDir => depth.checked_sub(1),
        Component::CurDir => Some(depth),
        _ => Some(depth + 1),
    };
    link_depth.checked_sub(1).and_then(|depth| target.components().try_fold(depth, step)).is_none()
}
