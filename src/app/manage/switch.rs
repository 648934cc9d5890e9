//! The global switch: our link in DSH's user root, and a mark for skills that the roots hold anyway.
//!
//! Unlinking keeps the link's row, so linking puts it back in the same place and neither rewrites a large record.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::draft::{Draft, is_intact, place_in};
use super::outcome::{Item, Verb};
use crate::error::Result;
use crate::skills::ledger::Link;
use crate::skills::skill::{Group, Skill};
use crate::skills::slug;
use crate::store::journal::Step;
use crate::sys::links;
use crate::sys::spelling::{is_within, same_path};

pub fn link(draft: &mut Draft, skill: &Skill) -> Result<Item> {
    if skill.linked {
        return Ok(Item::new(&skill.slug, Verb::Keep));
    }
    let (entry, rows) = (&skill.found.entry, switches(draft, skill)?);
    let has_room = |row: &&Link| draft.is_free(&row.link_path) && row.link_path.parent().is_some_and(Path::is_dir);
    let linked = Item::new(&skill.slug, Verb::Link).from(entry);
    let item = if let Some(row) = rows.iter().find(has_room) {
        draft.reserve(&row.link_path);
        draft.plan.push(Step::Link { path: row.link_path.clone(), target: row.target_path.clone() });
        linked.to(&row.link_path)
    } else if skill.in_roots() {
        Item::new(&skill.slug, Verb::SwitchOn)
    } else {
        let path = place_in(&draft.app.layout.user_skills(), &skill.key, entry);
        draft.claim(&path)?;
        rows.iter().for_each(|row| draft.drop_link(row));
        draft.put_link(&skill.key, &path, entry)?;
        linked.to(&path)
    };
    skill.switch(draft.marks()?, true);
    Ok(item)
}

pub fn unlink(draft: &mut Draft, skill: &Skill) -> Result<Item> {
    let mut item = Item::new(&skill.slug, if skill.linked { Verb::SwitchOff } else { Verb::Keep });
    for row in switches(draft, skill)?.into_iter().filter(|row| is_intact(row) && !is_relied_on(skill, row)) {
        item = Item::new(&skill.slug, Verb::Unlink).from(&row.link_path);
        draft.plan.push(Step::Unlink { path: row.link_path, target: row.target_path });
    }
    // Also where the link goes, so that an identical copy in another root does not take its place.
    skill.switch(draft.marks()?, false);
    Ok(item)
}

fn switches(draft: &mut Draft, skill: &Skill) -> Result<Vec<Link>> {
    if !matches!(skill.group, Group::Stored | Group::Registered) {
        return Ok(Vec::new());
    }
    Ok(draft.links_to(&skill.found.entry)?.into_iter().filter(|row| is_switch(draft, row)).collect())
}

/// A link of ours anywhere else stands in for an adopted skill, and other agents rely on it.
pub fn is_switch(draft: &Draft, link: &Link) -> bool {
    is_within(&link.link_path, &draft.app.layout.user_skills())
}

/// Whether someone else's link in the roots reaches the skill by way of ours.
pub fn is_relied_on(skill: &Skill, ours: &Link) -> bool {
    let next_hop = |path: &PathBuf| Some(links::normalize(&path.with_file_name(links::target(path)?)));
    skill.links.iter().filter_map(next_hop).any(|hop| same_path(&hop, &ours.link_path))
}

/// Whether the link is away because its skill is switched off.
pub fn is_resting(link: &Link, off: &BTreeSet<String>) -> bool {
    off.contains(&slug::from_name(&link.slug)) && !is_intact(link)
}
