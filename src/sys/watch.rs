//! Tells which paths changed in a set of folders.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use notify::event::ModifyKind;
use notify::{EventKind, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

/// On Linux a recursive watch spends the user's quota on every subfolder, `node_modules` included.
/// Elsewhere it is one handle, and many small watches are what costs.
const MODE: RecursiveMode =
    if cfg!(target_os = "linux") { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };

pub enum Change {
    Paths(Vec<PathBuf>),
    /// Events were lost.
    Unknown,
}

pub struct Watcher {
    on_change: Arc<dyn Fn(Change) + Send + Sync>,
    /// `None` until the system gives us one.
    inner: Option<notify::RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    /// A folder that is removed or renamed loses its watch, even if another takes its place.
    gone: Arc<Mutex<Vec<PathBuf>>>,
    complete: bool,
}

impl Watcher {
    pub fn new(on_change: impl Fn(Change) + Send + Sync + 'static) -> Self {
        Self {
            on_change: Arc::new(on_change),
            inner: None,
            watched: HashSet::default(),
            gone: Arc::default(),
            complete: false,
        }
    }

    fn start(&self) -> Option<notify::RecommendedWatcher> {
        let (on_change, lost_watches) = (self.on_change.clone(), self.gone.clone());
        let handler = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.kind.is_access() => {}
            Ok(event) if !event.need_rescan() => {
                if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                    lost_watches.lock().extend_from_slice(&event.paths);
                }
                on_change(Change::Paths(event.paths));
            }
            _ => on_change(Change::Unknown),
        };
        notify::recommended_watcher(handler).ok()
    }

    /// False when some folder could not be watched, as when the quota has run out.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// Forgets the watches that were lost, and tells whether there were any.
    pub fn forget_lost(&mut self) -> bool {
        let before = self.watched.len();
        for path in std::mem::take(&mut *self.gone.lock()) {
            self.watched.remove(&path);
        }
        self.watched.len() < before
    }

    /// Watches exactly these folders. Returns those that were not watched until now.
    pub fn watch(&mut self, mut folders: HashSet<PathBuf>) -> Vec<PathBuf> {
        self.inner = self.inner.take().or_else(|| self.start());
        let Some(inner) = &mut self.inner else { return Vec::new() };
        if MODE == RecursiveMode::Recursive {
            let is_top = |folder: &&PathBuf| !folder.ancestors().skip(1).any(|above| folders.contains(above));
            folders = folders.iter().filter(is_top).cloned().collect();
        }
        let mut batch = inner.paths_mut();
        for stale in self.watched.extract_if(|folder| !folders.contains(folder)) {
            // It fails when the folder is gone, and then so is its watch.
            let _ = batch.remove(&stale);
        }
        let wanted = folders.len();
        let is_added = |folder: &PathBuf| !self.watched.contains(folder) && batch.add(folder, MODE).is_ok();
        let added: Vec<PathBuf> = folders.into_iter().filter(is_added).collect();
        self.watched.extend(added.iter().cloned());
        self.complete = batch.commit().is_ok() && self.watched.len() == wanted;
        added
    }
}
