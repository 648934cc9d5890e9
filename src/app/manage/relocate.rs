//! Follows a change of DSH's `DSH_STORE_ROOT`: the store moves there, unless another is there already.
//! Without the variable it stays where it is.
//!
//! While the store is not in its default place, a link in DSH's home remembers where it is. A move also leaves a link
//! at the old place, so that a process which still has the old value keeps using the one store.

use std::ffi::OsString;
use std::iter::successors;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::audit;
use super::draft::{Draft, is_intact};
use super::older::Past;
use super::run::INSTRUCTIONS_FILE;
use crate::app::App;
use crate::error::{Error, Result};
use crate::skills::ledger::{Ledger, Link, Links};
use crate::store::cache::CACHE;
use crate::store::journal::{Journal, Plan, RecordFile, Step};
use crate::store::layout::{DEFAULT_STORE_NAME, Layout};
use crate::store::lock::Lock;
use crate::store::typed::LAST_GOOD;
use crate::sys::spelling::same_path;
use crate::sys::{files, links};

/// A folder with one of these holds a store.
const LIBRARY: &[&str] =
    &["skills", "skills-links.json", "skills-registry.json", "mcp.json", "mcp-archive.json", "cli.json"];
/// From a folder of another name than the default, which may also hold the user's own files, only these and the
/// library move. A feature that keeps something new in the store adds it here.
const OTHER_ENTRIES: &[&str] = &[
    "trash",
    LAST_GOOD,
    "contexts.json",
    "settings.json",
    "skills-marks.json",
    "skill-sets.json",
    "store.json",
    "usage.json",
    "cli-probes.json",
    "mcp-projects.json",
    "originals",
    "bridge",
    "clients.json",
    ".fallback",
    ".probe",
];
/// The journal moves the history, and the rest is made again.
const NOT_MOVED: &[&str] = &["history", CACHE, ".lock", INSTRUCTIONS_FILE];

/// Whether the layout's store is the one that DSH last used.
pub fn is_in_place(layout: &Layout) -> bool {
    same_path(&layout.last_store(), &layout.store)
}

pub fn follow_store(app: &App) -> Result<()> {
    if app.layout.has_had_store() && !app.layout.store.exists() {
        return Err(store_gone(&app.layout));
    }
    if !app.moves_store || is_in_place(&app.layout) {
        return Ok(());
    }
    let (old, new) = (app.layout.last_store(), &app.layout.store);
    if !old.exists() && forwards_to(new, &old) {
        links::remove(new)?;
        let message = format!("the store is no longer here, so an empty one starts in {}", new.display());
        app.report(Error::conflict("store-gone", message).at(&old));
    }
    let is_forward =
        new.is_symlink() && Past::record(new).get().forwards.iter().any(|place| same_path(place.as_ref(), new));
    let is_alias = dunce::canonicalize(&old).is_ok_and(|old| dunce::canonicalize(new).is_ok_and(|new| old == new));
    if is_alias && !is_forward {
        return Ok(());
    }
    if old.is_dir() {
        let lock = Lock::acquire(&old)?;
        if app.layout.last_store() != old {
            return Ok(());
        }
        Journal::new(&old).recover()?.into_iter().for_each(|left| app.report(left));
        if !contents(&old)?.is_empty() && (is_alias || !holds_store(new)) {
            return move_store(app, &old, lock, is_alias);
        }
    }
    adopt_store(app, &old)
}

pub fn store_gone(layout: &Layout) -> Error {
    let message = "the store is no longer here. Bring it back, or set DSH_STORE_ROOT to another place; a change made before that starts an empty one";
    Error::conflict("store-gone", message).at(&layout.store)
}

fn forwards_to(link: &Path, store: &Path) -> bool {
    // Links may form a loop.
    const HOPS: usize = 40;
    successors(links::target(link), |hop| links::target(hop)).take(HOPS).any(|hop| same_path(&hop, store))
}

/// The names of the store's own entries in `folder`.
fn contents(folder: &Path) -> Result<Vec<OsString>> {
    let is_all_ours = folder.ends_with(DEFAULT_STORE_NAME);
    let mut names = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
    names.retain(|name| {
        let name = &*name.to_string_lossy();
        !NOT_MOVED.contains(&name) && (is_all_ours || LIBRARY.contains(&name) || OTHER_ENTRIES.contains(&name))
    });
    Ok(names)
}

