//! Comparing the links on disk with the record of ours, and repairing them.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::draft::{Draft, is_intact, slug_of};
use super::outcome::{Item, Verb};
use super::switch::is_resting;
use crate::app::App;
use crate::error::{Error, Result};
use crate::skills::ledger::{Ledger, Link, Links};
use crate::skills::library::Library;
use crate::skills::scan;
use crate::skills::skill::Skill;
use crate::store::journal::Step;
use crate::store::layout::Layout;
use crate::store::marks::Marks;
use crate::sys::links;
use crate::sys::spelling::{PathMap, is_within, same_path};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LinkState {
    Ok,
    /// We made it, and it is gone.
    Missing,
    /// It leads nowhere.
    Dangling,
    /// We made it, and something else is now in its place.
    Replaced,
    /// It works, and someone else made it.
    Untracked,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LinkReport {
    pub path: PathBuf,
    pub target: PathBuf,
    pub state: LinkState,
    /// Absent for a link that we did not make. Repair leaves those alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slug: Option<String>,
}

fn state_of(link: &Link) -> LinkState {
    match is_intact(link) {
        true if link.link_path.exists() => LinkState::Ok,
        true => LinkState::Dangling,
        false if links::occupied(&link.link_path) => LinkState::Replaced,
        false => LinkState::Missing,
    }
}

/// Our links, then the others in DSH's user root.
pub fn audit(layout: &Layout) -> Result<Vec<LinkReport>> {
    let links = scan::list(&layout.user_skills())?.into_iter().filter(|place| place.real.is_none());
    audit_some(layout, &Library::new(layout).marks.get(), |_| true, links.map(|place| place.path))
}

/// The same, for the links to one skill.
pub fn audit_skill(app: &App, skill: &Skill) -> Result<Vec<LinkReport>> {
    let is_its = |link: &Link| {
        skill.links.iter().any(|path| same_path(path, &link.link_path)) || skill.ids().any(|id| link.slug == id)
    };
    let root = app.layout.user_skills();
    let in_root = skill.links.iter().filter(|path| path.parent() == Some(&root)).cloned();
    audit_some(&app.layout, &app.library.marks.get(), is_its, in_root)
}

fn audit_some(
    layout: &Layout,
    marks: &Marks,
    is_wanted: impl Fn(&Link) -> bool,
    in_root: impl Iterator<Item = PathBuf>,
) -> Result<Vec<LinkReport>> {
    let mut rows = Links::read(&layout.store)?.links;
    rows.retain(|link| is_wanted(link) && !is_resting(link, &marks.off));
    let ours = PathMap::from_iter(rows.iter().map(|link| (&*link.link_path, ())));
    let untracked = in_root.filter(|path| ours.get(path).is_none()).filter_map(|path| {
        let state = if path.exists() { LinkState::Untracked } else { LinkState::Dangling };
        Some(LinkReport { target: links::target(&path)?, path, state, slug: None })
    });
    let tracked = rows.iter().map(|link| LinkReport {
        path: link.link_path.clone(),
        target: link.target_path.clone(),
        state: state_of(link),
        slug: Some(link.slug.clone()),
    });
    Ok(tracked.chain(untracked).collect())
}

/// Mends each link of ours that `is_wanted` picks. The links of a `former` store give way where ours belong.
pub fn repair(draft: &mut Draft, former: &[Link], is_wanted: impl Fn(&Link) -> bool) -> Result<()> {
    let former: PathMap<&Link> = former.iter().map(|link| (&*link.link_path, link)).collect();
    let marks = draft.app.library.marks.strict()?;
    for link in Links::read(draft.store)?.links.iter().filter(|link| is_wanted(link)) {
        let copy = moved_copy(&draft.app.layout, link);
        if is_resting(link, &marks.off) {
            if copy.is_some() {
                draft.drop_link(link);
            }
        } else if copy.is_some() || state_of(link) != LinkState::Ok {
            let target = copy.or_else(|| link.target_path.exists().then(|| link.target_path.clone()));
            draft.attempt(&link.slug, |draft| mend(draft, link, target, &former));
        }
    }
    Ok(())
}

fn mend(draft: &mut Draft, link: &Link, target: Option<PathBuf>, former: &PathMap<&Link>) -> Result<Item> {
    let item = |verb| Item::new(&link.slug, verb).from(&link.link_path);
    let (path, is_there) = (place_here(&draft.app.layout, link), is_intact(link));
    let giving_way = former.get(&path).filter(|theirs| is_intact(theirs));
    match target {
        Some(target) if is_there => draft.repoint(link, &target).map(|()| item(Verb::Repoint).to(&target)),
        Some(target) if draft.is_free(&path) || (giving_way.is_some() && !draft.is_claimed(&path)) => {
            if let Some(theirs) = giving_way {
                draft.plan.push(Step::Unlink { path: path.clone(), target: theirs.target_path.clone() });
            }
            Links::remove(&mut draft.plan, draft.store, &link.link_path);
            draft.reserve(&path);
            draft.put_link(&link.slug, &path, &target)?;
            Ok(Item::new(&link.slug, Verb::Link).from(&target).to(&path))
        }
        _ => {
            draft.drop_link(link);
            Ok(item(if is_there { Verb::Unlink } else { Verb::Forget }))
        }
    }
}

/// A store from another machine names that machine's folders.
fn place_here(layout: &Layout, link: &Link) -> PathBuf {
    let path = &link.link_path;
    let is_here = [layout.user_skills(), layout.agents_skills()].iter().any(|root| is_within(path, root));
    if is_here { path.clone() } else { layout.user_skills().join(path.file_name().unwrap_or_default()) }
}

/// This store's copy of a skill whose link leads to where the store used to be.
fn moved_copy(layout: &Layout, link: &Link) -> Option<PathBuf> {
    let (folder, name) = (link.target_path.parent()?, link.target_path.file_name()?);
    if !folder.ends_with("skills") || same_path(folder, &layout.stored_skills()) {
        return None;
    }
    Some(layout.stored_skills().join(name)).filter(|copy| copy.exists() && slug_of(copy) == link.slug)
}

/// Repoints our links after the store, or the whole home, was moved by hand.
pub(super) fn follow_moved_copies(app: &App) -> Result<()> {
    let is_stale = |link: &Link| moved_copy(&app.layout, link).is_some() && !link.target_path.exists();
    if Links::read(&app.layout.store)?.links.iter().any(is_stale) {
        app.change("repair", false, |draft| repair(draft, &[], is_stale))?;
    }
    Ok(())
}

/// Never touches what the link leads to. A link that someone else made goes to the trash.
pub fn delete_link(draft: &mut Draft, path: &Path) -> Result<Item> {
    let rows = Links::read(draft.store)?.links;
    if let Some(link) = rows.iter().find(|link| same_path(&link.link_path, path) && is_intact(link)) {
        draft.drop_link(link);
        return Ok(Item::new(&link.slug, Verb::Unlink).from(path));
    }
    let roots = [draft.app.layout.user_skills(), draft.app.layout.agents_skills()];
    if !path.is_symlink() || !roots.iter().any(|root| path.parent() == Some(root)) {
        return Err(Error::not_found("unknown-link", "this is not a link in one of DSH's user roots").at(path));
    }
    draft.plan.push(Step::Trash { path: path.to_owned(), note: Value::Null });
    Ok(Item::new(&slug_of(path), Verb::Trash).from(path))
}
