//! Reads a zip or tar archive, within the limits of a source.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek};

use flate2::read::MultiGzDecoder;
use tar::EntryType;

use super::tree;
use super::unpacked::{Entry, Unpacked};
use crate::error::{Error, Result};
use crate::limits::{ARCHIVE_DEPTH, ARCHIVE_HEADER_BYTES, PATH_BYTES, SOURCE_BYTES, SOURCE_ENTRIES};

pub fn unpack(mut archive: impl Read + Seek) -> Result<Unpacked> {
    let mut head = Vec::new();
    archive.by_ref().take(512).read_to_end(&mut head)?;
    archive.rewind()?;
    let archive = BufReader::new(archive);
    let mut unpacker = Unpacker { files: Unpacked::new()?, bytes_left: SOURCE_BYTES, entries_left: SOURCE_ENTRIES };
    match &head[..] {
        [b'P', b'K', ..] => unpacker.zip(archive)?,
        [0x1f, 0x8b, ..] => unpacker.tar(MultiGzDecoder::new(archive))?,
        _ if head.get(257..262) == Some(b"ustar") => unpacker.tar(archive)?,
        _ => return Err(Error::invalid("not-an-archive", "this is not a zip, tar or tar.gz archive")),
    }
    Ok(unpacker.files)
}

struct Unpacker {
    files: Unpacked,
    bytes_left: u64,
    entries_left: usize,
}

impl Unpacker {
    fn zip(&mut self, archive: impl Read + Seek) -> Result<()> {
        let mut archive = zip::ZipArchive::new(archive).map_err(damaged)?;
        if archive.len() > SOURCE_ENTRIES {
            return Err(too_many_entries());
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            // Some of Windows' tools write its own separator.
            let name = entry.name().map_err(damaged)?.replace('\\', "/");
            let entry = if entry.is_symlink() {
                link(&name, io::read_to_string(entry.take(ARCHIVE_HEADER_BYTES)).map_err(damaged)?)?
            } else if entry.is_dir() {
                Entry::Folder(BTreeMap::new())
            } else {
                let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0));
                self.file(entry, size, mode)?
            };
            self.insert(&parts(&name)?, entry)?;
        }
        Ok(())
    }

    fn tar(&mut self, archive: impl Read) -> Result<()> {
        let ration = Cell::new(ARCHIVE_HEADER_BYTES);
        // Headers count too, or 200,000 long ones would take for ever.
        let archive = Rationed { inner: archive.take(2 * SOURCE_BYTES), left: &ration };
        for entry in tar::Archive::new(archive).entries().map_err(damaged)? {
            let entry = entry.map_err(damaged)?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            let (mut path, size, mode) = (parts(&name)?, entry.size(), entry.header().mode().unwrap_or(0));
            let is_unicode = str::from_utf8(&entry.path_bytes()).is_ok();
            ration.set(u64::MAX);
            let mut entry = match entry.header().entry_type() {
                EntryType::Regular | EntryType::GNUSparse => self.file(entry, size, mode)?,
                EntryType::Symlink => link(&name, target)?,
                EntryType::Link => self.hard_link(&name, &target)?,
                EntryType::Directory => Entry::Folder(BTreeMap::new()),
                // It describes the archive, as git's does with the commit's id, and is no file.
                EntryType::XGlobalHeader => {
                    path.clear();
                    Entry::Folder(BTreeMap::new())
                }
                _ => return Err(unsafe_entry(format!("{name} is a device or a pipe"))),
            };
            if !is_unicode && let Some(at) = path.iter().position(|part| part.contains(char::REPLACEMENT_CHARACTER)) {
                path.truncate(at + 1);
                entry = Entry::Unreadable;
            }
            self.insert(&path, entry)?;
            ration.set(ARCHIVE_HEADER_BYTES);
        }
        Ok(())
    }

    /// The folders on the way count as entries, whether or not the archive lists them.
    fn insert(&mut self, path: &[&str], entry: Entry) -> Result<()> {
        let taken = || unsafe_entry(format!("{} is in it twice, or lies under a file or a link", path.join("/")));
        let count = self.files.insert(path, entry).ok_or_else(taken)?;
        self.entries_left = self.entries_left.checked_sub(count.max(1)).ok_or_else(too_many_entries)?;
        Ok(())
    }

    /// `stated_size` only lets a refusal come early; the real bytes are what counts.
    fn file(&mut self, bytes: impl Read, stated_size: u64, mode: u32) -> Result<Entry> {
        let too_large = || Error::invalid("too-large", format!("it unpacks to more than {} MiB", SOURCE_BYTES >> 20));
        if stated_size > self.bytes_left {
            return Err(too_large());
        }
        let kept = self.files.keep(bytes.take(self.bytes_left + 1), tree::is_executable(mode)).map_err(copy_failure)?;
        self.bytes_left = self.bytes_left.checked_sub(kept.size).ok_or_else(too_large)?;
        Ok(Entry::File(kept))
    }

    fn hard_link(&self, name: &str, target: &str) -> Result<Entry> {
        let file = self.files.file(&parts(target)?.join("/"));
        file.map(Entry::File).ok_or_else(|| damaged(format!("{name} is a hard link to a file that it lacks")))
    }
}

fn parts(name: &str) -> Result<Vec<&str>> {
    let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let is_drive = |part: &&str| matches!(part.as_bytes(), [_, b':'] | [_, b':', b'\\', ..]);
    if name.starts_with('/') || parts.contains(&"..") || parts.first().is_some_and(is_drive) {
        return Err(tree::escaping_path(name));
    }
    if parts.len() > ARCHIVE_DEPTH || name.len() > PATH_BYTES {
        let message = format!("the path {name:.80}… is longer than {ARCHIVE_DEPTH} names or {PATH_BYTES} bytes");
        return Err(Error::invalid("too-large", message));
    }
    Ok(parts)
}

fn link(name: &str, target: String) -> Result<Entry> {
    if target.len() > PATH_BYTES {
        return Err(unsafe_entry(format!("the link {name:.80} is longer than {PATH_BYTES} bytes")));
    }
    Ok(Entry::Link(target))
}

/// The tar reader takes a header into memory whole, however long that says it is.
struct Rationed<'a, R> {
    inner: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let too_long = || io::Error::other(format!("an entry's header has more than {ARCHIVE_HEADER_BYTES} bytes"));
        self.left.set(self.left.get().checked_sub(count as u64).ok_or_else(too_long)?);
        Ok(count)
    }
}

fn too_many_entries() -> Error {
    Error::invalid("too-large", format!("the archive has more than {SOURCE_ENTRIES} entries"))
}

/// A full disk is no fault of the archive's.
fn copy_failure(error: io::Error) -> Error {
    if matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) {
        error.into()
    } else {
        damaged(error)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid("bad-archive", format!("the archive cannot be unpacked: {cause}"))
}

fn unsafe_entry(message: String) -> Error {
    Error::invalid("unsafe-archive", message)
}
