//! What can be made again. It is never written at the price of an empty store in the place of one that has gone.

use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use super::layout::Layout;
use crate::sys::files;

/// Named so that it is ours alone, even in a folder that also holds the user's files.
pub const CACHE: &str = ".smc-cache";

/// A file or folder of the cache.
#[derive(Clone)]
pub struct Cached {
    path: PathBuf,
    /// Unless there has never been one.
    store: Option<PathBuf>,
}

impl Layout {
    pub fn cache(&self) -> Cached {
        Cached { path: self.store.join(CACHE), store: self.has_had_store().then(|| self.store.clone()) }
    }
}

impl Cached {
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self { path: self.path.join(name), store: self.store.clone() }
    }

    /// Does nothing while the store is gone.
    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        if self.store.as_deref().is_none_or(Path::is_dir) { files::write_cache(&self.path, bytes) } else { Ok(()) }
    }
}

impl Deref for Cached {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl AsRef<Path> for Cached {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}
