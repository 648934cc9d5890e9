//! Finding skills in the user's own folders and other agents', and registering them in place.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mode;
use super::store::{ItemResult, Results};
use crate::api::operation::{Access, Nothing, Operation};
use crate::app::App;
use crate::app::manage::{discover, register};
use crate::error::{Error, Result};
use crate::skills::ledger::Failure;
use crate::skills::scan::{Found, Kind};
use crate::sys::links;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Post, "/skills/scan", scan),
        Operation::new(Access::Get, "/skills/discover", discover),
        Operation::new(Access::Post, "/skills/register", register),
        Operation::new(Access::Post, "/skills/refresh", refresh),
    ]
}

#[derive(Deserialize, JsonSchema)]
pub struct ScanFolder {
    pub dir: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FoundSkill {
    pub name: String,
    pub description: String,
    pub source_path: PathBuf,
    pub kind: Kind,
    /// The library's skill that is this very one, or has the same text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_as: Option<Arc<str>>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct FoundSkills {
    pub items: Vec<FoundSkill>,
    pub problems: Vec<Error>,
}

pub fn scan(app: &App, request: ScanFolder) -> Result<FoundSkills> {
    if request.dir.trim().is_empty() {
        return Err(Error::invalid("bad-request", "`dir` is empty"));
    }
    find(app, &resolve(app, &request.dir))
}

/// As people paste a path: with spaces or quotes around it.
fn resolve(app: &App, typed: &str) -> PathBuf {
    let exact = Some(app.env.resolve(typed)).filter(|path| path.exists());
    links::normalize(&exact.unwrap_or_else(|| app.env.resolve(typed.trim().trim_matches(['"', '\'']))))
}

fn find(app: &App, folder: &Path) -> Result<FoundSkills> {
    let (scan, snapshot) = (discover::scan_folder(folder)?, app.snapshot(None));
    let known: HashMap<u64, &Arc<str>> = snapshot.skills.iter().map(|s| (s.manifest().digest, &s.slug)).collect();
    let row = |found: &Arc<Found>| FoundSkill {
        name: found.manifest.name.clone(),
        description: found.manifest.description.clone(),
        source_path: found.entry.clone(),
        kind: found.kind,
        known_as: known.get(&found.manifest.digest).copied().cloned(),
    };
    Ok(FoundSkills { items: scan.skills.iter().map(row).collect(), problems: scan.problems })
}

#[derive(Serialize, JsonSchema)]
pub struct AgentSkills {
    /// `claude-code`, `codex`, `cursor`, `gemini-cli` or `opencode`.
    pub agent: &'static str,
    pub dir: PathBuf,
    #[serde(flatten)]
    pub found: FoundSkills,
}

#[derive(Serialize, JsonSchema)]
pub struct Discovered {
    pub sources: Vec<AgentSkills>,
}

pub fn discover(app: &App, _: Nothing) -> Result<Discovered> {
    let source = |(agent, dir): (_, PathBuf)| {
        let found =
            find(app, &dir).unwrap_or_else(|problem| FoundSkills { items: Vec::new(), problems: vec![problem] });
        AgentSkills { agent, dir, found }
    };
    let folders = discover::agent_folders(&app.env).into_iter().filter(|(_, dir)| dir.is_dir());
    Ok(Discovered { sources: folders.map(source).collect() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillPlace {
    pub source_path: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Register {
    pub items: Vec<SkillPlace>,
    /// Unless this is false, each skill is also linked and joins the default.
    pub link: Option<bool>,
    #[serde(flatten)]
    pub mode: Mode,
}

pub fn register(app: &App, request: Register) -> Result<Results> {
    let sources: Vec<_> = request.items.iter().map(|item| resolve(app, &item.source_path)).collect();
    let outcome = app.change("register", request.mode.dry_run, |draft| {
        register::register(draft, &sources, request.link != Some(false));
        Ok(())
    });
    outcome.map(Results::from)
}

#[derive(Serialize, JsonSchema)]
pub struct Refreshed {
    pub results: Vec<ItemResult>,
    pub failures: Vec<Failure>,
}

/// Reads every skill again, and says which registered ones cannot be read. Changes nothing.
pub fn refresh(app: &App, _: Nothing) -> Result<Refreshed> {
    app.library.suspect_everything();
    let mut answer = Refreshed { results: Vec::new(), failures: Vec::new() };
    for (row, problem) in register::check(&*app.library.registry.strict()?) {
        answer.results.push(ItemResult::new(&row.slug, problem.as_ref()));
        answer.failures.extend(problem.map(|problem| Failure::new(&row.slug, &problem)));
    }
    Ok(answer)
}
