//! `/name` in a user's message, where DSH's own handling falls short: it knows only slugs, and fills in no arguments.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Operation};
use super::tools::skills::Loaded;
use crate::app::App;
use crate::catalog::body;
use crate::error::Result;
use crate::skills::manifest;
use crate::skills::skill::Group;

/// A pasted text may have thousands of words that begin with a slash.
const MOST_NAMES: usize = 200;
/// Chinese has no space after these.
const FULL_WIDTH_MARKS: [char; 7] = ['，', '。', '：', '；', '、', '！', '？'];

pub fn operations() -> Vec<Operation> {
    vec![Operation::new(Access::Internal, "conversation.invocations", invocations)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Typed {
    session_id: String,
    cwd: Option<String>,
    texts: Vec<String>,
    /// The skills that DSH has loaded for these texts.
    loaded: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Invocations {
    /// Each is added, or takes the place of what DSH loaded.
    skills: Vec<Loaded>,
}

fn invocations(app: &App, Typed { session_id, cwd, texts, loaded }: Typed) -> Result<Invocations> {
    let offer = app.offer(&session_id, cwd.as_deref());
    let snapshot = &offer.snapshot;
    let mut skills: Vec<Loaded> = Vec::new();
    for Gesture { name, arguments, is_first } in texts.iter().flat_map(|text| gestures(text)).take(MOST_NAMES) {
        let called = if is_first { app.skill_called(snapshot, name) } else { app.skill_surely_called(snapshot, name) };
        let Some(skill) = called.map(|skill| snapshot.in_place_of(skill)) else { continue };
        let may_load = skill.linked && skill.manifest().user_invocable && skill.group != Group::Provided;
        if !may_load || skills.iter().any(|known| *known.name == *skill.slug) {
            continue;
        }
        let is_loaded = loaded.iter().any(|slug| **slug == *skill.slug);
        if !is_loaded {
            app.count_load(skill);
        }
        // DSH loads it for no particular conversation, and so cannot say which of its servers are off.
        let needs_servers = !skill.manifest().requires.mcp.is_empty();
        if !is_loaded || needs_servers || body::takes_arguments(&manifest::read_body(&skill.found.file())?) {
            skills.push(Loaded::read(app, &offer, skill, Some(arguments))?);
        }
    }
    Ok(Invocations { skills })
}

/// A `/name` that is a word of its own.
struct Gesture<'a> {
    name: &'a str,
    /// The text after it.
    arguments: &'a str,
    /// The message begins with it.
    is_first: bool,
}

fn gestures(text: &str) -> impl Iterator<Item = Gesture<'_>> {
    let text = text.trim_start();
    let is_gap = |c: char| c.is_whitespace() || FULL_WIDTH_MARKS.contains(&c);
    let starts = text.match_indices('/').filter(move |&(at, _)| at == 0 || text[..at].ends_with(is_gap));
    starts.filter_map(move |(at, _)| {
        let rest = &text[at + 1..];
        let (name, after) = rest.split_once(is_gap).unwrap_or((rest, ""));
        let is_name = name.starts_with(char::is_alphanumeric) && name.ends_with(char::is_alphanumeric);
        (is_name && !name.contains(['/', '\\'])).then(|| Gesture { name, arguments: after.trim(), is_first: at == 0 })
    })
}
