//! A change while it is being planned: the journal's plan, its summary, and the records that it reads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::outcome::{Item, Refusal, Summary, Verb};
use crate::app::App;
use crate::error::{Error, Result};
use crate::skills::ledger::{Index, IndexRow, Ledger, Link, Links};
use crate::skills::scan::Kind;
use crate::skills::skill::Skill;
use crate::skills::slug;
use crate::skills::snapshot::Snapshot;
use crate::store::contexts::Contexts;
use crate::store::journal::{Plan, RecordFile, Step, refusal};
use crate::store::marks::Marks;
use crate::sys::spelling::same_path;
use crate::sys::{links, modes, names};

pub struct Draft<'a> {
    pub app: &'a App,
    pub store: &'a Path,
    pub plan: Plan,
    pub now: String,
    pub dry_run: bool,
    summary: Summary,
    /// Places that this plan fills, and slugs that it gives out.
    claimed: HashSet<OsString>,
    snapshot: Option<Arc<Snapshot>>,
    index: Option<Result<HashMap<String, IndexRow>>>,
    links: Option<Result<Vec<Link>>>,
    marks: Option<Marks>,
    contexts: Option<Contexts>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(app: &'a App, action: &str) -> Self {
        Self {
            app,
            store: &app.layout.store,
            plan: Plan::new(action),
            now: app.now(),
            dry_run: false,
            summary: Summary { action: action.to_owned(), items: Vec::new(), refused: Vec::new() },
            claimed: HashSet::default(),
            snapshot: None,
            index: None,
            links: None,
            marks: None,
            contexts: None,
        }
    }

    pub fn add(&mut self, item: Item) {
        self.summary.items.push(item);
    }

    /// Plans one thing of many. If it is refused its steps are dropped, and the others go ahead.
    /// `plan_one` must refuse before it touches `marks` or `contexts`.
    pub fn attempt(&mut self, slug: &str, plan_one: impl FnOnce(&mut Self) -> Result<Item>) {
        let so_far = std::mem::take(&mut self.plan);
        let planned = plan_one(self);
        let part = std::mem::replace(&mut self.plan, so_far);
        match planned {
            Ok(item) => {
                self.plan.append(part);
                self.add(item);
            }
            Err(problem) => self.summary.refused.push(Refusal { slug: slug.to_owned(), problem }),
        }
    }

    /// For a request that named one thing, whose refusal is then the answer.
    pub fn fail_if_refused(&mut self) -> Result<()> {
        self.summary.refused.pop().map_or(Ok(()), |refusal| Err(refusal.problem))
    }

    /// For a file that is about to get a secret. Others make it readable by everyone, and a write keeps its mode.
    pub fn make_private(&self, path: &Path) -> Result<()> {
        if !self.dry_run && path.exists() {
            modes::set(path, modes::of(&fs_err::metadata(path)?) & 0o700)?;
        }
        Ok(())
    }

    /// The user's skills, without any workspace's.
    pub fn snapshot(&mut self) -> Arc<Snapshot> {
        self.snapshot.get_or_insert_with(|| self.app.snapshot(None)).clone()
    }

    /// The skill and, for a container, the user's skills inside it.
    pub fn with_contents(&mut self, skill: &Skill) -> Vec<Skill> {
        let mut all = vec![skill.clone()];
        if skill.found.kind == Kind::Container {
            let is_inside = |other: &&Skill| other.key != skill.key && other.found.real.starts_with(&skill.found.real);
            all.extend(self.snapshot().skills.iter().filter(is_inside).cloned());
        }
        all
    }

    pub fn is_free(&self, path: &Path) -> bool {
        !self.is_claimed(path) && !links::occupied(path)
    }

    pub fn is_claimed(&self, path: &Path) -> bool {
        self.claimed.contains(path.as_os_str())
    }

    /// Reserves a place that must be free.
    pub fn claim(&mut self, path: &Path) -> Result<()> {
        names::check(path)?;
        if !self.is_free(path) {
            return Err(refusal::in_the_way(path));
        }
        self.reserve(path);
        Ok(())
    }

    /// Reserves a place that this plan clears first.
    pub fn reserve(&mut self, path: &Path) {
        self.claimed.insert(path.into());
    }

    /// A slug for a newcomer that no skill, folder or link has.
    pub fn free_slug(&mut self, name: &str) -> String {
        let snapshot = self.snapshot();
        let folders = [self.app.layout.stored_skills(), self.app.layout.user_skills()];
        let is_free = |slug: &str| {
            let mut places = folders.iter().flat_map(|folder| [folder.join(slug), folder.join(format!("{slug}.md"))]);
            let is_taken = slug == crate::INDEX_SKILL || snapshot.get(slug).is_some() || self.is_claimed(slug.as_ref());
            !is_taken && places.all(|place| self.is_free(&place))
        };
        let slug = numbered(&slug::from_name(name), is_free);
        self.reserve(slug.as_ref());
        slug
    }

    pub fn index_row(&mut self, slug: &str) -> Result<Option<IndexRow>> {
        let by_slug = |index: Index| index.entries.into_iter().map(|row| (row.slug.clone(), row)).collect();
        let index = self.index.get_or_insert_with(|| Index::read(self.store).map(by_slug));
        Ok(index.as_ref().map_err(Error::clone)?.get(slug).cloned())
    }

    /// The recorded links to a skill's folder or flat file, whether or not they are still there.
    pub fn links_to(&mut self, entry: &Path) -> Result<Vec<Link>> {
        let name = |path: &Path| xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes());
        let by_name = |Links { mut links }| {
            links.sort_by_cached_key(|row| name(&row.target_path));
            links
        };
        let rows = self.links.get_or_insert_with(|| Links::read(self.store).map(by_name));
        let (rows, wanted) = (rows.as_ref().map_err(Error::clone)?, name(entry));
        let from_first = &rows[rows.partition_point(|row| name(&row.target_path) < wanted)..];
        let namesakes = from_first.iter().take_while(|row| name(&row.target_path) == wanted);
        Ok(namesakes.filter(|row| same_place(&row.target_path, entry)).cloned().collect())
    }

    /// Makes a link and records it as ours.
    pub fn put_link(&mut self, slug: &str, path: &Path, target: &Path) -> Result<()> {
        self.plan.push(Step::Link { path: path.to_owned(), target: target.to_owned() });
        let link = Link {
            slug: slug.to_owned(),
            link_path: path.to_owned(),
            target_path: target.to_owned(),
            created_at: self.now.clone(),
            rest: Default::default(),
        };
        Links::put(&mut self.plan, self.store, &link)
    }

    /// Forgets a link of ours, and removes it if it still points where we made it point.
    pub fn drop_link(&mut self, link: &Link) {
        if is_intact(link) {
            self.plan.push(Step::Unlink { path: link.link_path.clone(), target: link.target_path.clone() });
        }
        Links::remove(&mut self.plan, self.store, &link.link_path);
    }

    pub fn repoint(&mut self, link: &Link, target: &Path) -> Result<()> {
        self.drop_link(link);
        self.plan.push(Step::Link { path: link.link_path.clone(), target: target.to_owned() });
        Links::put(&mut self.plan, self.store, &Link { target_path: target.to_owned(), ..link.clone() })
    }

    /// A copy to change. The entries that differ in the end become part of the plan.
    pub fn marks(&mut self) -> Result<&mut Marks> {
        let (current, snapshot) = (self.app.library.marks.strict()?, self.snapshot());
        Ok(self.marks.get_or_insert_with(|| Marks::clone(&snapshot.rekeyed(&current))))
    }

    /// As `marks`.
    pub fn contexts(&mut self) -> Result<&mut Contexts> {
        let current = self.app.contexts.strict()?;
        Ok(self.contexts.get_or_insert_with(|| Contexts::clone(&current)))
    }

    /// Clears the marks of a skill that goes, lest a later namesake inherit them, and gives those that it had.
    /// They stay for an identical copy, which takes its place.
    pub fn take_marks(&mut self, skill: &Skill) -> Result<Marks> {
        let mut taken = Marks::default();
        let is_heir = |other: &Skill| other.duplicate && other.shadowed_by.as_ref() == Some(&skill.slug);
        for gone in self.with_contents(skill) {
            let marks = self.marks()?;
            let (off, pinned) = (gone.is_in(&marks.off), gone.is_in(&marks.pinned));
            if (off || pinned) && !self.snapshot().skills.iter().any(is_heir) {
                gone.switch(&mut taken, !off);
                gone.set_in(&mut taken.pinned, pinned);
                let marks = self.marks()?;
                gone.set_in(&mut marks.off, false);
                gone.set_in(&mut marks.pinned, false);
            }
        }
        Ok(taken)
    }

    /// Has a newcomer be on, whatever an earlier skill of that slug left in the records.
    pub fn join_default(&mut self, slug: &str) -> Result<()> {
        self.marks()?.off.remove(slug);
        let default = &mut self.contexts()?.default;
        default.except.remove(slug);
        if default.is_list() {
            default.selected.insert(slug.to_owned());
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> (Plan, Summary) {
        // A skill that moves can no longer be found by the place of its off mark, so the mark takes its key first.
        let moves = self.plan.steps.iter().any(|step| matches!(step, Step::Move { .. } | Step::Trash { .. }));
        if moves && !self.app.library.marks.get().off_at.is_empty() {
            let _ = self.marks();
        }
        if let Some(Marks { off, off_at, .. }) = &mut self.marks {
            off_at.retain(|key, _| off.contains(key));
        }
        let (marks, contexts) = (&self.app.library.marks, &self.app.contexts);
        edit_record(&mut self.plan, marks.path(), &*marks.get(), self.marks);
        edit_record(&mut self.plan, contexts.path(), &*contexts.get(), self.contexts);
        if self.plan.subjects.is_empty() {
            let changed = self.summary.items.iter().filter(|item| item.action != Verb::Keep);
            self.plan.subjects = changed.map(|item| item.slug.clone()).collect();
        }
        (self.plan, self.summary)
    }
}

fn edit_record<T: Default + Serialize>(plan: &mut Plan, path: &Path, before: &T, after: Option<T>) {
    if let Some(after) = after {
        let file = RecordFile { path: path.to_owned(), blank: json!(T::default()) };
        plan.set_difference(&file, &[], &json!(before), &json!(after));
    }
}

/// `name`, or else the first of `name-2`, `name-3`… that is free.
pub fn numbered(name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let mut candidates = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
    candidates.find(|candidate| is_free(candidate)).unwrap_or_default()
}

pub fn is_intact(link: &Link) -> bool {
    links::points_to(&link.link_path, &link.target_path)
}

/// The same entry of the same folder, however the folder is reached.
pub fn same_place(a: &Path, b: &Path) -> bool {
    same_path(a, b) || same_path(&links::real_place(a), &links::real_place(b))
}

/// Where a skill of this slug goes in `folder`: a flat file stays one.
pub fn place_in(folder: &Path, slug: &str, entry: &Path) -> PathBuf {
    folder.join(if entry.is_file() { format!("{slug}.md") } else { slug.to_owned() })
}

/// The inverse of `place_in`.
pub fn slug_of(entry: &Path) -> String {
    let name = if entry.is_file() { entry.file_stem() } else { entry.file_name() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

pub fn provided() -> Error {
    Error::conflict("provided", "DSH or another plugin provides this skill; it can only be switched off")
}
