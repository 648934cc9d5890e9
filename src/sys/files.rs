//! Reading text, writing atomically, and telling whether a file changed.

use std::fs::Metadata;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{in_use, modes, names};
use crate::error::{Error, Result};

/// Differs whenever the file was written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub modified: Option<SystemTime>,
    pub size: u64,
    identity: (u64, i64, i64),
}

impl Stamp {
    /// Follows links. `None` when nothing is there.
    pub fn of(path: &Path) -> Option<Self> {
        std::fs::metadata(path).ok().as_ref().map(Self::from)
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        Self { modified: metadata.modified().ok(), size: metadata.len(), identity }
    }
}

/// The text of a regular file of at most `limit` bytes, without its byte-order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    // Checked before opening, because opening a pipe would wait for ever.
    let metadata = fs_err::metadata(path)?;
    if !metadata.is_file() {
        return Err(Error::conflict("not-a-file", "this is not a regular file").at(path));
    }
    check_size(path, metadata.len(), limit)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    fs_err::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    text_of(path, &bytes)
}

pub fn check_size(path: &Path, size: u64, limit: u64) -> Result<()> {
    if size > limit {
        return Err(
            Error::conflict("too-large", format!("the file has {size} bytes, and the limit is {limit}")).at(path)
        );
    }
    Ok(())
}

/// As `read_text`, for a file that is read already.
pub fn text_of(path: &Path, bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
            Err(Error::conflict("not-utf8", "the file is not UTF-8 text; save it as UTF-8").at(path).on_line(line))
        }
    }
}

/// Creates a folder and its parents, for the owner alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    modes::build_dir(path, modes::PRIVATE_FOLDER, true)
}

/// Opens a file for writing, without emptying it. A new one is for the owner alone.
pub fn open_private(path: &Path) -> io::Result<std::fs::File> {
    Ok(modes::private_options().create(true).open(path)?.into())
}

/// Waits until these files, all on one file system, are on the disk.
pub fn sync_together(paths: &[&Path]) -> io::Result<()> {
    // Each sync is a commit of the file system's journal, so for many files one sync of all of it is sooner done.
    #[cfg(target_os = "linux")]
    if paths.len() > 100 {
        let file = fs_err::File::open(paths[0])?;
        // SAFETY: the descriptor is open for the whole call.
        let status = unsafe { libc::syncfs(std::os::fd::AsRawFd::as_raw_fd(&file)) };
        return if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    }
    paths.iter().try_for_each(|path| fs_err::OpenOptions::new().write(true).open(path)?.sync_data())
}

/// Replaces `path` in one step with a file that only the owner can read. A link at `path` is written through.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, std::fs::File::sync_data)
}

/// The same without waiting for the disk, for what can be made again after a power cut.
pub fn write_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, |_| Ok(()))
}

fn replace(path: &Path, bytes: &[u8], sync: fn(&std::fs::File) -> io::Result<()>) -> io::Result<()> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_private_dir(folder)?;
    // The system's error would name a temporary file, which the user has never seen.
    let named =
        |error: io::Error| io::Error::new(error.kind(), format!("cannot write {}: {}", path.display(), cause(&error)));
    // Opened by us: Windows would go on treating one of tempfile's own as temporary, and not write it out.
    let staged = tempfile::Builder::new().prefix(".smc-").make_in(folder, modes::create_private_file).map_err(named)?;
    let (mut file, mut staged) = staged.into_parts();
    file.write_all(bytes).map_err(named)?;
    mark_written(file.file());
    sync(file.file()).map_err(named)?;
    drop(file);
    rename(&staged, &path)?;
    staged.disable_cleanup(true);
    Ok(())
}

fn cause(error: &io::Error) -> String {
    error.to_string().rsplit("`: ").next().unwrap_or_default().to_owned()
}

/// File systems give one time to writes up to 16 ms apart, and use an inode again at once. A `Stamp` must still differ.
pub fn mark_written(file: &std::fs::File) {
    // Some mounts do not allow it.
    let _ = file.set_modified(SystemTime::now());
}

/// Windows refuses a rename while a virus scanner or an indexer holds the file, so there it is retried.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const RETRIES: u32 = 8;
    names::check(to)?;
    let mut attempt = 0;
    loop {
        match fs_err::rename(from, to) {
            Err(error) if in_use::may_be_cause_of(&error) && attempt == RETRIES => {
                return Err(in_use::find([from, to]).unwrap_or(error));
            }
            Err(error) if in_use::may_be_cause_of(&error) => std::thread::sleep(Duration::from_millis(5 << attempt)),
            renamed => return renamed,
        }
        attempt += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_write_gives_a_new_stamp_and_leaves_only_the_file() {
        let folder = tempfile::tempdir().unwrap();
        // Longer than the 260 characters that Windows takes as they are.
        let path = folder.path().join(["deep"; 60].join("/")).join("record.json");
        let stamps = [b"1", b"2"].map(|bytes| write_cache(&path, bytes).map(|()| Stamp::of(&path)).unwrap());
        assert_ne!(stamps[0], stamps[1]);
        assert_eq!(read_text(&path, 1).unwrap(), "2");
        assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
    }
}
