//! Unpacks a zip or tar archive into an empty folder, and writes nowhere else whatever the archive says.

use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tar::EntryType;

use super::tree::{self, inside};
use super::{SOURCE_BYTES, SOURCE_ENTRIES};
use crate::error::{Error, Result};
use crate::sys::links;

const LINK_TARGET_BYTES: u64 = 4096;

pub fn unpack(mut archive: impl Read + Seek, folder: &Path) -> Result<()> {
    let mut head = Vec::new();
    archive.by_ref().take(512).read_to_end(&mut head)?;
    archive.rewind()?;
    let archive = BufReader::new(archive);
    let mut unpacker = Unpacker { folder, bytes_left: SOURCE_BYTES, entries_left: SOURCE_ENTRIES, links: Vec::new() };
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
    /// Made last, so that no file is ever written through one.
    links: Vec<(PathBuf, String)>,
}

impl Unpacker<'_> {
    fn zip(&mut self, archive: impl Read + Seek) -> Result<()> {
        let mut archive = zip::ZipArchive::new(archive).map_err(damaged)?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            let path = self.place(&entry.name().map_err(damaged)?)?;
            if entry.is_symlink() {
                self.links.push((path, io::read_to_string(entry.take(LINK_TARGET_BYTES)).map_err(damaged)?));
            } else if !entry.is_dir() {
                let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0));
                self.write(&path, entry, size, mode)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, archive: impl Read) -> Result<()> {
        // Headers count too: a long name is read into memory whole.
        for entry in tar::Archive::new(archive.take(2 * SOURCE_BYTES)).entries().map_err(damaged)? {
            let entry = entry.map_err(damaged)?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            let (path, size, mode) = (self.place(&name)?, entry.size(), entry.header().mode().unwrap_or(0));
            match entry.header().entry_type() {
                EntryType::Regular | EntryType::GNUSparse => self.write(&path, entry, size, mode)?,
                EntryType::Symlink => self.links.push((path, target)),
                EntryType::Link => {
                    self.write(&path, fs_err::File::open(self.folder.join(inside(&target)?))?, 0, mode)?
                }
                EntryType::Directory | EntryType::XGlobalHeader => {}
                _ => return Err(unsafe_entry(format!("{name} is a device or a pipe"))),
            }
        }
        Ok(())
    }

    fn place(&mut self, name: &str) -> Result<PathBuf> {
        let too_many = || Error::invalid("too-large", format!("the archive has more than {SOURCE_ENTRIES} entries"));
        self.entries_left = self.entries_left.checked_sub(1).ok_or_else(too_many)?;
        Ok(self.folder.join(inside(name)?))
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
        let written = io::copy(&mut contents.take(self.bytes_left + 1), &mut file).map_err(damaged)?;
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

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid("bad-archive", format!("the archive cannot be unpacked: {cause}"))
}

fn unsafe_entry(message: String) -> Error {
    Error::invalid("unsafe-archive", message)
}
