//! A message to the model, with the record of it that DSH stores in the conversation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Entry, Kind, text, tokens};

pub const KIND: &str = "smc-catalog";

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Message {
    pub text: String,
    pub source: Source,
}

/// Also reads the catalogs of stock DSH and of dsh-s-m-c-center, which have no `part`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "MessageSource")]
pub struct Source {
    pub kind: String,
    /// Has DSH's page show `entries` as a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<String>,
    pub part: Part,
    pub entries: Vec<Line>,
    /// The entries that it only counted, as `told::pack` writes them.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub counted: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    /// The MCP tools that came with it, ready to call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ready: Vec<String>,
    /// The MCP servers whose tools the conversation had up front.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub up_front: Vec<String>,
    /// The budget that it was made for.
    pub budget: usize,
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
    /// On the MCP tools that a conversation has.
    Notes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Line {
    /// See `Kind::id`.
    #[serde(rename = "name")]
    pub id: String,
    /// Empty for one that is only named.
    pub description: String,
    /// Follows a slug that would say nothing by itself.
    #[serde(skip)]
    pub written_name: Option<String>,
}

const WRITTEN_NAME_TOKENS: usize = 16;

/// How much of an entry a line shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    /// How many of a server's tools are named.
    pub tools: usize,
    /// The most that its description may cost.
    pub tokens: usize,
}

impl Extent {
    pub const FULL: Self = Self::described(usize::MAX);

    pub const fn described(tokens: usize) -> Self {
        Self { tools: usize::MAX, tokens }
    }
}

impl Line {
    /// A shorter line is always the start of a longer one, but for its ellipsis.
    pub fn new(entry: &Entry, extent: Extent) -> Self {
        let description = match entry.kind {
            Kind::Server => server_text(entry, extent),
            _ if extent.tokens == 0 => String::new(),
            _ => text::shortened(entry.description, extent.tokens),
        };
        let written_name = entry.written_name.map(|name| text::shortened(name, WRITTEN_NAME_TOKENS));
        Self { id: entry.kind.id(entry.name), description, written_name }
    }

    pub fn full(entry: &Entry) -> Self {
        Self::new(entry, Extent::FULL)
    }

    pub fn kind(&self) -> Option<Kind> {
        Kind::of(&self.id).map(|(kind, _)| kind)
    }

    fn name(&self) -> String {
        text::escape(Kind::of(&self.id).map_or(&self.id, |(_, name)| name))
    }

    /// Slugs hold no space, so those without a description can share a line.
    fn shares_line(&self) -> bool {
        self.description.is_empty() && self.kind() == Some(Kind::Skill)
    }

    fn render(&self) -> String {
        let written = || self.written_name.as_ref().map(|name| format!("({})", text::escape(name))).unwrap_or_default();
        match &*self.description {
            _ if self.shares_line() => format!(" {}{}", self.id, written()),
            "" => format!("- `{}`\n", self.name()),
            description => format!("- `{}`: {}{}\n", self.name(), written(), text::escape(description)),
        }
    }

    pub fn tenths(&self) -> usize {
        tokens::tenths(&self.render())
    }

    pub fn cost(&self) -> usize {
        tokens::estimate(&self.render())
    }
}

fn server_text(server: &Entry, extent: Extent) -> String {
    let mut line = match &server.tools {
        None => "tools known once selected".to_owned(),
        Some(tools) => format!("{} tool{}", tools.len(), if tools.len() == 1 { "" } else { "s" }),
    };
    let tools = server.tools.as_deref().unwrap_or_default();
    for (at, tool) in tools.iter().take(extent.tools).enumerate() {
        line.extend([if at == 0 { ": " } else { " " }, &text::one_line(tool)]);
    }
    match server.description {
        _ if extent.tools < tools.len() => line + text::ELLIPSIS,
        "" => line,
        _ if extent.tokens == 0 => line + text::ELLIPSIS,
        description => format!("{line}. {}", text::shortened(description, extent.tokens)),
    }
}

pub const BY_NAME: &str = "Skills by name:";

/// Those with a line of their own, and then the others.
pub fn render<'a>(lines: impl IntoIterator<Item = &'a Line>) -> String {
    let (mut own, mut shared) = (String::new(), String::new());
    for line in lines {
        *(if line.shares_line() { &mut shared } else { &mut own }) += &line.render();
    }
    if shared.is_empty() { own } else { format!("{own}{BY_NAME}{shared}\n") }
}

/// As many of `lines` as fit, from the first. Takes from `room`, in tenths of a token, what they cost.
pub fn take_fitting(lines: impl IntoIterator<Item = Line>, room: &mut usize) -> Vec<Line> {
    lines.into_iter().take_while(|line| tokens::spend(room, line.tenths())).collect()
}

impl Message {
    pub fn new(body: &str, source: Source) -> Self {
        let is_list = !source.entries.is_empty() && source.removed.is_empty();
        Self {
            text: format!("<system-reminder>\n{body}</system-reminder>"),
            source: Source { kind: KIND.to_owned(), form: is_list.then(|| "catalog".to_owned()), ..source },
        }
    }
}
