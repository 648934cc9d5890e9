//! Turning MCP tools and servers on or off in one conversation. The model never reverses what the user chose.

use serde_json::json;

use super::App;
use super::offer::Offer;
use super::selection::{Chooser, Selection, users_to_change};
use super::toolbox::{Served, Tool};
use crate::catalog::text;
use crate::error::{Error, Result};
use crate::limits::SELECTED_TOOL_TOKENS;
use crate::store::contexts::DEFAULT_ID;

#[derive(Clone, Copy)]
pub struct Choice {
    pub selected: bool,
    pub by: Chooser,
}

impl Selection {
    /// `name` is a tool's id or the server's name. A choice about a tool counts before one about its server.
    pub fn tool_choice(&self, served: &Served, name: &str) -> Option<Choice> {
        let session = self.session.as_ref()?;
        let (name, &selected) = session.mcp.get_key_value(name).or_else(|| session.mcp.get_key_value(served.name()))?;
        Some(Choice { selected, by: if session.mcp_by_model.contains(name) { Chooser::Model } else { Chooser::User } })
    }

    pub fn users_tool_choice(&self, served: &Served, name: &str) -> Option<bool> {
        self.tool_choice(served, name).filter(|choice| choice.by == Chooser::User).map(|choice| choice.selected)
    }
}

/// The call that loads these tools or servers.
pub fn select_call(names: &[&str]) -> String {
    format!("mcp_select({})", json!({ "names": names }))
}

impl Offer {
    pub fn choice(&self, tool: &Tool) -> Option<bool> {
        self.selection.tool_choice(self.toolbox.server_of(tool), &tool.id).map(|choice| choice.selected)
    }

    pub fn is_tool_off(&self, tool: &Tool) -> bool {
        self.selection.users_tool_choice(self.toolbox.server_of(tool), &tool.id) == Some(false)
    }

    /// Whether the user has turned it off here, as a whole or tool by tool.
    pub fn is_server_off(&self, served: &Served) -> bool {
        match self.toolbox.tools_of(served) {
            [] => self.selection.users_tool_choice(served, served.name()) == Some(false),
            tools => tools.iter().all(|tool| self.is_tool_off(tool)),
        }
    }

    /// The tools that the model's choice of these names would reach, or why it may not make that choice.
    pub fn tools_to_select(&self, names: &[String], selected: bool) -> Result<Vec<&Tool>> {
        let mut tools: Vec<&Tool> = Vec::new();
        for name in names {
            let (served, name) = self.resolve_mcp(name)?;
            let is_against_user = |name: &str| self.selection.users_tool_choice(served, name) == Some(!selected);
            if is_against_user(name) || (selected && self.is_server_off(served)) {
                return Err(users_to_change(name, !selected));
            }
            for tool in self.toolbox.tools_of(served).iter().filter(|tool| name == served.name() || name == tool.id) {
                let is_new = !is_against_user(&tool.id) && tools.iter().all(|known| known.id != tool.id);
                tools.extend(is_new.then_some(tool));
            }
        }
        if selected {
            self.check_size(&tools)?;
        }
        Ok(tools)
    }

    /// One tool is never refused, since there is no narrower choice.
    fn check_size(&self, tools: &[&Tool]) -> Result<()> {
        let equipment = self.equipment();
        let added: Vec<&Tool> = tools.iter().copied().filter(|tool| !equipment.has(&tool.id)).collect();
        let size: usize = added.iter().map(|tool| tool.tokens).sum();
        if size <= SELECTED_TOOL_TOKENS || added.len() == 1 {
            return Ok(());
        }
        let names: Vec<&str> = added.iter().map(|tool| &*tool.id).collect();
        let message = format!(
            "these {} tools would add {size} tokens to every request, and the most at once is {SELECTED_TOOL_TOKENS}. \
             Select only those that you need, as in {}; skill_query finds them. They are {}.",
            added.len(),
            select_call(&names[..1]),
            text::some_names(&names),
        );
        Err(Error::conflict("too-many-tools", message))
    }
}

impl App {
    /// `names` are of tools or of whole servers.
    pub fn select_mcp(&self, id: &str, offer: &Offer, names: &[String], Choice { selected, by }: Choice) -> Result<()> {
        if id == DEFAULT_ID {
            return Err(Error::invalid("bad-session", "pin a server to give its tools to every conversation"));
        }
        let resolved = names.iter().map(|name| offer.resolve_mcp(name)).collect::<Result<Vec<_>>>()?;
        self.change_contexts(id, |contexts, now| {
            let before = self.selection(id);
            let session = contexts.session_mut(id, now);
            for (served, name) in resolved {
                let may_change = |name: &str| by == Chooser::User || before.users_tool_choice(served, name).is_none();
                let within = if name == served.name() { offer.toolbox.tools_of(served) } else { &[] };
                for name in within.iter().map(|tool| &*tool.id).chain([name]).filter(|name| may_change(name)) {
                    session.mcp.remove(name);
                    session.mcp_by_model.remove(name);
                }
                if may_change(name) {
                    session.mcp.insert(name.to_owned(), selected);
                    session.mcp_by_model.extend((by == Chooser::Model).then(|| name.to_owned()));
                }
            }
        })
    }
}
