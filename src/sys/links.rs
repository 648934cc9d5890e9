//! Folder links: symlinks, and junctions on Windows.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::spelling::same_path;

/// Fails if anything is at `link`.
#[cfg(unix)]
pub fn create(link: &Path, target: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(target, link)
}

/// A junction needs no privilege, but only reaches a folder on a local drive, and only by its absolute path.
#[cfg(windows)]
pub fn create(link: &Path, target: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::path::Prefix::{Disk, VerbatimDisk};
    const PRIVILEGE_NOT_HELD: i32 = 1314;

    super::names::check(link)?;
    // Windows follows no link whose target has a `/` in it.
    let target: PathBuf = target.components().collect();
    let is_local = match target.components().next() {
        Some(Component::Prefix(drive)) => matches!(drive.kind(), Disk(_) | VerbatimDisk(_)),
        _ => false,
    };
    let made = if link.parent().unwrap_or(link).join(&target).is_file() {
        symlink_file(target, link)
    } else if !is_local {
        symlink_dir(target, link)
    } else if occupied(link) {
        Err(io::ErrorKind::AlreadyExists.into())
    } else {
        // It begins as an empty folder, which would stay on a drive that has no junctions.
        junction::create(target, link).inspect_err(|_| drop(std::fs::remove_dir(link)))
    };
    made.map_err(|error| {
        let remedy = if error.raw_os_error() == Some(PRIVILEGE_NOT_HELD) { "; turn on Developer Mode" } else { "" };
        io::Error::new(error.kind(), format!("cannot link {}: {error}{remedy}", link.display()))
    })
}

/// Removes the link itself, never what it reaches.
pub fn remove(link: &Path) -> io::Result<()> {
    #[cfg(windows)]
    if std::os::windows::fs::FileTypeExt::is_symlink_dir(&fs_err::symlink_metadata(link)?.file_type()) {
        return fs_err::remove_dir(link);
    }
    fs_err::remove_file(link)
}

/// The target as written. `None` unless `link` is a link.
pub fn target(link: &Path) -> Option<PathBuf> {
    std::fs::read_link(link).ok().map(|target| dunce::simplified(&target).to_owned())
}

pub fn points_to(link: &Path, expected: &Path) -> bool {
    target(link).is_some_and(|target| same_path(&target, expected))
}

/// Whether anything is there, a dangling link included.
pub fn occupied(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// `path` with the links among its parents resolved. Neither it nor its parents need exist.
pub fn real_place(path: &Path) -> PathBuf {
    let resolved = |folder: &Path| Some(dunce::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?));
    path.ancestors().skip(1).find_map(resolved).unwrap_or_else(|| path.to_owned())
}

/// Resolves `..` by spelling alone.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}

/// The way from `folder` to `target`, which stays absolute if it is on another drive.
pub fn relative(folder: &Path, target: &Path) -> PathBuf {
    let way = |(ups, shared): (usize, &Path)| {
        let rest = target.strip_prefix(shared).ok()?;
        Some(std::iter::repeat_n(Component::ParentDir, ups).chain(rest.components()).collect::<PathBuf>())
    };
    match folder.ancestors().enumerate().find_map(way) {
        Some(way) if way.as_os_str().is_empty() => PathBuf::from("."),
        Some(way) => way,
        None => target.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_replaces_nothing_and_goes_without_its_folder() {
        let root = tempfile::tempdir().unwrap();
        let [folder, empty, link] = ["周报 folder", "empty", "link"].map(|name| root.path().join(name));
        std::fs::create_dir_all(folder.join("inside")).unwrap();
        std::fs::create_dir(&empty).unwrap();
        assert_eq!(create(&empty, &folder).unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        assert!(empty.is_dir());

        create(&link, &folder).unwrap();
        assert!(link.is_symlink() && points_to(&link, &folder) && link.join("inside").is_dir());
        remove(&link).unwrap();
        assert!(!occupied(&link) && folder.join("inside").is_dir());
    }
}
