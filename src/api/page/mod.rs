//! What only the page asks for: a window on the filtered list of skills, and one skill in detail.

mod detail;
mod filter;

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::filter::{Condition, Place, SkillFilter, is_troubled};
use super::operation::{Access, Nothing, Operation};
use super::skills::SkillRow;
use crate::app::App;
use crate::error::{Error, Result};
use crate::skills::skill::Skill;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Query, "/page/skills", window),
        Operation::new(Access::Query, "/page/slugs", slugs),
        Operation::new(Access::Query, "/page/skill", detail::detail),
        Operation::new(Access::Get, "/page/home", home),
        Operation::new(Access::Get, "/page/command", command),
    ]
}

#[derive(Deserialize, JsonSchema)]
pub struct SkillWindowRequest {
    #[serde(flatten)]
    pub filter: SkillFilter,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedSkill {
    #[serde(flatten)]
    pub row: SkillRow,
    pub place: Place,
    /// This conversation treats it otherwise than a new one would.
    pub changed: bool,
    /// The model switched it on or off in this conversation.
    pub by_model: bool,
}

/// Of the whole library, whatever the filter.
#[derive(Serialize, JsonSchema)]
pub struct SkillCounts {
    pub all: usize,
    pub linked: usize,
    pub on: usize,
    pub changed: usize,
    pub troubled: usize,
    /// Files that cannot be used, which therefore have no row.
    pub unusable: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct SkillWindow {
    pub items: Vec<ListedSkill>,
    /// Where `items` start. It is less than was asked for if the list has become shorter.
    pub offset: usize,
    /// How many pass the filter.
    pub total: usize,
    pub counts: SkillCounts,
    /// What is wrong with the unusable files, when the filter is `troubled`.
    pub problems: Vec<Error>,
}

pub fn window(app: &App, SkillWindowRequest { filter, offset, limit }: SkillWindowRequest) -> Result<SkillWindow> {
    let offer = filter.viewer.offer(app);
    let passing = filter.apply(app, &offer);
    let offset = offset.min(passing.len().saturating_sub(limit));
    let readiness = app.readiness(offer.project.as_deref());
    let listed = |skill: &&Skill| ListedSkill {
        row: SkillRow::new(&offer, &readiness, skill),
        place: Place::of(skill),
        changed: offer.selection.is_changed(skill),
        by_model: offer.selection.session.as_ref().is_some_and(|session| skill.is_in(&session.by_model)),
    };
    let count = |holds: &dyn Fn(&Skill) -> bool| offer.snapshot.skills.iter().filter(|skill| holds(skill)).count();
    Ok(SkillWindow {
        items: passing[offset..].iter().take(limit).map(listed).collect(),
        offset,
        total: passing.len(),
        counts: SkillCounts {
            all: offer.snapshot.skills.len(),
            linked: count(&|skill| skill.linked),
            on: count(&|skill| offer.selection.injects(skill)),
            changed: count(&|skill| Condition::Changed.holds(&offer, &readiness, skill)),
            troubled: count(&|skill| is_troubled(&offer, skill)),
            unusable: offer.snapshot.problems.len(),
        },
        problems: if filter.troubled { offer.snapshot.problems.clone() } else { Vec::new() },
    })
}

#[derive(Serialize, JsonSchema)]
pub struct PassingSlugs {
    pub slugs: Vec<Arc<str>>,
}

/// Everything that passes the filter, for "select all".
pub fn slugs(app: &App, filter: SkillFilter) -> Result<PassingSlugs> {
    let offer = filter.viewer.offer(app);
    Ok(PassingSlugs { slugs: filter.apply(app, &offer).into_iter().map(|skill| skill.slug.clone()).collect() })
}

#[derive(Serialize, JsonSchema)]
pub struct HomeFolder {
    pub path: PathBuf,
}

/// So that the page can write it as `~`.
pub fn home(app: &App, _: Nothing) -> Result<HomeFolder> {
    Ok(HomeFolder { path: app.env.home.clone() })
}

#[derive(Serialize, JsonSchema)]
pub struct DesktopCommand {
    /// Absent outside the desktop app.
    pub path: Option<PathBuf>,
}

/// The script that runs `dsh-smc` without a Node on the PATH.
pub fn command(app: &App, _: Nothing) -> Result<DesktopCommand> {
    Ok(DesktopCommand { path: app.desktop_command() })
}

#[cfg(test)]
mod tests;
