//! Folder links: symlinks, and junctions on Windows.

use std::io;
use std::path::{Component, Path, PathBuf};

/// Fails if anything is at `link`.
#[cfg(unix)]
pub fn create(link: &Path, target: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(target, link)
}

/// A junction needs no privilege, but only reaches a folder, and only by its absolute path.
#[cfg(windows)]
pub fn create(link: &Path, target: &Path) -> io::Result<()> {
    let reached = link.parent().unwrap_or(link).join(target);
    if reached.is_file() {
        fs_err::os::windows::fs::symlink_file(target, link)
    } else if target.is_relative() {
        fs_err::os::windows::fs::symlink_dir(target, link)
    } else {
        junction::create(target, link)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot link {}: {error}", link.display())))
    }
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

/// Compares the spelling, without case on Windows.
pub fn same_path(a: &Path, b: &Path) -> bool {
    let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    a == b || (cfg!(windows) && folded(a) == folded(b))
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
