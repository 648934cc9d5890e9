//! What to append when a conversation's entries or its budget change. Bytes already sent never do.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::message::{Extent, Line, Message, Part, Source};
use super::told::{self, Told};
use super::{Contents, Entry, Kind, listing, plan, text, tokens};
use crate::INDEX_SKILL;

/// Keeps the news of one skill within 150 tokens.
const NEWS: Extent = Extent::described(70);
/// For describing what is new beyond what a new conversation's catalog would.
const NEWS_TOKENS: usize = 300;

/// `is_up_front` tells the servers that have no entry because the conversation has all their tools.
pub fn since(told: &Told, contents: &Contents, is_up_front: impl Fn(&str) -> bool) -> Option<Message> {
    let entries = &contents.entries;
    let ids: Vec<String> = entries.iter().map(|entry| entry.kind.id(entry.name)).collect();
    let is_news = |at: usize| match told.lines.get(&ids[at]) {
        Some(shown) => is_outdated(shown, &entries[at]),
        None => entries[at].is_pinned() || !told.knows(&ids[at]),
    };
    let (mut news, known): (Vec<usize>, Vec<usize>) = (0..entries.len()).partition(|&at| is_news(at));
    news.sort_by_key(|&at| entries[at].claim);
    let planned = LazyCell::new(|| plan::plan(contents).lines);

    let (mut lines, mut counted) = (Vec::new(), Vec::new());
    let mut room = NEWS_TOKENS * 10;
    for at in news {
        let described = (room > 0).then(|| Line::new(&entries[at], NEWS));
        let is_longer = |line: &Line| shows_more(line, planned[at].as_ref().map(|planned| &planned.description));
        let described = described.filter(|line| is_longer(line) && tokens::spend(&mut room, line.tenths()));
        // One that was shown is named again in any case, so that its old description does not stand.
        let again = || told.lines.contains_key(&ids[at]).then(|| Line::new(&entries[at], Extent::default()));
        match described.or_else(|| planned[at].clone()).or_else(again) {
            Some(line) => lines.push(line),
            None => counted.push(&entries[at]),
        }
    }
    let mut gains = Vec::new();
    if contents.budget > told.budget {
        let planned = known.into_iter().filter_map(|at| planned[at].clone());
        gains.extend(planned.filter(|line| shows_more(line, told.lines.get(&line.id))));
    }

    let present: BTreeSet<&str> = ids.iter().map(String::as_str).chain([INDEX_SKILL]).collect();
    let is_gone = |id: &&str| match Kind::of(id) {
        Some((Kind::Skill | Kind::Cli, _)) => !present.contains(id),
        Some((Kind::Server, name)) => !present.contains(id) && !is_up_front(name),
        _ => false,
    };
    let shown = told.lines.keys().map(String::as_str).filter(is_gone);
    // The model may have found one of these by search.
    let unshown = contents.withheld.iter().copied().filter(|id| told.knows(id) && !told.lines.contains_key(*id));
    let gone: Vec<&str> = shown.chain(unshown).collect();

    let mut body =
        skills("Skills enabled or changed:\n", &lines) + &skills("Skills that were enabled already:\n", &gains);
    lines.extend(gains);
    body += &listing::others(&lines);
    if !counted.is_empty() {
        body += &format!("{} more are enabled too. Find them with `skill_query`.\n", counted.len());
    }
    body += &removals(&gone);
    let source = Source {
        part: Part::Changes,
        entries: lines,
        counted: told::pack(counted.into_iter()),
        removed: gone.into_iter().map(str::to_owned).collect(),
        budget: contents.budget,
        ..Source::default()
    };
    (!body.is_empty()).then(|| Message::new(&body, source))
}

fn skills(heading: &str, lines: &[Line]) -> String {
    listing::headed(heading, listing::section(Kind::Skill, lines))
}

fn removals(ids: &[&str]) -> String {
    let sentence = |(lead, is_skill): (&str, bool)| {
        let named = ids.iter().filter_map(|id| Kind::of(id)).filter(|(kind, _)| (*kind == Kind::Skill) == is_skill);
        let names: Vec<&str> = named.map(|(_, name)| name).collect();
        if names.is_empty() { String::new() } else { format!("{lead}: {}.\n", text::some_names(&names)) }
    };
    [("No longer enabled", true), ("No longer available", false)].map(sentence).concat()
}

fn shows_more(line: &Line, shown: Option<&String>) -> bool {
    let length = |description: &str| description.trim_end_matches(text::ELLIPSIS).len();
    shown.is_none_or(|shown| length(&line.description) > length(shown))
}

fn is_outdated(shown: &str, entry: &Entry) -> bool {
    if shown.is_empty() && !entry.is_pinned() {
        return false;
    }
    let full = Line::full(entry).description;
    let is_cut_from_it = shown.strip_suffix(text::ELLIPSIS).is_some_and(|start| full.starts_with(start));
    shown != full && (entry.is_pinned() || !is_cut_from_it)
}
