//! What the disk will hold once the operations so far have run, so that a plan is refused before it starts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::sys::links;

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

#[derive(Default)]
pub struct Forecast {
    events: HashMap<PathBuf, Vec<(usize, Event)>>,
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
        self.events.entry(path.to_owned()).or_default().push((self.clock, event));
        self.touched_in.entry(path.parent().unwrap_or(path).to_owned()).or_default().push(path.to_owned());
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
            Entry::Link(target) => links::same_path(&target, expected),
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
        all_leave && self.touched_in.get(path).into_iter().flatten().all(|child| self.is_free(child))
    }

    fn before(&self, path: &Path, time: usize) -> Entry {
        let events = path.ancestors().filter_map(|place| {
            let (when, event) = self.events.get(place)?.iter().rfind(|(when, _)| *when < time)?;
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
    path.strip_prefix(old).map_or_else(|_| path.to_owned(), |rest| new.components().chain(rest.components()).collect())
}
