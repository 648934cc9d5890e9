//! Search for people and programs. The model's is `skill_query`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Operation};
use super::skills::Viewer;
use crate::app::App;
use crate::app::offer::Offer;
use crate::catalog::{listing, tokens};
use crate::error::Result;

const DEFAULT_LIMIT: usize = 20;

pub fn operations() -> Vec<Operation> {
    vec![Operation::new(Access::Post, "/search", search), Operation::new(Access::Post, "/suggest", suggest)]
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Skill,
    Mcp,
    Cli,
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
    fn at(offer: &Offer, position: usize) -> Self {
        let skill = &offer.snapshot.skills[position];
        let (name, description) = (skill.manifest().name.clone(), skill.manifest().description.clone());
        Self { kind: Family::Skill, id: skill.slug.to_string(), name, description, server: None }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Matches {
    pub items: Vec<Match>,
    /// False when even the best is a poor match.
    pub strong: bool,
}

pub fn search(app: &App, request: Search) -> Result<Matches> {
    let offer = request.viewer.offer(app);
    let wanted = |position: usize| {
        request.kind.is_none_or(|kind| kind == Family::Skill) && !offer.snapshot.skills[position].duplicate
    };
    let hits = app.finder.index(&offer.snapshot).search(&request.query, wanted);
    let items = hits.iter().take(request.limit.unwrap_or(DEFAULT_LIMIT)).map(|hit| Match::at(&offer, hit.position));
    Ok(Matches { items: items.collect(), strong: hits.first().is_some_and(|hit| hit.strong) })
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
    let index = app.finder.index(&offer.snapshot);
    let positions = offer.matches(&index, &request.message);
    let catalog = offer.opening().map(|(_, message)| message.source.entries).unwrap_or_default();
    let mut unlisted = Vec::new();
    let suggestion = |position: usize| {
        let found = Match::at(&offer, position);
        let listed = catalog.iter().any(|line| line.name == found.id);
        unlisted.extend((!listed).then(|| offer.entry(&offer.snapshot.skills[position])));
        Suggestion { found, words: index.explain(&request.message, position), listed }
    };
    let items = positions.into_iter().map(suggestion).collect();
    Ok(Suggestions { items, tokens: listing::suggestions(&unlisted).map_or(0, |m| tokens::estimate(&m.text)) })
}