fn holds_store(folder: &Path) -> bool {
    let is_filled = |path: PathBuf| path.is_file() || path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    LIBRARY.iter().any(|name| is_filled(folder.join(name)))
}

fn plan_move(app: &App, old: &Path, replaces_forward: bool) -> Result<Plan> {
    let (new, real_old) = (&app.layout.store, dunce::canonicalize(old)?);
    let mut draft = Draft::new(app, "move-store");
    for name in contents(old)? {
        let (from, to) = (old.join(&name), new.join(&name));
        let is_open = replaces_forward || !links::occupied(&to) || name == "skills";
        if is_open && !new.starts_with(&from) {
            draft.plan.push(Step::RemoveEmptyFolder { path: to.clone() });
            draft.plan.push(Step::Move { from, to });
        }
    }
    for link in Links::read(old)?.links {
        match links::real_place(&link.target_path).strip_prefix(&real_old) {
            Ok(within) if is_intact(&link) => draft.repoint(&link, &new.join(within))?,
            Ok(within) => Links::put(&mut draft.plan, new, &Link { target_path: new.join(within), ..link })?,
            Err(_) => {}
        }
    }
    Journal::new(old).plan_move(&mut draft.plan, new)?;
    let past = RecordFile { path: Past::record(new).path().to_owned(), blank: json!({}) };
    draft.plan.set_member(&past, &["forwards"], &new.to_string_lossy(), false);
    draft.plan.set_member(&past, &["forwards"], &old.to_string_lossy(), true);
    Ok(draft.finish().0)
}

/// Journalled in the old store, which is the one that the next start finds after a crash.
fn move_store(app: &App, old: &Path, lock: Lock, replaces_forward: bool) -> Result<()> {
    let (new, journal) = (&app.layout.store, Journal::new(old));
    let plan = plan_move(app, old, replaces_forward)?;
    if replaces_forward {
        links::remove(new)?;
    }
    files::create_private_dir(new)?;
    app.apply(&journal, &plan)?;
    remember_place(&app.layout)?;

    journal.forget_history()?;
    drop(lock);
    // The move is complete. A folder that cannot give way, such as a mount point, simply stays.
    for name in NOT_MOVED {
        let _ = std::fs::remove_file(old.join(name));
    }
    let _ = std::fs::remove_dir_all(old.join(CACHE));
    let _ = std::fs::remove_dir(old).and_then(|()| links::create(old, new));
    Ok(())
}

/// The old store, if there is one, stays as it is. Its links stay too, unless this store's need their places.
fn adopt_store(app: &App, old: &Path) -> Result<()> {
    let former = Links::read(old)?.links;
    app.change("repair", false, |draft| audit::repair(draft, &former, |_| true))?;
    let _lock = app.lock()?;
    remember_place(&app.layout)?;
    if holds_store(old) {
        let message = format!("{} already held a store, so this one was left as it is", app.layout.store.display());
        app.report(Error::conflict("store-left", message).at(old));
    }
    Ok(())
}

/// Comes last, so that after a crash the next start still finds the old place.
fn remember_place(layout: &Layout) -> Result<()> {
    let path = layout.store_pointer();
    if path.is_symlink() {
        links::remove(&path)?;
    }
    if !same_path(&layout.store, &layout.dsh_home.join(DEFAULT_STORE_NAME)) {
        fs_err::create_dir_all(&layout.dsh_home)?;
        links::create(&path, &layout.store)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_that_the_code_makes_in_the_store_is_listed() {
        let made = regex_lite::Regex::new(r#"store\.join\("([^"/]+)"\)"#).unwrap();
        for file in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")) {
            let code = std::fs::read_to_string(file.unwrap().path()).unwrap_or_default();
            for name in made.captures_iter(&code).map(|found| found[1].to_owned()) {
                assert!([LIBRARY, OTHER_ENTRIES, NOT_MOVED].concat().contains(&&*name), "add {name} to OTHER_ENTRIES");
            }
        }
    }
}
