//! What a user's message brings into the model's sight: suggestions, and MCP tools that are ready to call.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::App;
use super::equipment::{Equipment, READY_TOKENS};
use super::finder::Findable;
use super::offer::{Offer, skill_entry};
use super::toolbox::Tool;
use crate::catalog::{Entry, Kind, tokens};
use crate::limits::SELECTED_TOOL_TOKENS;
use crate::search::Index;
use crate::skills::library::Library;

/// Among so many of the first, skills that cannot run go last.
const CHECKED_FOR_READINESS: usize = 5;
/// A tool or a CLI is suggested only among so many of the first, since the catalog names it or its server.
const FIRST_FOR_OTHERS: usize = 3;

impl<'a> Findable<'a> {
    pub fn entry(self) -> Entry<'a> {
        let (kind, name) = match self {
            Self::Skill(skill) => return skill_entry(skill),
            Self::Tool(tool, _) => (Kind::Tool, &*tool.id),
            Self::Cli(cli) => (Kind::Cli, &*cli.command),
        };
        Entry { kind, name, description: self.description(), ..Entry::default() }
    }
}

impl Offer {
    /// The strong matches among the tools, as far as their definitions and their servers' instructions fit.
    pub fn tools_to_ready(&self, equipment: &Equipment, message: &str) -> Vec<&Tool> {
        let tools = &self.toolbox.tools;
        if !self.settings.suggest || equipment.tools.len() == tools.len() {
            return Vec::new();
        }
        let mut room = READY_TOKENS.min(SELECTED_TOOL_TOKENS.saturating_sub(self.late_tokens(equipment, |_| true)));
        let mut instructed: BTreeSet<usize> = equipment.tools.iter().map(|tool| tool.server).collect();
        let may_use = |tool: &Tool| self.choice(tool) != Some(false) && self.toolbox.server_of(tool).can_start();
        let matches = self.toolbox.index().strong_matches(message, |position| may_use(&tools[position]));
        let mut ready = Vec::new();
        for tool in matches.into_iter().map(|position| &tools[position]) {
            let instructions =
                if instructed.contains(&tool.server) { "" } else { self.toolbox.server_of(tool).instructions() };
            // One that is there takes its room too, so that a repeated request does not bring ever weaker ones.
            if tokens::spend(&mut room, tool.tokens + tokens::estimate(instructions)) && !equipment.has(&tool.id) {
                instructed.insert(tool.server);
                ready.push(tool);
            }
        }
        ready
    }

    /// The entries of the matches at these positions, but for the tools that the conversation has.
    pub fn suggested(&self, equipment: &Equipment, positions: &[usize]) -> Vec<Entry<'_>> {
        let is_wanted = |(rank, entry): &(usize, Entry)| {
            entry.kind == Kind::Skill || (*rank < FIRST_FOR_OTHERS && !equipment.has(entry.name))
        };
        let entries = positions.iter().map(|&position| self.at(position).entry());
        entries.enumerate().filter(is_wanted).map(|(_, entry)| entry).collect()
    }
}

impl App {
    /// Gives a conversation the tools that a message strongly matches. Never waits for a scan, and starts no server.
    pub fn ready_tools(&self, id: &str, message: &str) {
        let offer = self.offer_from(id, None, Library::last_snapshot);
        let tools = offer.tools_to_ready(&offer.equipment(), message);
        let conversation = self.conversations.get_or_open(id);
        Arc::make_mut(&mut conversation.setting.lock().ready).extend(tools.into_iter().map(|tool| tool.id.clone()));
    }

    /// The positions of the matches for a user's message, best first.
    pub fn matches(&self, offer: &Offer, index: &Index, message: &str) -> Vec<usize> {
        let may_use = |position: usize| match offer.at(position) {
            Findable::Skill(skill) => offer.allows(skill),
            Findable::Tool(tool, _) => offer.choice(tool) != Some(false),
            Findable::Cli(_) => true,
        };
        let mut positions = index.suggest(message, offer.snapshot.skills.len(), may_use);
        let readiness = self.readiness(offer.project.as_deref());
        let cannot_run =
            |found: Findable| matches!(found, Findable::Skill(skill) if !readiness.missing(skill).is_empty());
        let first = positions.len().min(CHECKED_FOR_READINESS);
        positions[..first].sort_by_cached_key(|&position| cannot_run(offer.at(position)));
        positions
    }
}
