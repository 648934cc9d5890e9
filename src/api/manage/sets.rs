//! Named sets of skills, for a conversation or as the default.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mode;
use crate::api::contexts::Target;
use crate::api::operation::{Access, Operation};
use crate::api::skills::Viewer;
use crate::app::App;
use crate::app::manage::outcome::Outcome;
use crate::app::manage::sets;
use crate::app::selection::check_session_id;
use crate::error::{Error, Result};
use crate::skills::ledger::{Ledger, Set, Sets};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/sets", list),
        Operation::new(Access::Post, "/sets/save", save),
        Operation::new(Access::Post, "/sets/delete", delete),
        Operation::new(Access::Post, "/sets/apply", apply),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct SetRow {
    pub name: String,
    pub slugs: Vec<String>,
    /// Members that are not in the library now.
    pub missing: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SetList {
    pub sets: Vec<SetRow>,
}

pub fn list(app: &App, viewer: Viewer) -> Result<SetList> {
    let snapshot = viewer.offer(app).snapshot;
    let known: foldhash::HashSet<&str> = snapshot.skills.iter().flat_map(|skill| skill.ids()).collect();
    let row = |set: Set| SetRow {
        slugs: snapshot.skills.iter().filter(|skill| skill.is_in(&set.skills)).map(|s| s.slug.to_string()).collect(),
        missing: set.skills.iter().filter(|id| !known.contains(id.as_str())).cloned().collect(),
        name: set.name,
    };
    Ok(SetList { sets: Sets::read(&app.layout.store)?.sets.into_iter().map(row).collect() })
}

#[derive(Deserialize, JsonSchema)]
pub struct SaveSet {
    pub name: String,
    /// Without it, what the conversation, or else the default, has on now.
    pub slugs: Option<Vec<String>>,
    #[serde(flatten)]
    pub viewer: Viewer,
    #[serde(flatten)]
    pub mode: Mode,
}

pub fn save(app: &App, request: SaveSet) -> Result<Outcome> {
    app.change_one("save-set", request.mode.dry_run, |draft| {
        let offer = request.viewer.offer(app);
        let injected = offer.snapshot.skills.iter().filter(|skill| offer.selection.injects(skill));
        let keys = match &request.slugs {
            Some(slugs) => slugs.iter().map(|slug| Ok(app.skill(&offer.snapshot, slug)?.key.to_string())).collect(),
            None => Ok::<_, Error>(injected.map(|skill| skill.key.to_string()).collect()),
        };
        sets::save(draft, &request.name, keys?)
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct DeleteSet {
    pub name: String,
    #[serde(flatten)]
    pub mode: Mode,
}

pub fn delete(app: &App, request: DeleteSet) -> Result<Outcome> {
    app.change_one("delete-set", request.mode.dry_run, |draft| sets::delete(draft, &request.name))
}

#[derive(Deserialize, JsonSchema)]
pub struct ApplySet {
    pub name: String,
    #[serde(flatten)]
    pub target: Target,
    /// Leaves on what is on.
    #[serde(default)]
    pub add: bool,
    #[serde(flatten)]
    pub mode: Mode,
}

pub fn apply(app: &App, request: ApplySet) -> Result<Outcome> {
    let Target { session_id, cwd } = &request.target;
    check_session_id(session_id)?;
    app.change_quickly("apply-set", request.mode.dry_run, |draft| {
        sets::apply(draft, &request.name, session_id, &app.offer(session_id, cwd.as_deref()), request.add)
    })
}
