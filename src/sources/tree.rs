//! A skill's files as its source has them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::limits::{SKILL_BYTES, SKILL_ENTRIES};
use crate::sys::modes;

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
        let (mut tree, mut bytes) = (Self::default(), 0);
        let walk = walkdir::WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
        for (count, entry) in walk.filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())).enumerate() {
            let refuse = |code, path: &Path, cause: &str| {
                Err(Error::invalid(code, format!("{} {cause}", name_within(folder, path))))
            };
            let entry = match entry {
                Err(error) if error.path().is_some_and(Path::is_symlink) => {
                    return refuse("bad-link", error.path().unwrap_or(folder), "is a link to nowhere, or a loop");
                }
                entry => entry.map_err(io::Error::from)?,
            };
            let (path, metadata) = (entry.path(), fs_err::metadata(entry.path())?);
            if entry.path_is_symlink() {
                let real = dunce::canonicalize(path)?;
                let mut ways = bounds.iter().flat_map(|bound| real.strip_prefix(bound));
                if !ways.any(|way| way.iter().all(|part| part != ".git")) {
                    return refuse("bad-link", path, "is a link that leads out of the source");
                }
            }
            bytes += metadata.len();
            if bytes > SKILL_BYTES || count >= SKILL_ENTRIES {
                let message = format!("a skill may have {} MiB in {SKILL_ENTRIES} files", SKILL_BYTES >> 20);
                return Err(Error::invalid("too-large", message));
            }
            if path.to_str().is_none() {
                return refuse("not-unicode", path, "has a name that is not Unicode");
            } else if metadata.is_file() {
                tree.0.insert(name_within(folder, path), File::read(path)?);
            } else if !metadata.is_dir() {
                return refuse("not-a-file", path, "is a pipe, a socket or a device");
            }
        }
        Ok(tree)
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

impl File {
    pub fn read(path: &Path) -> io::Result<Self> {
        let executable = is_executable(modes::of(&fs_err::metadata(path)?));
        Ok(Self { bytes: fs_err::read(path)?, executable })
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        create_file(path, self.executable)?.write_all(&self.bytes)
    }
}

/// What tools leave beside files, and no skill needs.
pub fn is_litter(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git") || matches!(name, "__MACOSX" | ".DS_Store") || name.starts_with("._")
}

pub fn is_executable(mode: u32) -> bool {
    modes::ARE_KEPT && mode & 0o100 != 0
}

/// Of a source's modes only the executable bit is taken.
pub fn create_file(path: &Path, executable: bool) -> io::Result<fs_err::File> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    let file = modes::create_private_file(path)?;
    modes::set(path, if executable { 0o755 } else { 0o644 })?;
    Ok(file)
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
        return Err(Error::invalid("escaping-path", format!("the path {name} leads out of the source")));
    }
    Ok(parts().collect())
}
