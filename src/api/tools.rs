//! The agent's tools. The doc comments on their arguments are what the model reads, on every request.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::operation::{Access, Operation};
use super::search::Family;
use crate::INDEX_SKILL;
use crate::app::App;
use crate::app::offer::Offer;
use crate::app::selection::Chooser;
use crate::catalog::text;
use crate::error::{Error, Result};
use crate::skills::manifest;
use crate::skills::skill::{Group, Level, Skill};

const DEFAULT_HITS: usize = 8;
const MOST_HITS: usize = 50;
const HIT_DESCRIPTION_TOKENS: usize = 70;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Internal, "skill", load),
        Operation::new(Access::Internal, "skill_query", query),
        Operation::new(Access::Internal, "skill_select", select),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct ToolDefinition {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

pub fn definitions() -> Vec<ToolDefinition> {
    vec![
        define::<Load>("skill", "Load a skill's full instructions. Call it before acting on a task that matches one."),
        define::<Query>("skill_query", "Search all installed skills, listed or not. Best match first."),
        define::<Select>("skill_select", "Enable or disable a skill for this conversation."),
    ]
}

fn define<Arguments: JsonSchema>(name: &'static str, description: &'static str) -> ToolDefinition {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut parameters = settings.into_generator().into_root_schema_for::<Arguments>().to_value();
    let is_noise = |key: &str| matches!(key, "$schema" | "title" | "format" | "minimum" | "default");
    if let Some(schema) = parameters.as_object_mut() {
        schema.retain(|key, _| !is_noise(key));
    }
    let properties = parameters["properties"].as_object_mut().into_iter().flat_map(|all| all.values_mut());
    for property in properties.filter_map(Value::as_object_mut) {
        property.retain(|key, _| !is_noise(key));
        // An optional argument is left out, not null.
        if let Some(Value::Array(types)) = property.get("type") {
            property["type"] = types[0].clone();
        }
        if let Some(Value::Array(choices)) = property.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
    }
    ToolDefinition { name, description, parameters }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "{Arguments}Call")]
pub struct Call<Arguments> {
    pub session_id: String,
    pub cwd: Option<String>,
    pub args: Arguments,
}

impl<Arguments> Call<Arguments> {
    pub fn offer(&self, app: &App) -> Offer {
        app.offer(&self.session_id, self.cwd.as_deref())
    }

    /// The model may have written the skill a moment ago, so a miss is checked against the disk.
    fn find(&self, app: &App, name: &str) -> Result<(Offer, Skill)> {
        let look = || {
            let offer = self.offer(app);
            let skill = offer.snapshot.find(name.trim().trim_start_matches('/')).cloned();
            skill.map(|skill| (offer, skill))
        };
        let look_again = || {
            app.library.suspect_everything();
            look()
        };
        let (offer, skill) = look().or_else(look_again).ok_or_else(|| unknown(app, &self.offer(app), name))?;
        let slug = &skill.slug;
        if !skill.manifest().model_invocable {
            return Err(Error::conflict(
                "manual-only",
                format!("skill \"{slug}\" is not available for model invocation"),
            ));
        }
        Ok((offer, skill))
    }
}

fn unknown(app: &App, offer: &Offer, name: &str) -> Error {
    let skills = &offer.snapshot.skills;
    let hits = app.finder.index(&offer.snapshot).search(name, |position| skills[position].is_findable());
    let close: Vec<&str> =
        hits.iter().filter(|hit| hit.strong).take(3).map(|hit| &*skills[hit.position].slug).collect();
    let hint = if close.is_empty() { String::new() } else { format!(" Closest: {}.", close.join(", ")) };
    Error::not_found("unknown-skill", format!("skill {name:?} is unknown.{hint} Search with skill_query."))
}

fn unlinked(skill: &Skill) -> Error {
    let message = format!(
        "skill \"{}\" is not enabled in this conversation: it is unlinked. Only the user can link it, in Settings > \
         Tool manager.",
        skill.slug
    );
    Error::conflict("unlinked", message)
}

