//! The catalog that opens a conversation.

use super::message::{self, Line, Message, Source};
use super::plan::{self, Fit, Plan};
use super::{Contents, Entry, Kind, text, tokens, told};
use crate::INDEX_SKILL;

const SKILLS_LEAD: &str = "Skills are the user's instructions for particular tasks. When one is named or fits the \
    task, load it with `skill` before you act, even if you could do without. One that is already here in \
    <skill_content> needs no loading.\n";
const SEARCH_LEAD: &str = "Not all are described here. Whenever a task has a subject, such as a product, a format or \
    a field, and nothing listed or suggested fits it, search with `skill_query` first.\n";
const MAP_ITEMS: usize = 120;

/// What many skills have in common, each with how many they are, the largest first.
pub struct Map {
    pub packs: Vec<(String, usize)>,
    pub subjects: Vec<(String, usize)>,
}

/// Makes the map of some skills, with at most so many subjects.
pub type Mapper<'a> = &'a dyn Fn(&[&Entry], usize) -> Map;

pub struct Opening {
    pub fit: Fit,
    /// Without the frame that DSH's messages have.
    pub body: String,
    pub source: Source,
}

impl Opening {
    pub fn message(self) -> Message {
        Message::new(&self.body, self.source)
    }
}

pub fn opening(contents: &Contents, mapper: Mapper) -> Opening {
    let Plan { lines, fit, map_room } = plan::plan(contents);
    let counted: Vec<&Entry> =
        contents.entries.iter().zip(&lines).filter_map(|(entry, line)| line.is_none().then_some(entry)).collect();
    let mut lines: Vec<Line> = lines.into_iter().flatten().collect();
    let skills: Vec<&Entry> = counted.iter().copied().filter(|entry| entry.kind == Kind::Skill).collect();
    let has_skills = contents.on_request > 0 || contents.entries.iter().any(|entry| entry.kind == Kind::Skill);
    lines.extend(has_skills.then(index_line));

    let count = |kind| counted.iter().filter(|entry| entry.kind == kind).count();
    let mut rest = counts(skills.len(), count(Kind::Server), count(Kind::Cli));
    if !skills.is_empty() {
        rest += &map(&skills, mapper, map_room);
    }
    rest += &on_request(contents.on_request);
    let is_partial = matches!(fit, Fit::Named | Fit::Overview) || !rest.is_empty();
    let body = frame(&lines, is_partial, &rest);
    let counted = told::pack(counted.into_iter());
    Opening { fit, body, source: Source { entries: lines, counted, budget: contents.budget, ..Source::default() } }
}

fn index_line() -> Line {
    Line {
        id: INDEX_SKILL.to_owned(),
        description: "Lists, installs and updates skills.".to_owned(),
        written_name: None,
    }
}

fn frame(lines: &[Line], is_partial: bool, rest: &str) -> String {
    let skills = section(Kind::Skill, lines);
    let search = if is_partial { SEARCH_LEAD } else { "" };
    let skills = match &*skills {
        "" => search.to_owned(),
        skills => format!("{SKILLS_LEAD}{search}<available_skills>\n{skills}</available_skills>\n"),
    };
    skills + rest + &others(lines)
}

/// The lines on CLIs and servers.
pub fn others(lines: &[Line]) -> String {
    section(Kind::Cli, lines) + &section(Kind::Server, lines)
}

/// The lines of one kind, under their heading.
pub fn section(kind: Kind, lines: &[Line]) -> String {
    let heading = match kind {
        Kind::Cli => "CLIs that you can run in the shell:\n",
        Kind::Server => "MCP servers. Load a tool with `mcp_select`, as mcp__server__tool, before you call it:\n",
        Kind::Skill | Kind::Tool => "",
    };
    headed(heading, message::render(lines.iter().filter(|line| line.kind() == Some(kind))))
}

pub fn headed(heading: &str, list: String) -> String {
    if list.is_empty() { list } else { format!("{heading}{list}") }
}

/// The most that the text around the lines can cost, in tenths of a token.
pub fn frame_tenths(has: impl Fn(Kind) -> bool) -> usize {
    let most = |kind| if has(kind) { 99_999 } else { 0 };
    let headed = [Kind::Cli, Kind::Server].into_iter().filter(|&kind| has(kind));
    let samples: Vec<Line> = headed.map(|kind| Line { id: kind.id("a"), ..Line::default() }).collect();
    let rest = counts(99_999, most(Kind::Server), most(Kind::Cli)) + &on_request(99_999) + message::BY_NAME + "\n";
    let body = frame(&[&[index_line()], &samples[..]].concat(), true, &rest);
    tokens::tenths(&Message::new(&body, Source::default()).text)
}

fn counts(skills: usize, servers: usize, clis: usize) -> String {
    let kinds = [(skills, "skill"), (servers, "MCP server"), (clis, "CLI")].into_iter().filter(|(count, _)| *count > 0);
    let counts: Vec<String> =
        kinds.map(|(count, noun)| format!("{count} more {noun}{}", if count == 1 { "" } else { "s" })).collect();
    if counts.is_empty() { String::new() } else { format!("Not listed: {}.\n", counts.join(", ")) }
}

fn on_request(count: usize) -> String {
    if count == 0 { String::new() } else { format!("Skills on request, for `skill_select`: {count}.\n") }
}

/// Within `room`, in tenths of a token, of which packs get at most a third.
pub fn map(skills: &[&Entry], mapper: Mapper, room: usize) -> String {
    let line = |lead: &str, items: &[(String, usize)], mut room: usize| {
        let has_lead = tokens::spend(&mut room, tokens::tenths(lead));
        let items = items.iter().map(|(name, count)| format!("{} {count},", text::escape(&text::one_line(name))));
        let fitting: Vec<String> =
            items.take_while(|item| has_lead && tokens::spend(&mut room, tokens::tenths(item))).collect();
        fitting.join(" ").strip_suffix(',').map_or_else(String::new, |items| format!("{lead} {items}\n"))
    };
    let Map { packs, subjects } = mapper(skills, MAP_ITEMS);
    let packs = line("Their packs:", &packs, room / 3);
    let subjects = line("Their subjects:", &subjects, room.saturating_sub(tokens::tenths(&packs)));
    packs + &subjects
}
