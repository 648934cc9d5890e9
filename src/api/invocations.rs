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
const MOST_NAMES: usize = 20;
/// Chinese has no space after these.
const FULL_WIDTH_MARKS: [char; 7] = ['，', '。', '：', '；', '、', '！', '？'];

pub fn operations() -> Vec<Operation> {
    vec![Operation::new(Access::Internal, "conversation.invocations", invocations)]
}

#[derive(Deserialize, JsonSchema)]
struct Typed {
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

fn invocations(app: &App, Typed { cwd, texts, loaded }: Typed) -> Result<Invocations> {
    let snapshot = app.snapshot(cwd.as_deref());
    let project = cwd.map(|cwd| app.project(&cwd));
    let mut skills: Vec<Loaded> = Vec::new();
    for (name, arguments) in texts.iter().flat_map(|text| names_in(text)).take(MOST_NAMES) {
        let Some(skill) = app.skill_called(&snapshot, name) else { continue };
        let skill = snapshot.in_place_of(skill);
        let may_load = skill.linked && skill.manifest().user_invocable && skill.group != Group::Provided;
        if !may_load || skills.iter().any(|known| *known.name == *skill.slug) {
            continue;
        }
        let is_loaded = loaded.iter().any(|slug| **slug == *skill.slug);
        if !is_loaded {
            app.count_load(skill);
        }
        if !is_loaded || body::takes_arguments(&manifest::read_body(&skill.found.file())?) {
            skills.push(Loaded::read(app, project.as_deref(), skill, Some(arguments))?);
        }
    }
    Ok(Invocations { skills })
}

/// Each `/name` that is a word of its own and no path, with the text after it.
fn names_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_gap = |c: char| c.is_whitespace() || FULL_WIDTH_MARKS.contains(&c);
    let starts = text.match_indices('/').filter(move |&(at, _)| at == 0 || text[..at].ends_with(is_gap));
    starts.filter_map(move |(at, _)| {
        let rest = &text[at + 1..];
        let (name, after) = rest.split_once(is_gap).unwrap_or((rest, ""));
        let is_name = name.starts_with(char::is_alphanumeric) && name.ends_with(char::is_alphanumeric);
        (is_name && !name.contains(['/', '\\'])).then(|| (name, after.trim()))
    })
}
