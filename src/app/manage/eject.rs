//! The way out: afterwards the plugin and its store can be removed with nothing lost.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde_json::json;

use super::draft::{Draft, is_intact, numbered, place_in};
use super::give_back::{Stored, give_back};
use super::outcome::{Item, Verb};
use super::switch::{is_relied_on, is_switch};
use crate::app::clients;
use crate::app::selection::Selection;
use crate::app::servers::takeover;
use crate::error::{Error, Result};
use crate::skills::ledger::{Index, Ledger};
use crate::skills::skill::{Group, Skill};
use crate::store::contexts::DEFAULT_ID;
use crate::store::journal::Step;
use crate::store::layout::Layout;
use crate::sys::spelling::within;

/// Each feature that keeps something of the user's in the store adds its way out here. They make one change.
pub fn eject(draft: &mut Draft) -> Result<()> {
    skills(draft)?;
    takeover::hand_back(draft)?;
    clients::unregister_all(draft);
    trash(draft)
}

/// Where skills that are off go. DSH does not read it.
pub fn plain_folder(layout: &Layout) -> PathBuf {
    layout.dsh_home.join("skills-off")
}

fn skills(draft: &mut Draft) -> Result<()> {
    let mut stock = Stock { selection: draft.app.selection(DEFAULT_ID), names: HashSet::default() };
    let snapshot = draft.snapshot();
    let stored = Stored::all(draft)?;
    if !stored.is_empty() && Index::read(draft.store)?.migrated_at.is_none() {
        draft.plan.set_field(&Index::file(draft.store), &[], "migratedAt", Some(json!(draft.now)));
    }
    for stored in &stored {
        let is_on = match &stored.skill {
            Some(skill) => skill.linked,
            None => draft.links_to(&stored.entry)?.iter().any(is_intact),
        };
        let item = match is_on.then(|| give_back(draft, stored)) {
            Some(Err(taken)) if taken.code == "in-the-way" => set_aside(draft, stored)?.warn([taken]),
            Some(given) => given?,
            None => set_aside(draft, stored)?,
        };
        let warning = match (&stored.skill, &item.to) {
            (Some(skill), Some(home)) if item.action == Verb::GiveBack => {
                stock.difference(skill, is_within_reach(&draft.app.layout, home))
            }
            _ => None,
        };
        draft.add(item.warn(warning));
    }
    for skill in snapshot.skills.iter().filter(|s| s.in_roots() && (s.group != Group::Stored || s.found.nested)) {
        if let Some(warning) = stock.difference(skill, true) {
            draft.add(Item::new(&skill.slug, Verb::Keep).from(&skill.found.entry).warn([warning]));
        }
    }
    Ok(())
}

fn set_aside(draft: &mut Draft, stored: &Stored) -> Result<Item> {
    let folder = plain_folder(&draft.app.layout);
    let place = |name: &str| place_in(&folder, name, &stored.entry);
    let to = place(&numbered(&stored.name, |name| draft.is_free(&place(name))));
    draft.claim(&to)?;
    draft.plan.push(Step::Move { from: stored.entry.clone(), to: to.clone() });
    Index::remove(&mut draft.plan, draft.store, &stored.name);
    let mut item = Item::new(stored.slug(), Verb::SetAside).from(&stored.entry).to(&to);
    for link in draft.links_to(&stored.entry)? {
        let is_needed = !is_switch(draft, &link) || stored.skill.iter().any(|skill| is_relied_on(skill, &link));
        if is_needed && is_intact(&link) {
            draft.repoint(&link, &to)?;
            let message = "this link stays for other agents, so stock DSH will show the skill again";
            item.warnings.push(Error::conflict("stock-shows", message).at(&link.link_path));
        } else {
            draft.drop_link(&link);
        }
    }
    Ok(item)
}

/// Stock DSH looks one level deep.
fn is_within_reach(layout: &Layout, home: &Path) -> bool {
    let is_deep_in = |root: &PathBuf| within(home, root).is_some_and(|rest| rest.iter().count() != 1);
    ![layout.user_skills(), layout.agents_skills()].iter().any(is_deep_in)
}

/// How DSH will treat the skills in its roots once the plugin is gone.
struct Stock {
    selection: Selection,
    names: HashSet<String>,
}

impl Stock {
    fn difference(&mut self, skill: &Skill, within_reach: bool) -> Option<Error> {
        let manifest = skill.manifest();
        let (code, message) = if !skill.found.stock_loads() || !within_reach {
            let cause = manifest.notes.first().map_or("it reads only a SKILL.md one level deep", |note| &note.message);
            // After a semicolon, a note tells how we mended it.
            let cause = cause.rsplit_once("; ").map_or(cause, |(cause, _)| cause);
            skill.linked.then(|| ("stock-refuses", format!("stock DSH will not load it: {cause}")))?
        } else if !self.names.insert(manifest.name.clone()) {
            let message = format!("stock DSH will load only one of the skills named {}", manifest.name);
            (!skill.duplicate).then_some(("stock-shadows", message))?
        } else {
            let message = "it is off here, and stock DSH will show it again".to_owned();
            (!self.selection.injects(skill)).then_some(("stock-shows", message))?
        };
        Some(Error::conflict(code, message))
    }
}

fn trash(draft: &mut Draft) -> Result<()> {
    let journal = draft.app.journal();
    let count = journal.trash()?.len();
    if count > 0 {
        let warning = Error::conflict("trash-stays", format!("the trash stays in the store; items in it: {count}"));
        draft.add(Item::new("trash", Verb::Keep).from(&journal.trash_folder()).warn([warning]));
    }
    Ok(())
}
