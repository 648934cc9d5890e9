//! Returning stored skills to where they came from, as real folders.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde_json::Map;

use super::draft::{Draft, is_intact, place_in, slug_of};
use super::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::skills::ledger::{Index, Ledger, Registration, Registry};
use crate::skills::skill::{Group, Skill};
use crate::skills::{scan, slug};
use crate::store::journal::{Step, refusal};
use crate::sys::links;
use crate::sys::spelling::{is_within, same_path};

/// An entry of the store's `skills` folder. It may be a skill, a folder of skills, or one that cannot be read.
pub struct Stored {
    pub entry: PathBuf,
    /// What the index calls it.
    pub name: String,
    pub skill: Option<Skill>,
}

impl Stored {
    pub fn all(draft: &mut Draft) -> Result<Vec<Self>> {
        let snapshot = draft.snapshot();
        let skills: HashMap<&Path, &Skill> = snapshot.skills.iter().map(|skill| (&*skill.found.entry, skill)).collect();
        let stored = |place: scan::Place| Self {
            name: slug_of(&place.path),
            skill: skills.get(&*place.path).copied().cloned(),
            entry: place.path,
        };
        // Such as the `.git` of a store that the user keeps under version control.
        let is_wanted = |stored: &Self| stored.skill.is_some() || !stored.name.starts_with('.');
        Ok(scan::list(&draft.app.layout.stored_skills())?.into_iter().map(stored).filter(is_wanted).collect())
    }

    pub fn of(skill: &Skill) -> Result<Self> {
        let entry = skill.found.entry.clone();
        if skill.group != Group::Stored {
            return Err(Error::conflict("not-stored", "this skill is not in the store").at(entry));
        }
        if skill.found.nested {
            return Err(Error::conflict("nested", "this skill moves only with the folder that holds it").at(entry));
        }
        Ok(Self { name: slug_of(&entry), entry, skill: Some(skill.clone()) })
    }

    pub fn slug(&self) -> &str {
        self.skill.as_ref().map_or(&self.name, |skill| &skill.slug)
    }
}

/// To its origin or, where it has none or that is taken, to DSH's user root. It stays on or off as it was.
pub fn give_back(draft: &mut Draft, stored: &Stored) -> Result<Item> {
    let origin = draft.index_row(&stored.name)?.unwrap_or_default().origin;
    let wanted = way_back(draft, stored, &origin);
    let fallback = place_in(&draft.app.layout.user_skills(), &stored.name, &stored.entry);
    let is_open =
        |place: &&PathBuf| draft.is_free(place) || (!draft.is_claimed(place) && leads_to(place, &stored.entry));
    let home = wanted.iter().chain([&fallback]).find(is_open).ok_or_else(|| refusal::in_the_way(&fallback))?;

    let ours = draft.links_to(&stored.entry)?;
    ours.iter().for_each(|link| draft.drop_link(link));
    // A link that someone else made gives way to the very files that it led to.
    if let Some(target) = links::target(home)
        && !ours.iter().any(|link| same_path(&link.link_path, home) && is_intact(link))
    {
        draft.plan.push(Step::Unlink { path: home.clone(), target });
    }
    if *home == origin && is_wrapped_file(stored, &origin) {
        draft.plan.push(Step::Move { from: stored.entry.join("SKILL.md"), to: home.clone() });
        draft.plan.push(Step::RemoveEmptyFolder { path: stored.entry.clone() });
    } else {
        draft.plan.push(Step::Move { from: stored.entry.clone(), to: home.clone() });
    }
    Index::remove(&mut draft.plan, draft.store, &stored.name);
    if let Some(skill) = &stored.skill {
        remember_slug(draft, stored, skill, home)?;
        let marks = draft.marks()?;
        skill.switch(marks, skill.linked);
        marks.off_at.extend((!skill.linked).then(|| (skill.key.to_string(), home.clone())));
    }
    draft.reserve(home);
    let displaced = (wanted.as_ref() != Some(home) && origin.is_absolute())
        .then(|| Error::conflict("origin-unavailable", "its old place is taken or gone").at(&origin));
    Ok(Item::new(stored.slug(), Verb::GiveBack).from(&stored.entry).to(home).warn(displaced))
}

fn way_back(draft: &Draft, stored: &Stored, origin: &Path) -> Option<PathBuf> {
    let roots = [draft.app.layout.user_skills(), draft.app.layout.agents_skills()];
    let is_there = roots.iter().any(|root| is_within(origin, root)) || origin.parent().is_some_and(Path::is_dir);
    if !origin.is_absolute() || !is_there || is_within(origin, draft.store) {
        return None;
    }
    let has_outgrown_its_file = is_markdown(origin) && stored.entry.is_dir() && !is_wrapped_file(stored, origin);
    Some(if has_outgrown_its_file { origin.with_extension("") } else { origin.to_owned() })
}

/// dsh-s-m-c-center stored a flat file as the `SKILL.md` of a new folder.
fn is_wrapped_file(stored: &Stored, origin: &Path) -> bool {
    is_markdown(origin)
        && stored.entry.join("SKILL.md").is_file()
        && stored.entry.read_dir().is_ok_and(|entries| entries.count() == 1)
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn leads_to(link: &Path, entry: &Path) -> bool {
    link.is_symlink() && dunce::canonicalize(link).ok() == dunce::canonicalize(entry).ok()
}

/// A native skill is named by its frontmatter. Where that differs, choices made under the old slug must still hold.
fn remember_slug(draft: &mut Draft, stored: &Stored, skill: &Skill, home: &Path) -> Result<()> {
    if slug::from_name(&skill.manifest().name) == stored.name {
        return Ok(());
    }
    let (slug, origin) = (skill.key.to_string(), "native".to_owned());
    Registry::put(&mut draft.plan, draft.store, &Registration { slug, path: home.to_owned(), origin, rest: Map::new() })
}
