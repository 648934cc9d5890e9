//! Bringing an installed skill up to date. Only the files that the source changed are touched.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::candidates::{Candidate, Candidates};
use super::installed::{Installed, Original};
use super::place::{Place, Removals};
use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Verb};
use crate::app::manage::remove::Note;
use crate::error::{Error, Result};
use crate::sources::merge::{self, Merge};
use crate::sources::stage::{Origin, Staged};
use crate::sources::tree::{self, File};
use crate::store::journal::Step;
use crate::sys::modes;

const FETCHES_AT_ONCE: usize = 6;

/// Which version of a file wins a conflict. The other goes to the trash, or stays in the source.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Mine,
    Theirs,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileChange {
    Added,
    Changed,
    Removed,
    /// The user's edits and the source's are both in it.
    Merged,
    /// It stays as the user has it, and every update shows it again until a side is chosen.
    Conflict,
    /// A conflict that was settled for the user's file.
    Kept,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileUpdate {
    pub path: String,
    pub change: FileChange,
    /// What the source changed, as the hunks of a unified diff. Absent unless it is text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The file with both versions between conflict markers. It is never written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SkillUpdate {
    pub slug: String,
    pub installed: Origin,
    pub latest: Origin,
    /// Empty when it is up to date.
    pub files: Vec<FileUpdate>,
}

/// Each skill's source. One that several share is fetched once.
pub fn fetch_sources(app: &App, skills: &[Installed], reference: Option<&str>) -> Result<Vec<Result<Arc<Staged>>>> {
    let addresses: Vec<_> = skills.iter().map(|skill| skill.address(app, reference)).collect();
    let distinct: BTreeSet<_> = addresses.iter().flatten().collect();
    // Waiting for a server must not hold up the threads that scan.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(FETCHES_AT_ONCE).build();
    let done = AtomicUsize::new(0);
    app.report_fetched(0, distinct.len());
    let fetched: BTreeMap<_, _> = pool.map_err(|error| Error::failed("io", error.to_string()))?.install(|| {
        let fetch = |&address| {
            let staged = app.stage(address).map(Arc::new);
            app.report_fetched(done.fetch_add(1, Ordering::Relaxed) + 1, distinct.len());
            (address, staged)
        };
        distinct.par_iter().map(fetch).collect()
    });
    Ok(addresses.iter().map(|address| fetched[address.as_ref().map_err(Error::clone)?].clone()).collect())
}

pub struct Updater<'a> {
    pub skill: &'a Installed,
    pub staged: &'a Staged,
    pub keep: Option<Side>,
    /// An empty folder that outlives the change.
    pub scratch: &'a Path,
}

