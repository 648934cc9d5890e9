//! The history, undo, and the trash.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mode;
use crate::api::operation::{Access, Nothing, Operation};
use crate::app::App;
use crate::app::manage::outcome::Outcome;
use crate::app::manage::remove::{self, Note};
use crate::error::{Error, Result};
use crate::store::journal::{Change, TrashItem};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/history", history),
        Operation::new(Access::Post, "/history/undo", undo),
        Operation::new(Access::Get, "/trash", trash),
        Operation::new(Access::Post, "/trash/restore", restore),
        Operation::new(Access::Post, "/trash/empty", empty),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct History {
    /// Newest first.
    pub changes: Vec<Change>,
}

pub fn history(app: &App, _: Nothing) -> Result<History> {
    Ok(History { changes: app.journal().history()? })
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct Undo {
    /// Without it, the latest change that is not undone. The id of an undo redoes.
    pub id: Option<String>,
    #[serde(flatten)]
    pub mode: Mode,
}

#[derive(Serialize, JsonSchema)]
pub struct Undone {
    pub undid: Change,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn undo(app: &App, request: Undo) -> Result<Undone> {
    app.undo(request.id.as_deref(), request.mode.dry_run).map(|(outcome, undid)| Undone { undid, outcome })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrashRow {
    pub id: String,
    pub slug: String,
    pub name: String,
    pub description: String,
    /// Where it was.
    pub path: PathBuf,
    pub deleted_at: String,
}

#[derive(Serialize, JsonSchema)]
pub struct TrashList {
    /// Newest first.
    pub items: Vec<TrashRow>,
}

pub fn trash(app: &App, _: Nothing) -> Result<TrashList> {
    let row = |item: TrashItem| {
        let Note { slug, name, description, .. } = Note::of(&item);
        TrashRow {
            id: item.id,
            slug,
            name,
            description,
            path: item.path,
            deleted_at: format!("{:.3}", item.deleted_at),
        }
    };
    Ok(TrashList { items: app.journal().trash()?.into_iter().map(row).collect() })
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct TrashChoice {
    pub id: Option<String>,
    pub ids: Option<Vec<String>>,
    #[serde(flatten)]
    pub mode: Mode,
}

impl TrashChoice {
    fn named(&self) -> Option<Vec<String>> {
        (self.id.is_some() || self.ids.is_some())
            .then(|| self.id.iter().chain(self.ids.iter().flatten()).cloned().collect())
    }
}

pub fn restore(app: &App, request: TrashChoice) -> Result<Outcome> {
    let ids = request.named().ok_or_else(|| Error::invalid("bad-request", "missing field `id`"))?;
    app.change("restore", request.mode.dry_run, |draft| {
        ids.iter().for_each(|id| draft.attempt(id, |draft| remove::restore(draft, id)));
        if request.ids.is_none() { draft.fail_if_refused() } else { Ok(()) }
    })
}

/// With neither `id` nor `ids`, everything. This cannot be undone.
pub fn empty(app: &App, request: TrashChoice) -> Result<Outcome> {
    app.empty_trash(request.named().as_deref(), request.mode.dry_run)
}
