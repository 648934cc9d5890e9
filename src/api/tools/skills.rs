//! `skill` and `skill_select`, and the gate before both.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Call;
use crate::INDEX_SKILL;
use crate::app::App;
use crate::app::offer::Offer;
use crate::app::selection::Chooser;
use crate::catalog::text;
use crate::error::{Error, Result};
use crate::skills::manifest;
use crate::skills::skill::{Group, Skill};

impl<Arguments> Call<Arguments> {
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
    let ranking = app.finder.index(offer).search(name, 0..skills.len(), 3, |position| skills[position].is_findable());
    let close: Vec<&str> =
        ranking.hits.iter().filter(|hit| hit.strong).map(|hit| &*skills[hit.position].slug).collect();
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
    pub fn read(app: &App, project: Option<&Path>, skill: &Skill) -> Result<Self> {
        let loaded = if skill.group == Group::Provided {
            Self { name: skill.manifest().name.clone(), content: None, folder: None }
        } else {
            let content = needs(app, project, skill) + &text::contain(&manifest::read_body(&skill.found.file())?);
            Self { name: skill.slug.to_string(), content: Some(content), folder: Some(skill.found.folder().to_owned()) }
        };
        app.count_load(skill);
        Ok(loaded)
    }
}

/// What to know before following a skill: what it lacks, and which servers it uses.
fn needs(app: &App, project: Option<&Path>, skill: &Skill) -> String {
    let readiness = app.readiness(project);
    let lacks =
        readiness.missing(skill).into_iter().map(|m| format!("Not ready: {}. The user can {}.\n", m.cause, m.fix));
    let servers = readiness.servers_for(skill);
    let select = || {
        format!(
            "It uses MCP servers. If their tools are not loaded: mcp_select({}).\n",
            json!({ "names": servers, "selected": true })
        )
    };
    let lines: String = lacks.chain((!servers.is_empty()).then(select)).collect();
    if lines.is_empty() { lines } else { text::escape(&lines) + "\n" }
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
    Loaded::read(app, offer.project.as_deref(), skill)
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
