//! Search for people and programs. The model's is `skill_query`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Operation};
use super::skills::Viewer;
use crate::app::App;
pub use crate::app::finder::Family;
use crate::app::finder::Findable;
use crate::catalog::suggestions::{Sight, suggestions};
use crate::catalog::told::Told;
use crate::catalog::{Entry, plan, tokens};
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

/// What the message would add of a match.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Addition {
    /// An MCP tool, ready to call.
    Tool,
    Description,
    Name,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggestion {
    #[serde(flatten)]
    pub found: Match,
    /// The words of the message that it matched.
    pub words: Vec<String>,
    /// The model has it anyway, so it would not be repeated.
    pub listed: bool,
    pub adds: Option<Addition>,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggestions {
    pub items: Vec<Suggestion>,
    pub tokens: usize,
}

/// What a new conversation would be offered for this message.
pub fn suggest(app: &App, Suggest { message, viewer }: Suggest) -> Result<Suggestions> {
    let mut offer = viewer.offer(app);
    let ready: Vec<String> = offer.tools_to_ready(&offer.equipment(), &message).iter().map(|t| t.id.clone()).collect();
    Arc::make_mut(&mut offer.ready).extend(ready.clone());
    let (index, equipment) = (app.finder.index(&offer), offer.equipment());
    let (told, catalog) = (Told::default(), plan::plan(&offer.contents(&equipment)).lines);
    let sight = Sight::new(&told, catalog.iter().flatten());

    let mut positions = app.matches(&offer, &index, &message);
    let sent = suggestions(&sight, &offer.suggested(&equipment, &positions), ready.clone());
    let is_ready = |position: &usize| ready.iter().any(|id| id == offer.at(*position).entry().name);
    let unranked: Vec<usize> =
        offer.positions(Some(Family::Mcp)).filter(|at| is_ready(at) && !positions.contains(at)).collect();
    positions.extend(unranked);
    let suggestion = |(position, words): (&usize, Vec<String>)| {
        let (found, Entry { kind, name, .. }) = (offer.at(*position), offer.at(*position).entry());
        let id = kind.id(name);
        let line = sent.iter().flat_map(|sent| &sent.source.entries).find(|line| line.id == id);
        let line = line.map(|line| if line.description.is_empty() { Addition::Name } else { Addition::Description });
        let adds = is_ready(position).then_some(Addition::Tool).or(line);
        let listed = adds.is_none() && (sight.listed(&id).is_some() || equipment.has(&id));
        (listed || adds.is_some()).then(|| Suggestion { found: Match::new(found), words, listed, adds })
    };
    let items = positions.iter().zip(index.explain(&message, &positions)).filter_map(suggestion).collect();
    let schemas = offer.late_tokens(&equipment, |tool| ready.contains(&tool.id));
    Ok(Suggestions { items, tokens: schemas + sent.map_or(0, |sent| tokens::estimate(&sent.text)) })
}
