//! Keeps the snapshots in step with the disk, reading again only what may have changed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::ledger::Registry;
use super::saved::Saved;
use super::scan::{self, Place, Scan, Shelf};
use super::snapshot::{Snapshot, UserShelves};
use crate::error::Error;
use crate::limits;
use crate::store::cache::Cached;
use crate::store::layout::Layout;
use crate::store::marks::Marks;
use crate::store::record::Record;
use crate::sys::files::Stamp;

/// `Library::snapshot` or `Library::last_snapshot`.
pub type Look = fn(&Library, Option<&Path>) -> Arc<Snapshot>;

pub struct Library {
    pub registry: Record<Registry>,
    pub marks: Record<Marks>,
    saved_file: Cached,
    suspect: Mutex<Suspect>,
    state: Mutex<State>,
    /// By project, and `None` for the user's alone. Apart from `state`, which a scan holds.
    last: Mutex<HashMap<Option<PathBuf>, Arc<Snapshot>>>,
}

/// What may have changed since the last look.
#[derive(Default)]
struct Suspect {
    everything: bool,
    paths: HashSet<OsString>,
}

impl Suspect {
    fn is_empty(&self) -> bool {
        !self.everything && self.paths.is_empty()
    }

    fn has(&self, path: &Path) -> bool {
        self.paths.contains(path.as_os_str())
    }

    fn touches(&self, root: &Root) -> bool {
        let is_touched = |(path, scan): (&Path, &Scan)| self.has(path) || scan.folders.iter().any(|f| self.has(f));
        self.everything
            || self.has(&root.path)
            || dunce::canonicalize(&root.path).is_ok_and(|real| self.has(&real))
            || root.shelf.scans().any(is_touched)
    }

    fn covers(&self, place: &Place, scan: &Scan) -> bool {
        let mut paths = std::iter::once(&place.path).chain(&place.real).chain(&scan.folders);
        self.everything || paths.any(|path| self.has(path))
    }
}

#[derive(Default)]
struct Root {
    path: PathBuf,
    stamp: Option<Stamp>,
    shelf: Shelf,
    problem: Option<Error>,
}

impl Root {
    fn new(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    /// Tells whether anything differs. A root that cannot be listed keeps its last good state.
    fn catch_up(&mut self, suspect: &Suspect, saved: &Saved) -> bool {
        let stamp = Stamp::of(&self.path);
        if stamp == self.stamp && (suspect.is_empty() || !suspect.touches(self)) {
            return false;
        }
        self.stamp = stamp;
        let updated =
            scan::list(&self.path).map(|places| self.shelf.update(places, saved, |p, s| suspect.covers(p, s)));
        let before = std::mem::replace(&mut self.problem, updated.clone().err());
        updated.unwrap_or(false) || before != self.problem
    }
}

struct Project {
    path: PathBuf,
    roots: [Root; 2],
    snapshot: Arc<Snapshot>,
}

struct State {
    /// The store, DSH's user root, and the one that agents share.
    roots: [Root; 3],
    registered: Shelf,
    registry: Arc<Registry>,
    marks: Arc<Marks>,
    snapshot: Arc<Snapshot>,
    /// The most recently used comes last.
    projects: Vec<Project>,
    generation: u64,
    has_looked: bool,
}

impl Library {
    /// Reads nothing until it is asked.
    pub fn new(layout: &Layout) -> Self {
        let state = State {
            roots: [layout.stored_skills(), layout.user_skills(), layout.agents_skills()].map(Root::new),
            registered: Shelf::default(),
            registry: Arc::default(),
            marks: Arc::default(),
            snapshot: Arc::default(),
            projects: Vec::new(),
            generation: 0,
            has_looked: false,
        };
        Self {
            registry: Record::new(layout.store.join("skills-registry.json")),
            marks: Record::new(layout.store.join("skills-marks.json")),
            saved_file: layout.cache().join("manifests.bin"),
            suspect: Mutex::default(),
            state: Mutex::new(state),
            last: Mutex::default(),
        }
    }

    /// The user's skills, with the project's where one is given.
    pub fn snapshot(&self, project: Option<&Path>) -> Arc<Snapshot> {
        let mut state = self.state.lock();
        if let Some(project) = project {
            state.open(project);
        }
        self.catch_up(&mut state);
        project.and(state.projects.last()).map_or(&state.snapshot, |project| &project.snapshot).clone()
    }

    /// As it was at the last look, so it reads nothing and waits for no scan. A project that is new adds nothing yet.
    pub fn last_snapshot(&self, project: Option<&Path>) -> Arc<Snapshot> {
        let last = self.last.lock();
        last.get(&project.map(Path::to_owned)).or_else(|| last.get(&None)).cloned().unwrap_or_default()
    }

    /// The user's snapshot, then that of each open workspace, the most recently used first.
    pub fn snapshots(&self) -> Vec<Arc<Snapshot>> {
        let mut state = self.state.lock();
        self.catch_up(&mut state);
        let projects = state.projects.iter().rev().map(|project| project.snapshot.clone());
        std::iter::once(state.snapshot.clone()).chain(projects).collect()
    }

