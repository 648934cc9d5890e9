//! What to append to a conversation before the model's next request.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::App;
use super::equipment::Equipment;
use super::finder::Findable;
use super::offer::Offer;
use crate::catalog::message::{Message, Source};
use crate::catalog::notes::Subject;
use crate::catalog::told::Told;
use crate::catalog::{Entry, Standing, changes, listing, notes};
use crate::error;
use crate::search::Index;
use crate::skills::library::{Library, Look};

/// How long a prompt may wait for the first search index. After that it goes without suggestions.
const INDEX_PATIENCE: Duration = Duration::from_millis(1500);

pub type Slugs = Arc<[Arc<str>]>;

#[derive(Default)]
pub struct Memory {
    told: Told,
    /// The skills that were enabled at the last step.
    enabled: Option<Slugs>,
    /// The inputs for which there was nothing to say. While they last, a step costs no look at the library.
    settled: Option<(OfferVersion, bool)>,
}

/// What the host saw since the last step.
pub struct News {
    /// Whether `sources` are all that the model can see, rather than additions.
    pub is_whole: bool,
    pub sources: Vec<Source>,
    pub user_text: String,
    /// Its preset calls tools from code.
    pub by_code: bool,
}

/// Differs whenever a conversation's offer may.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OfferVersion {
    /// Of all but the skills' files: the selections, the settings, the servers and the CLIs.
    pub choices: String,
    library: u64,
}

impl App {
    /// Never waits for a scan.
    pub fn choices_version(&self, id: &str) -> String {
        let records = [self.contexts.stamp(), self.library.marks.stamp(), self.settings.stamp()];
        let toolbox = self.toolbox_from(self.project_for(id, None).as_deref(), Library::last_snapshot);
        BuildHasherDefault::<DefaultHasher>::default().hash_one((records, toolbox.digest)).to_string()
    }

    pub fn versioned_offer(&self, id: &str, look: Look) -> (Offer, OfferVersion) {
        // Taken before the offer, so that a write in between is seen at the next step.
        let choices = self.choices_version(id);
        let offer = self.offer_from(id, None, look);
        let library = offer.snapshot.revision;
        (offer, OfferVersion { choices, library })
    }

    pub fn step(&self, id: &str, news: News) -> Vec<Message> {
        let conversation = self.conversations.get_or_open(id);
        let memory = &mut *conversation.memory.lock();
        if news.is_whole {
            (memory.told, memory.settled) = Default::default();
        }
        news.sources.into_iter().for_each(|source| memory.told.hear(source));

        let (offer, version) = self.versioned_offer(id, Library::snapshot);
        let inputs = Some((version, news.by_code));
        let mut messages = Vec::new();
        if memory.settled != inputs {
            messages.extend(if memory.told.has_catalog {
                changes::since(&memory.told, memory.enabled.as_deref(), &offer.entries(), offer.skill_budget())
            } else {
                offer.opening().map(|(_, message)| message)
            });
            let wanted = offer.notes(news.by_code);
            messages.extend(notes::since(&memory.told, wanted, |subject, name| offer.still_has(subject, name)));
            memory.enabled = Some(self.conversations.share(offer.allowed().map(|skill| skill.slug.clone()).collect()));
            // A message counts only once it is in the conversation: the step may yet be cancelled.
            memory.settled = inputs.filter(|_| messages.is_empty());
        }
        let is_listing = |name: &str| messages.iter().flat_map(|m| &m.source.entries).any(|line| line.name == name);
        let is_shown = |name: &str| memory.told.has_shown(name) || is_listing(name);
        // A step that fails has the shim give up the catalog, which one odd message is no reason for.
        match error::catch_panic(|| Ok(self.suggest(&offer, &news.user_text, is_shown))) {
            Ok(suggestions) => messages.extend(suggestions),
            Err(problem) => self.report(problem),
        }
        messages.iter_mut().for_each(|message| message.source.conversation = Some(id.to_owned()));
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
