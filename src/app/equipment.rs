//! Which MCP tools one conversation has, and what it is told about the rest and about CLIs.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::App;
use super::offer::Offer;
use super::toolbox::{Served, Tool, Toolbox};
use crate::catalog::message::Line;
use crate::catalog::notes::{self, Note, Subject};
use crate::catalog::{listing, text, tokens};
use crate::error::{Error, Result};
use crate::store::contexts::DEFAULT_ID;

pub struct Equipment<'a> {
    /// The servers whose tools are there without being selected.
    pub up_front: BTreeSet<&'a str>,
    pub tools: Vec<&'a Tool>,
    /// The lines on announced CLIs, and on the servers that are not up front.
    pub cli_lines: Vec<Line>,
    pub server_lines: Vec<Line>,
}

impl Equipment<'_> {
    /// Whether its tools are there only once they are selected.
    pub fn is_late(&self, served: &Served) -> bool {
        !self.up_front.contains(served.name())
    }

    /// The servers of `tools`, each once.
    pub fn servers<'a>(&self, toolbox: &'a Toolbox) -> Vec<&'a Served> {
        let positions: BTreeSet<usize> = self.tools.iter().map(|tool| tool.server).collect();
        positions.into_iter().map(|position| &toolbox.servers[position]).collect()
    }
}

/// A choice about the tool counts before one about its server.
fn choice(choices: &BTreeMap<String, bool>, served: &Served, tool: &Tool) -> Option<bool> {
    choices.get(&tool.id).or_else(|| choices.get(served.name())).copied()
}

impl Offer {
    pub fn choice(&self, tool: &Tool) -> Option<bool> {
        choice(&self.selection.session.as_ref()?.mcp, self.toolbox.server_of(tool), tool)
    }

    /// Skills draw on the budget first, then CLIs. Schemas go up front only if all of them fit in the rest.
    pub fn equipment(&self) -> Equipment<'_> {
        let toolbox = &*self.toolbox;
        let mut room = if toolbox.is_empty() { 0 } else { listing::room_left(&self.entries(), self.skill_budget()) };
        let clis: Vec<Note> =
            toolbox.clis.iter().map(|cli| Note { name: &cli.command, about: cli.purpose.clone() }).collect();
        let cli_lines = notes::clis(&clis, !toolbox.servers.is_empty(), &mut room);

