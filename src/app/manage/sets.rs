//! Named sets of skills.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::outcome::{Item, Verb};
use crate::app::offer::Offer;
use crate::app::selection::{Chooser, choose};
use crate::error::{Error, Result};
use crate::limits::SET_NAME_CHARS;
use crate::skills::ledger::{Ledger, Set, Sets};
use crate::store::contexts::DEFAULT_ID;

fn find(draft: &Draft, name: &str) -> Result<Option<Set>> {
    Ok(Sets::read(draft.store)?.sets.into_iter().find(|set| set.name == name.trim()))
}

fn existing(draft: &Draft, name: &str) -> Result<Set> {
    find(draft, name)?.ok_or_else(|| Error::not_found("unknown-set", format!("there is no set {name:?}")))
}

/// Makes the set, or replaces its members.
pub fn save(draft: &mut Draft, name: &str, skills: BTreeSet<String>) -> Result<Item> {
    let name = name.trim();
    if !(1..=SET_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Error::invalid(
            "bad-name",
            format!("a set's name is one line of 1 to {SET_NAME_CHARS} characters"),
        ));
    }
    let set = Set { name: name.to_owned(), skills, ..find(draft, name)?.unwrap_or_default() };
    Sets::put(&mut draft.plan, draft.store, &set)?;
    Ok(Item::new(name, Verb::Save))
}

pub fn delete(draft: &mut Draft, name: &str) -> Result<Item> {
    let set = existing(draft, name)?;
    Sets::remove(&mut draft.plan, draft.store, &set.name);
    Ok(Item::new(&set.name, Verb::Forget))
}

/// Turns the set's skills on in a conversation or the default and, unless `add`, the rest of the library off.
/// A workspace's own skills stay as they are.
pub fn apply(draft: &mut Draft, name: &str, session_id: &str, offer: &Offer, add: bool) -> Result<()> {
    let set = existing(draft, name)?;
    draft.plan.subjects.push(set.name.clone());
    let now = draft.now.clone();
    let starts_a_list = session_id == DEFAULT_ID && !add;
    if starts_a_list {
        let default = &mut draft.contexts()?.default;
        default.only = true;
        default.selected.clear();
    }
    for skill in &offer.snapshot.skills {
        let (is_member, was_on) = (skill.is_in(&set.skills), offer.selection.chooses(skill));
        let on = is_member || (was_on && (add || skill.is_local()));
        if on != was_on || (starts_a_list && is_member) {
            choose(draft.contexts()?, session_id, skill, on, Chooser::User, &now);
        }
        let unlinked =
            (is_member && !skill.linked).then(|| Error::conflict("unlinked", "it loads only once it is linked"));
        match (was_on, on) {
            (false, true) => draft.add(Item::new(&skill.slug, Verb::Select).warn(unlinked)),
            (true, false) => draft.add(Item::new(&skill.slug, Verb::Deselect)),
            _ if is_member => draft.add(Item::new(&skill.slug, Verb::Keep).warn(unlinked)),
            _ => {}
        }
    }
    Ok(())
}
