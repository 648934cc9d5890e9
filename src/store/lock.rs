//! The lock that every writer of the store holds, across threads and processes.

use std::fs::TryLockError;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use crate::error::{Error, Result};
use crate::limits;
use crate::sys::{files, links};

/// Released when dropped, and by the OS when the process dies, so it is never left over.
#[must_use]
pub struct Lock {
    _file: std::fs::File,
}

const FILE: &str = ".lock";

impl Lock {
    /// The file is never written after it is made.
    pub fn first_taken(store: &Path) -> Option<SystemTime> {
        std::fs::metadata(store.join(FILE)).and_then(|file| file.modified()).ok()
    }

    pub fn acquire(store: &Path) -> Result<Self> {
        let busy = || Error::conflict("busy", "another process is changing the store; try again").at(store.join(FILE));
        Self::within(store, Duration::from_secs(limits::LOCK_WAIT_SECONDS))?.ok_or_else(busy)
    }

    /// `None` if another still holds it after this long.
    pub fn within(store: &Path, patience: Duration) -> Result<Option<Self>> {
        if let Some(target) = links::target(store).filter(|_| !store.exists()) {
            let message = format!(
                "the store is a link to {}, which is gone; bring that back or remove the link",
                target.display()
            );
            return Err(Error::conflict("store-gone", message).at(store));
        }
        files::create_private_dir(store)?;
        let path = store.join(FILE);
        let file = files::open_private(&path)?;
        let deadline = Instant::now() + patience;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { _file: file })),
                Err(TryLockError::Error(error)) => return Err(Error::from(error).at(path)),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}
