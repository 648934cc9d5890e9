//! What only the shim calls: which MCP tools a conversation has, and which connections to hold.

use std::sync::Arc;
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::operation::{Access, Nothing, Operation};
use super::tools::{self, ToolDefinition};
use crate::app::App;
use crate::app::connections::knowledge::{Knowledge, KnownTool};
use crate::app::connections::plan::{HostState, Plan};
use crate::app::connections::{Health, Status, overdue};
use crate::app::step::OfferVersion;
use crate::app::toolbox::{Served, Tool};
use crate::error::Result;
use crate::skills::library::Library;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Internal, "conversation.tools", equip),
        Operation::new(Access::Internal, "pool.plan", plan),
        Operation::new(Access::Internal, "pool.start", start),
        Operation::new(Access::Internal, "pool.report", report),
        Operation::new(Access::Internal, "pool.close", close),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Equip {
    session_id: String,
    cwd: Option<String>,
    /// Of the kit that the caller has.
    version: Option<OfferVersion>,
    /// The texts of the messages that the coming step will answer, each given once.
    #[serde(default)]
    requests: Vec<String>,
    /// Node's thread is waiting, so the skills' files are left for the next call.
    is_urgent: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct KitTool {
    id: String,
    /// Differs whenever its definition does.
    digest: String,
    server: String,
    known: Arc<KnownTool>,
    /// It is there because it was selected, or matched a message.
    is_late: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct KitResources {
    server: String,
    is_late: bool,
}

#[derive(Serialize, JsonSchema)]
struct Kit {
    select: Option<ToolDefinition>,
    tools: Vec<KitTool>,
    resources: Vec<KitResources>,
}

#[derive(Serialize, JsonSchema)]
struct Equipped {
    version: OfferVersion,
    /// Absent when the caller's is current.
    kit: Option<Kit>,
}

fn equip(app: &App, request: Equip) -> Result<Equipped> {
    let conversation = app.place_conversation(&request.session_id, request.cwd.as_deref());
    request.requests.iter().for_each(|message| app.ready_tools(&request.session_id, message));
    let is_good_enough = |known: &OfferVersion| known.choices == app.choices_version(&request.session_id);
    if let Some(version) = request.version.clone().filter(|known| request.is_urgent && is_good_enough(known)) {
        return Ok(Equipped { version, kit: None });
    }
    let look = if request.is_urgent { Library::last_snapshot } else { Library::snapshot };
    let (offer, version) = app.versioned_offer(&request.session_id, look);
    if request.version.as_ref() == Some(&version) {
        return Ok(Equipped { version, kit: None });
    }
    let equipment = offer.equipment();
    let unpinned = equipment.up_front.iter().filter(|name| offer.toolbox.server(name).is_some_and(|s| !s.is_pinned()));
    conversation.setting.lock().up_front = Arc::new(unpinned.map(|name| name.to_string()).collect());
    let kit_tool = |tool: &&Tool| KitTool {
        id: tool.id.clone(),
        digest: tool.digest.to_string(),
        server: offer.toolbox.server_of(tool).name().to_owned(),
        known: tool.known.clone(),
        is_late: equipment.is_late(offer.toolbox.server_of(tool)),
    };
    let kit_resources =
        |served: &Served| KitResources { server: served.name().to_owned(), is_late: equipment.is_late(served) };
    let kit = Kit {
        select: (!offer.toolbox.servers.is_empty()).then(tools::mcp_select),
        tools: equipment.tools.iter().map(kit_tool).collect(),
        resources: offer.servers_with_resources(&equipment).into_iter().map(kit_resources).collect(),
    };
    Ok(Equipped { version, kit: Some(kit) })
}

fn plan(app: &App, host: HostState) -> Result<Plan> {
    Ok(app.plan_connections(&host, Instant::now()))
}

#[derive(Deserialize, JsonSchema)]
struct StartConnection {
    key: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ClientConfig {
    config: Map<String, Value>,
    time_limit_ms: u64,
    /// The error to report once that time is over.
    overdue: String,
}

fn start(app: &App, request: StartConnection) -> Result<ClientConfig> {
    let (config, time) = app.start_connection(&request.key)?;
    Ok(ClientConfig { config, time_limit_ms: time.as_secs() * 1000, overdue: overdue(time) })
}

#[derive(Deserialize, JsonSchema)]
struct ConnectionReport {
    key: String,
    status: Status,
    error: Option<String>,
    knowledge: Option<Knowledge>,
}

fn report(app: &App, report: ConnectionReport) -> Result<Health> {
    Ok(app.report_connection(&report.key, report.status, report.error.as_deref(), report.knowledge))
}

fn close(app: &App, _: Nothing) -> Result<Nothing> {
    app.detach_connections();
    Ok(Nothing {})
}
