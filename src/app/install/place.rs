//! What the user has where an update's source has a file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::Result;
use crate::limits::SKILL_BYTES;
use crate::sources::tree::File;
use crate::sys::{links, spelling};

#[derive(PartialEq)]
pub enum Place {
    Free,
    File(File),
    /// A link, a folder or a huge file of the user's is there or on the way. Nothing is written through it.
    Blocked,
}

/// The files that the source no longer has, as the disk spells them.
#[derive(Default)]
pub struct Removals {
    pub leaving: BTreeSet<PathBuf>,
    /// The user has edited these, so they also keep out a new file whose name the disk takes for theirs.
    pub staying: BTreeSet<PathBuf>,
}

impl Place {
    /// Also gives the path to use: the disk's spelling for what stays, and the source's for what is made anew.
    pub fn look(folder: &Path, name: &str, removals: &Removals) -> Result<(PathBuf, Self)> {
        let mut path = folder.to_owned();
        let mut parts = name.split('/');
        while let Some(part) = parts.next() {
            let (is_last, as_named) = (parts.clone().next().is_none(), path.join(part));
            path = spelling::entry(&path, part.as_ref());
            let is_passed_through = !is_last && path == as_named && path.is_dir();
            if !links::occupied(&path) || (!is_passed_through && removals.clears(&path)) {
                return Ok((parts.fold(as_named, |path, part| path.join(part)), Self::Free));
            }
            if path.is_symlink() || (!is_last && !path.is_dir()) {
                return Ok((folder.join(name), Self::Blocked));
            }
        }
        let is_open =
            path.is_file() && !removals.staying.contains(&path) && fs_err::metadata(&path)?.len() <= SKILL_BYTES;
        let place = if is_open { Self::File(File::read(&path)?) } else { Self::Blocked };
        Ok((path, place))
    }

    pub fn file(&self) -> Option<&File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

impl Removals {
    /// A folder goes with the last of its files.
    fn clears(&self, path: &Path) -> bool {
        let goes =
            |inner: PathBuf| self.leaving.range(inner.clone()..).next().is_some_and(|file| file.starts_with(inner));
        WalkDir::new(path).into_iter().all(|entry| entry.is_ok_and(|entry| goes(entry.into_path())))
    }
}
