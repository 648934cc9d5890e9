//! Unpacks a zip or tar archive into an empty folder, and writes nowhere else whatever the archive says.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use foldhash::HashSet;
use tar::EntryType;
use xxhash_rust::xxh3::xxh3_64;

use super::tree::{self, inside};
use crate::error::{Error, Result};
use crate::limits::{ARCHIVE_DEPTH, ARCHIVE_HEADER_BYTES, PATH_BYTES, SOURCE_BYTES, SOURCE_ENTRIES};
use crate::sys::links;

pub fn unpack(mut archive: impl Read + Seek, folder: &Path) -> Result<()> {
    let mut head = Vec::new();
    archive.by_ref().take(512).read_to_end(&mut head)?;
    archive.rewind()?;
    let archive = BufReader::new(archive);
    let mut unpacker = Unpacker {
        folder,
        bytes_left: SOURCE_BYTES,
        entries_left: SOURCE_ENTRIES,
        seen: HashSet::default(),
        links: Vec::new(),
    };
    match &head[..] {
        [b'P', b'K', ..] => unpacker.zip(archive)?,
        [0x1f, 0x8b, ..] => unpacker.tar(MultiGzDecoder::new(archive))?,
        _ if head.get(257..262) == Some(b"ustar") => unpacker.tar(archive)?,
        _ => return Err(Error::invalid("not-an-archive", "this is not a zip, tar or tar.gz archive")),
    }
    unpacker.make_links()
}

struct Unpacker<'a> {
    folder: &'a Path,
    bytes_left: u64,
    entries_left: usize,
    /// Hashes of the paths so far.
    seen: HashSet<u64>,
    /// Made last, so that no file is ever written through one.
    links: Vec<(PathBuf, String)>,
}

impl Unpacker<'_> {
    fn zip(&mut self, archive: impl Read + Seek) -> Result<()> {
        let mut archive = zip::ZipArchive::new(archive).map_err(damaged)?;
        if archive.len() > SOURCE_ENTRIES {
            return Err(too_many_entries());
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            let path = self.place(&entry.name().map_err(damaged)?)?;
            if entry.is_symlink() {
                self.link(path, io::read_to_string(entry.take(ARCHIVE_HEADER_BYTES)).map_err(damaged)?)?;
            } else if !entry.is_dir() {
                let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0));
                self.write(&path, entry, size, mode)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, archive: impl Read) -> Result<()> {
        let ration = Cell::new(ARCHIVE_HEADER_BYTES);
        // Headers count too, or 200,000 long ones would take for ever.
        let archive = Rationed { inner: archive.take(2 * SOURCE_BYTES), left: &ration };
        for entry in tar::Archive::new(archive).entries().map_err(damaged)? {
            let entry = entry.map_err(damaged)?;
            ration.set(u64::MAX);
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            let (path, size, mode) = (self.place(&name)?, entry.size(), entry.header().mode().unwrap_or(0));
            match entry.header().entry_type() {
                EntryType::Regular | EntryType::GNUSparse => self.write(&path, entry, size, mode)?,
                EntryType::Symlink => self.link(path, target)?,
                EntryType::Link => {
                    self.write(&path, fs_err::File::open(self.folder.join(inside(&target)?))?, 0, mode)?
                }
                EntryType::Directory | EntryType::XGlobalHeader => {}
                _ => return Err(unsafe_entry(format!("{name} is a device or a pipe"))),
            }
            ration.set(ARCHIVE_HEADER_BYTES);
        }
        Ok(())
    }

    /// The folders on the way count as entries, whether or not the archive lists them.
    fn place(&mut self, name: &str) -> Result<PathBuf> {
        let within = inside(name)?;
        if within.iter().count() > ARCHIVE_DEPTH || name.len() > PATH_BYTES {
            let message = format!("the path {name:.80}… is longer than {ARCHIVE_DEPTH} names or {PATH_BYTES} bytes");
            return Err(Error::invalid("too-large", message));
        }
        let is_new = |folder: &&Path| {
            !folder.as_os_str().is_empty() && self.seen.insert(xxh3_64(folder.as_os_str().as_encoded_bytes()))
        };
        let count = within.ancestors().take_while(is_new).count().max(1);
        self.entries_left = self.entries_left.checked_sub(count).ok_or_else(too_many_entries)?;
        Ok(self.folder.join(within))
    }

    fn link(&mut self, path: PathBuf, target: String) -> Result<()> {
        if target.len() > PATH_BYTES {
            return Err(unsafe_entry(format!("the link {} is longer than {PATH_BYTES} bytes", self.name_of(&path))));
        }
        self.links.push((path, target));
        Ok(())
    }

    /// `stated_size` only lets a refusal come early; the real bytes are what counts.
    fn write(&mut self, path: &Path, contents: impl Read, stated_size: u64, mode: u32) -> Result<()> {
        let too_large = || Error::invalid("too-large", format!("it unpacks to more than {} MiB", SOURCE_BYTES >> 20));
        if stated_size > self.bytes_left {
            return Err(too_large());
        }
        if links::occupied(path) {
            return Err(unsafe_entry(format!("{} is in it twice", self.name_of(path))));
        }
        let mut file = tree::create_file(path, tree::is_executable(mode))?;
        let written = io::copy(&mut contents.take(self.bytes_left + 1), &mut file).map_err(copy_failure)?;
        self.bytes_left = self.bytes_left.checked_sub(written).ok_or_else(too_large)?;
        Ok(())
    }

    fn make_links(&self) -> Result<()> {
        for (path, target) in &self.links {
            let folder = path.parent().unwrap_or(self.folder);
            if links::real_place(path) != *path || !links::normalize(&folder.join(target)).starts_with(self.folder) {
                return Err(unsafe_entry(format!("the link {} leads out of the archive", self.name_of(path))));
            }
            fs_err::create_dir_all(folder)?;
            links::create(path, Path::new(target))?;
        }
        Ok(())
    }

    fn name_of(&self, path: &Path) -> String {
        tree::name_within(self.folder, path)
    }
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