        let unpinned = || toolbox.servers.iter().filter(|served| !served.is_pinned());
        let all_fit = unpinned().map(|served| self.server_tokens(served)).sum::<usize>() <= room;
        let fits = |served: &Served| all_fit && served.knowledge.is_some();
        // What a conversation was given stays, so that its prompt cache and its plans survive a new server.
        let is_up_front =
            |served: &&Served| served.is_pinned() || fits(served) || self.kept_up_front.contains(served.name());
        let (up_front, others): (Vec<&Served>, Vec<&Served>) = toolbox.servers.iter().partition(is_up_front);
        let spent = up_front.iter().filter(|served| !served.is_pinned()).map(|served| self.server_tokens(served));
        let room = room.saturating_sub(spent.sum());
        let up_front: BTreeSet<&str> = up_front.into_iter().map(Served::name).collect();
        let others: Vec<Note> = others.into_iter().map(|served| self.server_note(served)).collect();
        let is_on = |tool: &&Tool| self.choice(tool).unwrap_or(up_front.contains(toolbox.server_of(tool).name()));
        let tools = toolbox.tools.iter().filter(is_on).collect();
        Equipment { up_front, tools, cli_lines, server_lines: notes::servers(&others, room) }
    }

    pub fn server_tokens(&self, served: &Served) -> usize {
        self.toolbox.tools_of(served).iter().map(|tool| tool.tokens).sum::<usize>()
            + tokens::estimate(served.instructions())
    }

    fn server_note<'a>(&self, served: &'a Served) -> Note<'a> {
        let tools = self.toolbox.tools_of(served);
        let names = || tools.iter().map(|tool| &*tool.known.own_name).collect::<Vec<_>>().join(", ");
        let about = served.target.definition.description.clone().unwrap_or_else(names);
        let plural = if tools.len() == 1 { "" } else { "s" };
        let count = served
            .knowledge
            .as_ref()
            .map_or("tools known once selected".into(), |_| format!("{} tool{plural}", tools.len()));
        Note { name: served.name(), about: if about.is_empty() { count } else { format!("{count}: {about}") } }
    }

    /// Every line that the model should have in sight. `by_code` is for a preset that calls tools from code,
    /// where a tool added to the system prompt would have all of it sent again.
    pub fn notes(&self, by_code: bool) -> Vec<Line> {
        let equipment = self.equipment();
        let servers = equipment.servers(&self.toolbox);
        let instructing = servers.iter().filter(|served| !served.instructions().is_empty());
        let instructions = instructing.map(|served| Subject::Instructions.line(served.name(), served.instructions()));
        let is_unlisted = |served: &Served| by_code && equipment.is_late(served);
        let late = equipment.tools.iter().filter(|tool| is_unlisted(self.toolbox.server_of(tool)));
        let schemas = late.map(|tool| {
            let arguments = json!(tool.known.parameters);
            Subject::Tool.line(&tool.id, &format!("{} Arguments: {arguments}", text::one_line(&tool.known.description)))
        });
        let with_resources = servers.iter().filter(|served| served.has_resources() && is_unlisted(served));
        let resources = with_resources.map(|served| notes::resources(served.name()));
        let listed = equipment.cli_lines.iter().chain(&equipment.server_lines).cloned();
        listed.chain(instructions).chain(schemas).chain(resources).collect()
    }

    /// Whether what a note was about can still be used.
    pub fn still_has(&self, subject: Subject, name: &str) -> bool {
        match subject {
            Subject::Cli => self.toolbox.clis.iter().any(|cli| cli.command == name),
            Subject::Server => self.toolbox.server(name).is_some(),
            Subject::Tool => self.toolbox.tool(name).is_some_and(|tool| self.choice(tool) == Some(true)),
            Subject::Clis | Subject::Servers | Subject::Instructions => true,
        }
    }

    /// The server that a tool's or a server's name stands for, and the name under which the choice is kept.
    pub fn resolve_mcp<'a>(&'a self, name: &str) -> Result<(&'a Served, &'a str)> {
        let toolbox = &*self.toolbox;
        let name = name.trim();
        let server = || toolbox.server(name).or_else(|| toolbox.server(name.strip_prefix("mcp__")?));
        let by_own_name = || {
            let mut namesakes = toolbox.tools.iter().filter(|tool| tool.known.own_name == name);
            namesakes.next().filter(|_| namesakes.next().is_none())
        };
        let of_tool = |tool: &'a Tool| (toolbox.server_of(tool), &*tool.id);
        let found = toolbox.tool(name).map(of_tool).or_else(|| server().map(|served| (served, served.name())));
        found.or_else(|| by_own_name().map(of_tool)).ok_or_else(|| {
            Error::not_found(
                "unknown-tool",
                format!("there is no MCP tool or server {name:?}. Search with skill_query."),
            )
        })
    }
}

impl App {
    /// Turns tools or whole servers on or off in one conversation.
    pub fn select_mcp(&self, id: &str, offer: &Offer, names: &[String], selected: bool) -> Result<()> {
        if id == DEFAULT_ID {
            return Err(Error::invalid("bad-session", "pin a server to give its tools to every conversation"));
        }
        let resolved = names.iter().map(|name| offer.resolve_mcp(name)).collect::<Result<Vec<_>>>()?;
        self.change_contexts(id, |contexts, now| {
            let choices = &mut contexts.session_mut(id, now).mcp;
            for (served, name) in resolved {
                if name == served.name() {
                    choices.retain(|id, _| !offer.toolbox.tools_of(served).iter().any(|tool| tool.id == *id));
                }
                choices.insert(name.to_owned(), selected);
            }
        })
    }

    /// Whether a live conversation still has any tool of this server.
    pub fn wants_server(&self, id: &str, served: &Served) -> bool {
        let setting = self.conversations.setting(id);
        let toolbox = self.toolbox(setting.project.as_deref());
        let session = self.selection(id).session.unwrap_or_default();
        let by_default = setting.up_front.contains(served.name());
        let tools = toolbox.server(served.name()).map_or(&[][..], |served| toolbox.tools_of(served));
        tools.iter().any(|tool| choice(&session.mcp, served, tool).unwrap_or(by_default))
    }
}
