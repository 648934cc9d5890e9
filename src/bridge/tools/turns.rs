//! Tools that start, follow and collect turns.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::bridge::Bridge;
use crate::bridge::conversation::{Conversation, Run};
use crate::bridge::runs::Sentinel;
use crate::bridge::server::Caller;
use crate::bridge::settings::limit;
use crate::error::{Error, Result};
use crate::limits::PROMPT_BYTES;

const EVENTS_PER_READ: usize = 50;
const TEAM_HINT: &str = "You may form a team if this task is large and splits well.";

#[derive(Deserialize, JsonSchema)]
pub struct Send {
    conversation_id: String,
    prompt: String,
    /// Default: true. With false, this returns at once, and sentinel_file appears when the turn has ended.
    wait: Option<bool>,
    /// Stop waiting after this long. The turn goes on.
    timeout_ms: Option<u64>,
    /// In team mode, false leaves out the invitation to form a team.
    team: Option<bool>,
}

impl Send {
    fn conversation(&self, bridge: &Bridge) -> Result<Arc<Conversation>> {
        if self.prompt.trim().is_empty() || self.prompt.len() > PROMPT_BYTES {
            return Err(Error::invalid(
                "bad-request",
                format!("prompt must have text, of at most {PROMPT_BYTES} bytes"),
            ));
        }
        bridge.conversation(&self.conversation_id)
    }
}

pub async fn send(bridge: Arc<Bridge>, caller: Caller, arguments: Send) -> Result<Value> {
    let conversation = arguments.conversation(&bridge)?;
    let is_team = arguments.team != Some(false) && bridge.profile_has_teams();
    let prompt = if is_team { format!("{}\n\n{TEAM_HINT}", arguments.prompt) } else { arguments.prompt };
    let run = bridge.begin(&conversation, prompt)?;
    Ok(follow(&bridge, &caller, &conversation, run, arguments.wait != Some(false), arguments.timeout_ms).await)
}

pub async fn interject(bridge: Arc<Bridge>, caller: Caller, mut arguments: Send) -> Result<Value> {
    let conversation = arguments.conversation(&bridge)?;
    let interrupted = conversation.run().map(|run| run.id);
    if let Some(unheard) = bridge.interrupt(&conversation).await? {
        arguments.prompt = format!("{unheard}\n\nBefore you replied to that, I added:\n\n{}", arguments.prompt);
    }
    let run = bridge.begin(&conversation, arguments.prompt)?;
    let wait = arguments.wait != Some(false);
    let mut answer = follow(&bridge, &caller, &conversation, run, wait, arguments.timeout_ms).await;
    answer["interrupted_run_id"] = json!(interrupted);
    Ok(answer)
}

/// Waiting also ends when an approval is pending, since the caller is the one who must answer it.
async fn follow(
    bridge: &Bridge,
    caller: &Caller,
    conversation: &Conversation,
    mut run: Run,
    wait: bool,
    timeout_ms: Option<u64>,
) -> Value {
    let mut activity = conversation.activity.subscribe();
    let needs_approval = async {
        while conversation.state.lock().approvals.is_empty() && activity.changed().await.is_ok() {
            caller.progress.send_replace(activity.borrow().clone());
        }
    };
    if wait {
        tokio::select! {
            _ = run.outcome.wait_for(Option::is_some) => {}
            () = needs_approval => {}
            () = tokio::time::sleep(limit(timeout_ms.unwrap_or(bridge.settings.prompt_timeout_ms))) => {}
            () = caller.gone() => {}
        }
    }
    if let Some(sentinel) = &*run.outcome.borrow() {
        return ended(bridge, sentinel);
    }
    let mut answer = running(bridge, &conversation.row.id, &run.id);
    if !conversation.state.lock().approvals.is_empty() {
        answer["status"] = "awaiting_approval".into();
        answer["pending_approvals"] = pending_approvals(bridge, conversation);
    }
    answer
}

fn running(bridge: &Bridge, conversation_id: &str, run_id: &str) -> Value {
    let file = bridge.runs.path(conversation_id, run_id);
    json!({ "conversation_id": conversation_id, "run_id": run_id, "status": "running", "sentinel_file": file.to_string_lossy() })
}