#[derive(Deserialize, JsonSchema)]
pub struct Load {
    /// Its exact name.
    pub name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Loaded {
    pub name: String,
    /// Absent when another plugin provides the skill, and has to be asked.
    pub content: Option<String>,
    pub folder: Option<PathBuf>,
}

impl Loaded {
    pub fn read(app: &App, skill: &Skill) -> Result<Self> {
        let loaded = if skill.group == Group::Provided {
            Self { name: skill.manifest().name.clone(), content: None, folder: None }
        } else {
            let content = text::contain(&manifest::read_body(&skill.found.file())?);
            Self { name: skill.slug.to_string(), content: Some(content), folder: Some(skill.found.folder().to_owned()) }
        };
        app.count_load(skill);
        Ok(loaded)
    }
}

pub fn load(app: &App, call: Call<Load>) -> Result<Loaded> {
    if call.args.name == INDEX_SKILL {
        return Ok(Loaded { name: INDEX_SKILL.to_owned(), content: Some(call.offer(app).index_text()), folder: None });
    }
    let (offer, skill) = call.find(app, &call.args.name)?;
    // A copy is on or off with the skill that is offered in its place.
    let winner = skill.shadowed_by.as_ref().filter(|_| skill.duplicate).and_then(|slug| offer.snapshot.get(slug));
    let skill = winner.unwrap_or(&skill);
    if !skill.linked {
        return Err(unlinked(skill));
    }
    if !offer.selection.chooses(skill) {
        let slug = &skill.slug;
        let message = format!(
            "skill \"{slug}\" is not enabled in this conversation. Enable it with \
             skill_select({{\"slug\": \"{slug}\", \"selected\": true}}), then load it."
        );
        return Err(Error::conflict("not-enabled", message));
    }
    Loaded::read(app, skill)
}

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
    pub slug: Arc<str>,
    pub name: String,
    pub description: String,
    pub group: Group,
    pub level: Level,
    pub linked: bool,
    pub selected: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct QueryAnswer {
    pub workspace: Option<PathBuf>,
    pub total: usize,
    pub skills: Vec<SkillHit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

pub fn query(app: &App, call: Call<Query>) -> Result<QueryAnswer> {
    let (offer, args) = (call.offer(app), &call.args);
    let skills = &offer.snapshot.skills;
    let wanted = |position: usize| {
        let skill = &skills[position];
        skill.is_findable()
            && args.group.is_none_or(|group| group == skill.group)
            && args.kind.is_none_or(|kind| kind == Family::Skill)
    };
    let (positions, is_strong): (Vec<usize>, bool) = match args.query.as_deref().filter(|q| !q.trim().is_empty()) {
        None => ((0..skills.len()).filter(|&position| wanted(position)).collect(), true),
        Some(query) => {
            let hits = app.finder.index(&offer.snapshot).search(query, wanted);
            (hits.iter().map(|hit| hit.position).collect(), hits.first().is_some_and(|hit| hit.strong))
        }
    };
    let page = positions.iter().skip(args.offset.unwrap_or(0)).take(args.limit.unwrap_or(DEFAULT_HITS).min(MOST_HITS));
    let hit = |skill: &Skill| SkillHit {
        slug: skill.slug.clone(),
        name: skill.manifest().name.clone(),
        description: text::shortened(&skill.manifest().description, HIT_DESCRIPTION_TOKENS),
        group: skill.group,
        level: skill.level(),
        linked: skill.linked,
        selected: offer.selection.injects(skill),
    };
    Ok(QueryAnswer {
        workspace: app.project_for(&call.session_id, call.cwd.as_deref()),
        total: positions.len(),
        skills: page.map(|&position| hit(&skills[position])).collect(),
        note: (!is_strong).then_some("No good match. Try other words, or go on without one."),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Select {
    pub slug: String,
    pub selected: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Selected {
    pub slug: Arc<str>,
    pub selected: bool,
    pub applied: bool,
}

pub fn select(app: &App, call: Call<Select>) -> Result<Selected> {
    let (_, skill) = call.find(app, &call.args.slug)?;
    let selected = call.args.selected;
    if selected && !skill.linked {
        return Err(unlinked(&skill));
    }
    app.select(&call.session_id, std::slice::from_ref(&skill), Some(selected), Chooser::Model)?;
    app.nudge();
    Ok(Selected { slug: skill.slug, selected, applied: true })
}
