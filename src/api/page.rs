//! What only the page asks for: a window on the filtered list of skills, and one skill in detail.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Nothing, Operation};
use super::skills::{self, ReadSkill, SkillRow, SkillText, Viewer};
use crate::app::App;
use crate::app::clis::Readiness;
use crate::app::install::installed::Installed;
use crate::app::offer::Offer;
use crate::catalog::message::Line;
use crate::catalog::tokens;
use crate::error::{Error, Result};
use crate::skills::skill::{Group, Level, Skill};
use crate::sources::stage::Origin;

/// How many poor matches stand in when a query has no good one.
const NEAR_MISSES: usize = 10;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Query, "/page/skills", window),
        Operation::new(Access::Query, "/page/slugs", slugs),
        Operation::new(Access::Query, "/page/skill", detail),
        Operation::new(Access::Get, "/page/home", home),
    ]
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SkillHome")]
pub enum Place {
    Workspace,
    Native,
    Stored,
    Registered,
    Provided,
}

impl Place {
    fn of(skill: &Skill) -> Self {
        match skill.group {
            Group::Native if skill.level() == Level::Project => Self::Workspace,
            Group::Native => Self::Native,
            Group::Stored => Self::Stored,
            Group::Registered => Self::Registered,
            Group::Provided => Self::Provided,
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SkillCondition")]
pub enum Condition {
    Linked,
    Unlinked,
    /// Injected in the conversation asked about, or else by default.
    On,
    /// Linked, but not injected.
    Off,
    /// In the default, whether linked or not.
    Default,
    Pinned,
    /// It requires something that is missing.
    Unready,
    Used,
    Unused,
    /// The conversation differs from the default.
    Changed,
}

impl Condition {
    fn holds(self, offer: &Offer, readiness: &Readiness, skill: &Skill) -> bool {
        match self {
            Self::Linked => skill.linked,
            Self::Unlinked => !skill.linked,
            Self::On => offer.selection.injects(skill),
            Self::Off => skill.linked && !offer.selection.chooses(skill),
            Self::Default => offer.selection.in_default(skill),
            Self::Pinned => skill.is_in(&offer.marks.pinned),
            Self::Unready => !readiness.missing(skill).is_empty(),
            Self::Used => offer.loads(skill) > 0,
            Self::Unused => offer.loads(skill) == 0,
            Self::Changed => skill.linked && offer.selection.chooses(skill) != offer.selection.in_default(skill),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SkillFilter {
    #[serde(default)]
    pub query: String,
    pub place: Option<Place>,
    pub state: Option<Condition>,
    /// Only skills with something to look at.
    #[serde(default)]
    pub troubled: bool,
    #[serde(flatten)]
    pub viewer: Viewer,
}

impl SkillFilter {
    /// In slug order, or best first for a query.
    fn apply<'a>(&self, app: &App, offer: &'a Offer) -> Vec<&'a Skill> {
        let readiness = app.readiness(offer.project.as_deref());
        let admits = |skill: &Skill| {
            self.place.is_none_or(|place| place == Place::of(skill))
                && self.state.is_none_or(|state| state.holds(offer, &readiness, skill))
                && (!self.troubled || is_troubled(offer, skill))
        };
        match self.query.trim() {
            "" => offer.snapshot.skills.iter().filter(|skill| admits(skill)).collect(),
            query => matches(app, offer, query, admits),
        }
    }
}

fn is_troubled(offer: &Offer, skill: &Skill) -> bool {
    !offer.snapshot.notes(skill).is_empty()
}

/// Names that hold the query come first, because someone who is still typing has no whole word to rank by.
fn matches<'a>(app: &App, offer: &'a Offer, query: &str, admits: impl Fn(&Skill) -> bool) -> Vec<&'a Skill> {
    let skills = &offer.snapshot.skills;
    let hits =
        app.finder.index(offer).search(query, 0..skills.len(), usize::MAX, |position| admits(&skills[position])).hits;
    let good = hits.iter().rposition(|hit| hit.strong).map_or(0, |last| last + 1);
    let mut ranks = vec![usize::MAX; skills.len()];
    for (rank, hit) in hits.iter().enumerate() {
        ranks[hit.position] = rank;
    }
    let query = query.to_lowercase();
    let as_slug = query.replace(' ', "-");
    let tier = |skill: &Skill, rank: usize| {
        let holds = |text: &str| text.to_lowercase().contains(&query);
        let tests: [&dyn Fn() -> bool; 5] = [
            &|| *skill.slug == as_slug,
            &|| skill.slug.starts_with(&as_slug),
            &|| skill.slug.contains(&as_slug) || holds(&skill.manifest().name),
            &|| rank < good,
            &|| holds(&skill.manifest().description),
        ];
        tests.iter().position(|test| test())
    };
    let mut found: Vec<_> = (skills.iter().zip(ranks).filter(|(skill, _)| admits(skill)))
        .filter_map(|(skill, rank)| Some(((tier(skill, rank)?, rank), skill)))
        .collect();
    if found.is_empty() {
        return hits.iter().take(NEAR_MISSES).map(|hit| &skills[hit.position]).collect();
    }
    found.sort_by_key(|(order, _)| *order);
    found.into_iter().map(|(_, skill)| skill).collect()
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

/// How a new conversation's model meets a skill, or why it does not.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sight {
    Listed,
    Shortened,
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
        let catalog = offer.opening().map(|(_, message)| message.source.entries).unwrap_or_default();
        match catalog.iter().find(|line| line.name == in_full.name) {
            Some(line) if line == in_full => Sight::Listed,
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

#[derive(Serialize, JsonSchema)]
pub struct HomeFolder {
    pub path: PathBuf,
}

/// So that the page can write it as `~`.
pub fn home(app: &App, _: Nothing) -> Result<HomeFolder> {
    Ok(HomeFolder { path: app.env.home.clone() })
}

#[cfg(test)]
mod tests;
