//! Which MCP tools one conversation has.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::App;
use super::conversation::Setting;
use super::offer::Offer;
use super::toolbox::{Served, Tool};
use crate::catalog::message::{Line, Source};
use crate::catalog::{notes, plan, tokens};
use crate::error::{Error, Result};

/// What the tools that arrive with one message may cost.
pub const READY_TOKENS: usize = 1500;

pub struct Equipment<'a> {
    /// The servers whose tools are there without being selected.
    pub up_front: BTreeSet<&'a str>,
    pub tools: Vec<&'a Tool>,
}

impl Equipment<'_> {
    /// Whether its tools are there only once they are selected or matched.
    pub fn is_late(&self, served: &Served) -> bool {
        !self.up_front.contains(served.name())
    }

    pub fn has(&self, id: &str) -> bool {
        self.tools.iter().any(|tool| tool.id == id)
    }
}

impl Offer {
    pub fn equipment(&self) -> Equipment<'_> {
        let up_front = self.up_front();
        let by_default =
            |tool: &Tool| up_front.contains(self.toolbox.server_of(tool).name()) || self.ready.contains(&tool.id);
        let tools = self.toolbox.tools.iter().filter(|tool| self.choice(tool).unwrap_or(by_default(tool))).collect();
        Equipment { up_front, tools }
    }

    /// Schemas are the last thing that the budget buys, the smallest server's first.
    fn up_front(&self) -> BTreeSet<&str> {
        // What a conversation was given stays, so that its prompt cache and its plans survive a new server.
        let is_settled = |served: &Served| served.is_pinned() || self.kept_up_front.contains(served.name());
        let (settled, mut others): (Vec<&Served>, Vec<_>) = self.toolbox.servers.iter().partition(|s| is_settled(s));
        others.retain(|served| served.knowledge.is_some());
        others.sort_by_cached_key(|served| self.server_tokens(served));
        let tokens_of = |servers: &[&Served]| -> usize {
            servers.iter().filter(|served| !served.is_pinned()).map(|served| self.server_tokens(served)).sum()
        };
        let budget = self.budget().saturating_sub(tokens_of(&settled));
        let left = (!others.is_empty()).then(|| plan::left_over(self.entries(|served| !is_settled(served)), budget));
        let (mut room, mut unbought) = (left.flatten().unwrap_or(0), tokens_of(&others));
        // Room stays for tools of the remaining servers to arrive ready.
        let bought = others.into_iter().take_while(|served| {
            let cost = self.server_tokens(served);
            unbought -= cost;
            tokens::spend(&mut room, cost) && room >= unbought.min(READY_TOKENS)
        });
        settled.into_iter().chain(bought).map(Served::name).collect()
    }

    pub fn server_tokens(&self, served: &Served) -> usize {
        self.toolbox.tools_of(served).iter().map(|tool| tool.tokens).sum::<usize>()
            + tokens::estimate(served.instructions())
    }

    /// What some of the tools that are not up front cost, with their servers' instructions.
    pub fn late_tokens(&self, equipment: &Equipment, counts: impl Fn(&Tool) -> bool) -> usize {
        let is_counted = |tool: &&Tool| equipment.is_late(self.toolbox.server_of(tool)) && counts(tool);
        let late: Vec<&Tool> = equipment.tools.iter().copied().filter(is_counted).collect();
        self.toolbox.tokens_with_instructions(&late)
    }

    /// Resources bring three more tools and change the system prompt, which a mere match is not worth.
    pub fn servers_with_resources(&self, equipment: &Equipment) -> Vec<&Served> {
        let is_wanted = |served: &Served| {
            !equipment.is_late(served) || self.toolbox.tools_of(served).iter().any(|t| self.choice(t) == Some(true))
        };
        self.toolbox.servers_of(&equipment.tools).into_iter().filter(|s| s.has_resources() && is_wanted(s)).collect()
    }

    /// `by_code` is for a preset that calls tools from code, where a tool added to the system prompt would have all
    /// of it sent again.
    pub fn notes(&self, equipment: &Equipment, by_code: bool) -> Vec<Line> {
        let instructing =
            self.toolbox.servers_of(&equipment.tools).into_iter().filter(|s| !s.instructions().is_empty());
        let instructions = instructing.map(|served| notes::instructions(served.name(), served.instructions()));
        let is_unlisted = |served: &Served| by_code && equipment.is_late(served);
        let late = equipment.tools.iter().filter(|tool| is_unlisted(self.toolbox.server_of(tool)));
        let schemas = late.map(|tool| notes::tool(&tool.id, &tool.known.description, &tool.known.parameters));
        let with_resources = self.servers_with_resources(equipment).into_iter().filter(|served| is_unlisted(served));
        instructions.chain(schemas).chain(with_resources.map(|served| notes::resources(served.name()))).collect()
    }

    /// The server that a tool's or a server's name stands for, and the name under which the choice is kept.
    pub fn resolve_mcp<'a>(&'a self, name: &str) -> Result<(&'a Served, &'a str)> {
        let toolbox = &*self.toolbox;
        let name = name.trim();
        let bare = name.strip_prefix("mcp__");
        let server = || toolbox.server(name).or_else(|| toolbox.server(bare?));
        // The catalog shows a tool's own name, which its id has only if it is short and plain.
        let by_own_name = || {
            let is_meant = |tool: &&Tool| {
                let after_server = || bare?.strip_prefix(toolbox.server_of(tool).name())?.strip_prefix("__");
                after_server().unwrap_or(name) == tool.known.own_name
            };
            let mut namesakes = toolbox.tools.iter().filter(is_meant);
            namesakes.next().filter(|_| namesakes.next().is_none())
        };
        let of_tool = |tool: &'a Tool| (toolbox.server_of(tool), &*tool.id);
        let found = toolbox.tool(name).map(of_tool).or_else(|| server().map(|served| (served, served.name())));
        found.or_else(|| by_own_name().map(of_tool)).ok_or_else(|| {
            let message = format!("there is no MCP tool or server {name:?}. Search with skill_query.");
            Error::not_found("unknown-tool", message)
        })
    }
}

impl App {
    /// Gives a conversation the tools that its messages record or, if it has none yet, those that its parent has ready.
    pub fn recall_tools(&self, id: &str, parent: Option<&str>, sources: Vec<Source>) {
        let up_front = sources.last().map(|source| source.up_front.clone()).unwrap_or_default();
        let parents = parent.filter(|_| sources.is_empty()).map(|parent| self.conversations.setting(parent).ready);
        let conversation = self.conversations.get_or_open(id);
        let setting = &mut *conversation.setting.lock();
        Arc::make_mut(&mut setting.up_front).extend(up_front);
        setting.ready =
            parents.unwrap_or_else(|| Arc::new(sources.into_iter().flat_map(|source| source.ready).collect()));
    }

    /// Whether a live conversation still has any tool of this server.
    pub fn wants_server(&self, id: &str, served: &Served) -> bool {
        let Setting { project, up_front, ready, .. } = self.conversations.setting(id);
        let (toolbox, selection) = (self.toolbox(project.as_deref()), self.selection(id));
        let by_default = |tool: &Tool| up_front.contains(served.name()) || ready.contains(&tool.id);
        let tools = toolbox.server(served.name()).map_or(&[][..], |served| toolbox.tools_of(served));
        tools.iter().any(|tool| selection.tool_choice(served, &tool.id).map_or(by_default(tool), |made| made.selected))
    }
}
