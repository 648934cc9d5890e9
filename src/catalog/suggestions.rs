//! What a user's message adds: its best matches with their descriptions, and further ones by name.

use super::message::{self, Extent, Line, Message, Part, Source};
use super::told::Told;
use super::{Entry, Kind, listing, text, tokens};

/// Under 600, because rare words cost a little more than they are estimated to.
const TOKENS: usize = 590;
/// What the descriptions of the best matches may cost, by rank. The last is for all further ones.
const LENGTHS: [usize; 5] = [50, 40, 30, 24, 20];
const MOST_DESCRIBED: usize = 30;
/// Descriptions leave up to this much for the names that follow them.
const NAME_TOKENS: usize = 130;
/// Tools and CLIs are named in the catalog or found by their server, so they leave most lines to skills.
const MOST_OTHERS: usize = 3;

/// What the model has been told, and what the same step is about to tell it.
pub struct Sight<'a> {
    pub told: &'a Told,
    pub pending: &'a [Message],
}

impl Sight<'_> {
    /// The description that it has for a line, which is empty for one that is only named.
    pub fn shown(&self, id: &str) -> Option<&String> {
        let pending = self.pending.iter().flat_map(|message| &message.source.entries).find(|line| line.id == id);
        pending.map(|line| &line.description).or_else(|| self.told.lines.get(id))
    }

    pub fn describes(&self, id: &str) -> bool {
        self.shown(id).is_some_and(|description| !description.is_empty())
    }
}

/// `matches` are best first. Those that are in sight keep their rank, so that weaker ones do not take their place.
/// `ready` are the MCP tools that have just been loaded.
pub fn suggestions(sight: &Sight, matches: &[Entry], ready: Vec<String>) -> Option<Message> {
    let loaded = match &ready[..] {
        [] => String::new(),
        ready => format!("These MCP tools are now ready to call: {}\n", text::escape(&ready.join(" "))),
    };
    let mut others = 0;
    let is_ranked = |entry: &&Entry| {
        others += usize::from(entry.kind != Kind::Skill);
        entry.kind == Kind::Skill || others <= MOST_OTHERS
    };
    let ranked: Vec<&Entry> = matches.iter().filter(is_ranked).collect();
    let name = |entry: &Entry| {
        (entry.kind == Kind::Skill && sight.shown(entry.name).is_none()).then(|| Line::new(entry, Extent::default()))
    };
    let frame =
        Message::new(&format!("{}{}\n{loaded}", lead(others > 0, others > 0), message::BY_NAME), Source::default());
    let kept =
        ranked.iter().filter_map(|entry| name(entry)).map(|line| line.tenths()).sum::<usize>().min(NAME_TOKENS * 10);
    let mut room = (TOKENS * 10).saturating_sub(tokens::tenths(&frame.text) + kept);

    let (mut lines, mut names) = (Vec::new(), Vec::new());
    for (rank, entry) in ranked.into_iter().enumerate() {
        let shown = sight.shown(&entry.kind.id(entry.name));
        let is_wanted = rank < MOST_DESCRIBED && shown.is_none_or(String::is_empty);
        let described = is_wanted.then(|| Line::new(entry, Extent::described(LENGTHS[rank.min(LENGTHS.len() - 1)])));
        match described.filter(|line| shown != Some(&line.description) && tokens::spend(&mut room, line.tenths())) {
            Some(line) => lines.push(line),
            None => names.extend(name(entry)),
        }
    }
    lines.extend(message::take_fitting(names, &mut (room + kept)));

    let has = |kind| lines.iter().any(|line| line.kind() == Some(kind));
    let body = listing::headed(&lead(has(Kind::Tool), has(Kind::Cli)), message::render(&lines)) + &loaded;
    let source = Source { part: Part::Suggestions, entries: lines, ready, ..Source::default() };
    (!body.is_empty()).then(|| Message::new(&body, source))
}

fn lead(has_tools: bool, has_clis: bool) -> String {
    let tools = if has_tools { ", an MCP tool with `mcp_select`" } else { "" };
    let clis = if has_clis { "; run a CLI in the shell" } else { "" };
    format!("These may fit this request, best first. If one does, load a skill with `skill`{tools}{clis}:\n")
}
