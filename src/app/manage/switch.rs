//! The global switch: our link in DSH's user root, or a record where the roots hold the skill anyway.

use super::draft::{Draft, is_intact, place_in};
use super::outcome::{Item, Verb};
use crate::error::Result;
use crate::skills::ledger::Link;
use crate::skills::skill::{Group, Skill};

pub fn link(draft: &mut Draft, skill: &Skill) -> Result<Item> {
    if skill.linked {
        return Ok(Item::new(&skill.slug, Verb::Keep));
    }
    let mut item = Item::new(&skill.slug, Verb::SwitchOn);
    if !skill.in_roots() {
        let entry = &skill.found.entry;
        let path = place_in(&draft.app.layout.user_skills(), &skill.key, entry);
        draft.claim(&path)?;
        draft.put_link(&skill.key, &path, entry)?;
        item = Item::new(&skill.slug, Verb::Link).from(entry).to(&path);
    }
    skill.set_in(&mut draft.marks()?.off, false);
    Ok(item)
}

pub fn unlink(draft: &mut Draft, skill: &Skill) -> Result<Item> {
    let is_managed = matches!(skill.group, Group::Stored | Group::Registered);
    let mut ours = if is_managed { draft.links_to(&skill.found.entry)? } else { Vec::new() };
    ours.retain(|link| is_switch(draft, link) && is_intact(link));
    ours.iter().for_each(|link| draft.drop_link(link));
    // Also where the link goes, so that an identical copy in another root does not take its place.
    skill.set_in(&mut draft.marks()?.off, true);
    Ok(match ours.first() {
        Some(link) => Item::new(&skill.slug, Verb::Unlink).from(&link.link_path),
        None => Item::new(&skill.slug, if skill.linked { Verb::SwitchOff } else { Verb::Keep }),
    })
}

/// A link of ours anywhere else stands in for an adopted skill, and other agents rely on it.
pub fn is_switch(draft: &Draft, link: &Link) -> bool {
    link.link_path.starts_with(draft.app.layout.user_skills())
}