    /// Grows whenever a snapshot is replaced.
    pub fn generation(&self) -> u64 {
        let mut state = self.state.lock();
        self.catch_up(&mut state);
        state.generation
    }

    /// Has the next reader look again at these files or folders.
    pub fn suspect(&self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut suspect = self.suspect.lock();
        for path in paths {
            suspect.paths.extend(path.parent().map(OsString::from));
            suspect.paths.insert(path.into());
        }
    }

    /// Has the next reader compare every file with what was read. Only those that differ are read again.
    pub fn suspect_everything(&self) {
        self.suspect.lock().everything = true;
    }

    /// The real folders in which a change can change a snapshot.
    pub fn folders(&self) -> HashSet<PathBuf> {
        let state = self.state.lock();
        let roots = || state.roots.iter().chain(state.projects.iter().flat_map(|project| &project.roots));
        let scans = roots().map(|root| &root.shelf).chain([&state.registered]).flat_map(Shelf::scans);
        let tops = roots().filter_map(|root| dunce::canonicalize(&root.path).ok());
        scans.flat_map(|(_, scan)| scan.folders.iter().cloned()).chain(tops).collect()
    }

    fn catch_up(&self, state: &mut State) {
        let suspect = std::mem::take(&mut *self.suspect.lock());
        let generation = state.generation;
        let is_first = !std::mem::replace(&mut state.has_looked, true);
        let saved = if is_first { Saved::load(&self.saved_file) } else { Saved::default() };
        let (registry, marks) = (self.registry.get(), self.marks.get());
        let registry_changed = !Arc::ptr_eq(&registry, &state.registry);
        let mut changed = registry_changed || (!Arc::ptr_eq(&marks, &state.marks) && marks.off != state.marks.off);
        if registry_changed || !suspect.is_empty() {
            let places = registry.places().map(|path| Place { path, real: None }).collect();
            changed |= state.registered.update(places, &saved, |place, scan| suspect.covers(place, scan));
        }
        (state.registry, state.marks) = (registry, marks);
        for root in &mut state.roots {
            changed |= root.catch_up(&suspect, &saved);
        }
        if is_first {
            let scans = state.roots.iter().map(|root| &root.shelf).chain([&state.registered]).flat_map(Shelf::scans);
            saved.refresh(&self.saved_file, scans.flat_map(|(_, scan)| &scan.skills).map(|found| &**found));
        }
        if changed {
            let [stored, user_dsh, user_agents] = state.roots.each_ref().map(|root| &root.shelf);
            let shelves = UserShelves { stored, registered: &state.registered, user_dsh, user_agents };
            let snapshot = Snapshot::of_user(&shelves, &state.registry, &state.marks.off);
            state.snapshot = finish(snapshot.with_switches_in_place(&state.marks), &state.roots);
            state.generation += 1;
        }
        for project in &mut state.projects {
            let [dsh, agents] = &mut project.roots;
            if changed | dsh.catch_up(&suspect, &saved) | agents.catch_up(&suspect, &saved) {
                let is_bare = |root: &Root| root.problem.is_none() && root.shelf.scans().next().is_none();
                project.snapshot = if is_bare(dsh) && is_bare(agents) {
                    state.snapshot.clone()
                } else {
                    let joined =
                        state.snapshot.with_project(&project.path, &dsh.shelf, &agents.shelf, &state.marks.off);
                    finish(joined, &project.roots)
                };
                state.generation += 1;
            }
        }
        if state.generation != generation {
            let projects = state.projects.iter().map(|project| (Some(project.path.clone()), project.snapshot.clone()));
            *self.last.lock() = projects.chain([(None, state.snapshot.clone())]).collect();
        }
    }
}

fn finish(mut snapshot: Snapshot, roots: &[Root]) -> Arc<Snapshot> {
    snapshot.problems.extend(roots.iter().filter_map(|root| root.problem.clone()));
    Arc::new(snapshot)
}

impl State {
    /// Makes this project the last of `projects`.
    fn open(&mut self, path: &Path) {
        let project = match self.projects.iter().position(|project| project.path == path) {
            Some(position) => self.projects.remove(position),
            None => {
                let roots = [".dsh", ".agents"].map(|folder| self.project_root(path.join(folder).join("skills")));
                Project { path: path.to_owned(), roots, snapshot: self.snapshot.clone() }
            }
        };
        self.projects.push(project);
        if self.projects.len() > limits::OPEN_WORKSPACES {
            self.projects.remove(0);
            self.generation += 1;
        }
    }

    /// When the workspace is the home folder, its roots are the user's and their skills are not a project's.
    fn project_root(&self, path: PathBuf) -> Root {
        let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let is_users = self.roots.iter().any(|root| real(&root.path) == real(&path));
        if is_users { Root::default() } else { Root::new(path) }
    }
}
