//! What the model pays on every request, beside what stock DSH would send.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::operation::{Access, Operation};
use super::skills::Viewer;
use super::tools;
use crate::app::App;
use crate::catalog::listing::Opening;
use crate::catalog::message::Line;
use crate::catalog::plan::Fit;
use crate::catalog::{ANNOUNCEMENT, Kind, listing, tokens};
use crate::error::Result;
use crate::skills::skill::Skill;

/// DSH's own `skill` tool and the text around its catalog, which ours replace.
const STOCK_TOOL: usize = 75;
const STOCK_FRAME: usize = 150;

pub fn operations() -> Vec<Operation> {
    vec![Operation::new(Access::Query, "/cost", cost)]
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
    let equipment = offer.equipment();
    let opening = app.opening(&offer.contents(&equipment));
    let fit = opening.as_ref().map_or(Fit::Full, |opening| opening.fit);
    let (text, lines) = opening.map(Opening::message).map(|sent| (sent.text, sent.source.entries)).unwrap_or_default();
    let [clis, server_lines] = [Kind::Cli, Kind::Server].map(|kind| tokens::estimate(&listing::section(kind, &lines)));
    let skills = tokens::estimate(&text).saturating_sub(clis + server_lines);
    let announcement = if offer.settings.announce_to_agent { tokens::estimate(ANNOUNCEMENT) } else { 0 };
    let mut definitions = tools::definitions();
    definitions.extend((!offer.toolbox.servers.is_empty()).then(tools::mcp_select));
    let tools = announcement + definitions.iter().map(tokens::of_json).sum::<usize>();
    let mcp = offer.toolbox.tokens_with_instructions(&equipment.tools) + server_lines;
    let servers = |pinned_only: bool| {
        let counted = offer.toolbox.servers.iter().filter(|served| !pinned_only || served.is_pinned());
        counted.map(|served| offer.server_tokens(served)).sum::<usize>()
    };
    let pinned = offer.allowed().filter(|skill| skill.is_in(&offer.marks.pinned));
    let stock_lists = |skill: &&Skill| {
        skill.in_roots() && skill.found.stock_loads() && skill.manifest().model_invocable && skill.shadowed_by.is_none()
    };
    let line_cost = |skill: &Skill| Line::full(&offer.entry(skill)).cost();
    let stock: usize = offer.snapshot.skills.par_iter().filter(stock_lists).map(line_cost).sum();
    Ok(Cost {
        budget: offer.budget(),
        fit,
        skills,
        mcp,
        clis,
        tools,
        pins: pinned.map(line_cost).sum::<usize>().min(skills) + servers(true).min(mcp),
        total: skills + mcp + clis + tools,
        stock: STOCK_TOOL + if stock == 0 { 0 } else { STOCK_FRAME + stock } + servers(false),
    })
}
