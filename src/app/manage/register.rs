//! Skills that stay in a folder of the user's. Only a record and our link are ever made or removed.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde_json::{Map, json};

use super::draft::{Draft, place_in};
use super::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::skills::ledger::{Ledger, Registration, Registry, entry_of};
use crate::skills::scan::{self, Found, Kind};
use crate::skills::skill::{Group, Skill};
use crate::store::journal::refusal;
use crate::sys::links;

pub fn register(draft: &mut Draft, sources: &[PathBuf], link: bool) {
    let snapshot = draft.snapshot();
    let known: HashMap<&Path, &Skill> = snapshot.skills.iter().map(|skill| (&*skill.found.real, skill)).collect();
    let layout = &draft.app.layout;
    let ours = [layout.store.clone(), layout.user_skills(), layout.agents_skills()]
        .map(|folder| dunce::canonicalize(&folder).unwrap_or_else(|_| links::real_place(&folder)));
    for source in sources.iter().map(|source| entry_of(source)) {
        draft.attempt(&source.to_string_lossy(), |draft| {
            let scan = scan::scan(source);
            let Some(found) = scan.skills.iter().find(|found| found.entry == source) else {
                let none = || Error::invalid("not-a-skill", "there is no SKILL.md here").at(source);
                return Err(scan.problems.first().cloned().unwrap_or_else(none));
            };
            let known = known.get(&*found.real);
            if let Some(skill) = known.filter(|skill| skill.group == Group::Registered) {
                return Ok(Item::new(&skill.slug, Verb::Keep).from(source));
            }
            if let Some(folder) = ours.iter().find(|ours| ours.starts_with(&found.real) || found.real.starts_with(ours))
            {
                return Err(refusal::overlap(source, folder));
            }
            if draft.is_claimed(&found.real) {
                return Err(Error::invalid("repeated", "the request names this skill twice").at(source));
            }
            draft.reserve(&found.real);
            // One that a link of the user's already brings into DSH's roots keeps its slug and its state.
            let slug = known.map_or_else(|| draft.free_slug(&found.manifest.name), |skill| skill.key.to_string());
            add(draft, found, &slug, link && known.is_none())
        });
    }
}

fn add(draft: &mut Draft, found: &Found, slug: &str, link: bool) -> Result<Item> {
    let rest = Map::from_iter([
        ("name".to_owned(), json!(found.manifest.name)),
        ("description".to_owned(), json!(found.manifest.description)),
        ("kind".to_owned(), json!(if found.kind == Kind::File { Kind::File } else { Kind::Bundle })),
        ("registeredAt".to_owned(), json!(draft.now)),
    ]);
    let row = Registration { slug: slug.to_owned(), path: found.entry.clone(), origin: "external".to_owned(), rest };
    Registry::put(&mut draft.plan, draft.store, &row)?;
    let item = Item::new(slug, Verb::Register).from(&found.entry);
    if !link {
        return Ok(item);
    }
    let path = place_in(&draft.app.layout.user_skills(), slug, &found.entry);
    draft.put_link(slug, &path, &found.entry)?;
    draft.join_default(slug)?;
    Ok(item.to(&path))
}

pub fn unregister(draft: &mut Draft, skill: &Skill) -> Result<Item> {
    let registry = draft.app.library.registry.strict()?;
    let (entry, file) = (skill.found.entry.as_os_str(), skill.found.file());
    let is_its = |row: &&Registration| [entry, file.as_os_str()].contains(&row.path.as_os_str());
    match registry.entries.iter().find(is_its).filter(|_| skill.group == Group::Registered) {
        Some(row) => {
            let (ours, item) = (draft.links_to(&skill.found.entry)?, forget(draft, row)?);
            // A link of the user's keeps it in the library.
            if skill.links.iter().all(|path| ours.iter().any(|link| link.link_path == *path)) {
                draft.take_marks(skill)?;
            }
            Ok(item)
        }
        None => Err(Error::conflict("not-registered", "this skill has no registration of its own").at(entry)),
    }
}

/// Works also when the skill's folder is gone.
pub fn forget(draft: &mut Draft, row: &Registration) -> Result<Item> {
    let entry = entry_of(&row.path);
    draft.links_to(entry)?.iter().for_each(|link| draft.drop_link(link));
    Registry::remove(&mut draft.plan, draft.store, &row.path);
    Ok(Item::new(&row.slug, Verb::Unregister).from(entry))
}

/// Each registration, with why its skill cannot be read, if it cannot.
pub fn check(registry: &Registry) -> impl Iterator<Item = (&Registration, Option<Error>)> {
    registry.registered().map(|row| {
        let scan = scan::scan(entry_of(&row.path));
        let none = || refusal::missing(&row.path);
        (row, scan.skills.is_empty().then(|| scan.problems.first().cloned().unwrap_or_else(none)))
    })
}
