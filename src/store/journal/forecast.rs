//! What the disk will hold once the operations so far have run, so that a plan is refused before it starts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::sys::links;
use crate::sys::spelling::{self, folded, is_within, same_path};

#[derive(Clone)]
pub enum Entry {
    Nothing,
    /// What is at this path today.
    Disk(PathBuf),
    Link(PathBuf),
    NewFolder,
    NewFile,
}

enum Event {
    Became(Entry),
    CameFrom(PathBuf),
}

/// Both maps go by folded paths, since what happens to `Notes.md` may happen to `notes.md`.
#[derive(Default)]
pub struct Forecast {
    events: HashMap<PathBuf, Vec<(usize, PathBuf, Event)>>,
    touched_in: HashMap<PathBuf, Vec<PathBuf>>,
    clock: usize,
}

impl Forecast {
    pub fn set(&mut self, path: &Path, entry: Entry) {
        self.note(path, Event::Became(entry));
    }

    pub fn moved(&mut self, from: &Path, to: &Path) {
        self.note(to, Event::CameFrom(from.to_owned()));
        self.set(from, Entry::Nothing);
    }

    fn note(&mut self, path: &Path, event: Event) {
        let key = folded(path);
        self.touched_in.entry(key.parent().unwrap_or(&key).to_owned()).or_default().push(path.to_owned());
        self.events.entry(key).or_default().push((self.clock, path.to_owned(), event));
        self.clock += 1;
    }

    pub fn at(&self, path: &Path) -> Entry {
        self.before(path, self.clock)
    }

    pub fn is_free(&self, path: &Path) -> bool {
        matches!(self.at(path), Entry::Nothing)
    }

    pub fn links_to(&self, path: &Path, expected: &Path) -> bool {
        match self.at(path) {
            Entry::Link(target) => same_path(&target, expected),
            Entry::Disk(link) => links::points_to(&link, expected),
            _ => false,
        }
    }

    pub fn is_empty_folder(&self, path: &Path) -> bool {
        let all_leave = match self.at(path) {
            Entry::Disk(folder) if !folder.is_symlink() => folder.read_dir().is_ok_and(|mut entries| {
                entries.all(|entry| entry.is_ok_and(|entry| self.is_free(&path.join(entry.file_name()))))
            }),
            entry => matches!(entry, Entry::NewFolder),
        };
        let mut touched = self.touched_in.get(&folded(path)).into_iter().flatten();
        all_leave && touched.all(|child| self.is_free(child) || !is_within(child, path))
    }

    fn before(&self, path: &Path, time: usize) -> Entry {
        let key = folded(path);
        let events = path.ancestors().zip(key.ancestors()).filter_map(|(place, key)| {
            let (when, _, event) =
                self.events.get(key)?.iter().rfind(|(when, at, _)| *when < time && same_path(at, place))?;
            Some((*when, event, place))
        });
        let Some((when, event, place)) = events.max_by_key(|(when, ..)| *when) else { return on_disk(path.to_owned()) };
        let within = |base: &Path| rebase(path, place, base);
        match event {
            Event::CameFrom(source) => self.before(&within(source), when),
            Event::Became(Entry::Disk(source)) => on_disk(within(source)),
            Event::Became(entry) if place == path => entry.clone(),
            Event::Became(Entry::Link(target)) => self.before(&within(&place.with_file_name(target)), when),
            Event::Became(_) => Entry::Nothing,
        }
    }
}

fn on_disk(path: PathBuf) -> Entry {
    if links::occupied(&path) { Entry::Disk(path) } else { Entry::Nothing }
}

/// Where `path` is once `old`, which is or holds it, has become `new`.
pub fn rebase(path: &Path, old: &Path, new: &Path) -> PathBuf {
    spelling::within(path, old)
        .map_or_else(|| path.to_owned(), |rest| new.components().chain(rest.components()).collect())
}
