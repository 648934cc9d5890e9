//! What the model is told about CLIs and MCP servers: a line each where that fits, and later only differences.

use super::message::{self, Line, Message, Part};
use super::told::Told;
use super::{text, tokens};

/// Kept back from the skills, so that CLIs and servers can at least be counted.
pub const RESERVE: usize = 120;
const MOST_SERVER_LINES: usize = 12;
const FRAME_TOKENS: usize = 12;
const COUNT_TOKENS: usize = 40;

/// A line's name is `<subject>:<name>`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Cli,
    Clis,
    Server,
    Servers,
    Instructions,
    Tool,
}

const SUBJECTS: [Subject; 6] =
    [Subject::Cli, Subject::Clis, Subject::Server, Subject::Servers, Subject::Instructions, Subject::Tool];

impl Subject {
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Cli => "cli:",
            Self::Clis => "clis:",
            Self::Server => "mcp:",
            Self::Servers => "servers:",
            Self::Instructions => "instructions:",
            Self::Tool => "tool:",
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Cli => "CLIs that you can run in the shell:\n",
            Self::Server => "MCP servers (find tools with `skill_query`, load them with `mcp_select`):\n",
            Self::Tool => "Selected MCP tools. Call them from code like any other, as `tools.<name>(arguments)`:\n",
            Self::Clis | Self::Servers | Self::Instructions => "",
        }
    }

    pub fn line(self, name: &str, description: &str) -> Line {
        Line { name: format!("{}{name}", self.prefix()), description: description.to_owned() }
    }

    fn render(self, line: &Line) -> Option<String> {
        let name = line.name.strip_prefix(self.prefix())?.to_owned();
        Some(match self {
            Self::Clis | Self::Servers | Self::Instructions => text::escape(&line.description) + "\n",
            _ if line.description.is_empty() => format!("- `{}`\n", text::escape(&name)),
            _ => Line { name, description: line.description.clone() }.render(),
        })
    }
}

/// For a preset whose system prompt does not have the tools for resources.
pub fn resources(server: &str) -> Line {
    let calls = "`tools.list_mcp_resources({server})` and `tools.read_mcp_resource({server, uri})`";
    Subject::Instructions.line(&format!("{server} resources"), &format!("The server {server} has resources: {calls}."))
}

pub struct Note<'a> {
    pub name: &'a str,
    pub about: String,
}

/// A line for each, at the longest length that fits. Takes their cost from `room`.
fn line_each(subject: Subject, notes: &[Note], room: &mut usize) -> Option<Vec<Line>> {
    let left = room.checked_sub(FRAME_TOKENS + tokens::estimate(subject.heading()))?;
    let with_limit = |limit: usize| {
        let mut left = left;
        let line = |note: &Note| subject.line(note.name, &text::shortened(&note.about, limit));
        let lines = message::take_fitting(notes.iter().map(line), &mut left);
        (lines.len() == notes.len()).then_some((lines, left))
    };
    let (lines, left) = [40, 24, 14].into_iter().find_map(with_limit)?;
    *room = left;
    Some(lines)
}

fn count(subject: Subject, notes: &[Note], lead: &str, room: &mut usize) -> Vec<Line> {
    let names = notes.iter().map(|note| note.name).collect::<Vec<_>>().join(", ");
    let names = text::shortened(&names, room.saturating_sub(COUNT_TOKENS).min(150));
    let line = subject.line("all", &format!("{} {lead}: {names}", notes.len()));
    *room = room.saturating_sub(FRAME_TOKENS + line.cost());
    vec![line]
}

pub fn clis(notes: &[Note], servers_follow: bool, room: &mut usize) -> Vec<Line> {
    if notes.is_empty() {
        return Vec::new();
    }
    let for_servers = if servers_follow { RESERVE / 2 } else { 0 };
    *room = room.saturating_sub(for_servers);
    let lead = "CLIs can be run in the shell; `skill_query` says what each does";
    let lines = line_each(Subject::Cli, notes, room).unwrap_or_else(|| count(Subject::Clis, notes, lead, room));
    *room += for_servers;
    lines
}

pub fn servers(notes: &[Note], mut room: usize) -> Vec<Line> {
    if notes.is_empty() {
        return Vec::new();
    }
    let lead = "MCP servers (find tools with `skill_query`, load them with `mcp_select`)";
    let lines = (notes.len() <= MOST_SERVER_LINES).then(|| line_each(Subject::Server, notes, &mut room)).flatten();
    lines.unwrap_or_else(|| count(Subject::Servers, notes, lead, &mut room))
}

/// The lines of `wanted` that the model has not seen, and what it was told of that is gone.
pub fn since(told: &Told, mut wanted: Vec<Line>, still_has: impl Fn(Subject, &str) -> bool) -> Option<Message> {
    wanted.retain(|line| told.notes.get(&line.name) != Some(&line.description));
    let (mut body, mut gone, mut removed) = (String::new(), Vec::new(), Vec::new());
    for subject in SUBJECTS {
        let lines: String = wanted.iter().filter_map(|line| subject.render(line)).collect();
        if !lines.is_empty() {
            body += &format!("{}{lines}", subject.heading());
        }
        for id in told.notes.keys() {
            if let Some(name) = id.strip_prefix(subject.prefix()).filter(|name| !still_has(subject, name)) {
                gone.push(name);
                removed.push(id.clone());
            }
        }
    }
    if !gone.is_empty() {
        body += &format!("No longer available: {}.\n", text::some_names(&gone));
    }
    (!body.is_empty()).then(|| Message::new(Part::Notes, &body, wanted, removed))
}
