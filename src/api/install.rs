//! Installing, updating and creating skills.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manage::Mode;
use super::operation::{Access, Nothing, Operation};
use super::skills::Slugs;
use crate::app::App;
use crate::app::install::add::{self, Installer, Known};
use crate::app::install::candidates::{Candidate, Candidates};
use crate::app::install::create;
use crate::app::install::installed::Installed;
use crate::app::install::update::{self, Side, SkillUpdate, Updater};
use crate::app::manage::outcome::Outcome;
use crate::error::{Error, Result};
use crate::sources::address::Address;
use crate::sources::stage::{self, Kind, Origin, Staged};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Upload, "/sources/preview", preview),
        Operation::new(Access::Upload, "/skills/install", install),
        Operation::new(Access::Get, "/skills/sources", sources),
        Operation::new(Access::Upload, "/skills/update", update),
        Operation::new(Access::Post, "/skills/create", create),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct SourceChoice {
    /// A git URL, `owner/repo`, a repository's web page, a folder, an archive or a Markdown file.
    pub source: Option<String>,
    pub upload: Option<Upload>,
    /// A branch, a tag or a commit.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The subfolder to look in.
    pub folder: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    /// The file's name.
    pub name: String,
    pub base64: String,
}

impl SourceChoice {
    fn is_given(&self) -> bool {
        self.source.is_some() || self.upload.is_some()
    }

