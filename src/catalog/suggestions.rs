//! What a user's message adds: its best matches with their descriptions, and further ones by name.

use foldhash::HashMap;

use super::message::{self, Extent, Line, Message, Part, Source};
use super::told::Told;
use super::{Entry, Kind, listing, text, tokens};

/// Keeps them within 600, although rare words cost up to 8% more than they are estimated to.
const TOKENS: usize = 555;
/// What the descriptions of the best matches may cost, by rank. The last is for all further ones.
const LENGTHS: [usize; 5] = [50, 40, 30, 24, 20];
const MOST_DESCRIBED: usize = 30;
/// Descriptions leave up to this much for the names that follow them.
const NAME_TOKENS: usize = 110;

/// What the model has been told, and what the same step is about to tell it.
pub struct Sight<'a> {
    pub told: &'a Told,
    pending: HashMap<&'a str, &'a String>,
}

impl<'a> Sight<'a> {
    pub fn new(told: &'a Told, pending: impl Iterator<Item = &'a Line>) -> Self {
        Self { told, pending: pending.map(|line| (&*line.id, &line.description)).collect() }
    }

    /// The description that the catalog has for a line, which is empty for one that is only named.
    pub fn listed(&self, id: &str) -> Option<&String> {
        self.pending.get(id).copied().or_else(|| self.told.listed.get(id))
    }

    pub fn describes(&self, id: &str) -> bool {
        self.listed(id).is_some_and(|description| !description.is_empty())
    }
}

/// `matches` are best first, and `ready` are the MCP tools that have just been loaded.
pub fn suggestions(sight: &Sight, matches: &[Entry], ready: Vec<String>) -> Option<Message> {
    let names: Vec<&str> = ready.iter().map(String::as_str).collect();
    let loaded = match &names[..] {
        [] => String::new(),
        names => format!("These MCP tools are now ready to call: {}.\n", text::some_names(names)),
    };
    let frame = format!("{}{}\n{loaded}", lead(matches.iter().map(|entry| entry.kind)), message::BY_NAME);
    let room = (TOKENS * 10).saturating_sub(tokens::tenths(&Message::new(&frame, Source::default()).text));
    let mut lines = choose(sight, matches, room);
    // Only now, so that a repeated request does not bring ever weaker matches.
    let is_new = |line: &Line, shown: &String| shown.is_empty() && !line.description.is_empty();
    lines.retain(|line| sight.told.suggested.get(&line.id).is_none_or(|shown| is_new(line, shown)));

    let body = listing::headed(&lead(lines.iter().filter_map(Line::kind)), message::render(&lines)) + &loaded;
    let source = Source { part: Part::Suggestions, entries: lines, ready, ..Source::default() };
    (!body.is_empty()).then(|| Message::new(&body, source))
}

/// What the catalog lacks of the matches, within `room`, in tenths of a token.
fn choose(sight: &Sight, matches: &[Entry], room: usize) -> Vec<Line> {
    let name = |entry: &Entry| {
        (entry.kind == Kind::Skill && sight.listed(entry.name).is_none()).then(|| Line::new(entry, Extent::default()))
    };
    let for_names = matches.iter().filter_map(name).map(|line| line.tenths()).sum::<usize>().min(NAME_TOKENS * 10);
    let mut left = room.saturating_sub(for_names);
    let (mut lines, mut names) = (Vec::new(), Vec::new());
    for (rank, entry) in matches.iter().enumerate() {
        let is_wanted = rank < MOST_DESCRIBED && !sight.describes(&entry.kind.id(entry.name));
        let described = is_wanted.then(|| Line::new(entry, Extent::described(LENGTHS[rank.min(LENGTHS.len() - 1)])));
        match described.filter(|line| tokens::spend(&mut left, line.tenths())) {
            Some(line) => lines.push(line),
            None => names.extend(name(entry)),
        }
    }
    lines.extend(message::take_fitting(names, &mut (left + for_names.min(room))));
    lines
}

fn lead(kinds: impl Iterator<Item = Kind> + Clone) -> String {
    let has = |wanted| kinds.clone().any(|kind| kind == wanted);
    let tools = if has(Kind::Tool) { ", an MCP tool with `mcp_select`" } else { "" };
    let clis = if has(Kind::Cli) { "; run a CLI in the shell" } else { "" };
    format!(
        "These may fit this request, unless one described earlier fits better. Load a skill with `skill`{tools}{clis}:\n"
    )
}
