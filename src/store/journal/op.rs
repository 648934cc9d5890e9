//! What the journal records. Each operation happens wholly or not at all, and has an exact inverse.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::entries::Edits;
use super::{disk, refusal};
use crate::error::Result;
use crate::sys::links::{self, occupied};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Op {
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    /// Moves something that the change made out of the change's own folder.
    Place {
        slot: PathBuf,
        path: PathBuf,
        digest: u64,
    },
    /// Takes it back there, where it will one day be pruned: so only if it is unchanged.
    Withdraw {
        slot: PathBuf,
        path: PathBuf,
        digest: u64,
    },
    Link {
        path: PathBuf,
        target: PathBuf,
    },
    Unlink {
        path: PathBuf,
        target: PathBuf,
    },
    MakeFolder {
        path: PathBuf,
        mode: Option<u32>,
    },
    RemoveFolder {
        path: PathBuf,
        mode: Option<u32>,
    },
    /// `old` and `new` are files in the change's folder that hold the contents.
    Replace {
        path: PathBuf,
        old: PathBuf,
        new: PathBuf,
    },
    Edit {
        edits: Edits,
        /// The new text, if it was worked out under the lock that is still held.
        #[serde(skip)]
        ready: Option<Vec<u8>>,
    },
}

impl Op {
    pub fn inverse(&self) -> Self {
        match self.clone() {
            Self::Move { from, to } => Self::Move { from: to, to: from },
            Self::Place { slot, path, digest } => Self::Withdraw { slot, path, digest },
            Self::Withdraw { slot, path, digest } => Self::Place { slot, path, digest },
            Self::Link { path, target } => Self::Unlink { path, target },
            Self::Unlink { path, target } => Self::Link { path, target },
            Self::MakeFolder { path, mode } => Self::RemoveFolder { path, mode },
            Self::RemoveFolder { path, mode } => Self::MakeFolder { path, mode },
            Self::Replace { path, old, new } => Self::Replace { path, old: new, new: old },
            Self::Edit { edits, .. } => Self::Edit { edits: edits.inverse(), ready: None },
        }
    }

    /// Where it moves something from and to.
    pub fn ends(&self) -> Option<(&Path, &Path)> {
        match self {
            Self::Move { from, to }
            | Self::Place { slot: from, path: to, .. }
            | Self::Withdraw { path: from, slot: to, .. } => Some((from, to)),
            _ => None,
        }
    }

    pub fn places(&self) -> Vec<&Path> {
        match self {
            Self::Link { path, .. } | Self::Unlink { path, .. } | Self::Replace { path, .. } => vec![path],
            _ => self.ends().map_or_else(Vec::new, |(from, to)| vec![from, to]),
        }
    }

    /// `tag` names this operation's temporary files. After a failure, `settle` clears them.
    pub fn perform(&self, tag: &str) -> Result<()> {
        match self {
            Self::Withdraw { path, digest, .. } if occupied(path) && disk::digest(path)? != *digest => {
                Err(refusal::changed(path))
            }
            Self::Move { from, to }
            | Self::Place { slot: from, path: to, .. }
            | Self::Withdraw { path: from, slot: to, .. } => relocate(from, to, tag),
            Self::Link { path, target } => match disk::link(path, target) {
                Err(_) if links::points_to(path, target) => Ok(()),
                Err(_) if occupied(path) => Err(refusal::in_the_way(path)),
                linked => Ok(linked?),
            },
            Self::Unlink { path, target } if links::points_to(path, target) => Ok(disk::remove(path)?),
            Self::Unlink { path, .. } if occupied(path) => Err(refusal::not_our_link(path)),
            Self::MakeFolder { path, mode } if !path.is_dir() => Ok(disk::create_dir(path, *mode)?),
            Self::RemoveFolder { path, .. } if is_empty_folder(path) => Ok(disk::remove_dir(path)?),
            Self::Unlink { .. } | Self::MakeFolder { .. } | Self::RemoveFolder { .. } => Ok(()),
            Self::Replace { path, old, new } => {
                let read =
                    |file: &Path| if occupied(file) { Ok(fs_err::read(file)?) } else { Err(refusal::missing(file)) };
                let (current, new) = (read(path)?, read(new)?);
                if current != new && current != read(old)? {
                    return Err(refusal::changed(path));
                }
                write_through(path, &new, tag)
            }
            Self::Edit { edits, ready: Some(text) } => write_through(&edits.path, text, tag),
            Self::Edit { edits, ready: None } => match edits.work_out(existing(&edits.path), true)?.map(|new| new.text)
            {
                Some(Some(text)) => write_through(&edits.path, &text, tag),
                Some(None) => Ok(disk::remove(&edits.path)?),
                None => Ok(()),
            },
        }
    }

