//! `skill_query`: one ranking of skills, MCP tools and CLIs.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Call;
use crate::app::App;
use crate::app::finder::{Family, Findable};
use crate::catalog::text;
use crate::error::Result;
use crate::search::Ranking;
use crate::skills::skill::{Group, Level};

const DEFAULT_HITS: usize = 8;
const MOST_HITS: usize = 50;
/// By a hit's place in the answer. The last is for all further ones.
const DESCRIPTION_TOKENS: [usize; 4] = [44, 30, 22, 16];

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    /// The task or keywords. Omit to list.
    pub query: Option<String>,
    pub kind: Option<Family>,
    pub group: Option<Group>,
    pub limit: Option<usize>,
    pub offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct SkillHit {
    pub rank: usize,
    pub slug: Arc<str>,
    pub name: String,
    pub description: String,
    pub group: Group,
    pub level: Level,
    pub linked: bool,
    pub selected: bool,
    /// The user turned it off, so the model cannot select it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
    /// Why it cannot run yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ToolHit {
    pub rank: usize,
    /// What `mcp_select` takes.
    pub name: String,
    pub server: String,
    pub description: String,
    pub selected: bool,
    /// The user turned it off, so the model cannot select it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct CliHit {
    pub rank: usize,
    pub command: String,
    pub description: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct QueryAnswer {
    pub workspace: Option<PathBuf>,
    pub total: usize,
    pub skills: Vec<SkillHit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolHit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clis: Vec<CliHit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

pub fn query(app: &App, call: Call<Query>) -> Result<QueryAnswer> {
    let (offer, args) = (call.offer(app), &call.args);
    let wanted = |position: usize| match offer.at(position) {
        Findable::Skill(skill) => skill.is_findable() && args.group.is_none_or(|group| group == skill.group),
        _ => args.group.is_none(),
    };
    let within = offer.positions(args.kind);
    let (offset, limit) = (args.offset.unwrap_or(0), args.limit.unwrap_or(DEFAULT_HITS).min(MOST_HITS));
    let end = offset.saturating_add(limit);
    let (positions, total, is_good): (Vec<usize>, _, _) = match args.query.as_deref().filter(|q| !q.trim().is_empty()) {
        None => {
            let all = || within.clone().filter(|&position| wanted(position));
            (all().take(end).collect(), all().count(), true)
        }
        Some(query) => {
            let Ranking { hits, total, is_good } = app.finder.index(&offer).search(query, within, end, wanted);
            (hits.iter().map(|hit| hit.position).collect(), total, is_good)
        }
    };
    let note = (!is_good).then_some("No good match. Try other words, or go on without one.");
    let mut answer = QueryAnswer { workspace: offer.project.clone(), total, note, ..Default::default() };
    let (readiness, equipment) = (app.readiness(offer.project.as_deref()), LazyCell::new(|| offer.equipment()));
    for (rank, position) in (1..).zip(positions).skip(offset) {
        let found = offer.at(position);
        let place = (rank - offset - 1).min(DESCRIPTION_TOKENS.len() - 1);
        let description = text::shortened(found.description(), DESCRIPTION_TOKENS[place]);
        match found {
            Findable::Skill(skill) => answer.skills.push(SkillHit {
                rank,
                slug: skill.slug.clone(),
                name: skill.manifest().name.clone(),
                description,
                group: skill.group,
                level: skill.level(),
                linked: skill.linked,
                selected: offer.selection.injects(skill),
                off: offer.is_skill_off(skill),
                missing: readiness.missing(skill).iter().map(|m| format!("{}; {}", m.cause, m.fix)).collect(),
            }),
            Findable::Tool(tool, served) => {
                let selected = equipment.has(&tool.id);
                answer.tools.push(ToolHit {
                    rank,
                    name: tool.id.clone(),
                    server: served.name().into(),
                    description,
                    selected,
                    off: offer.is_tool_off(tool),
                });
            }
            Findable::Cli(cli) => answer.clis.push(CliHit { rank, command: cli.command.clone(), description }),
        }
    }
    Ok(answer)
}

#[derive(Serialize, JsonSchema)]
pub struct QueryText {
    pub text: String,
}

/// An answer as the model reads it: the same JSON, without what it need not know or can take for granted.
pub fn text(_: &App, mut answer: Map<String, Value>) -> Result<QueryText> {
    answer.shift_remove("workspace");
    let is_mixed = answer.values().filter_map(Value::as_array).filter(|hits| !hits.is_empty()).count() > 1;
    for hit in answer.values_mut().filter_map(Value::as_array_mut).flatten().filter_map(Value::as_object_mut) {
        let (is_skill, is_off) = (hit.contains_key("slug"), hit.contains_key("off"));
        hit.retain(|key, value| match key.as_str() {
            "group" | "level" | "linked" | "server" => false,
            // A slug stands for a skill's name, unless it cannot hold its letters.
            "name" => !is_skill || value.as_str().is_some_and(|name| !name.is_ascii()),
            "rank" => is_mixed,
            // Skills are usually selected, and tools are not.
            "selected" => !is_off && *value == Value::Bool(!is_skill),
            _ => true,
        });
    }
    Ok(QueryText { text: Value::Object(answer).to_string() })
}
