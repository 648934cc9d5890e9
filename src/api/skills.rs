//! Listing, reading and pinning skills.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Operation};
use crate::app::App;
use crate::app::clis::{Missing, Readiness};
use crate::app::offer::Offer;
use crate::error::{Error, Result};
use crate::skills::manifest;
use crate::skills::scan::Kind;
use crate::skills::skill::{Group, Level, Skill, Source};
use crate::store::contexts::DEFAULT_ID;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/skills", list),
        Operation::new(Access::Query, "/skills/read", read),
        Operation::new(Access::Post, "/skills/pin", pin),
    ]
}

/// Whose view of the library: a workspace's, a conversation's, or neither.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Viewer {
    pub cwd: Option<String>,
    pub session_id: Option<String>,
}

impl Viewer {
    pub fn offer(&self, app: &App) -> Offer {
        app.offer(self.session_id.as_deref().unwrap_or(DEFAULT_ID), self.cwd.as_deref())
    }
}

/// One skill, several, or both.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Slugs {
    pub slug: Option<String>,
    #[serde(default)]
    pub slugs: Vec<String>,
}

impl Slugs {
    pub fn resolve(&self, app: &App, offer: &Offer) -> Result<Vec<Skill>> {
        if self.slug.is_none() && self.slugs.is_empty() {
            return Err(Error::invalid("bad-request", "missing field `slug`"));
        }
        self.slug.iter().chain(&self.slugs).map(|slug| app.skill(&offer.snapshot, slug)).collect()
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillRow {
    pub slug: Arc<str>,
    pub name: String,
    pub description: String,
    pub when_to_use: String,
    pub group: Group,
    pub linked: bool,
    pub source: Source,
    pub level: Level,
    pub kind: Kind,
    /// Its Markdown file. Empty for a provided skill.
    pub path: PathBuf,
    pub in_default: bool,
    /// Chosen in the conversation asked about, or else in the default, whether linked or not.
    pub selected: bool,
    pub pinned: bool,
    pub model_invocable: bool,
    pub user_invocable: bool,
    pub loads: u64,
    /// The slug of the namesake that wins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadowed_by: Option<Arc<str>>,
    /// What was repaired or shadowed.
    pub notes: Vec<Error>,
    /// What it requires and does not have. Empty when it is ready.
    pub missing: Vec<Missing>,
}

impl SkillRow {
    pub fn new(offer: &Offer, readiness: &Readiness, skill: &Skill) -> Self {
        let manifest = skill.manifest();
        Self {
            slug: skill.slug.clone(),
            name: manifest.name.clone(),
            description: manifest.description.clone(),
            when_to_use: manifest.when_to_use.clone().unwrap_or_default(),
            group: skill.group,
            linked: skill.linked,
            source: skill.source,
            level: skill.level(),
            kind: skill.found.kind,
            path: skill.found.file(),
            in_default: offer.selection.in_default(skill),
            selected: offer.selection.chooses(skill),
            pinned: skill.is_in(&offer.marks.pinned),
            model_invocable: manifest.model_invocable,
            user_invocable: manifest.user_invocable,
            loads: offer.loads(skill),
            shadowed_by: skill.shadowed_by.clone(),
            notes: offer.snapshot.notes(skill),
            missing: readiness.missing(skill),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct SkillList {
    pub items: Vec<SkillRow>,
    /// Files that cannot be used, the store's included.
    pub problems: Vec<Error>,
}

pub fn list(app: &App, viewer: Viewer) -> Result<SkillList> {
    let offer = viewer.offer(app);
    let readiness = app.readiness(offer.project.as_deref());
    Ok(SkillList {
        items: offer.snapshot.skills.iter().map(|skill| SkillRow::new(&offer, &readiness, skill)).collect(),
        problems: [app.problems(), offer.snapshot.problems.clone()].concat(),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct ReadSkill {
    pub path: Option<PathBuf>,
    pub slug: Option<String>,
    #[serde(flatten)]
    pub viewer: Viewer,
}

#[derive(Serialize, JsonSchema)]
pub struct SkillText {
    #[serde(flatten)]
    pub row: SkillRow,
    pub content: String,
}

#[derive(Serialize, JsonSchema)]
pub struct SkillRead {
    pub skill: SkillText,
}

pub fn read(app: &App, request: ReadSkill) -> Result<SkillRead> {
    let offer = request.viewer.offer(app);
    let skill = match (&request.path, &request.slug) {
        (Some(path), _) => app
            .locate(&offer.snapshot, |snapshot| snapshot.find_path(path))
            .ok_or_else(|| Error::not_found("unknown-skill", "this is not the path of a known skill").at(path))?,
        (None, Some(slug)) => app.skill(&offer.snapshot, slug)?,
        (None, None) => return Err(Error::invalid("bad-request", "give `path` or `slug`")),
    };
    let content =
        if skill.group == Group::Provided { String::new() } else { manifest::read_body(&skill.found.file())? };
    Ok(SkillRead {
        skill: SkillText { row: SkillRow::new(&offer, &app.readiness(offer.project.as_deref()), &skill), content },
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Pin {
    #[serde(flatten)]
    pub skills: Slugs,
    pub pinned: bool,
    #[serde(flatten)]
    pub viewer: Viewer,
}

#[derive(Serialize, JsonSchema)]
pub struct Pinned {
    pub slugs: Vec<Arc<str>>,
    pub pinned: bool,
}

pub fn pin(app: &App, request: Pin) -> Result<Pinned> {
    let skills = request.skills.resolve(app, &request.viewer.offer(app))?;
    app.library.marks.update(&app.lock()?, |marks| {
        skills.iter().for_each(|skill| skill.set_in(&mut marks.pinned, request.pinned));
        Ok(())
    })?;
    Ok(Pinned { slugs: skills.into_iter().map(|skill| skill.slug).collect(), pinned: request.pinned })
}