    /// Leaves an interrupted operation either done or not begun. True if that meant finishing it.
    pub fn settle(&self, tag: &str) -> Result<bool> {
        if let Self::Replace { path, .. } | Self::Edit { edits: Edits { path, .. }, .. } = self {
            disk::remove_tree(&arriving(&resolved(path), tag))?;
        }
        let Some((from, to)) = self.ends() else { return Ok(false) };
        let (copy, original) = (arriving(to, tag), leaving(from, tag));
        if occupied(&original) && !occupied(&copy) && occupied(to) {
            // The move is whole. Remains that cannot be removed must not block every later change.
            let _ = disk::remove_tree(&original);
            return Ok(true);
        }
        if occupied(&original) {
            relocate(&original, from, tag)?;
        }
        disk::remove_tree(&copy)?;
        Ok(false)
    }

    /// Sound for a settled operation whose predecessors are all done.
    pub fn is_done(&self) -> bool {
        match self {
            Self::Move { to, .. } | Self::Place { path: to, .. } | Self::Withdraw { slot: to, .. } => occupied(to),
            Self::Link { path, target } => links::points_to(path, target),
            Self::Unlink { path, target } => !links::points_to(path, target),
            Self::MakeFolder { path, .. } => occupied(path),
            Self::RemoveFolder { path, .. } => !occupied(path),
            Self::Replace { path, new, .. } => std::fs::read(path).ok() == std::fs::read(new).ok(),
            Self::Edit { edits, .. } => matches!(edits.work_out(existing(&edits.path), true), Ok(None)),
        }
    }
}

fn relocate(from: &Path, to: &Path, tag: &str) -> Result<()> {
    if occupied(to) {
        return Err(refusal::in_the_way(to));
    }
    match disk::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => relocate_by_copy(from, to, tag),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(refusal::missing(if occupied(from) { to.parent().unwrap_or(to) } else { from }))
        }
        renamed => Ok(renamed?),
    }
}

/// In this order, the two temporary names always tell `settle` how far it got.
fn relocate_by_copy(from: &Path, to: &Path, tag: &str) -> Result<()> {
    let (copy, original) = (arriving(to, tag), leaving(from, tag));
    disk::copy_tree(from, &copy, true)?;
    disk::rename(from, &original)?;
    if disk::digest(&original)? != disk::digest(&copy)? {
        return Err(refusal::changed(from));
    }
    disk::rename(&copy, to)?;
    Ok(disk::remove_tree(&original)?)
}

fn write_through(path: &Path, bytes: &[u8], tag: &str) -> Result<()> {
    let path = resolved(path);
    Ok(disk::replace(&path, &arriving(&path, tag), bytes)?)
}

fn arriving(path: &Path, tag: &str) -> PathBuf {
    path.with_file_name(format!(".smc-in-{tag}"))
}

fn leaving(path: &Path, tag: &str) -> PathBuf {
    path.with_file_name(format!(".smc-out-{tag}"))
}

fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn existing(path: &Path) -> Option<&Path> {
    occupied(path).then_some(path)
}

fn is_empty_folder(path: &Path) -> bool {
    !path.is_symlink() && path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
