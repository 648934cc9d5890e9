//! Live conversations: where each works, what it has been told, and what to add at its next step.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::App;
use super::offer::Offer;
use crate::catalog::message::{Message, Source};
use crate::catalog::told::Told;
use crate::catalog::{changes, listing};
use crate::skills::scan::Found;
use crate::skills::skill;
use crate::skills::snapshot::Snapshot;
use crate::sys::files::Stamp;

/// How long a prompt may wait for the first search index. After that it goes without suggestions.
const INDEX_PATIENCE: Duration = Duration::from_millis(1500);

/// Skills of DSH's own and of other plugins.
pub type Provided = Vec<(skill::Source, Arc<Found>)>;
type Slugs = Arc<[Arc<str>]>;

#[derive(Default)]
pub struct Conversations {
    live: Mutex<HashMap<String, Arc<Conversation>>>,
    /// Most conversations have the same provided skills and the same selection, and share these.
    joined: Mutex<Vec<Joined>>,
    last_enabled: Mutex<Slugs>,
}

struct Joined {
    base: Weak<Snapshot>,
    provided: Arc<Provided>,
    snapshot: Arc<Snapshot>,
}

#[derive(Default)]
struct Conversation {
    setting: Mutex<Setting>,
    memory: Mutex<Memory>,
}

#[derive(Clone, Default)]
struct Setting {
    project: Option<PathBuf>,
    provided: Arc<Provided>,
}

#[derive(Default)]
struct Memory {
    told: Told,
    /// What was enabled at the last step.
    enabled: Option<Slugs>,
    /// The inputs for which there was nothing to say. While they last, a step costs no look at the skills.
    settled: Option<(u64, [Option<Stamp>; 3])>,
}

/// What the host saw since the last step.
pub struct News {
    /// Whether `sources` are all that the model can see, rather than additions.
    pub is_whole: bool,
    pub sources: Vec<Source>,
    pub user_text: String,
}

impl Conversations {
    fn get_or_open(&self, id: &str) -> Arc<Conversation> {
        self.live.lock().entry(id.to_owned()).or_default().clone()
    }

    pub fn close(&self, id: &str) {
        self.live.lock().remove(id);
    }

    pub fn provide(&self, id: &str, provided: Provided) {
        self.get_or_open(id).setting.lock().provided = Arc::new(provided);
    }

    fn share(&self, enabled: Slugs) -> Slugs {
        let mut last = self.last_enabled.lock();
        if *last != enabled {
            *last = enabled;
        }
        last.clone()
    }
}

impl App {
    /// Notes where a conversation works.
    pub fn place_conversation(&self, id: &str, cwd: &str) {
        let project = self.project(cwd);
        let before = self.conversations.get_or_open(id).setting.lock().project.replace(project.clone());
        if before.as_ref() != Some(&project) {
            self.fold_old_contexts(&project);
            self.fold_old_contexts(&self.env.resolve(cwd));
        }
    }

    /// The project of `cwd`, or else that of the conversation if it is live.
    pub fn project_for(&self, id: &str, cwd: Option<&str>) -> Option<PathBuf> {
        cwd.filter(|cwd| !cwd.is_empty()).map(|cwd| self.project(cwd)).or_else(|| self.setting_of(id).project)
    }

    fn setting_of(&self, id: &str) -> Setting {
        self.conversations
            .live
            .lock()
            .get(id)
            .map(|conversation| conversation.setting.lock().clone())
            .unwrap_or_default()
    }

    pub(super) fn snapshot_for(&self, id: &str, cwd: Option<&str>) -> Arc<Snapshot> {
        let base = self.library.snapshot(self.project_for(id, cwd).as_deref());
        let provided = self.setting_of(id).provided;
        if provided.is_empty() {
            return base;
        }
        let mut joined = self.conversations.joined.lock();
        joined.retain(|joined| joined.base.strong_count() > 0);
        let is_same = |joined: &&Joined| joined.base.as_ptr() == Arc::as_ptr(&base) && joined.provided == provided;
        if let Some(same) = joined.iter().find(is_same) {
            return same.snapshot.clone();
        }
        let snapshot = Arc::new(base.with_provided(&provided, &self.library.marks.get().off));
        joined.push(Joined { base: Arc::downgrade(&base), provided, snapshot: snapshot.clone() });
        snapshot
    }

    /// The messages to append before the model's next request.
    pub fn step(&self, id: &str, news: News) -> Vec<Message> {
        let conversation = self.conversations.get_or_open(id);
        let memory = &mut *conversation.memory.lock();
        if news.is_whole {
            (memory.told, memory.settled) = Default::default();
        }
        news.sources.into_iter().for_each(|source| memory.told.hear(source));

        // Taken before the offer, so that a write in between is seen at the next step.
        let records = [self.contexts.stamp(), self.library.marks.stamp(), self.settings.stamp()];
        let offer = self.offer(id, None);
        let inputs = Some((offer.snapshot.revision, records));
        let mut catalog = None;
        if memory.settled != inputs {
            catalog = if memory.told.has_catalog {
                changes::since(&memory.told, memory.enabled.as_deref(), &offer.entries(), offer.budget())
            } else {
                offer.opening().map(|(_, message)| message)
            };
            memory.enabled = Some(self.conversations.share(offer.allowed().map(|skill| skill.slug.clone()).collect()));
            // A message counts only once it is in the conversation: the step may yet be cancelled.
            memory.settled = inputs.filter(|_| catalog.is_none());
        }
        let is_listing = |slug: &str| catalog.iter().flat_map(|m| &m.source.entries).any(|line| line.name == slug);
        let suggestions = self.suggest(&offer, &news.user_text, |slug| memory.told.has_shown(slug) || is_listing(slug));
        catalog.into_iter().chain(suggestions).collect()
    }

    fn suggest(&self, offer: &Offer, text: &str, is_shown: impl Fn(&str) -> bool) -> Option<Message> {
        if !offer.settings.suggest || text.is_empty() || offer.allowed().all(|skill| is_shown(&skill.slug)) {
            return None;
        }
        let index = self.finder.index_within(&offer.snapshot, INDEX_PATIENCE)?;
        // Shown skills compete too: where one of them is the answer, weaker ones must not take its place.
        let matches = offer.matches(&index, text).into_iter().map(|position| &offer.snapshot.skills[position]);
        let unseen: Vec<_> = matches.filter(|skill| !is_shown(&skill.slug)).map(|skill| offer.entry(skill)).collect();
        listing::suggestions(&unseen)
    }
}
