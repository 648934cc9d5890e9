//! Unix permission bits. Windows has only a read-only mark: there a folder's access rules are inherited.

use std::fs::Metadata;
use std::io;
use std::path::Path;

use super::names;

/// Whether a file has the mode that it was given.
pub const ARE_KEPT: bool = cfg!(unix);
pub const PRIVATE_FOLDER: u32 = 0o700;
#[cfg(windows)]
const WRITABLE: u32 = 0o200;

#[cfg(unix)]
pub fn of(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
}

#[cfg(unix)]
pub fn set(path: &Path, mode: u32) -> io::Result<()> {
    fs_err::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(windows)]
pub fn of(metadata: &Metadata) -> u32 {
    let mode = if metadata.is_dir() { PRIVATE_FOLDER } else { 0o600 };
    if metadata.permissions().readonly() { mode & !WRITABLE } else { mode }
}

#[cfg(windows)]
pub fn set(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs_err::metadata(path)?.permissions();
    permissions.set_readonly(mode & WRITABLE == 0);
    fs_err::set_permissions(path, permissions)
}

/// Without a mode, or beyond it, the umask decides.
pub fn create_dir(path: &Path, mode: Option<u32>) -> io::Result<()> {
    build_dir(path, mode.unwrap_or(0o777), false)
}

pub(super) fn build_dir(path: &Path, _mode: u32, with_parents: bool) -> io::Result<()> {
    names::check(path)?;
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, _mode);
    let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot create {}: {error}", path.display()));
    builder.recursive(with_parents).create(path).map_err(named)
}

/// A new file that only the owner can read.
pub fn create_private_file(path: &Path) -> io::Result<fs_err::File> {
    names::check(path)?;
    private_options().create_new(true).open(path)
}

pub(super) fn private_options() -> fs_err::OpenOptions {
    let mut options = fs_err::OpenOptions::new();
    options.write(true);
    #[cfg(unix)]
    fs_err::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
