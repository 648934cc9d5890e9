//! Reading a large cache file without copying it.

use std::io;
use std::path::Path;

use bytes::Bytes;

/// Only for the command: a file that is cut short while it is mapped ends the process, which DSH must not risk.
#[cfg(unix)]
pub fn read(path: &Path) -> io::Result<Bytes> {
    // SAFETY: our caches are replaced by a rename, and never written in place.
    unsafe { memmap2::Mmap::map(&std::fs::File::open(path)?) }.map(Bytes::from_owner)
}

/// Windows could not replace a mapped file.
#[cfg(not(unix))]
pub fn read(path: &Path) -> io::Result<Bytes> {
    std::fs::read(path).map(Bytes::from)
}