fn ended(bridge: &Bridge, sentinel: &Sentinel) -> Value {
    let mut answer = json!(sentinel);
    answer["sentinel_file"] = bridge.runs.path(&sentinel.conversation_id, &sentinel.run_id).to_string_lossy().into();
    answer
}

pub fn pending_approvals(bridge: &Bridge, conversation: &Conversation) -> Value {
    // Without the workspace's `.env`: the agent can write there, and would choose what the user does not see.
    bridge.redactor(&bridge.layout.dsh_home).json(json!(conversation.state.lock().approvals))
}

#[derive(Deserialize, JsonSchema)]
pub struct Get {
    conversation_id: String,
    /// Default: the latest.
    run_id: Option<String>,
    /// Wait for the turn to end. Default: false.
    wait: Option<bool>,
    timeout_ms: Option<u64>,
}

pub async fn get(bridge: Arc<Bridge>, caller: Caller, arguments: Get) -> Result<Value> {
    let conversation = bridge.conversation(&arguments.conversation_id)?;
    let (id, run_id) = (&conversation.row.id, arguments.run_id.as_deref());
    let is_meant = |id: &str| run_id.is_none_or(|meant| meant == id);
    if let Some(run) = conversation.run().filter(|run| is_meant(&run.id)) {
        return Ok(
            follow(&bridge, &caller, &conversation, run, arguments.wait == Some(true), arguments.timeout_ms).await
        );
    }
    if let Some(owed) = bridge.presence.holder(id).and_then(|other| other.owed(id)).filter(|run| is_meant(&run.run_id))
    {
        let landed = bridge.runs.read(id, Some(&owed.run_id))?;
        return Ok(landed.map_or_else(|| running(&bridge, id, &owed.run_id), |sentinel| ended(&bridge, &sentinel)));
    }
    bridge.recover();
    let unknown =
        "there is no such turn, or its sentinel has been pruned. Leave run_id out, or begin one with dsh_send";
    Ok(ended(&bridge, &bridge.runs.read(id, run_id)?.ok_or_else(|| Error::not_found("unknown-run", unknown))?))
}

#[derive(Deserialize, JsonSchema)]
pub struct Read {
    conversation_id: String,
    /// The cursor that the last read gave. Default: from the start.
    cursor: Option<u64>,
    /// Default: 50.
    limit: Option<usize>,
    include_reasoning: Option<bool>,
}

pub async fn read(bridge: Arc<Bridge>, _: Caller, arguments: Read) -> Result<Value> {
    let conversation = bridge.conversation(&arguments.conversation_id)?;
    let (state, cursor) = (conversation.state.lock(), arguments.cursor.unwrap_or(0));
    let (events, missed) = state.events_after(cursor);
    let mut events = events.filter(|event| event.kind != "reasoning" || arguments.include_reasoning == Some(true));
    let page: Vec<_> = events.by_ref().take(arguments.limit.unwrap_or(EVENTS_PER_READ)).collect();
    Ok(json!({
        "events": bridge.redactor(&conversation.row.cwd).json(json!(page)),
        "cursor": page.last().map_or(cursor, |event| event.cursor),
        "more": events.next().is_some(),
        "missed": missed,
        "running": state.turn.is_some(),
    }))
}

#[derive(Deserialize, JsonSchema)]
pub struct Approve {
    conversation_id: String,
    approval_id: String,
    allow: bool,
}

pub async fn approve(bridge: Arc<Bridge>, _: Caller, arguments: Approve) -> Result<Value> {
    let conversation = bridge.conversation(&arguments.conversation_id)?;
    let mut state = conversation.state.lock();
    let position = state.approvals.iter().position(|pending| pending.approval_id == arguments.approval_id);
    let unknown =
        || Error::not_found("unknown-approval", "this approval is not pending; dsh_status lists those that are");
    state.approvals.remove(position.ok_or_else(unknown)?).decision.send(arguments.allow).map_err(|_| unknown())?;
    let run_id = state.turn.as_ref().map(|turn| &turn.run.id);
    Ok(json!({ "approval_id": arguments.approval_id, "allowed": arguments.allow, "run_id": run_id }))
}
