//! Why the model does not see one skill.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Finding, Remedy, Severity, library, tools};
use crate::app::App;
use crate::app::manage::discover;
use crate::app::manage::remove::Note;
use crate::app::offer::Offer;
use crate::catalog::message::Line;
use crate::error::Error;
use crate::skills::skill::Skill;
use crate::skills::slug;
use crate::store::contexts::DEFAULT_ID;

/// How much alike two slugs must be for one to pass as a slip for the other.
const LIKENESS: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// In the model's catalog.
    Listed,
    /// The model may load it, and finds it by searching or through a suggestion.
    Searchable,
    /// The model cannot load it.
    Blocked,
    /// The library has no usable skill of this name.
    Absent,
}

pub struct Diagnosis {
    pub slug: String,
    pub reach: Reach,
    pub findings: Vec<Finding>,
}

pub fn examine(app: &App, offer: &Offer, session: &str, name: &str) -> Diagnosis {
    let is_its_folder = |skill: &&Skill| skill.found.entry.file_name().is_some_and(|folder| folder == name);
    let snapshot = &offer.snapshot;
    let skill = snapshot.find_in_any_case(name).or_else(|| snapshot.skills.iter().find(is_its_folder));
    let slug = skill.map_or_else(|| slug::from_name(name), |skill| skill.slug.to_string());

    let mut findings = library::faults(app, offer);
    findings.retain(|finding| {
        let is_in_path = finding.problem.path.as_deref().is_some_and(|path| names(path, &slug));
        finding.slug.as_ref() == Some(&slug) || is_in_path || finding.remedy == Remedy::MendRecord
    });
    let Some(skill) = skill else {
        if findings.iter().all(|finding| finding.remedy == Remedy::MendRecord) {
            findings.push(whereabouts(app, offer, &slug));
        }
        return Diagnosis { slug, reach: Reach::Absent, findings };
    };

    let line = offer.line_of(skill);
    let reach = match offer.allows(skill) {
        true if line.is_some() => Reach::Listed,
        true => Reach::Searchable,
        false => Reach::Blocked,
    };
    findings.extend(library::switched_off(offer));
    findings.extend(library::stopped_parts(app));
    findings.extend(obstacles(offer, skill, session, line.as_ref()));
    findings.extend(tools::requirements(&app.readiness(offer.project.as_deref()), skill));
    findings.extend(library::notes(offer, skill));
    let namesakes = snapshot.skills.iter().filter(|other| other.shadowed_by.as_ref() == Some(&skill.slug));
    findings.extend(namesakes.flat_map(|other| library::notes(offer, other)));
    Diagnosis { slug, reach, findings }
}

/// Whether `path` is the folder or the file of a skill with this slug.
fn names(path: &Path, wanted: &str) -> bool {
    let entry = discover::entry_of(path);
    [entry.file_name(), entry.file_stem()]
        .iter()
        .flatten()
        .any(|name| slug::from_name(&name.to_string_lossy()) == wanted)
}

fn obstacles(offer: &Offer, skill: &Skill, session: &str, line: Option<&Line>) -> Vec<Finding> {
    let slug = || skill.slug.to_string();
    let mut findings = Vec::new();
    let mut add = |severity, problem, remedy| findings.push(Finding::new(severity, problem, remedy).about(&skill.slug));
    if !skill.manifest().model_invocable {
        let problem = Error::conflict("model-forbidden", "its frontmatter keeps it from the model");
        add(Severity::Error, problem.at(skill.found.file()), Remedy::AllowModel);
    }
    if !skill.linked {
        add(Severity::Error, Error::conflict("unlinked", "it is switched off everywhere"), Remedy::Link(slug()));
    }
    if !offer.selection.chooses(skill) {
        let (problem, session) = if offer.selection.is_changed(skill) {
            (Error::conflict("deselected", "it is turned off in this conversation"), session)
        } else {
            (Error::conflict("not-in-default", "it is not among the skills that conversations start with"), DEFAULT_ID)
        };
        add(Severity::Error, problem, Remedy::Select { slug: slug(), session: session.to_owned() });
    }
    if offer.allows(skill) && line.is_none_or(|line| line.description.is_empty()) {
        let wanting = if line.is_some() { "describe" } else { "list" };
        let message = format!("the catalog's budget of {} tokens has no room to {wanting} it", offer.budget());
        add(Severity::Note, Error::conflict("over-budget", message), Remedy::Pin(slug()));
    }
    findings
}

/// Where a skill that the library lacks may be.
fn whereabouts(app: &App, offer: &Offer, wanted: &str) -> Finding {
    let absent = |problem, remedy| Finding::new(Severity::Error, problem, remedy);
    if let Some(item) = app.journal().trash().unwrap_or_default().iter().find(|item| Note::of(item).slug == wanted) {
        return absent(Error::not_found("in-trash", "it is in the trash"), Remedy::Restore(item.id.clone()));
    }
    for (agent, folder) in discover::agent_folders(&app.env) {
        let skills = discover::scan_folder(&folder).map(|scan| scan.skills).unwrap_or_default();
        if let Some(found) = skills.iter().find(|found| slug::from_name(&found.manifest.name) == wanted) {
            let problem =
                Error::not_found("other-agents", format!("{agent} has it, in a folder that DSH does not read"));
            return absent(problem.at(&found.entry), Remedy::Register(found.entry.clone()));
        }
    }
    let folder = app.layout.user_skills().join(wanted);
    if folder.is_dir() {
        let problem = Error::not_found("no-skill-file", "the folder has no file named exactly SKILL.md");
        return absent(problem.at(folder), Remedy::EditFile);
    }
    let scored =
        offer.snapshot.skills.iter().map(|s| (strsim::normalized_damerau_levenshtein(wanted, &s.slug), &s.slug));
    let nearest = scored.filter(|(likeness, _)| *likeness >= LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0));
    let guess = nearest.map(|(_, slug)| format!(" Did you mean {slug}?")).unwrap_or_default();
    let message = format!("no skill has this name here. A project's skills count only inside that project.{guess}");
    absent(Error::not_found("unknown-skill", message), Remedy::Search(wanted.to_owned()))
}
