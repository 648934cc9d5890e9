//! Linking, adopting, giving back and deleting skills, one or many.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mode;
use crate::api::operation::{Access, Operation};
use crate::api::skills::{Slugs, Viewer};
use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::app::manage::give_back::{self, Stored};
use crate::app::manage::outcome::{Item, Outcome, Verb};
use crate::app::manage::{adopt, register, remove, switch};
use crate::error::{Error, Result};
use crate::skills::skill::{Group, Skill};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Post, "/skills/link", link),
        Operation::new(Access::Post, "/skills/unlink", unlink),
        Operation::new(Access::Post, "/skills/migrate", migrate),
        Operation::new(Access::Post, "/skills/unmigrate", unmigrate),
        Operation::new(Access::Post, "/skills/unregister", unregister),
        Operation::new(Access::Post, "/skills/delete", delete),
    ]
}

/// With `slugs`, a skill that is refused is listed in the plan and the others go ahead.
/// With only `slug` or `path`, its refusal is the answer.
#[derive(Default, Deserialize, JsonSchema)]
pub struct SkillChange {
    #[serde(flatten)]
    pub skills: Slugs,
    /// A known skill's folder or Markdown file.
    pub path: Option<String>,
    #[serde(flatten)]
    pub viewer: Viewer,
    #[serde(flatten)]
    pub mode: Mode,
}

#[derive(Serialize, JsonSchema)]
pub struct SkillChanged {
    /// Of the skill, when the request named one alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slug: Option<String>,
    /// Its state once the plan is applied. Absent when it leaves the library.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub linked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl SkillChange {
    fn run(&self, app: &App, action: &str, plan_all: impl FnOnce(&mut Draft, &[Skill])) -> Result<SkillChanged> {
        let is_single = self.skills.slugs.is_empty() && self.skills.slug.is_some() != self.path.is_some();
        let mut skills = Vec::new();
        let build = |draft: &mut Draft| {
            skills = self.resolve(draft, action)?;
            plan_all(draft, &skills);
            if is_single { draft.fail_if_refused() } else { Ok(()) }
        };
        let outcome = match action {
            "link" | "unlink" => app.change_quickly(action, self.mode.dry_run, build),
            _ => app.change(action, self.mode.dry_run, build),
        }?;
        let item = outcome.plan.items.first().filter(|_| is_single);
        let (linked, group) = item.zip(skills.first()).and_then(|(item, skill)| state_after(item, skill)).unzip();
        Ok(SkillChanged { slug: item.map(|item| item.slug.clone()), linked, group, outcome })
    }

    fn each(&self, app: &App, action: &str, plan_one: fn(&mut Draft, &Skill) -> Result<Item>) -> Result<SkillChanged> {
        self.run(app, action, |draft, skills| {
            skills.iter().for_each(|skill| draft.attempt(&skill.slug, |draft| plan_one(draft, skill)));
        })
    }

    /// Each named skill once. A registration whose folder is gone is no skill, but can still be removed.
    fn resolve(&self, draft: &mut Draft, action: &str) -> Result<Vec<Skill>> {
        let app = draft.app;
        let snapshot = self.viewer.offer(app).snapshot;
        let mut skills = Vec::new();
        if let Some(path) = self.path.as_deref().map(|path| app.env.resolve(path)) {
            let unknown = || Error::not_found("unknown-skill", "this is not the path of a known skill").at(&path);
            skills.push(app.locate(&snapshot, |snapshot| snapshot.find_path(&path)).ok_or_else(unknown)?);
        } else if self.skills.slug.is_none() && self.skills.slugs.is_empty() {
            return Err(Error::invalid("bad-request", "missing field `slug`"));
        }
        for slug in self.skills.slug.iter().chain(&self.skills.slugs) {
            match app.skill(&snapshot, slug) {
                Ok(skill) => skills.push(skill),
                Err(unknown) => draft.attempt(slug, |draft| {
                    let registry = app.library.registry.strict()?;
                    let row = registry.registered().find(|row| row.slug == *slug);
                    register::forget(draft, row.filter(|_| matches!(action, "unregister" | "delete")).ok_or(unknown)?)
                }),
            }
        }
        let mut seen = foldhash::HashSet::default();
        skills.retain(|skill| seen.insert(skill.key.clone()));
        Ok(skills)
    }
}

fn state_after(item: &Item, before: &Skill) -> Option<(bool, Group)> {
    match item.action {
        Verb::Link | Verb::SwitchOn => Some((true, before.group)),
        Verb::Unlink | Verb::SwitchOff => Some((false, before.group)),
        Verb::Adopt => Some((before.linked, Group::Stored)),
        Verb::Copy => Some((false, Group::Stored)),
        Verb::GiveBack => Some((before.linked, Group::Native)),
        Verb::Keep => Some((before.linked, before.group)),
        _ => None,
    }
}

pub fn link(app: &App, request: SkillChange) -> Result<SkillChanged> {
    request.each(app, "link", switch::link)
}

pub fn unlink(app: &App, request: SkillChange) -> Result<SkillChanged> {
    request.each(app, "unlink", switch::unlink)
}

/// Adopts native skills, and copies a project's.
pub fn migrate(app: &App, request: SkillChange) -> Result<SkillChanged> {
    request.run(app, "adopt", |draft, skills| adopt::adopt(draft, skills.to_vec()))
}

pub fn unmigrate(app: &App, request: SkillChange) -> Result<SkillChanged> {
    request.each(app, "give-back", |draft, skill| give_back::give_back(draft, &Stored::of(skill)?))
}

pub fn unregister(app: &App, request: SkillChange) -> Result<SkillChanged> {
    request.each(app, "unregister", register::unregister)
}

pub fn delete(app: &App, request: SkillChange) -> Result<SkillChanged> {
    request.each(app, "delete", remove::delete)
}
