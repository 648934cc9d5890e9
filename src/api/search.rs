//! Search for people and programs. The model's is `skill_query`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Operation};
use super::skills::Viewer;
pub use crate::app::finder::Family;
use crate::app::finder::Findable;
use crate::app::{App, step};
use crate::catalog::tokens;
use crate::error::Result;

const DEFAULT_LIMIT: usize = 20;

pub fn operations() -> Vec<Operation> {
    vec![Operation::new(Access::Query, "/search", search), Operation::new(Access::Query, "/suggest", suggest)]
}

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    pub query: String,
    pub kind: Option<Family>,
    pub limit: Option<usize>,
    #[serde(flatten)]
    pub viewer: Viewer,
}

#[derive(Serialize, JsonSchema)]
pub struct Match {
    pub kind: Family,
    pub id: String,
    pub name: String,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
}

impl Match {
    fn new(found: Findable) -> Self {
        let (kind, id, name, server) = match found {
            Findable::Skill(skill) => (Family::Skill, &*skill.slug, &skill.manifest().name, None),
            Findable::Tool(tool, served) => {
                (Family::Mcp, &*tool.id, &tool.known.own_name, Some(served.name().to_owned()))
            }
            Findable::Cli(cli) => (Family::Cli, &*cli.name, &cli.name, None),
        };
        let description = found.description().to_owned();
        Self { kind, id: id.to_owned(), name: name.clone(), description, server }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Matches {
    pub items: Vec<Match>,
    /// False when none of the first few is a good match.
    pub strong: bool,
}

pub fn search(app: &App, request: Search) -> Result<Matches> {
    let offer = request.viewer.offer(app);
    let is_offered = |position: usize| offer.snapshot.skills.get(position).is_none_or(|skill| !skill.duplicate);
    let (within, limit) = (offer.positions(request.kind), request.limit.unwrap_or(DEFAULT_LIMIT));
    let ranking = app.finder.index(&offer).search(&request.query, within, limit, is_offered);
    let items = ranking.hits.iter().map(|hit| Match::new(offer.at(hit.position)));
    Ok(Matches { items: items.collect(), strong: ranking.is_good })
}

#[derive(Deserialize, JsonSchema)]
pub struct Suggest {
    pub message: String,
    #[serde(flatten)]
    pub viewer: Viewer,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggestion {
    #[serde(flatten)]
    pub found: Match,
    /// The words of the message that it matched.
    pub words: Vec<String>,
    /// The catalog lists it anyway, so it would not be repeated.
    pub listed: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggestions {
    pub items: Vec<Suggestion>,
    pub tokens: usize,
}

/// What a new conversation would be offered for this message.
pub fn suggest(app: &App, request: Suggest) -> Result<Suggestions> {
    let offer = request.viewer.offer(app);
    let index = app.finder.index(&offer);
    let equipment = offer.equipment();
    let mut lines = offer.opening().map(|(_, message)| message.source.entries).unwrap_or_default();
    lines.extend(offer.notes(false));
    let mut unlisted = Vec::new();
    let suggestion = |position: usize| {
        let found = offer.at(position);
        let listed = step::is_in_sight(found, || &equipment, |name| lines.iter().any(|line| line.name == name));
        unlisted.extend((!listed).then_some(found));
        Suggestion { found: Match::new(found), words: index.explain(&request.message, position), listed }
    };
    let items = app.matches(&offer, &index, &request.message).into_iter().map(suggestion).collect();
    Ok(Suggestions { items, tokens: step::suggestions(&unlisted).map_or(0, |message| tokens::estimate(&message.text)) })
}
