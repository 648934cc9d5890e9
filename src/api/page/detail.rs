//! One skill in detail.

use schemars::JsonSchema;
use serde::Serialize;

use super::filter::Place;
use crate::api::skills::{self, ReadSkill, SkillText};
use crate::app::App;
use crate::app::install::installed::Installed;
use crate::app::offer::Offer;
use crate::catalog::message::Line;
use crate::catalog::tokens;
use crate::error::Result;
use crate::skills::skill::Skill;
use crate::sources::stage::Origin;

/// How a new conversation's model meets a skill, or why it does not.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sight {
    Listed,
    Shortened,
    Named,
    Searchable,
    Off,
    Unlinked,
    UserOnly,
    Duplicate,
}

fn sight(offer: &Offer, skill: &Skill, in_full: &Line) -> Sight {
    if skill.duplicate {
        Sight::Duplicate
    } else if !skill.linked {
        Sight::Unlinked
    } else if !skill.manifest().model_invocable {
        Sight::UserOnly
    } else if !offer.selection.chooses(skill) {
        Sight::Off
    } else {
        match offer.line_of(skill) {
            Some(line) if line == *in_full => Sight::Listed,
            Some(line) if line.description.is_empty() => Sight::Named,
            Some(_) => Sight::Shortened,
            None => Sight::Searchable,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillDetail {
    pub skill: SkillText,
    pub place: Place,
    /// Where it was installed from.
    pub origin: Option<Origin>,
    pub sight: Sight,
    /// What its full line in the catalog costs on every request.
    pub listing_tokens: usize,
    /// What loading it costs.
    pub body_tokens: usize,
}

pub fn detail(app: &App, request: ReadSkill) -> Result<SkillDetail> {
    let offer = request.viewer.offer(app);
    let text = skills::read(app, request)?.skill;
    let skill = app.skill(&offer.snapshot, &text.row.slug)?;
    let line = Line::full(&offer.entry(&skill));
    // A damaged record is reported elsewhere, and must not hide the skill.
    let installed = Installed::all(&app.layout.store).unwrap_or_default();
    Ok(SkillDetail {
        place: Place::of(&skill),
        origin: installed.into_iter().find(|known| *known.row.slug == *skill.key).map(|known| known.origin),
        sight: sight(&offer, &skill, &line),
        listing_tokens: line.cost(),
        body_tokens: tokens::estimate(&text.content),
        skill: text,
    })
}
