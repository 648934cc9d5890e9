//! Every write of the journal, each behind a point at which tests can fail it or stop the process.

use std::io::{self, Read, Write};
use std::path::Path;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

#[cfg(test)]
use super::tests::faults::{crossing, point};
use crate::error::{Error, Result};
use crate::sys::{files, links, modes};

#[cfg(not(test))]
fn point() -> io::Result<()> {
    Ok(())
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    point()?;
    #[cfg(test)]
    crossing(from, to)?;
    files::rename(from, to)
}

pub fn create_dir(path: &Path, mode: Option<u32>) -> io::Result<()> {
    point()?;
    modes::create_dir(path, mode)
}

pub fn remove_dir(path: &Path) -> io::Result<()> {
    point()?;
    fs_err::remove_dir(path)
}

pub fn link(path: &Path, target: &Path) -> io::Result<()> {
    point()?;
    links::create(path, target)
}

/// Removes a file or a link.
pub fn remove(path: &Path) -> io::Result<()> {
    point()?;
    links::remove(path)
}

pub fn set_len(file: &fs_err::File, length: usize) -> io::Result<()> {
    point()?;
    file.set_len(length as u64)
}

/// Writes a new, private file.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<fs_err::File> {
    point()?;
    let mut file = modes::create_private_file(path)?;
    point()?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Replaces a file in one step, by way of `staging` beside it, and keeps its mode.
pub fn replace(path: &Path, staging: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = create(staging, bytes)?;
    if let Ok(old) = path.metadata() {
        file.set_permissions(old.permissions())?;
    }
    files::mark_written(file.file());
    file.sync_data()?;
    drop(file);
    rename(staging, path)
}

/// Removes whatever is at `path`, if anything, without following links.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    let Ok(metadata) = path.symlink_metadata() else { return Ok(()) };
    if !metadata.is_dir() {
        return remove(path);
    }
    if modes::of(&metadata) & modes::PRIVATE_FOLDER != modes::PRIVATE_FOLDER {
        modes::set(path, modes::PRIVATE_FOLDER)?;
    }
    for entry in fs_err::read_dir(path)?.collect::<io::Result<Vec<_>>>()? {
        remove_tree(&entry.path())?;
    }
    remove_dir(path)
}

/// Copies a file, link or folder with its modes and its files' times. `durable` waits for the disk.
pub fn copy_tree(from: &Path, to: &Path, durable: bool) -> Result<()> {
    let metadata = fs_err::symlink_metadata(from)?;
    if let Some(target) = links::target(from) {
        return Ok(link(to, &target)?);
    }
    if metadata.is_dir() {
        create_dir(to, Some(modes::PRIVATE_FOLDER))?;
        for entry in fs_err::read_dir(from)? {
            let name = entry?.file_name();
            copy_tree(&from.join(&name), &to.join(&name), durable)?;
        }
        return Ok(modes::set(to, modes::of(&metadata))?);
    }
    if !metadata.is_file() {
        return Err(Error::conflict("not-a-file", "a pipe, socket or device cannot be copied; remove it").at(from));
    }
    let mut copy = create(to, &[])?;
    io::copy(&mut fs_err::File::open(from)?, &mut copy)?;
    copy.file().set_modified(metadata.modified()?)?;
    copy.set_permissions(metadata.permissions())?;
    if durable {
        copy.sync_data()?;
    }
    Ok(())
}

/// Everything at and under `path`, in a fixed order, without following links.
pub fn walk(path: &Path) -> impl Iterator<Item = io::Result<walkdir::DirEntry>> + use<> {
    WalkDir::new(path).follow_root_links(false).sort_by_file_name().into_iter().map(|entry| Ok(entry?))
}

/// Differs when any name, byte, link target or executable bit under `path` does.
pub fn digest(path: &Path) -> io::Result<u64> {
    let mut hash = Xxh3::new();
    let mut buffer = vec![0; 64 << 10];
    for entry in walk(path) {
        let entry = entry?;
        hash.update(entry.path().strip_prefix(path).unwrap_or(path).as_os_str().as_encoded_bytes());
        hash.update(&[0, u8::from(entry.file_type().is_dir())]);
        if entry.file_type().is_symlink() {
            hash.update(links::target(entry.path()).unwrap_or_default().as_os_str().as_encoded_bytes());
        } else if entry.file_type().is_file() {
            let mut file = fs_err::File::open(entry.path())?;
            hash.update(&[u8::from(modes::of(&file.metadata()?) & 0o100 != 0)]);
            while let count @ 1.. = file.read(&mut buffer)? {
                hash.update(&buffer[..count]);
            }
        }
    }
    Ok(hash.digest())
}
