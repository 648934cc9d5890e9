//! What to append to a conversation before the model's next request.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::App;
use super::equipment::Equipment;
use super::offer::Offer;
use crate::catalog::listing::Opening;
use crate::catalog::message::{Message, Source};
use crate::catalog::suggestions::{Sight, suggestions};
use crate::catalog::told::Told;
use crate::catalog::{changes, notes};
use crate::error;
use crate::skills::library::{Library, Look};

/// How long a prompt may wait for the first search index. After that it goes without suggestions.
const INDEX_PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Memory {
    told: Told,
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
    /// Of all but the skills' files: the selections, the settings, the servers, the ready tools and the CLIs.
    pub choices: String,
    library: u64,
}

impl App {
    /// Never waits for a scan.
    pub fn choices_version(&self, id: &str) -> String {
        let records = [self.contexts.stamp(), self.library.marks.stamp(), self.settings.stamp()];
        let toolbox = self.toolbox_from(self.project_for(id, None).as_deref(), Library::last_snapshot);
        let ready = self.conversations.setting(id).ready.len();
        BuildHasherDefault::<DefaultHasher>::default().hash_one((records, toolbox.digest, ready)).to_string()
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
            *memory = Memory::default();
        }
        news.sources.into_iter().for_each(|source| memory.told.hear(source));

        let (offer, version) = self.versioned_offer(id, Library::snapshot);
        let inputs = Some((version, news.by_code));
        if memory.settled == inputs && news.user_text.is_empty() {
            return Vec::new();
        }
        let equipment = offer.equipment();
        let mut messages = Vec::new();
        if memory.settled != inputs {
            let (told, contents) = (&memory.told, offer.contents(&equipment));
            messages.extend(if told.has_catalog {
                changes::since(told, &contents, |server| equipment.up_front.contains(server))
            } else {
                self.opening(&contents).map(Opening::message)
            });
            messages.extend(notes::since(told, offer.notes(&equipment, news.by_code), |tool| equipment.has(tool)));
            // A message counts only once it is in the conversation: the step may yet be cancelled.
            memory.settled = inputs.filter(|_| messages.is_empty());
        }
        let sight = Sight::new(&memory.told, messages.iter().flat_map(|message| &message.source.entries));
        // A step that fails has the shim give up the catalog, which one odd message is no reason for.
        match error::catch_panic(|| Ok(self.suggest(&offer, &equipment, &news.user_text, sight))) {
            Ok(suggestions) => messages.extend(suggestions),
            Err(problem) => self.report(problem),
        }
        for Message { source, .. } in &mut messages {
            source.conversation = Some(id.to_owned());
            source.up_front = offer.kept_up_front.iter().cloned().collect();
        }
        messages
    }

    fn suggest(&self, offer: &Offer, equipment: &Equipment, text: &str, sight: Sight) -> Option<Message> {
        let is_all_described = || offer.toolbox.is_empty() && offer.allowed().all(|skill| sight.describes(&skill.slug));
        let is_wanted = offer.settings.suggest && !text.is_empty() && !is_all_described();
        let index = is_wanted.then(|| self.finder.index_within(offer, INDEX_PATIENCE)).flatten();
        let matches = index.map(|index| self.matches(offer, &index, text)).unwrap_or_default();
        let ready = offer.ready.iter().filter(|tool| equipment.has(tool) && !sight.told.ready.contains(*tool));
        suggestions(&sight, &offer.suggested(equipment, &matches), ready.cloned().collect())
    }
}
