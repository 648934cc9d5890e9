//! What the model pays on every request, beside what stock DSH would send.

use schemars::JsonSchema;
use serde::Serialize;

use super::operation::{Access, Operation};
use super::skills::Viewer;
use super::tools;
use crate::app::App;
use crate::catalog::listing::Fit;
use crate::catalog::message::Line;
use crate::catalog::{ANNOUNCEMENT, Standing, tokens};
use crate::error::Result;
use crate::skills::skill::Skill;

pub fn operations() -> Vec<Operation> {
    vec![Operation::new(Access::Post, "/cost", cost)]
}

/// In estimated tokens. `total` is the sum of `skills`, `mcp`, `clis` and `tools`.
#[derive(Serialize, JsonSchema)]
pub struct Cost {
    pub budget: usize,
    pub fit: Fit,
    pub skills: usize,
    pub mcp: usize,
    pub clis: usize,
    /// Our tools' schemas and the announcement, which are outside the budget.
    pub tools: usize,
    /// The part of `skills` and `mcp` that is pinned.
    pub pins: usize,
    pub total: usize,
    pub stock: usize,
}

pub fn cost(app: &App, viewer: Viewer) -> Result<Cost> {
    let offer = viewer.offer(app);
    let (fit, skills) = offer.opening().map_or((Fit::Full, 0), |(fit, message)| (fit, tokens::estimate(&message.text)));
    let announcement = if offer.settings.announce_to_agent { tokens::estimate(ANNOUNCEMENT) } else { 0 };
    let tools = announcement + tools::definitions().iter().map(tokens::of_json).sum::<usize>();
    let pinned = offer.entries().into_iter().filter(|entry| entry.standing == Standing::Pinned);
    let stock_lists = |skill: &&Skill| {
        skill.in_roots() && skill.found.stock_loads() && skill.manifest().model_invocable && skill.shadowed_by.is_none()
    };
    let stock = offer.snapshot.skills.iter().filter(stock_lists).map(|skill| Line::full(&offer.entry(skill)).cost());
    Ok(Cost {
        budget: offer.budget(),
        fit,
        skills,
        mcp: 0,
        clis: 0,
        tools,
        pins: pinned.map(|entry| Line::full(&entry).cost()).sum(),
        total: skills + tools,
        stock: stock.sum(),
    })
}
