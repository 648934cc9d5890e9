//! Which skills the page's list shows, and in what order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::skills::Viewer;
use crate::app::App;
use crate::app::clis::Readiness;
use crate::app::offer::Offer;
use crate::skills::skill::{Group, Level, Skill};

/// How many poor matches stand in when a query has no good one.
const NEAR_MISSES: usize = 10;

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
    pub fn of(skill: &Skill) -> Self {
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
    pub fn holds(self, offer: &Offer, readiness: &Readiness, skill: &Skill) -> bool {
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
            Self::Changed => skill.linked && offer.selection.is_changed(skill),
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
    pub fn apply<'a>(&self, app: &App, offer: &'a Offer) -> Vec<&'a Skill> {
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

pub fn is_troubled(offer: &Offer, skill: &Skill) -> bool {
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
