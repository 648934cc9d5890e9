//! Every problem, with its fix.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::operation::{Access, Operation};
use super::skills::Viewer;
use crate::app::App;
use crate::app::doctor::skill::{Diagnosis, Reach};
use crate::app::doctor::{self, Finding, Remedy, Severity};
use crate::error::{Error, Result};
use crate::store::contexts::DEFAULT_ID;

pub fn operations() -> Vec<Operation> {
    vec![Operation::new(Access::Post, "/doctor", examine)]
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct Examine {
    /// Asks why the model does not see this skill.
    pub slug: Option<String>,
    #[serde(flatten)]
    pub viewer: Viewer,
}

#[derive(Serialize, JsonSchema)]
pub struct Fix {
    /// Stable, so that the page can translate it.
    pub code: &'static str,
    pub text: String,
    /// The route that does it, where one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Map<String, Value>>,
    /// The same as arguments of `dsh-smc`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct FindingRow {
    pub severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slug: Option<String>,
    /// The other skills that have the same problem, with the same fix.
    pub others: Vec<String>,
    pub problem: Error,
    pub fix: Fix,
}

#[derive(Serialize, JsonSchema)]
pub struct SkillVerdict {
    pub slug: String,
    pub reach: Reach,
}

#[derive(Serialize, JsonSchema)]
pub struct Examination {
    /// When the request named one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<SkillVerdict>,
    /// The gravest first.
    pub findings: Vec<FindingRow>,
}

pub fn examine(app: &App, Examine { slug, viewer }: Examine) -> Result<Examination> {
    app.library.suspect_everything();
    let (offer, session) = (viewer.offer(app), viewer.session_id.as_deref().unwrap_or(DEFAULT_ID));
    let (skill, mut findings) = match slug.map(|name| doctor::skill::examine(app, &offer, session, &name)) {
        Some(Diagnosis { slug, reach, findings }) => (Some(SkillVerdict { slug, reach }), findings),
        None => (None, doctor::library::examine(app, &offer)),
    };
    findings.sort_by_key(|finding| finding.severity);
    let row = |Finding { severity, slug, problem, remedy }| {
        let mut fix = Fix::of(remedy);
        // A workspace's skills and servers are only known there.
        if let (Some(input), Some(cwd)) = (&mut fix.input, &viewer.cwd) {
            input.insert("cwd".to_owned(), json!(cwd));
        }
        FindingRow { severity, slug, others: Vec::new(), problem, fix }
    };
    Ok(Examination { skill, findings: grouped(findings.into_iter().map(row)) })
}

/// Hundreds of skills may lack the same thing.
fn grouped(findings: impl Iterator<Item = FindingRow>) -> Vec<FindingRow> {
    let (mut groups, mut positions) = (Vec::<FindingRow>::new(), HashMap::new());
    for finding in findings {
        let key = (finding.problem.path.clone(), finding.problem.message.clone(), finding.fix.command.clone());
        let position = *positions.entry(key).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.others.extend(finding.slug),
            None => groups.push(finding),
        }
    }
    groups
}

impl Fix {
    fn of(remedy: Remedy) -> Self {
        let fix =
            |code, text: &str| Self { code, text: text.to_owned(), operation: None, input: None, command: Vec::new() };
        match remedy {
            Remedy::EditFile => fix("edit-file", "Correct the file or folder named here"),
            Remedy::MendRecord => {
                fix("mend-record", "Correct that line; the last good copy is in the store's .last-good")
            }
            Remedy::CheckAccess => fix("check-access", "Check the path's permissions and the free space on its disk"),
            Remedy::RenameSkill => fix("rename-skill", "Give one of the two another name in its frontmatter"),
            Remedy::AllowModel => {
                fix("allow-model", "Remove disable-model-invocation from the file, or call it as /name")
            }
            Remedy::Provide(advice) => fix("provide", &format!("To mend it, {advice}")),
            Remedy::EditServer(name) => fix("edit-server", "Look at its definition").typed(&["mcp", "show", &name]),
            Remedy::ReviewServer(name) => {
                fix("review-server", "Review it, then trust it").typed(&["mcp", "trust", &name])
            }
            Remedy::ActivateServer(name) => fix("activate-server", "Activate it")
                .by("/mcp/enabled", json!({ "name": name, "enabled": true }))
                .typed(&["mcp", "activate", &name]),
            Remedy::HideCli(name) => fix("hide-cli", "Install or mend it, or stop announcing it")
                .by("/cli/enabled", json!({ "name": name, "enabled": false }))
                .typed(&["cli", "hide", &name]),
            Remedy::Search(words) => fix("search", "Search the library").typed(&["search", &words]),
            Remedy::RepairLinks => {
                fix("repair", "Repair the links").by("/skills/repair", json!({})).typed(&["links", "repair"])
            }
            Remedy::DeleteLink(path) => {
                let path = path.to_string_lossy();
                let fix = fix("delete-link", "Delete the link").by("/skills/delete-link", json!({ "path": path }));
                fix.typed(&["links", "delete", &path])
            }
            Remedy::EnablePlugin => fix("enable", "Switch dsh-smc on")
                .by("/settings/save", json!({ "settings": { "enabled": true } }))
                .typed(&["settings", "--enabled", "true"]),
            Remedy::UpdatePlugin => {
                fix("update-plugin", "Update dsh-smc, or go back to the DSH that you had, and restart DSH")
            }
            Remedy::Link(slug) => {
                fix("link", "Link it").by("/skills/link", json!({ "slug": slug })).typed(&["link", &slug])
            }
            Remedy::Select { slug, session } => {
                let words = ["select", &slug, "--session", &session];
                fix("select", "Turn it on")
                    .by("/contexts/toggle", json!({ "sessionId": session, "slug": slug, "selected": true }))
                    .typed(if session == DEFAULT_ID { &words[..2] } else { &words })
            }
            Remedy::Pin(slug) => fix("pin", "Pin it to have it always listed")
                .by("/skills/pin", json!({ "slug": slug, "pinned": true }))
                .typed(&["pin", &slug]),
            Remedy::Remove(slug) => fix("remove", "Remove this copy, unless another agent reads it")
                .by("/skills/delete", json!({ "slug": slug }))
                .typed(&["remove", &slug]),
            Remedy::Unregister(slug) => fix("unregister", "Put the folder back, or forget it")
                .by("/skills/unregister", json!({ "slug": slug }))
                .typed(&["remove", &slug]),
            Remedy::Restore(id) => {
                fix("restore", "Restore it").by("/trash/restore", json!({ "id": id })).typed(&["trash", "restore", &id])
            }
            Remedy::Register(path) => {
                let path = path.to_string_lossy();
                let input = json!({ "items": [{ "sourcePath": path }] });
                fix("register", "Register it where it is").by("/skills/register", input).typed(&["register", &path])
            }
        }
    }

    fn by(self, operation: &'static str, input: Value) -> Self {
        Self { operation: Some(operation), input: input.as_object().cloned(), ..self }
    }

    fn typed(self, arguments: &[&str]) -> Self {
        Self { command: arguments.iter().map(|&argument| argument.to_owned()).collect(), ..self }
    }
}