    fn stage(&self, app: &App) -> Result<Staged> {
        let reference = self.reference.as_deref().map(str::trim).filter(|reference| !reference.is_empty());
        let staged = match (&self.source, &self.upload) {
            (Some(source), None) => {
                let address = Address::parse(&app.env, source, reference)?;
                app.report_fetched(0, 1);
                let staged = app.stage(&address);
                app.report_fetched(1, 1);
                staged?
            }
            (None, Some(Upload { name, base64 })) => {
                let bytes = base64::engine::general_purpose::STANDARD.decode(base64);
                Staged::upload(
                    name,
                    &bytes.map_err(|error| Error::invalid("bad-request", format!("upload: {error}")))?,
                )?
            }
            _ => return Err(Error::invalid("bad-request", "give either `source` or `upload`")),
        };
        staged.narrowed(self.folder.as_deref().unwrap_or_default().trim())
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SourceSkill {
    /// Within the source. `skills` of an install takes it.
    pub folder: String,
    pub name: String,
    pub description: String,
    /// The library's skill that came from here, or has the same text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_as: Option<String>,
    pub notes: Vec<Error>,
}

#[derive(Serialize, JsonSchema)]
pub struct SourcePreview {
    pub origin: Origin,
    pub items: Vec<SourceSkill>,
    /// Skills that cannot be read.
    pub problems: Vec<Error>,
}

pub fn preview(app: &App, source: SourceChoice) -> Result<SourcePreview> {
    let staged = source.stage(app)?;
    let (Candidates { items, problems }, known) = (Candidates::of(&staged)?, Known::new(app)?);
    let row = |candidate: Candidate| SourceSkill {
        known_as: known.slug_of(&staged.origin, &candidate).cloned(),
        folder: candidate.folder,
        name: candidate.manifest.name,
        description: candidate.manifest.description,
        notes: candidate.manifest.notes,
    };
    Ok(SourcePreview { items: items.into_iter().map(row).collect(), problems, origin: staged.origin.clone() })
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct Install {
    #[serde(flatten)]
    pub source: SourceChoice,
    /// Folders or names. A source with one skill needs neither this nor `all`.
    #[serde(default)]
    pub skills: Vec<String>,
    #[serde(default)]
    pub all: bool,
    /// For a single skill, in place of its name.
    pub slug: Option<String>,
    /// The commit that was previewed. If the source has moved on, nothing is installed.
    pub commit: Option<String>,
    #[serde(flatten)]
    pub mode: Mode,
}

#[derive(Serialize, JsonSchema)]
pub struct Installation {
    pub origin: Origin,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn install(app: &App, request: Install) -> Result<Installation> {
    let slug = request.slug.as_deref().map(add::check_slug).transpose()?;
    let staged = request.source.stage(app)?;
    expect_commit(&staged, request.commit.as_ref())?;
    let candidates = Candidates::of(&staged)?;
    let (chosen, unreadable) = if request.all {
        (candidates.items, candidates.problems)
    } else {
        (candidates.choose(&request.skills)?, Vec::new())
    };
    if slug.is_some() && chosen.len() > 1 {
        return Err(Error::invalid("bad-request", "a slug can be given to one skill only"));
    }
    let scratch = stage::scratch_folder()?;
    let outcome = app.change("install", request.mode.dry_run, |draft| {
        Installer { staged: &staged, scratch: scratch.path(), slug }.install(draft, &chosen)?;
        if chosen.len() == 1 {
            draft.fail_if_refused()?;
        }
        unreadable.into_iter().for_each(|problem| draft.attempt("", |_| Err(problem)));
        Ok(())
    })?;
    Ok(Installation { origin: staged.origin, outcome })
}

fn expect_commit(staged: &Staged, previewed: Option<&String>) -> Result<()> {
    if previewed.is_some() && previewed != staged.origin.commit.as_ref() {
        return Err(Error::conflict("source-changed", "the source has changed since the preview; look at it again"));
    }
    Ok(())
}

#[derive(Serialize, JsonSchema)]
pub struct InstalledSkill {
    pub slug: String,
    pub origin: Origin,
}

#[derive(Serialize, JsonSchema)]
pub struct InstalledSkills {
    pub items: Vec<InstalledSkill>,
}

pub fn sources(app: &App, _: Nothing) -> Result<InstalledSkills> {
    let row = |Installed { row, origin }| InstalledSkill { slug: row.slug, origin };
    Ok(InstalledSkills { items: Installed::all(&app.layout.store)?.into_iter().map(row).collect() })
}

/// Without a slug, every skill that has a source to ask. A dry run is the check for updates.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Update {
    #[serde(flatten)]
    pub skills: Slugs,
    /// For one skill, in place of the source that it came from.
    #[serde(flatten)]
    pub source: SourceChoice,
    pub keep: Option<Side>,
    /// By slug, the commit that a dry run showed. A skill whose source has moved on is refused.
    #[serde(default)]
    pub commits: BTreeMap<String, String>,
    #[serde(flatten)]
    pub mode: Mode,
}

#[derive(Serialize, JsonSchema)]
pub struct Updated {
    /// A skill whose source cannot be read is among the plan's refusals instead.
    pub items: Vec<SkillUpdate>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Update {
    fn chosen(&self, app: &App) -> Result<Vec<Installed>> {
        let mut installed = Installed::all(&app.layout.store)?;
        let snapshot = app.snapshot(None);
        let mut keys = Vec::new();
        for slug in self.skills.slug.iter().chain(&self.skills.slugs) {
            let key = app.skill(&snapshot, slug)?.key;
            if !installed.iter().any(|skill| *skill.row.slug == *key) {
                return Err(Error::conflict("no-source", format!("{slug} was not installed from a source")));
            }
            keys.push(key);
        }
        installed.retain(|skill| match keys.is_empty() {
            true => skill.origin.kind != Kind::Upload,
            false => keys.iter().any(|key| **key == *skill.row.slug),
        });
        if (self.source.is_given() || self.source.reference.is_some()) && keys.len() != 1 {
            return Err(Error::invalid("bad-request", "name the one skill that is to come from another source or ref"));
        }
        Ok(installed)
    }
}

pub fn update(app: &App, request: Update) -> Result<Updated> {
    let skills = request.chosen(app)?;
    let sources = if request.source.is_given() {
        vec![request.source.stage(app).map(Arc::new)]
    } else {
        update::fetch_sources(app, &skills, request.source.reference.as_deref())?
    };
    let (scratch, mut items) = (stage::scratch_folder()?, Vec::new());
    let outcome = app.change("update", request.mode.dry_run, |draft| {
        for (skill, staged) in skills.iter().zip(&sources) {
            draft.attempt(&skill.row.slug, |draft| {
                let staged = staged.as_ref().map_err(Error::clone)?;
                expect_commit(staged, request.commits.get(&skill.row.slug))?;
                let (item, update) =
                    Updater { skill, staged, keep: request.keep, scratch: scratch.path() }.update(draft)?;
                items.push(update);
                Ok(item)
            });
        }
        if request.skills.slug.is_some() && skills.len() == 1 { draft.fail_if_refused() } else { Ok(()) }
    })?;
    Ok(Updated { items, outcome })
}

#[derive(Deserialize, JsonSchema)]
pub struct CreateSkill {
    pub name: String,
    /// When the model should use it.
    pub description: String,
    /// Its instructions, in Markdown.
    pub body: Option<String>,
    #[serde(flatten)]
    pub mode: Mode,
}

pub fn create(app: &App, CreateSkill { name, description, body, mode }: CreateSkill) -> Result<Outcome> {
    let scratch = stage::scratch_folder()?;
    app.change_one("create", mode.dry_run, |draft| {
        create::create(draft, &name, &description, body.as_deref(), scratch.path())
    })
}
