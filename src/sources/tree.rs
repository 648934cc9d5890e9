//! A skill's files as its source has them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::limits::{SKILL_BYTES, SKILL_ENTRIES};
use crate::sys::{modes, names, spelling};

pub const SKILL_FILE: &str = "SKILL.md";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// By path, with `/` between its parts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree(pub BTreeMap<String, File>);

impl Tree {
    /// A link becomes a copy of what it leads to, which must lie in `folder` or in `source`.
    pub fn read(folder: &Path, source: &Path) -> Result<Self> {
        let bounds = [dunce::canonicalize(folder)?, dunce::canonicalize(source)?];
        let mut gathering = Gathering::default();
        let walk = walkdir::WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())) {
            let entry = match entry {
                Err(error) if error.path().is_some_and(Path::is_symlink) => {
                    return Err(dead_link(&name_within(folder, error.path().unwrap_or(folder))));
                }
                entry => entry.map_err(io::Error::from)?,
            };
            let (path, name) = (entry.path(), name_within(folder, entry.path()));
            names::check(path)?;
            let metadata = fs_err::metadata(path)?;
            if entry.path_is_symlink() {
                let real = dunce::canonicalize(path)?;
                let mut ways = bounds.iter().flat_map(|bound| real.strip_prefix(bound));
                if !ways.any(|way| way.iter().all(|part| part != ".git")) {
                    return Err(escaping_link(&name));
                }
            }
            if path.to_str().is_none() {
                return Err(not_unicode(&name));
            } else if metadata.is_file() {
                gathering.add_file(name, metadata.len(), || File::read(path))?;
            } else if metadata.is_dir() {
                gathering.count(0)?;
            } else {
                return Err(Error::invalid("not-a-file", format!("{name} is a pipe, a socket or a device")));
            }
        }
        Ok(gathering.tree)
    }

    /// Refuses a name that `folder` cannot hold, and two that it would take for one. Two such folders become one.
    pub fn check_names(&self, folder: &Path) -> Result<()> {
        let mut files: HashMap<PathBuf, Vec<&Path>> = HashMap::default();
        for name in self.0.keys() {
            if !name.split('/').all(|part| names::is_allowed(part.as_ref())) {
                return Err(names::forbidden(name).into());
            }
            files.entry(spelling::folded(name.as_ref())).or_default().push(name.as_ref());
        }
        for place in self.0.keys().flat_map(|name| Path::new(name).ancestors()) {
            let is_one =
                |file: &&&Path| **file != place && spelling::same_path(&folder.join(file), &folder.join(place));
            if let Some(file) = files.get(&spelling::folded(place)).into_iter().flatten().find(is_one) {
                let (file, place) = (file.display(), place.display());
                let message = format!("{file} and {place} are one name on this disk; rename one of them in the source");
                return Err(Error::invalid("name-clash", message));
            }
        }
        Ok(())
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        self.0.iter().try_for_each(|(name, file)| file.write(&folder.join(name)))
    }

    /// A note for each file that only stands for one in Git LFS.
    pub fn placeholders(&self) -> impl Iterator<Item = Error> {
        let message = "this file is kept in Git LFS and was not fetched; to have it, install from a clone";
        let pointers = self.0.iter().filter(|(_, file)| file.bytes.starts_with(b"version https://git-lfs"));
        pointers.map(move |(name, _)| Error::conflict("lfs-pointer", message).at(name))
    }

    pub fn bytes(&self) -> u64 {
        self.0.values().map(|file| file.bytes.len() as u64).sum()
    }
}

/// A tree that is being read, within the limits of a skill.
#[derive(Default)]
pub(super) struct Gathering {
    pub tree: Tree,
    entries: usize,
    bytes: u64,
}

impl Gathering {
    pub fn count(&mut self, size: u64) -> Result<()> {
        (self.entries, self.bytes) = (self.entries + 1, self.bytes + size);
        if self.bytes > SKILL_BYTES || self.entries > SKILL_ENTRIES {
            let message = format!("a skill may have {} MiB in {SKILL_ENTRIES} files", SKILL_BYTES >> 20);
            return Err(Error::invalid("too-large", message));
        }
        Ok(())
    }

    pub fn add_file(&mut self, name: String, size: u64, read: impl FnOnce() -> io::Result<File>) -> Result<()> {
        self.count(size)?;
        self.tree.0.insert(name, read()?);
        Ok(())
    }
}

pub(super) fn dead_link(name: &str) -> Error {
    Error::invalid("bad-link", format!("{name} is a link to nowhere, or a loop"))
}

pub(super) fn escaping_link(name: &str) -> Error {
    Error::invalid("bad-link", format!("{name} is a link that leads out of the source"))
}

pub(super) fn not_unicode(name: &str) -> Error {
    Error::invalid("not-unicode", format!("{name} has a name that is not Unicode"))
}

impl File {
    pub fn read(path: &Path) -> io::Result<Self> {
        let executable = is_executable(modes::of(&fs_err::metadata(path)?));
        Ok(Self { bytes: fs_err::read(path)?, executable })
    }

    /// Of a source's modes only the executable bit is taken.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        fs_err::create_dir_all(path.parent().unwrap_or(path))?;
        modes::create_private_file(path)?.write_all(&self.bytes)?;
        modes::set(path, if self.executable { 0o755 } else { 0o644 })
    }
}

/// What tools leave beside files, and no skill needs.
pub fn is_litter(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git") || matches!(name, "__MACOSX" | ".DS_Store") || name.starts_with("._")
}

pub fn may_hold_skills(folder_name: &str) -> bool {
    !is_litter(folder_name) && folder_name != "node_modules"
}

/// Never where the disk could not say the same, or the file would seem edited.
pub fn is_executable(mode: u32) -> bool {
    modes::ARE_KEPT && mode & 0o100 != 0
}

pub fn name_within(folder: &Path, path: &Path) -> String {
    let parts: Vec<_> = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// A relative path that stays below wherever it starts, on every platform. Either slash separates.
pub fn inside(name: &str) -> Result<PathBuf> {
    let parts = || name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let is_drive = |part: &str| part.as_bytes().get(1) == Some(&b':');
    if name.starts_with(['/', '\\']) || parts().any(|part| part.trim_end() == ".." || is_drive(part)) {
        return Err(escaping_path(name));
    }
    Ok(parts().collect())
}

pub(super) fn escaping_path(name: &str) -> Error {
    Error::invalid("escaping-path", format!("the path {name} leads out of the source"))
}
