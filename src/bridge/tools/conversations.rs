//! Tools that begin, show and let go of conversations.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::bridge::registry::Row;
use crate::bridge::server::Caller;
use crate::bridge::settings::{Permission, Registration};
use crate::bridge::takeover::{LockHolder, WEB_UI_WARNING};
use crate::bridge::{Bridge, blocking, now};
use crate::error::{Error, Result};
use crate::store::layout;

const LISTED: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// The absolute path of the folder to work in. Default: the project that you have open.
    cwd: Option<String>,
    /// Default: workspace-write.
    permission: Option<Permission>,
    /// Keep its process however long it is idle.
    keep_alive: Option<bool>,
    /// A level that the model has. Default: max.
    reasoning_effort: Option<String>,
}

pub async fn start(bridge: Arc<Bridge>, caller: Caller, arguments: Start) -> Result<Value> {
    let permission = arguments.permission.unwrap_or(bridge.settings.permission);
    bridge.settings.check(permission)?;
    let cwd = match arguments.cwd.filter(|cwd| !cwd.trim().is_empty()) {
        Some(typed) if Path::new(&typed).starts_with("~") => bridge.env.resolve(&typed),
        Some(typed) => typed.into(),
        None => caller.only_root().await?,
    };
    let cwd = workspace(&bridge, &cwd, permission)?;
    let row = Row {
        id: String::new(),
        awaits_workspace: match bridge.settings.register_workspace {
            Registration::Project => layout::project_of(&cwd).join(".git").exists(),
            registration => registration == Registration::All,
        },
        cwd,
        permission,
        keep_alive: arguments.keep_alive.unwrap_or(false),
        reasoning_effort: arguments.reasoning_effort,
        created_at: now(),
        rest: Default::default(),
    };
    let row = &bridge.create(row).await?.row;
    bridge.audit("start", &row.id, json!({ "permission": permission }));
    Ok(describe(&bridge, row))
}

fn workspace(bridge: &Bridge, cwd: &Path, permission: Permission) -> Result<PathBuf> {
    if !cwd.is_absolute() || !cwd.is_dir() {
        return Err(Error::invalid("bad-cwd", "cwd must be the absolute path of a folder that exists").at(cwd));
    }
    let cwd = dunce::canonicalize(cwd)?;
    let contains = |folder: &Path| dunce::canonicalize(folder).is_ok_and(|folder| folder.starts_with(&cwd));
    // From there an agent could rewrite the shell's, DSH's and the clients' own settings.
    if permission == Permission::WorkspaceWrite && (contains(&bridge.env.home) || contains(&bridge.layout.dsh_home)) {
        let message = "this folder holds your home or DSH's, so writing in it amounts to full access. Name a project's \
                       folder, or pass permission: read-only";
        return Err(Error::invalid("bad-cwd", message).at(cwd));
    }
    Ok(cwd)
}

fn describe(bridge: &Bridge, row: &Row) -> Value {
    let (dsh, run) = bridge.in_memory(&row.id).map(|one| (one.dsh(), one.run())).unwrap_or_default();
    let run_id = run.map(|run| run.id).or_else(|| Some(bridge.presence.holder(&row.id)?.owed(&row.id)?.run_id));
    let holder = bridge.lock_holder(&row.id);
    let state = match (&run_id, holder) {
        (Some(_), _) => "running",
        (None, LockHolder::None) => "released",
        (None, _) => "idle",
    };
    json!({
        "conversation_id": row.id,
        "cwd": row.cwd.to_string_lossy(),
        "permission": row.permission,
        "keep_alive": row.keep_alive,
        "created_at": row.created_at,
        "state": state,
        "run_id": run_id,
        "pid": dsh.map(|dsh| dsh.pid),
        "lock_holder": holder,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Named {
    conversation_id: String,
}

pub async fn status(bridge: Arc<Bridge>, _: Caller, arguments: Named) -> Result<Value> {
    let conversation = bridge.conversation(&arguments.conversation_id)?;
    bridge.recover();
    let mut status = describe(&bridge, &conversation.row);
    status["pending_approvals"] = super::turns::pending_approvals(&bridge, &conversation);
    if status["state"] == "released" {
        status["warning"] = WEB_UI_WARNING.into();
    }
    Ok(status)
}

#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// Default: 50.
    limit: Option<usize>,
}

pub async fn list(bridge: Arc<Bridge>, _: Caller, arguments: List) -> Result<Value> {
    let rows = bridge.registry.rows()?;
    let newest = rows.iter().rev().take(arguments.limit.unwrap_or(LISTED));
    Ok(json!({ "total": rows.len(), "conversations": newest.map(|row| describe(&bridge, row)).collect::<Vec<_>>() }))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Release {
    conversation_id: Option<String>,
    /// Every conversation that this server has open. Busy ones are skipped.
    all: bool,
    /// Cancel running turns.
    force: bool,
    /// Also drop it from dsh_list, for good. DSH keeps its history.
    forget: bool,
}

pub async fn release(bridge: Arc<Bridge>, _: Caller, arguments: Release) -> Result<Value> {
    let conversations = match (&arguments.conversation_id, arguments.all) {
        (Some(id), false) => vec![bridge.check_free(&bridge.registry.find(id)?.id).and(bridge.conversation(id))?],
        (None, true) => bridge.known().into_iter().filter(|one| one.is_held()).collect(),
        _ => return Err(Error::invalid("bad-request", "pass either conversation_id or all: true")),
    };
    let (mut released, mut skipped) = (Vec::new(), Vec::new());
    for conversation in conversations {
        match bridge.release(&conversation, arguments.force).await {
            Ok(()) => released.push(conversation.row.id.clone()),
            Err(_) if arguments.all => skipped.push(conversation.row.id.clone()),
            Err(error) => return Err(error),
        }
    }
    if !arguments.forget {
        return Ok(json!({ "released": released, "skipped": skipped, "warning": WEB_UI_WARNING }));
    }
    let (registry, ids) = (bridge.registry.clone(), released.clone());
    blocking(move || registry.update(|rows| rows.retain(|row| !ids.contains(&row.id)))).await?;
    for id in &released {
        bridge.conversations.lock().remove(id);
        bridge.audit("forget", id, json!({}));
    }
    Ok(json!({ "released": released, "skipped": skipped, "forgotten": released }))
}

#[derive(Deserialize, JsonSchema)]
pub struct Takeover {
    conversation_id: String,
    /// Also from a bridge that is in use. Its turn is cancelled.
    force: Option<bool>,
}

pub async fn takeover(bridge: Arc<Bridge>, _: Caller, arguments: Takeover) -> Result<Value> {
    let conversation = bridge.conversation(&arguments.conversation_id)?;
    let previous = bridge.lock_holder(&conversation.row.id);
    let killed = bridge.take_over(&conversation, arguments.force.unwrap_or(false)).await?;
    let mut status = describe(&bridge, &conversation.row);
    (status["previous_holder"], status["killed_pid"]) = (json!(previous), json!(killed));
    Ok(status)
}

#[derive(Deserialize, JsonSchema)]
pub struct Doctor {}

pub async fn doctor(bridge: Arc<Bridge>, _: Caller, _: Doctor) -> Result<Value> {
    blocking(move || Ok(bridge.diagnose())).await
}
