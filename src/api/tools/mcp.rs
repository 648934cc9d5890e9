//! `mcp_select`, and the gate before every call of an MCP tool.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Call;
use crate::app::App;
use crate::app::selection::{Chooser, users_to_change};
use crate::app::tool_selection::{Choice, select_call};
use crate::app::toolbox::Target;
use crate::error::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct SelectTools {
    /// Tool names (mcp__server__tool), or a server's name for all its tools.
    pub names: Vec<String>,
    /// false unloads them.
    #[serde(default = "super::yes")]
    pub selected: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Keys {
    /// Of the connections that the shim must have before it goes on.
    pub keys: BTreeSet<String>,
}

/// Comes first, so that a server that does not start is not selected.
pub fn prepare(app: &App, call: Call<SelectTools>) -> Result<Keys> {
    let offer = call.offer(app);
    offer.tools_to_select(&call.args.names, call.args.selected)?;
    let named = call.args.names.iter().map(|name| Ok(offer.resolve_mcp(name)?.0)).collect::<Result<Vec<_>>>()?;
    let to_start = named.into_iter().filter(|_| call.args.selected).map(|served| &served.target);
    let hold = |target: &Target| {
        app.connections.hold(target, &call.session_id);
        target.key.clone()
    };
    Ok(Keys { keys: to_start.map(hold).collect() })
}

#[derive(Serialize, JsonSchema)]
pub struct SelectedTools {
    pub selected: bool,
    pub tools: Vec<String>,
}

pub fn select(app: &App, call: Call<SelectTools>) -> Result<SelectedTools> {
    let (offer, SelectTools { names, selected }) = (call.offer(app), &call.args);
    let tools = offer.tools_to_select(names, *selected)?.into_iter().map(|tool| tool.id.clone()).collect();
    app.select_mcp(&call.session_id, &offer, names, Choice { selected: *selected, by: Chooser::Model })?;
    app.nudge();
    Ok(SelectedTools { selected: *selected, tools })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Missed {
    pub session_id: String,
    /// What the model called, and DSH did not know.
    pub name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Advice {
    /// Absent when we have none to give.
    pub text: Option<String>,
}

pub fn missed(app: &App, request: Missed) -> Result<Advice> {
    let offer = app.offer(&request.session_id, None);
    let advice = |(served, name)| match offer.selection.users_tool_choice(served, name) {
        Some(false) => Some(users_to_change(name, false).message),
        // Under its right name, a loaded tool is unknown only to a sub-agent that may not have it.
        _ if offer.equipment().has(name) => (name != request.name).then(|| format!("Call it as {name}.")),
        _ => Some(format!("It is not loaded. Load it with {}, then call it.", select_call(&[name]))),
    };
    Ok(Advice { text: offer.resolve_mcp(&request.name).ok().and_then(advice) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Use {
    pub session_id: String,
    pub server: String,
    /// Absent for a request about resources.
    pub tool: Option<String>,
    pub error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Admitted {
    pub key: String,
}

/// A tool may have been disabled or deselected since the step began.
pub fn begin_use(app: &App, request: Use) -> Result<Admitted> {
    let offer = app.offer(&request.session_id, None);
    let is_usable = |id: &String| offer.toolbox.tool(id).is_some_and(|tool| offer.choice(tool) != Some(false));
    let Some(served) = offer.toolbox.server(&request.server).filter(|_| request.tool.iter().all(is_usable)) else {
        let name = request.tool.unwrap_or(request.server);
        return Err(Error::conflict("tool-off", format!("{name} has been turned off or removed")));
    };
    app.connections.hold(&served.target, &request.session_id);
    Ok(Admitted { key: served.target.key.clone() })
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Used {
    /// Goes before the result.
    pub notice: Option<String>,
    /// Without the server's secrets.
    pub error: Option<String>,
}

pub fn end_use(app: &App, request: Use) -> Result<Used> {
    let toolbox = app.toolbox(app.project_for(&request.session_id, None).as_deref());
    let Some(served) = toolbox.server(&request.server) else { return Ok(Used::default()) };
    let notice = format!("[The MCP server {} was started anew: any state from earlier calls is gone.]", served.name());
    Ok(Used {
        notice: app.meets_new_process(&request.session_id, served).then_some(notice),
        error: request.error.map(|error| app.connections.scrub(&served.target.key, &error)),
    })
}
