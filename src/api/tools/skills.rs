//! `skill` and `skill_select`, and the gate before both.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Call;
use crate::INDEX_SKILL;
use crate::app::App;
use crate::app::offer::Offer;
use crate::app::selection::{Chooser, users_to_change};
use crate::app::tool_selection::select_call;
use crate::catalog::{body, text};
use crate::error::{Error, Result};
use crate::skills::manifest;
use crate::skills::skill::{Group, Skill};

impl<Arguments> Call<Arguments> {
    /// The model may have written the skill a moment ago, so a miss is checked against the disk.
    fn find(&self, app: &App, name: &str) -> Result<(Offer, Skill)> {
        let look = || {
            let offer = self.offer(app);
            let skill = app.skill_called(&offer.snapshot, name.trim().trim_start_matches('/'));
            let skill = skill.map(|skill| offer.snapshot.in_place_of(skill).clone());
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
        "skill \"{}\" is not enabled in this conversation: the user turned it off everywhere. Only they can turn it \
         on, in Settings > Tool manager.",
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
    /// `arguments` are what the user typed after `/name`.
    pub fn read(app: &App, offer: &Offer, skill: &Skill, arguments: Option<&str>) -> Result<Self> {
        if skill.group == Group::Provided {
            return Ok(Self { name: skill.manifest().name.clone(), content: None, folder: None });
        }
        let (written, folder) = (manifest::read_body(&skill.found.file())?, skill.found.folder());
        let content = needs(app, offer, skill) + &body::fill(&written, folder, arguments);
        Ok(Self { name: skill.slug.to_string(), content: Some(content), folder: Some(folder.to_owned()) })
    }
}

/// What to know before following a skill: what it lacks, and which servers it uses.
fn needs(app: &App, offer: &Offer, skill: &Skill) -> String {
    let readiness = app.readiness(offer.project.as_deref());
    let lacks =
        readiness.missing(skill).into_iter().map(|m| format!("Not ready: {}. The user can {}.\n", m.cause, m.fix));
    let is_off = |name: &&str| offer.toolbox.server(name).is_some_and(|served| offer.is_server_off(served));
    let (off, servers): (Vec<&str>, Vec<&str>) = readiness.servers_for(skill).into_iter().partition(is_off);
    let lacks = lacks.chain(off.iter().map(|name| format!("Not ready: {}\n", users_to_change(name, false).message)));
    let select = || format!("It uses MCP servers. If their tools are not loaded: {}.\n", select_call(&servers));
    let lines: String = lacks.chain((!servers.is_empty()).then(select)).collect();
    if lines.is_empty() { lines } else { text::escape(&lines) + "\n" }
}

pub fn load(app: &App, call: Call<Load>) -> Result<Loaded> {
    if call.args.name == INDEX_SKILL {
        let content = Some(app.index_text(&call.offer(app)));
        return Ok(Loaded { name: INDEX_SKILL.to_owned(), content, folder: None });
    }
    let (offer, skill) = call.find(app, &call.args.name)?;
    if !skill.linked {
        return Err(unlinked(&skill));
    }
    if !offer.allows(&skill) {
        let slug = &skill.slug;
        let advice = if offer.is_on_request(&skill) {
            format!("Enable it with skill_select({{\"slug\": \"{slug}\"}}), then load it.")
        } else {
            format!("That is because {}", users_to_change(slug, false).message)
        };
        let message = format!("skill \"{slug}\" is not enabled in this conversation. {advice}");
        return Err(Error::conflict("not-enabled", message));
    }
    Loaded::read(app, &offer, &skill, None).inspect(|_| app.count_load(&skill))
}

#[derive(Deserialize, JsonSchema)]
pub struct Select {
    pub slug: String,
    #[serde(default = "super::yes")]
    pub selected: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Selected {
    pub slug: Arc<str>,
    pub selected: bool,
    pub applied: bool,
}

pub fn select(app: &App, call: Call<Select>) -> Result<Selected> {
    let (offer, skill) = call.find(app, &call.args.slug)?;
    let selected = call.args.selected;
    if selected && !skill.linked {
        return Err(unlinked(&skill));
    }
    if offer.selection.users_choice(&skill) == Some(!selected) {
        return Err(users_to_change(&skill.slug, !selected));
    }
    app.select(&call.session_id, std::slice::from_ref(&skill), Some(selected), Chooser::Model)?;
    app.nudge();
    Ok(Selected { slug: skill.slug, selected, applied: true })
}
