//! The default set of skills, and each conversation's difference from it.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Nothing, Operation};
use super::skills::Slugs;
use crate::app::App;
use crate::app::selection::Chooser;
use crate::app::tool_selection::Choice;
use crate::error::Result;
use crate::store::contexts::{DEFAULT_ID, Session};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/contexts", list),
        Operation::new(Access::Query, "/contexts/get", get),
        Operation::new(Access::Post, "/contexts/toggle", toggle),
        Operation::new(Access::Post, "/contexts/mcp", select_mcp),
        Operation::new(Access::Post, "/contexts/reset", reset),
    ]
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SelectionSummary {
    pub session_id: String,
    pub count: usize,
    pub updated_at: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SelectionList {
    pub selections: Vec<SelectionSummary>,
}

pub fn list(app: &App, _: Nothing) -> Result<SelectionList> {
    let offer = app.offer(DEFAULT_ID, None);
    let linked = || offer.snapshot.skills.iter().filter(|skill| skill.linked);
    let ids_where = |in_default: bool| -> foldhash::HashSet<&str> {
        linked().filter(|skill| offer.selection.in_default(skill) == in_default).flat_map(|skill| skill.ids()).collect()
    };
    let (inside, outside) = (ids_where(true), ids_where(false));
    let default_count = linked().filter(|skill| offer.selection.in_default(skill)).count();
    let summary = |id: &str, session: &Session| {
        let added = session.on.difference(&session.off).filter(|id| outside.contains(id.as_str())).count();
        let removed = session.off.iter().filter(|id| inside.contains(id.as_str())).count();
        let count = (default_count + added).saturating_sub(removed);
        SelectionSummary { session_id: id.to_owned(), count, updated_at: session.updated_at.clone() }
    };
    let contexts = &offer.selection.contexts;
    let default =
        summary(DEFAULT_ID, &Session { updated_at: contexts.default.updated_at.clone(), ..Session::default() });
    let sessions = contexts.sessions.iter().map(|(id, session)| summary(id, session));
    Ok(SelectionList { selections: std::iter::once(default).chain(sessions).collect() })
}

/// A conversation, live or not, or `_default`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub session_id: String,
    pub cwd: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Overrides {
    pub on: Vec<String>,
    pub off: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SelectionView {
    pub session_id: String,
    /// What is injected.
    pub selected: Vec<Arc<str>>,
    /// Whether it differs from the default; for the default, from every linked skill.
    pub configured: bool,
    pub overrides: Overrides,
    /// The overrides that the model made.
    pub by_model: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SelectionAnswer {
    pub selection: SelectionView,
}

pub fn get(app: &App, target: Target) -> Result<SelectionAnswer> {
    let offer = app.offer(&target.session_id, target.cwd.as_deref());
    let slugs: foldhash::HashMap<&str, &str> = (offer.snapshot.skills.iter())
        .flat_map(|skill| skill.ids().filter(|id| **id != *skill.slug).map(|id| (id, &*skill.slug)))
        .collect();
    let as_slug = |id: &String| slugs.get(&**id).copied().or(id.split('@').next()).unwrap_or_default().to_owned();
    let as_slugs = |ids: &BTreeSet<String>| ids.iter().map(as_slug).collect();
    let default = &offer.selection.contexts.default;
    let session = offer.selection.session.clone().unwrap_or_default();
    let injected = offer.snapshot.skills.iter().filter(|skill| offer.selection.injects(skill));
    let configured = match &*target.session_id {
        DEFAULT_ID => default.is_list() || !default.except.is_empty(),
        _ => !session.on.is_empty() || !session.off.is_empty() || !session.mcp.is_empty(),
    };
    let selection = SelectionView {
        selected: injected.map(|skill| skill.slug.clone()).collect(),
        configured,
        overrides: Overrides { on: as_slugs(&session.on), off: as_slugs(&session.off) },
        by_model: as_slugs(&session.by_model),
        session_id: target.session_id,
    };
    Ok(SelectionAnswer { selection })
}

#[derive(Deserialize, JsonSchema)]
pub struct Toggle {
    #[serde(flatten)]
    pub target: Target,
    #[serde(flatten)]
    pub skills: Slugs,
    /// Makes a retry harmless. Without it, the skill is flipped.
    pub selected: Option<bool>,
}

pub fn toggle(app: &App, Toggle { target, skills, selected }: Toggle) -> Result<SelectionAnswer> {
    let skills = skills.resolve(app, &app.offer(&target.session_id, target.cwd.as_deref()))?;
    app.select(&target.session_id, &skills, selected, Chooser::User)?;
    get(app, target)
}

#[derive(Deserialize, JsonSchema)]
pub struct SelectMcp {
    #[serde(flatten)]
    pub target: Target,
    /// Of tools or servers.
    pub names: Vec<String>,
    pub selected: bool,
}

pub fn select_mcp(app: &App, SelectMcp { target, names, selected }: SelectMcp) -> Result<Nothing> {
    let offer = app.offer(&target.session_id, target.cwd.as_deref());
    app.select_mcp(&target.session_id, &offer, &names, Choice { selected, by: Chooser::User })?;
    Ok(Nothing {})
}

pub fn reset(app: &App, target: Target) -> Result<SelectionAnswer> {
    app.reset_selection(&target.session_id)?;
    get(app, target)
}
