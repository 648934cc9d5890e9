//! What to append to a conversation before the model's next request.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Duration;

use super::App;
use super::equipment::Equipment;
use super::finder::Findable;
use super::offer::Offer;
use crate::catalog::message::{Message, Source};
use crate::catalog::notes::Subject;
use crate::catalog::told::Told;
use crate::catalog::{Entry, Standing, changes, listing, notes};
use crate::search::Index;

/// How long a prompt may wait for the first search index. After that it goes without suggestions.
const INDEX_PATIENCE: Duration = Duration::from_millis(1500);

pub type Slugs = Arc<[Arc<str>]>;

#[derive(Default)]
pub struct Memory {
    told: Told,
    /// The skills that were enabled at the last step.
    enabled: Option<Slugs>,
    /// The inputs for which there was nothing to say. While they last, a step costs no look at the library.
    settled: Option<u64>,
}

/// What the host saw since the last step.
pub struct News {
    /// Whether `sources` are all that the model can see, rather than additions.
    pub is_whole: bool,
    pub sources: Vec<Source>,
    pub user_text: String,
}

impl App {
    /// A conversation's offer, and a number that differs whenever the offer may.
    pub fn versioned_offer(&self, id: &str) -> (Offer, u64) {
        // Taken before the offer, so that a write in between is seen at the next step.
        let records = [self.contexts.stamp(), self.library.marks.stamp(), self.settings.stamp()];
        let offer = self.offer(id, None);
        let inputs = (records, offer.snapshot.revision, offer.toolbox.digest, self.conversations.setting(id).by_code);
        (offer, BuildHasherDefault::<DefaultHasher>::default().hash_one(inputs))
    }

    pub fn step(&self, id: &str, news: News) -> Vec<Message> {
        let conversation = self.conversations.get_or_open(id);
        let memory = &mut *conversation.memory.lock();
        if news.is_whole {
            (memory.told, memory.settled) = Default::default();
        }
        news.sources.into_iter().for_each(|source| memory.told.hear(source));

        let (offer, version) = self.versioned_offer(id);
        let mut messages = Vec::new();
        if memory.settled != Some(version) {
            messages.extend(if memory.told.has_catalog {
                changes::since(&memory.told, memory.enabled.as_deref(), &offer.entries(), offer.skill_budget())
            } else {
                offer.opening().map(|(_, message)| message)
            });
            let wanted = offer.notes(conversation.setting.lock().by_code);
            messages.extend(notes::since(&memory.told, wanted, |subject, name| offer.still_has(subject, name)));
            memory.enabled = Some(self.conversations.share(offer.allowed().map(|skill| skill.slug.clone()).collect()));
            // A message counts only once it is in the conversation: the step may yet be cancelled.
            memory.settled = messages.is_empty().then_some(version);
        }
        let is_listing = |name: &str| messages.iter().flat_map(|m| &m.source.entries).any(|line| line.name == name);
        let suggestions = self.suggest(&offer, &news.user_text, |name| memory.told.has_shown(name) || is_listing(name));
        messages.extend(suggestions);
        messages
    }

    fn suggest(&self, offer: &Offer, text: &str, is_shown: impl Fn(&str) -> bool) -> Option<Message> {
        let is_all_shown = || offer.toolbox.is_empty() && offer.allowed().all(|skill| is_shown(&skill.slug));
        if !offer.settings.suggest || text.is_empty() || is_all_shown() {
            return None;
        }
        let index = self.finder.index_within(offer, INDEX_PATIENCE)?;
        let matches = self.matches(offer, &index, text).into_iter().map(|position| offer.at(position));
        let equipment = LazyCell::new(|| offer.equipment());
        suggestions(&matches.filter(|found| !is_in_sight(*found, || &equipment, &is_shown)).collect::<Vec<_>>())
    }

    /// The positions of the strong matches for a user's message: best first, but skills that cannot run last.
    /// What the model already sees competes too, so that weaker matches do not take its place.
    pub fn matches(&self, offer: &Offer, index: &Index, message: &str) -> Vec<usize> {
        let may_use = |position: usize| match offer.at(position) {
            Findable::Skill(skill) => offer.allows(skill),
            Findable::Tool(tool, _) => offer.choice(tool) != Some(false),
            Findable::Cli(_) => true,
        };
        let mut positions = index.suggest(message, may_use);
        let readiness = self.readiness(offer.project.as_deref());
        let cannot_run =
            |found: Findable| matches!(found, Findable::Skill(skill) if !readiness.missing(skill).is_empty());
        positions.sort_by_key(|&position| cannot_run(offer.at(position)));
        positions
    }
}

/// `is_shown` knows the names of the lines that were sent.
pub fn is_in_sight<'a>(
    found: Findable,
    equipment: impl Fn() -> &'a Equipment<'a>,
    is_shown: impl Fn(&str) -> bool,
) -> bool {
    let is_registered = |id: &str| equipment().tools.iter().any(|tool| tool.id == id);
    is_shown(&line_name(found)) || matches!(found, Findable::Tool(tool, _) if is_registered(&tool.id))
}

fn line_name(found: Findable<'_>) -> Cow<'_, str> {
    match found {
        Findable::Skill(skill) => (*skill.slug).into(),
        Findable::Tool(tool, _) => (*tool.id).into(),
        Findable::Cli(cli) => Subject::Cli.line(&cli.command, "").name.into(),
    }
}

pub fn suggestions(matches: &[Findable]) -> Option<Message> {
    let names: Vec<Cow<str>> = matches.iter().copied().map(line_name).collect();
    let entries: Vec<Entry> = (names.iter().zip(matches))
        .map(|(slug, found)| Entry { slug, description: found.description(), standing: Standing::Ordinary, loads: 0 })
        .collect();
    listing::suggestions(&entries)
}
