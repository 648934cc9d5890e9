//! What is wrong with the store, the links and the skills' files.

use foldhash::HashSet;

use super::{Finding, Remedy, Severity, tools};
use crate::app::App;
use crate::app::manage::audit::{self, LinkReport, LinkState};
use crate::app::manage::register;
use crate::app::offer::Offer;
use crate::error::{Error, Kind};
use crate::skills::ledger::{Index, Ledger, Sets};
use crate::skills::skill::Skill;

pub fn examine(app: &App, offer: &Offer) -> Vec<Finding> {
    let project = offer.project.as_deref();
    let mut findings = faults(app, offer);
    findings.extend(switched_off(offer));
    findings.extend(stopped_parts(app));
    findings.extend(tools::servers(app, project));
    findings.extend(tools::clis(app, project));
    let readiness = app.readiness(project);
    findings.extend(offer.allowed().flat_map(|skill| tools::requirements(&readiness, skill)));
    findings.extend(offer.snapshot.skills.iter().flat_map(|skill| notes(offer, skill)));
    findings
}

/// All that is broken. Where two checks see one fault, the one with the better remedy comes first and stays.
pub fn faults(app: &App, offer: &Offer) -> Vec<Finding> {
    let store = &app.layout.store;
    let mut problems = [app.problems(), offer.snapshot.problems.clone()].concat();
    problems.extend([Index::read(store).err(), Sets::read(store).err()].into_iter().flatten());
    let links = audit::audit(&app.layout).map_err(|problem| problems.push(problem)).unwrap_or_default();

    let mut findings = lost_registrations(app);
    findings.extend(links.into_iter().filter_map(broken_link));
    let mut seen: HashSet<_> = findings.iter().filter_map(|finding| finding.problem.path.clone()).collect();
    problems.retain(|problem| problem.path.clone().is_none_or(|path| seen.insert(path)));
    findings.extend(problems.into_iter().map(|problem| {
        let remedy = match (problem.code, &problem.path) {
            ("broken-record", _) => Remedy::MendRecord,
            ("dangling-link", Some(path)) if path.parent() == Some(&app.layout.agents_skills()) => {
                Remedy::DeleteLink(path.clone())
            }
            _ if problem.kind == Kind::Failed => Remedy::CheckAccess,
            _ => Remedy::EditFile,
        };
        Finding::new(Severity::Error, problem, remedy)
    }));
    findings
}

fn lost_registrations(app: &App) -> Vec<Finding> {
    let registry = app.library.registry.get();
    let lost = register::check(&registry).filter(|(row, _)| !row.path.exists());
    lost.filter_map(|(row, problem)| {
        Some(Finding::new(Severity::Error, problem?, Remedy::Unregister(row.slug.clone())).about(&row.slug))
    })
    .collect()
}

fn broken_link(LinkReport { path, target, state, slug }: LinkReport) -> Option<Finding> {
    let (severity, code, message) = match state {
        LinkState::Ok | LinkState::Untracked => return None,
        LinkState::Dangling => {
            (Severity::Error, "dangling-link", format!("it leads to {}, which is gone", target.display()))
        }
        LinkState::Missing => (Severity::Error, "missing-link", "the link that dsh-smc made here is gone".into()),
        LinkState::Replaced => (Severity::Warning, "replaced-link", "something has taken our link's place".into()),
    };
    let remedy = if slug.is_some() { Remedy::RepairLinks } else { Remedy::DeleteLink(path.clone()) };
    Some(Finding { severity, slug, problem: Error::conflict(code, message).at(path), remedy })
}

pub fn switched_off(offer: &Offer) -> Option<Finding> {
    let problem = Error::conflict("plugin-off", "dsh-smc is switched off, so DSH finds and lists skills by itself");
    (!offer.settings.enabled).then(|| Finding::new(Severity::Warning, problem, Remedy::EnablePlugin))
}

pub fn stopped_parts(app: &App) -> impl Iterator<Item = Finding> {
    app.parts.problems().into_iter().map(|problem| Finding::new(Severity::Error, problem, Remedy::UpdatePlugin))
}

/// What was repaired in a skill, or shadows it.
pub fn notes(offer: &Offer, skill: &Skill) -> impl Iterator<Item = Finding> {
    offer.snapshot.notes(skill).into_iter().map(|note| {
        let (severity, remedy) = match note.code {
            "duplicate" => (Severity::Note, Remedy::Remove(skill.slug.to_string())),
            "shadowed" => (Severity::Warning, Remedy::RenameSkill),
            "unreadable-restriction" => (Severity::Warning, Remedy::EditFile),
            _ => (Severity::Note, Remedy::EditFile),
        };
        Finding::new(severity, note, remedy).about(&skill.slug)
    })
}
