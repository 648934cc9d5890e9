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
    let is_news = |at: usize| match told.shown(&ids[at]) {
        Some(shown) => is_outdated(shown, &entries[at]),
        None => entries[at].is_pinned() || !told.knows(&ids[at]),
    };
    let (mut news, known): (Vec<usize>, Vec<usize>) = (0..entries.len()).partition(|&at| is_news(at));
    news.sort_by_key(|&at| entries[at].claim);
    let planned = LazyCell::new(|| plan::plan(contents).lines);

    let (mut lines, mut counted) = (Vec::new(), Vec::new());
    let mut room = NEWS_TOKENS * 10;
    for at in news {
        let is_longer = |line: &Line| shows_more(line, planned[at].as_ref().map(|planned| &planned.description));
        let described = Some(Line::new(&entries[at], NEWS))
            .filter(|line| is_longer(line) && tokens::spend(&mut room, line.tenths()));
        // One that was shown is named again in any case, so that its old description does not stand.
        let again = || told.shown(&ids[at]).map(|_| Line::new(&entries[at], Extent::default()));
        match described.or_else(|| planned[at].clone()).or_else(again) {
            Some(line) => lines.push(line),
            None => counted.push(&entries[at]),
        }
    }
    let mut gains = Vec::new();
    if contents.budget > told.budget {
        let planned = known.into_iter().filter_map(|at| planned[at].clone());
        gains.extend(planned.filter(|line| shows_more(line, told.shown(&line.id))));
    }

    let present: BTreeSet<&str> = ids.iter().map(String::as_str).chain([INDEX_SKILL]).collect();
    let is_gone = |id: &&str| match Kind::of(id) {
        Some((Kind::Skill | Kind::Cli, _)) => !present.contains(id),
        Some((Kind::Server, name)) => !present.contains(id) && !is_up_front(name),
        _ => false,
    };
    let (mut gone, kept): (Vec<&str>, Vec<&str>) = told.ids().into_iter().partition(is_gone);
    // The model may have found one of these by search.
    let unshown: Vec<&str> =
        contents.withheld.iter().copied().filter(|id| told.knows(id) && told.shown(id).is_none()).collect();

    let mut body = removals(&gone, &unshown, &kept);
    gone.extend(unshown);
    body += &skills("Skills enabled or changed:\n", &lines);
    body += &skills("Skills that were enabled already:\n", &gains);
    lines.extend(gains);
    body += &listing::others(&lines);
    if !counted.is_empty() {
        body += &format!("{} more are enabled too. Find them with `skill_query`.\n", counted.len());
    }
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

/// The model can tell of every skill that it was shown whether it still has it, from the shorter of the two lists.
fn removals(gone: &[&str], unshown: &[&str], kept: &[&str]) -> String {
    fn names<'a>(ids: &[&'a str], kinds: &[Kind]) -> Vec<&'a str> {
        ids.iter()
            .filter_map(|id| Kind::of(id))
            .filter(|(kind, _)| kinds.contains(kind))
            .map(|(_, name)| name)
            .collect()
    }
    let (skills, kept) = (names(gone, &[Kind::Skill]), names(kept, &[Kind::Skill]));
    let skills = match skills.len() {
        0..=text::NAMES_SPELT_OUT => text::some_names(&[&skills, unshown].concat()),
        count if count <= kept.len() => skills.join(" "),
        _ => format!("every skill named earlier{}", listing::headed(", but for ", kept.join(" "))),
    };
    let others = text::some_names(&names(gone, &[Kind::Cli, Kind::Server]));
    let sentence = |lead: &str, list: String| if list.is_empty() { list } else { format!("{lead}: {list}.\n") };
    sentence("No longer enabled", skills) + &sentence("No longer available", others)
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
