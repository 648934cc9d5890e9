//! Verifying and repairing links.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mode;
use crate::api::operation::{Access, Nothing, Operation};
use crate::api::skills::{Slugs, Viewer};
use crate::app::App;
use crate::app::manage::audit::{self, LinkReport, LinkState};
use crate::app::manage::outcome::Outcome;
use crate::error::Result;
use crate::skills::skill::{Group, Skill};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/skills/links", list),
        Operation::new(Access::Post, "/skills/verify", verify),
        Operation::new(Access::Post, "/skills/repair", repair),
        Operation::new(Access::Post, "/skills/delete-link", delete_link),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct LinkList {
    /// How many of our links are in order.
    pub sound: usize,
    /// All the others.
    pub items: Vec<LinkReport>,
}

pub fn list(app: &App, _: Nothing) -> Result<LinkList> {
    let (sound, items): (Vec<_>, _) = audit::audit(&app.layout)?.into_iter().partition(|l| l.state == LinkState::Ok);
    Ok(LinkList { sound: sound.len(), items })
}

#[derive(Deserialize, JsonSchema)]
pub struct Verify {
    pub slug: String,
    #[serde(flatten)]
    pub viewer: Viewer,
}

#[derive(Serialize, JsonSchema)]
pub struct Verified {
    pub slug: String,
    pub linked: bool,
    pub group: Group,
    pub links: Vec<LinkReport>,
}

pub fn verify(app: &App, request: Verify) -> Result<Verified> {
    let find = || app.skill(&request.viewer.offer(app).snapshot, &request.slug);
    let Skill { found, links, .. } = find()?;
    app.library.suspect(links.into_iter().chain([found.file()]));
    let skill = find()?;
    let links = audit::audit_skill(app, &skill)?;
    Ok(Verified { slug: skill.slug.to_string(), linked: skill.linked, group: skill.group, links })
}

/// Without a slug, every link of ours.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Repair {
    #[serde(flatten)]
    pub skills: Slugs,
    #[serde(flatten)]
    pub mode: Mode,
}

pub fn repair(app: &App, Repair { skills, mode }: Repair) -> Result<Outcome> {
    app.change("repair", mode.dry_run, |draft| {
        let snapshot = draft.snapshot();
        let ids = |slug| snapshot.get(slug).into_iter().flat_map(Skill::ids).chain([slug]);
        let named: foldhash::HashSet<&str> =
            skills.slug.iter().chain(&skills.slugs).flat_map(|slug| ids(slug)).collect();
        audit::repair(draft, &[], |link| named.is_empty() || named.contains(&*link.slug))
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct DeleteLink {
    pub path: String,
    #[serde(flatten)]
    pub mode: Mode,
}

#[derive(Serialize, JsonSchema)]
pub struct LinkDeleted {
    pub path: PathBuf,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn delete_link(app: &App, request: DeleteLink) -> Result<LinkDeleted> {
    let path = app.env.resolve(&request.path);
    let outcome = app.change_one("delete-link", request.mode.dry_run, |draft| audit::delete_link(draft, &path))?;
    Ok(LinkDeleted { path, outcome })
}
