//! The files of an archive or a commit. Their names and links stay in memory and their contents in one nameless file,
//! so the system is never asked to make a name or a link that only the source's author could.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};

use parking_lot::Mutex;

use super::tree::{self, File, Gathering, SKILL_FILE, Tree};
use crate::error::Result;
use crate::limits::ARCHIVE_DEPTH;

/// As many as Linux follows in one path.
const LINKS_IN_A_PATH: usize = 40;

#[derive(Clone)]
pub enum Entry {
    Folder(BTreeMap<String, Entry>),
    File(Contents),
    Link(String),
    /// Stands for whatever has a name that is not Unicode.
    Unreadable,
}

#[derive(Clone, Copy)]
pub struct Contents {
    start: u64,
    pub size: u64,
    executable: bool,
}

pub struct Unpacked {
    top: Entry,
    contents: Mutex<std::fs::File>,
}

/// Why a path reaches nothing.
enum Dead {
    Nowhere,
    Outside,
}

impl Unpacked {
    pub fn new() -> io::Result<Self> {
        Ok(Self { top: Entry::Folder(BTreeMap::new()), contents: Mutex::new(tempfile::tempfile()?) })
    }

    /// Stores the contents of a file that is about to be inserted.
    pub fn keep(&mut self, mut bytes: impl Read, executable: bool) -> io::Result<Contents> {
        let file = self.contents.get_mut();
        Ok(Contents { start: file.seek(SeekFrom::End(0))?, size: io::copy(&mut bytes, file)?, executable })
    }

    /// Says how many entries are new, with the folders on the way. `None` if the place is taken, or is not in a folder.
    pub fn insert(&mut self, path: &[&str], entry: Entry) -> Option<usize> {
        let (mut place, mut new) = (&mut self.top, 0);
        for name in path {
            let Entry::Folder(entries) = place else { return None };
            new += usize::from(!entries.contains_key(*name));
            place = entries.entry((*name).to_owned()).or_insert(Entry::Folder(BTreeMap::new()));
        }
        match (&*place, &entry) {
            _ if new > 0 => *place = entry,
            (Entry::Folder(_), Entry::Folder(_)) | (Entry::Unreadable, Entry::Unreadable) => {}
            _ => return None,
        }
        Some(new)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        matches!(self.follow(path), Ok(Entry::Folder(_)))
    }

    pub fn file(&self, path: &str) -> Option<Contents> {
        if let Ok(Entry::File(contents)) = self.follow(path) { Some(*contents) } else { None }
    }

    pub fn read(&self, contents: Contents) -> io::Result<File> {
        let (mut file, mut bytes) = (self.contents.lock(), vec![0; contents.size as usize]);
        file.seek(SeekFrom::Start(contents.start))?;
        file.read_exact(&mut bytes)?;
        Ok(File { bytes, executable: contents.executable })
    }

    /// The folders at or below `folder` that have a SKILL.md. Links to folders are not followed.
    pub fn skill_folders(&self, folder: &str) -> Vec<String> {
        let mut waiting = Vec::from_iter(self.follow(folder).map(|entry| (folder.to_owned(), entry)));
        let mut found = Vec::new();
        while let Some((path, entry)) = waiting.pop() {
            let Entry::Folder(entries) = entry else { continue };
            // A link to no file is listed, so that it is reported, but it hides no skill below it.
            if matches!(entries.get(SKILL_FILE), Some(Entry::File(_) | Entry::Link(_))) {
                found.push(path.clone());
            }
            if self.file(&joined(&path, SKILL_FILE)).is_none() {
                let inside = entries.iter().filter(|(name, _)| tree::may_hold_skills(name));
                waiting.extend(inside.map(|(name, entry)| (joined(&path, name), entry)));
            }
        }
        found
    }

    /// A link becomes a copy of what it leads to, which must lie in the source.
    pub fn tree(&self, folder: &str) -> Result<Tree> {
        let mut gathering = Gathering::default();
        if let Ok(way) = self.walk(vec![&self.top], folder) {
            self.gather(&way, "", &mut Vec::new(), &mut gathering)?;
        }
        Ok(gathering.tree)
    }

    /// `way` leads from the top to the entry that the skill calls `name`. `open` are the folders being gathered.
    fn gather<'a>(
        &'a self,
        way: &[&'a Entry],
        name: &str,
        open: &mut Vec<&'a Entry>,
        gathering: &mut Gathering,
    ) -> Result<()> {
        match way[way.len() - 1] {
            Entry::File(contents) => gathering.add_file(name.to_owned(), contents.size, || self.read(*contents)),
            folder @ Entry::Folder(entries) => {
                if open.len() > ARCHIVE_DEPTH || open.iter().any(|outer| std::ptr::eq(*outer, folder)) {
                    return Err(tree::dead_link(name));
                }
                if !open.is_empty() {
                    gathering.count(0)?;
                }
                open.push(folder);
                for child in entries.keys().filter(|child| !tree::is_litter(child)) {
                    let name = joined(name, child);
                    match self.walk(way.to_vec(), child) {
                        Ok(way) => self.gather(&way, &name, open, gathering)?,
                        Err(Dead::Nowhere) => return Err(tree::dead_link(&name)),
                        Err(Dead::Outside) => return Err(tree::escaping_link(&name)),
                    }
                }
                open.pop();
                Ok(())
            }
            _ => Err(tree::not_unicode(name)),
        }
    }

    fn follow(&self, path: &str) -> Result<&Entry, Dead> {
        self.walk(vec![&self.top], path).map(|way| way[way.len() - 1])
    }

    /// Goes on from the end of `way` along `path`, through every link.
    fn walk<'a>(&'a self, mut way: Vec<&'a Entry>, path: &str) -> Result<Vec<&'a Entry>, Dead> {
        let (mut ahead, mut links): (Vec<&str>, _) = (path.rsplit('/').collect(), 0);
        while let Some(name) = ahead.pop() {
            let Some(Entry::Folder(entries)) = way.last() else { return Err(Dead::Nowhere) };
            match (name, entries.get(name)) {
                ("" | ".", _) => {}
                ("..", _) if way.len() > 1 => drop(way.pop()),
                (".." | ".git", _) => return Err(Dead::Outside),
                (_, Some(Entry::Link(target))) if target.starts_with('/') => return Err(Dead::Outside),
                (_, Some(Entry::Link(target))) if links < LINKS_IN_A_PATH => {
                    links += 1;
                    ahead.extend(target.rsplit('/'));
                }
                (_, Some(Entry::Link(_)) | None) => return Err(Dead::Nowhere),
                (_, Some(entry)) => way.push(entry),
            }
        }
        Ok(way)
    }
}

pub fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}
