//! Taking native skills into the store.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::draft::{Draft, place_in, provided};
use super::outcome::{Item, Verb};
use super::outside;
use crate::error::{Error, Result};
use crate::skills::ledger::{Index, IndexRow, Ledger};
use crate::skills::skill::{Group, Level, Skill};
use crate::store::journal::Step;
use crate::store::layout::Layout;
use crate::sys::names;

/// DSH's user roots, each with its real path.
pub struct Roots([(PathBuf, PathBuf); 2]);

impl Roots {
    pub fn new(layout: &Layout) -> Self {
        // The shared root comes first: if both are one folder, a link left there is for other agents too.
        Self([layout.agents_skills(), layout.user_skills()].map(|root| {
            let real = dunce::canonicalize(&root).unwrap_or_else(|_| root.clone());
            (root, real)
        }))
    }

    /// The path in a root at which the skill's own files are. `None` if a root only links to them.
    pub fn home_of(&self, skill: &Skill) -> Option<PathBuf> {
        self.0.iter().find_map(|(root, real)| Some(root.join(skill.found.real.strip_prefix(real).ok()?)))
    }
}

/// Every native skill of the user's, but for identical copies and those that only have a link here.
pub fn adoptable(draft: &mut Draft) -> Vec<Skill> {
    let roots = Roots::new(&draft.app.layout);
    let is_wanted = |skill: &&Skill| skill.group == Group::Native && !skill.duplicate && roots.home_of(skill).is_some();
    draft.snapshot().skills.iter().filter(is_wanted).cloned().collect()
}

pub fn adopt(draft: &mut Draft, mut skills: Vec<Skill>) {
    let roots = Roots::new(&draft.app.layout);
    // A container goes before the skills in it.
    skills.sort_by_key(|skill| skill.found.nested.then(|| skill.found.real.as_os_str().len()));
    for skill in &skills {
        draft.attempt(&skill.slug, |draft| match skill.group {
            Group::Stored => Ok(Item::new(&skill.slug, Verb::Keep)),
            Group::Provided => Err(provided()),
            _ if skill.level() == Level::Project => copy(draft, skill),
            Group::Registered => Err(lives_elsewhere(skill)),
            Group::Native => take(draft, skill, &roots.home_of(skill).ok_or_else(|| lives_elsewhere(skill))?),
        });
    }
}

fn take(draft: &mut Draft, skill: &Skill, origin: &Path) -> Result<Item> {
    if origin.ancestors().any(|folder| draft.is_claimed(folder)) {
        return Ok(Item::new(&skill.slug, Verb::Keep));
    }
    names::check(origin)?;
    check_self_contained(draft, skill)?;
    let copy = place_in(&draft.app.layout.stored_skills(), &skill.key, origin);
    draft.claim(&copy)?;
    draft.plan.push(Step::Move { from: origin.to_owned(), to: copy.clone() });
    draft.put_link(&skill.key, origin, &copy)?;
    record(draft, &skill.key, &skill.manifest().name, origin)?;
    settle_aliases(draft, skill)?;
    draft.reserve(origin);
    Ok(Item::new(&skill.key, Verb::Adopt).from(origin).to(&copy))
}

/// The copy starts unlinked, so that what the model sees does not change.
fn copy(draft: &mut Draft, skill: &Skill) -> Result<Item> {
    let (snapshot, source) = (draft.snapshot(), &skill.found.entry);
    let is_copy = |other: &&Skill| other.group == Group::Stored && other.manifest().digest == skill.manifest().digest;
    if let Some(stored) = snapshot.skills.iter().find(is_copy) {
        return Ok(Item::new(&stored.slug, Verb::Keep));
    }
    check_self_contained(draft, skill)?;
    let slug = draft.free_slug(&skill.manifest().name);
    let copy = place_in(&draft.app.layout.stored_skills(), &slug, source);
    draft.plan.push(Step::Copy { from: source.clone(), to: copy.clone() });
    record(draft, &slug, &skill.manifest().name, Path::new(""))?;
    Ok(Item::new(&slug, Verb::Copy).from(source).to(&copy))
}

fn check_self_contained(draft: &mut Draft, skill: &Skill) -> Result<()> {
    draft.with_contents(skill).iter().try_for_each(|each| outside::check(&each.found, &skill.found.real))
}

fn record(draft: &mut Draft, slug: &str, name: &str, origin: &Path) -> Result<()> {
    let (slug, name, origin) = (slug.to_owned(), name.to_owned(), origin.to_owned());
    let row = IndexRow { slug, name, origin, adopted_at: draft.now.clone(), ..IndexRow::default() };
    Index::put(&mut draft.plan, draft.store, &row)
}

/// A stored skill answers to its folder's name alone, so choices that were recorded under another id move to that.
fn settle_aliases(draft: &mut Draft, skill: &Skill) -> Result<()> {
    if skill.aliases.is_empty() {
        return Ok(());
    }
    let settle = |set: &mut BTreeSet<String>| {
        let member = skill.is_in(set);
        skill.set_in(set, member);
    };
    draft.marks()?;
    let contexts = draft.contexts()?;
    [&mut contexts.default.selected, &mut contexts.default.except].into_iter().for_each(settle);
    for session in contexts.sessions.values_mut().filter(|row| skill.is_in(&row.on) || skill.is_in(&row.off)) {
        let session = Arc::make_mut(session);
        [&mut session.on, &mut session.off, &mut session.by_model].into_iter().for_each(settle);
    }
    let marks = draft.marks()?;
    [&mut marks.off, &mut marks.pinned].into_iter().for_each(settle);
    Ok(())
}

pub fn lives_elsewhere(skill: &Skill) -> Error {
    let message = "the skill's files are in a folder of yours outside DSH's roots, and dsh-smc never moves those";
    Error::conflict("lives-elsewhere", message).at(&skill.found.real)
}
