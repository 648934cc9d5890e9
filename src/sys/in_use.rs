//! Files that another program holds open, which on Windows keeps us from moving, replacing or even reading them.

use std::io;
use std::path::Path;

const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;

/// An error that was given a path keeps the system's number only in its text.
pub fn is_cause_of(error: &io::Error) -> bool {
    let has = |number: i32| error.to_string().ends_with(&format!("(os error {number})"));
    cfg!(windows) && (has(SHARING_VIOLATION) || has(LOCK_VIOLATION))
}

/// Windows says only that access is denied when the file in use is a rename's target, or lies inside the folder.
pub fn may_be_cause_of(error: &io::Error) -> bool {
    is_cause_of(error) || (cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied)
}

/// Names the first file, at or under one of `paths`, that is open elsewhere.
pub fn find(paths: [&Path; 2]) -> Option<io::Error> {
    let mut alone = std::fs::OpenOptions::new();
    alone.read(true);
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut alone, 0);
    let entries = paths.into_iter().flat_map(|path| walkdir::WalkDir::new(path).follow_root_links(false)).flatten();
    let mut files = entries.filter(|entry| entry.file_type().is_file());
    let held = files.find(|file| alone.open(file.path()).is_err_and(|error| is_cause_of(&error)))?;
    let message = format!("{} is open in another program; close it there and try again", held.path().display());
    Some(io::Error::new(io::ErrorKind::ResourceBusy, message))
}
