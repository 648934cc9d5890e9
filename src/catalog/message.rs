//! A message to the model, with the record of it that DSH stores in the conversation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::notes::Subject;
use super::{Entry, text, tokens};

pub const KIND: &str = "smc-catalog";

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Message {
    pub text: String,
    pub source: Source,
}

/// Also reads the catalogs of stock DSH and of dsh-s-m-c-center, which have no `part`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "MessageSource")]
pub struct Source {
    pub kind: String,
    /// Has DSH's page show `entries` as a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<String>,
    pub part: Part,
    pub entries: Vec<Line>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    /// The one that it was sent to. A fork has no other trace of where it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// Replaces every earlier list.
    #[default]
    Whole,
    Changes,
    Suggestions,
    /// On CLIs and MCP servers.
    Notes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Line {
    pub name: String,
    pub description: String,
}

impl Line {
    pub fn full(entry: &Entry) -> Self {
        Self { name: entry.slug.to_owned(), description: text::in_full(entry.description) }
    }

    /// With a description of at most `limit` tokens.
    pub fn short(entry: &Entry, limit: usize) -> Self {
        Self { name: entry.slug.to_owned(), description: text::shortened(entry.description, limit) }
    }

    pub fn render(&self) -> String {
        format!("- `{}`: {}\n", text::escape(&self.name), text::escape(&self.description))
    }

    pub fn cost(&self) -> usize {
        tokens::estimate(&self.render())
    }
}

/// What a suggestion stands for. A saved conversation holds only its name, which tells.
#[derive(Clone, Copy, PartialEq)]
pub enum Suggested {
    Skill,
    Tool,
    Cli,
}

impl Suggested {
    pub fn of(name: &str) -> Self {
        match name {
            _ if name.starts_with("mcp__") => Self::Tool,
            _ if name.starts_with(Subject::Cli.prefix()) => Self::Cli,
            _ => Self::Skill,
        }
    }
}

pub fn render(lines: &[Line]) -> String {
    lines.iter().map(Line::render).collect()
}

pub fn cost(lines: &[Line]) -> usize {
    lines.iter().map(Line::cost).sum()
}

/// As many of `lines` as fit, from the first. Takes from `room` what they cost.
pub fn take_fitting(lines: impl IntoIterator<Item = Line>, room: &mut usize) -> Vec<Line> {
    lines.into_iter().take_while(|line| room.checked_sub(line.cost()).map(|left| *room = left).is_some()).collect()
}

impl Message {
    pub fn new(part: Part, body: &str, entries: Vec<Line>, removed: Vec<String>) -> Self {
        let form = (!entries.is_empty() && removed.is_empty()).then(|| "catalog".to_owned());
        Self {
            text: format!("<system-reminder>\n{body}</system-reminder>"),
            source: Source { kind: KIND.to_owned(), form, part, entries, removed, conversation: None },
        }
    }
}
