//! What only the shim calls: the life of a conversation, and DSH's own list of skills.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::operation::{Access, Nothing, Operation};
use super::tools::skills::Loaded;
use super::tools::{self, ToolDefinition};
use crate::app::App;
use crate::app::conversation::Provided;
use crate::app::events::Event;
use crate::app::parts::{Part, Stopped};
use crate::app::step::News;
use crate::catalog::ANNOUNCEMENT;
use crate::catalog::message::{self, Message};
use crate::error::Result;
use crate::skills::manifest::Manifest;
use crate::skills::scan::{Found, Kind};
use crate::skills::skill::{Skill, Source};
use crate::store::contexts::DEFAULT_ID;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Internal, "host.setup", setup),
        Operation::new(Access::Internal, "host.stopped", stopped),
        Operation::new(Access::Internal, "host.workspaces", workspaces),
        Operation::new(Access::Internal, "host.candidates", candidates),
        Operation::new(Access::Internal, "host.invoke", invoke),
        Operation::new(Access::Internal, "conversation.open", open),
        Operation::new(Access::Internal, "conversation.step", step),
        Operation::new(Access::Internal, "conversation.close", close),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct Route {
    pub path: &'static str,
    pub method: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct Setup {
    enabled: bool,
    announcement: &'static str,
    tools: Vec<ToolDefinition>,
    routes: Vec<Route>,
}

fn setup(app: &App, _: Nothing) -> Result<Setup> {
    let settings = app.settings.get();
    let announcement = if settings.announce_to_agent { ANNOUNCEMENT } else { "" };
    Ok(Setup { enabled: settings.enabled, announcement, tools: tools::definitions(), routes: super::routes() })
}

#[derive(Deserialize, JsonSchema)]
struct StoppedParts {
    /// Each with its cause.
    parts: Vec<(Part, String)>,
}

fn stopped(app: &App, StoppedParts { parts }: StoppedParts) -> Result<Nothing> {
    app.report_stopped(Stopped::from_iter(parts));
    Ok(Nothing {})
}

#[derive(Deserialize, JsonSchema)]
struct KnownWorkspaces {
    paths: Vec<PathBuf>,
}

fn workspaces(app: &App, known: KnownWorkspaces) -> Result<Nothing> {
    known.paths.iter().for_each(|path| app.fold_old_contexts(path));
    Ok(Nothing {})
}

#[derive(Deserialize, JsonSchema)]
struct CandidateQuery {
    cwd: Option<String>,
    /// Of the list that the caller already has.
    revision: Option<u64>,
    offset: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Candidate {
    name: Arc<str>,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    when_to_use: Option<String>,
    model_invocable: bool,
    user_invocable: bool,
    source: Source,
    rank: u32,
    path: PathBuf,
}

#[derive(Serialize, JsonSchema)]
struct Candidates {
    revision: u64,
    /// Absent when the caller's list is current.
    items: Option<Vec<Candidate>>,
    /// The offset of the next page, if there is one.
    next: Option<usize>,
}

/// Every linked skill, for the `/` picker and `/name`. In pages, so that parsing one never holds Node's thread.
fn candidates(app: &App, query: CandidateQuery) -> Result<Candidates> {
    const PAGE: usize = 500;
    let snapshot = app.snapshot(query.cwd.as_deref());
    let candidate = |skill: &Skill| Candidate {
        name: skill.slug.clone(),
        description: skill.manifest().description.clone(),
        when_to_use: skill.manifest().when_to_use.clone(),
        model_invocable: skill.manifest().model_invocable,
        user_invocable: skill.manifest().user_invocable,
        source: skill.source,
        rank: skill.source.rank(),
        path: skill.found.file(),
    };
    let page = snapshot.skills.iter().skip(query.offset).take(PAGE).filter(|skill| skill.linked && !skill.duplicate);
    Ok(Candidates {
        revision: snapshot.revision,
        items: (query.revision != Some(snapshot.revision)).then(|| page.map(candidate).collect()),
        next: Some(query.offset + PAGE).filter(|&next| next < snapshot.skills.len()),
    })
}

#[derive(Deserialize, JsonSchema)]
struct Invoke {
    cwd: Option<String>,
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Invoked {
    skill: Option<Loaded>,
}

/// `/name`, which no selection gates.
fn invoke(app: &App, request: Invoke) -> Result<Invoked> {
    let offer = app.offer(DEFAULT_ID, request.cwd.as_deref());
    let skill = offer.snapshot.get(&request.name).filter(|skill| skill.linked);
    let load = |skill| Loaded::read(app, &offer, skill, None).inspect(|_| app.count_load(skill));
    Ok(Invoked { skill: skill.map(load).transpose()? })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct OpenConversation {
    session_id: String,
    cwd: Option<String>,
    parent: Option<String>,
    /// ISO 8601.
    created_at: String,
    /// It already has messages.
    resumed: bool,
    /// Of the catalog messages in sight.
    #[serde(default)]
    sources: Vec<Value>,
}

fn open(app: &App, request: OpenConversation) -> Result<Nothing> {
    app.place_conversation(&request.session_id, request.cwd.as_deref()).setting.lock().is_resumed = request.resumed;
    app.recall_tools(&request.session_id, request.parent.as_deref(), readable(request.sources).collect());
    app.nudge();
    if let Some(parent) = &request.parent
        && let Err(problem) = app.inherit(&request.session_id, parent, &request.created_at)
    {
        app.events.emit(Event::Problem { text: problem.to_string() });
    }
    // Reads the library here, because the first turn's tools are chosen at a moment when nothing can be read.
    app.offer(&request.session_id, None).toolbox.index();
    Ok(Nothing {})
}

/// A saved conversation may hold anything; what cannot be read was not a catalog.
fn readable(sources: Vec<Value>) -> impl Iterator<Item = message::Source> {
    sources.into_iter().filter_map(|source| serde_json::from_value(source).ok())
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProvidedSkill {
    name: String,
    description: String,
    when_to_use: Option<String>,
    model_invocable: bool,
    user_invocable: bool,
    source: String,
}

impl ProvidedSkill {
    fn into_found(self) -> (Source, Arc<Found>) {
        let manifest = Manifest {
            digest: xxh3_64(format!("{}\n{:?}", self.description, self.when_to_use).as_bytes()),
            name: self.name,
            description: self.description,
            when_to_use: self.when_to_use,
            model_invocable: self.model_invocable,
            user_invocable: self.user_invocable,
            stock_accepts: true,
            ..Manifest::default()
        };
        let (entry, real) = Default::default();
        let found = Found { manifest, kind: Kind::File, entry, real, nested: false, stamp: None };
        (if self.source == "custom" { Source::Custom } else { Source::Plugin }, Arc::new(found))
    }
}

#[derive(Deserialize, JsonSchema)]
struct ProvidedSkills {
    skills: Vec<ProvidedSkill>,
    excluded: BTreeSet<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Step {
    session_id: String,
    cwd: Option<String>,
    /// Sent when they may have changed.
    provided: Option<ProvidedSkills>,
    /// Whether `sources` are those of every catalog message in sight, rather than of the new ones.
    whole: bool,
    sources: Vec<Value>,
    user_text: String,
    /// Its preset calls tools from code.
    by_code: bool,
}

#[derive(Serialize, JsonSchema)]
struct Stepped {
    messages: Vec<Message>,
}

fn step(app: &App, step: Step) -> Result<Stepped> {
    let conversation = app.place_conversation(&step.session_id, step.cwd.as_deref());
    if let Some(ProvidedSkills { skills, excluded }) = step.provided {
        // Where DSH's own scan could not be turned off, it reports our skills back to us.
        let ours = app.snapshot(step.cwd.as_deref());
        let is_ours = |skill: &ProvidedSkill| {
            (skill.source.starts_with("user-") || skill.source.starts_with("project-"))
                && ours.get(&skill.name).is_some()
        };
        let others = skills.into_iter().filter(|skill| !is_ours(skill)).map(ProvidedSkill::into_found);
        conversation.setting.lock().provided = Arc::new(Provided { skills: others.collect(), excluded });
    }
    let sources = readable(step.sources).collect();
    let news = News { is_whole: step.whole, sources, user_text: step.user_text, by_code: step.by_code };
    Ok(Stepped { messages: app.step(&step.session_id, news) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CloseConversation {
    session_id: String,
}

fn close(app: &App, request: CloseConversation) -> Result<Nothing> {
    app.conversations.close(&request.session_id);
    Ok(Nothing {})
}
