//! Deleting to the trash, restoring from it, and emptying it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::adopt::{Roots, lives_elsewhere};
use super::draft::{Draft, is_intact, provided, slug_of};
use super::outcome::{Item, Outcome, Summary, Verb};
use super::register;
use crate::app::App;
use crate::app::install::installed::original_path;
use crate::error::{Error, Result};
use crate::skills::ledger::{Index, IndexRow, Ledger};
use crate::skills::scan::Kind;
use crate::skills::skill::{Group, Level, Skill};
use crate::store::journal::{Step, TrashItem};
use crate::store::marks::Marks;

/// What stays with an item in the trash.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub slug: String,
    pub name: String,
    pub description: String,
    /// Its path from the store, which may have moved by the time that it is restored.
    pub in_store: Option<PathBuf>,
    pub row: Option<IndexRow>,
    pub links: Vec<PathBuf>,
    pub marks: Marks,
}

impl Note {
    pub fn of(item: &TrashItem) -> Self {
        let note = Self::deserialize(&item.note).unwrap_or_default();
        if note.slug.is_empty() { Self { slug: slug_of(&item.path), ..note } } else { note }
    }
}

/// Files in a project, or in a folder of the user's outside DSH's roots, are never deleted.
pub fn delete(draft: &mut Draft, skill: &Skill) -> Result<Item> {
    let entry = &skill.found.entry;
    let path = match skill.group {
        Group::Registered => return register::unregister(draft, skill),
        Group::Provided => return Err(provided()),
        _ if skill.level() == Level::Project => {
            return Err(
                Error::conflict("project-skill", "a project's skill can be switched off, not deleted").at(entry)
            );
        }
        Group::Stored => entry.clone(),
        Group::Native => match Roots::new(&draft.app.layout).home_of(skill) {
            Some(home) => home,
            None if !skill.found.nested => entry.clone(),
            None => return Err(lives_elsewhere(skill)),
        },
    };
    if path.ancestors().any(|folder| draft.is_claimed(folder)) {
        return Ok(Item::new(&skill.slug, Verb::Keep));
    }
    let mut note = Note {
        slug: skill.key.to_string(),
        name: skill.manifest().name.clone(),
        description: skill.manifest().description.clone(),
        in_store: path.strip_prefix(draft.store).ok().map(Path::to_owned),
        ..Note::default()
    };
    for link in draft.links_to(&path)? {
        note.links.extend(is_intact(&link).then(|| link.link_path.clone()));
        draft.drop_link(&link);
    }
    if skill.group == Group::Stored && !skill.found.nested {
        note.row = draft.index_row(&slug_of(&path))?;
        Index::remove(&mut draft.plan, draft.store, slug_of(&path));
    }
    note.marks = draft.take_marks(skill)?;
    draft.plan.push(Step::Trash { path: path.clone(), note: json!(note) });
    draft.reserve(&path);
    Ok(Item::new(&skill.slug, Verb::Trash).from(&path).warn(wider_effects(draft, skill)))
}

fn wider_effects(draft: &Draft, skill: &Skill) -> impl Iterator<Item = Error> {
    let shared_root = draft.app.layout.agents_skills();
    let shared = std::iter::once(&skill.found.entry).chain(&skill.links).find(|path| path.starts_with(&shared_root));
    let shared = shared.map(|path| Error::conflict("shared", "other agents read this folder and lose it too").at(path));
    let holds_others = (skill.found.kind == Kind::Container)
        .then(|| Error::conflict("holds-skills", "the skills inside go with it").at(&skill.found.entry));
    shared.into_iter().chain(holds_others)
}

/// Brings back the files, the index row, and those of the links and marks that nothing else has taken.
pub fn restore(draft: &mut Draft, id: &str) -> Result<Item> {
    let trashed = draft.app.journal().trash_item(id)?;
    let note = Note::of(&trashed);
    let to = note.in_store.map_or(trashed.path, |within| draft.store.join(within));
    draft.claim(&to)?;
    draft.plan.push(Step::Restore { id: id.to_owned(), to: to.clone() });
    if let Some(row) = &note.row {
        Index::put(&mut draft.plan, draft.store, row)?;
    }
    let mut item = Item::new(&note.slug, Verb::Restore).to(&to);
    for path in &note.links {
        match draft.claim(path) {
            Ok(()) => draft.put_link(&note.slug, path, &to)?,
            Err(taken) => item.warnings.push(taken),
        }
    }
    let snapshot = draft.snapshot();
    let is_unused = |key: &String| snapshot.get(key).is_none();
    let marks = draft.marks()?;
    marks.off_at.extend(note.marks.off_at.into_iter().filter(|(key, _)| is_unused(key)));
    marks.off.extend(note.marks.off.into_iter().filter(is_unused));
    marks.pinned.extend(note.marks.pinned.into_iter().filter(is_unused));
    Ok(item)
}

impl App {
    /// Erases these items, or else all.
    pub fn empty_trash(&self, ids: Option<&[String]>, dry_run: bool) -> Result<Outcome> {
        let _lock = self.lock_unless(dry_run)?;
        let journal = self.journal();
        let named = |ids: &[String]| ids.iter().map(|id| journal.trash_item(id)).collect();
        let mut trashed = ids.map_or_else(|| journal.trash(), named)?;
        trashed.sort_by(|a, b| a.id.cmp(&b.id));
        trashed.dedup_by(|a, b| a.id == b.id);
        if !dry_run {
            let progress = self.progress("empty-trash");
            for (done, item) in trashed.iter().enumerate() {
                journal.erase(item)?;
                progress(done + 1, trashed.len());
            }
            self.erase_originals(&trashed)?;
        }
        let items = trashed.iter().map(|item| Item::new(&Note::of(item).slug, Verb::Erase).from(&item.path)).collect();
        let plan = Summary { action: "empty-trash".to_owned(), items, refused: Vec::new() };
        Ok(Outcome { plan, dry_run, change: None })
    }

    /// An installed skill's files as they came, which may hold a URL's credentials, go with its last version.
    fn erase_originals(&self, erased: &[TrashItem]) -> Result<()> {
        let store = &self.layout.store;
        let original = |item: &TrashItem| Note::of(item).row.map(|row| original_path(store, &row));
        let mut unused: BTreeSet<PathBuf> = erased.iter().filter_map(original).filter(|path| path.exists()).collect();
        if !unused.is_empty() {
            let (stored, trashed) = (Index::read(store)?.entries, self.journal().trash()?);
            for used in stored.iter().map(|row| original_path(store, row)).chain(trashed.iter().filter_map(original)) {
                unused.remove(&used);
            }
        }
        Ok(unused.iter().try_for_each(fs_err::remove_file)?)
    }
}