impl Updater<'_> {
    pub fn update(&self, draft: &mut Draft) -> Result<(Item, SkillUpdate)> {
        let Installed { row, origin } = self.skill;
        // The fetch ran without the lock.
        if draft.index_row(&row.slug)?.is_none_or(|now| json!(now) != json!(row)) {
            return Err(Error::conflict("changed-since", "the skill changed while its source was fetched; try again"));
        }
        let candidate = self.locate()?;
        let (base, theirs) = (self.skill.original(draft.store).tree, self.staged.tree(&candidate.folder)?);
        let folder = draft.app.layout.stored_skills().join(&row.slug);
        theirs.check_names(&folder)?;
        let (mut files, mut next_base, mut removals) = (Vec::new(), theirs.clone(), Removals::default());
        // Removals come first, because a name may pass from a file to a folder or back, or change its spelling.
        let removed = base.0.keys().filter(|name| !theirs.0.contains_key(*name));
        for name in removed.chain(theirs.0.keys()).filter(|name| base.0.get(*name) != theirs.0.get(*name)) {
            let (old, new) = (base.0.get(name), theirs.0.get(name));
            let (path, place) = Place::look(&folder, name, &removals)?;
            let merged = match &place {
                Place::Blocked => Merge::Conflict(None),
                place => merge::merge(old, place.file(), new),
            };
            let (change, conflict, wanted) = match (merged, self.keep) {
                (Merge::Stay, _) => continue,
                (Merge::Combine(file), _) => (FileChange::Merged, None, Some(Some(file))),
                (Merge::Conflict(marked), Some(Side::Mine)) => (FileChange::Kept, marked, None),
                (Merge::Conflict(marked), keep) if keep.is_none() || place == Place::Blocked => {
                    next_base.0.remove(name);
                    next_base.0.extend(old.map(|old| (name.clone(), old.clone())));
                    (FileChange::Conflict, marked, None)
                }
                (Merge::Conflict(marked), _) => (taking(&place, new), marked, Some(new.cloned())),
                (Merge::Take(file), _) => (taking(&place, new), None, Some(file)),
            };
            if new.is_none() {
                let fate = if wanted.is_some() { &mut removals.leaving } else { &mut removals.staying };
                fate.insert(path.clone());
            }
            if let Some(wanted) = wanted {
                let loses_edits = change != FileChange::Merged && place.file() != old;
                self.replace(draft, path, place.file(), wanted, loses_edits)?;
            }
            files.push(FileUpdate { path: name.clone(), change, diff: merge::difference(old, new), conflict });
        }

        let latest = Origin { folder: candidate.folder, ..self.staged.origin.clone() };
        let is_same_source = Origin { commit: origin.commit.clone(), ..latest.clone() } == *origin;
        let mut item = Item::new(&row.slug, Verb::Keep);
        if next_base != base || !is_same_source {
            let original = Original { url: self.staged.url.clone(), tree: next_base };
            Installed { row: row.clone(), origin: latest.clone() }.record(draft, &original)?;
            item = Item::new(&row.slug, Verb::Update).to(&folder);
        }
        let message = "you and the source both changed this file; yours stays until you choose a side";
        let conflicts = files.iter().filter(|file| file.change == FileChange::Conflict);
        let item = item.warn(conflicts.map(|file| Error::conflict("conflict", message).at(folder.join(&file.path))));
        Ok((item, SkillUpdate { slug: row.slug.clone(), installed: origin.clone(), latest, files }))
    }

    /// In its old folder or, if the source has moved it, by its name.
    fn locate(&self) -> Result<Candidate> {
        let Installed { row, origin } = self.skill;
        if self.staged.origin.folder.is_empty() && self.staged.has_skill(&origin.folder) {
            return Candidate::read(self.staged, origin.folder.clone());
        }
        Ok(Candidates::of(self.staged)?.choose(std::slice::from_ref(&row.name))?.remove(0))
    }

    fn replace(
        &self,
        draft: &mut Draft,
        path: PathBuf,
        mine: Option<&File>,
        new: Option<File>,
        is_edited: bool,
    ) -> Result<()> {
        let slug = &self.skill.row.slug;
        let folder = draft.app.layout.stored_skills().join(slug);
        let name = tree::name_within(&folder, &path);
        if let (Some(mine), Some(new)) = (mine, &new)
            && !is_edited
            && mine.executable == new.executable
        {
            draft.plan.push(Step::Write { path, contents: new.bytes.clone() });
            return Ok(());
        }
        if mine.is_some() {
            let in_store = path.strip_prefix(draft.store).ok().map(Path::to_owned);
            let label = format!("{slug}/{name}");
            let description = "A file that an update replaced or removed".to_owned();
            let note = Note { slug: label.clone(), name: label, description, in_store, ..Note::default() };
            draft.plan.push(Step::Trash { path: path.clone(), note: json!(note) });
        }
        let Some(new) = new else {
            for emptied in path.ancestors().skip(1).take_while(|parent| *parent != folder) {
                draft.plan.push(Step::RemoveEmptyFolder { path: emptied.to_owned() });
            }
            return Ok(());
        };
        let from = self.scratch.join(slug).join(name);
        new.write(&from)?;
        if mine.is_some() {
            // Who may read it stays as the user set it.
            let mode = modes::of(&fs_err::metadata(&path)?) & 0o666;
            modes::set(&from, if new.executable { mode | (mode & 0o444) >> 2 } else { mode })?;
        }
        draft.plan.push(Step::Copy { from, to: path });
        Ok(())
    }
}

fn taking(place: &Place, new: Option<&File>) -> FileChange {
    match (place.file(), new) {
        (None, _) => FileChange::Added,
        (_, None) => FileChange::Removed,
        _ => FileChange::Changed,
    }
}
