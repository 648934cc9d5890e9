//! The catalog that opens a conversation, the suggestions that follow it, and the index behind both.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::message::{self, Line, Message, Part, Suggested};
use super::{Entry, Standing, notes, text, tokens};
use crate::INDEX_SKILL;

/// What a catalog may cost when it cannot list everything, and what CLIs and servers may cost beside it.
/// With our tools, the two stay within 1,200 tokens.
const OVERVIEW_TOKENS: usize = 450;
const BESIDE_OVERVIEW: usize = 260;
/// A description shorter than this says too little to be worth a line.
const SHORTEST_DESCRIPTION: usize = 20;
const OVERVIEW_DESCRIPTION: usize = 36;
const OVERVIEW_TOPICS: usize = 24;
const SUGGESTION_TOKENS: usize = 220;
const INDEX_TOKENS: usize = 8000;
const INDEX_TOPICS: usize = 120;

/// Gives the commonest topics of some skills, at most so many.
pub type Topics<'a> = &'a dyn Fn(&[&Entry], usize) -> Vec<String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    Full,
    Shortened,
    Overview,
}

/// Every entry in full, or `None` if that is over `budget`.
pub fn in_full(entries: &[Entry], budget: usize) -> Option<Vec<Line>> {
    let mut room = budget.checked_sub(frame_cost(""))?;
    Some(message::take_fitting(entries.iter().map(Line::full), &mut room)).filter(|lines| lines.len() == entries.len())
}

/// `entries` are in slug order, so that the same library always gives the same bytes.
pub fn opening(entries: &[Entry], budget: usize, topics: Topics) -> (Fit, Message) {
    let (fit, mut lines, rest) = if let Some(lines) = in_full(entries, budget) {
        (Fit::Full, lines, String::new())
    } else if let Some(lines) = shortened(entries, budget) {
        (Fit::Shortened, lines, String::new())
    } else {
        let (lines, rest) = overview(entries, budget.min(OVERVIEW_TOKENS), topics);
        (Fit::Overview, lines, rest)
    };
    lines.push(index_line());
    (fit, Message::new(Part::Whole, &frame(&lines, &rest), lines, Vec::new()))
}

/// What is left for CLIs and servers. `budget` is without their reserve.
pub fn room_left(entries: &[Entry], budget: usize) -> usize {
    match in_full(entries, budget) {
        Some(lines) => budget - frame_cost("") - message::cost(&lines) + notes::RESERVE,
        None if shortened_to(entries, budget, SHORTEST_DESCRIPTION).is_some() => notes::RESERVE,
        None => (budget.saturating_sub(OVERVIEW_TOKENS) + notes::RESERVE).min(BESIDE_OVERVIEW),
    }
}

fn index_line() -> Line {
    Line { name: INDEX_SKILL.to_owned(), description: "Index of all installed skills, enabled or not.".to_owned() }
}

fn frame(lines: &[Line], rest: &str) -> String {
    format!(
        "Skills are instructions for particular tasks. Enabled in this conversation:\n\
         <available_skills>\n{}</available_skills>\n{rest}\
         When the user names a skill or a task clearly matches one, load it with the `skill` tool before acting, \
         and follow it; a summary is not enough. One that is already here in <skill_content> needs no loading.\n",
        message::render(lines)
    )
}

fn frame_cost(rest: &str) -> usize {
    tokens::estimate(&Message::new(Part::Whole, &frame(&[index_line()], rest), Vec::new(), Vec::new()).text)
}

/// Every entry, with the longest descriptions that fit.
fn shortened(entries: &[Entry], budget: usize) -> Option<Vec<Line>> {
    let with_limit = |limit: usize| shortened_to(entries, budget, limit);
    with_limit(SHORTEST_DESCRIPTION)?;
    let limits: Vec<usize> = (SHORTEST_DESCRIPTION..200).step_by(4).collect();
    with_limit(limits[limits.partition_point(|&limit| with_limit(limit).is_some()).max(1) - 1])
}

fn shortened_to(entries: &[Entry], budget: usize, limit: usize) -> Option<Vec<Line>> {
    let mut room = budget.checked_sub(frame_cost(""))?;
    let line = |e: &Entry| if e.standing == Standing::Pinned { Line::full(e) } else { Line::short(e, limit) };
    Some(message::take_fitting(entries.iter().map(line), &mut room)).filter(|lines| lines.len() == entries.len())
}

/// The entries with the best claim, and a note on the rest. Pins come on top of `budget`.
fn overview(entries: &[Entry], budget: usize, topics: Topics) -> (Vec<Line>, String) {
    let (pinned, mut others): (Vec<&Entry>, Vec<&Entry>) = entries.iter().partition(|e| e.standing == Standing::Pinned);
    let mut topics = topics(&others, OVERVIEW_TOPICS);
    while frame_cost(&rest_note(others.len(), &topics)) > budget && topics.pop().is_some() {}
    let mut room = budget.saturating_sub(frame_cost(&rest_note(others.len(), &topics)));
    let count = others.len();
    others.retain(|entry| entry.standing != Standing::Ordinary || entry.loads > 0);
    others.sort_by_key(|entry| (entry.standing, Reverse(entry.loads)));
    let chosen = message::take_fitting(others.iter().map(|entry| Line::short(entry, OVERVIEW_DESCRIPTION)), &mut room);
    let rest = rest_note(count - chosen.len(), &topics);
    (pinned.into_iter().map(Line::full).chain(chosen).collect(), rest)
}

fn rest_note(count: usize, topics: &[String]) -> String {
    if count == 0 {
        return String::new();
    }
    format!("{count} more are enabled but not listed. Find them with `skill_query`.{}\n", about(topics))
}

fn about(topics: &[String]) -> String {
    if topics.is_empty() { String::new() } else { format!(" Topics: {}.", text::escape(&topics.join(", "))) }
}

/// `matches` are best first: skills by their slugs, MCP tools by their ids, and CLIs as `cli:<command>`.
pub fn suggestions(matches: &[Entry]) -> Option<Message> {
    let has = |kind| matches.iter().any(|entry| Suggested::of(entry.slug) == kind);
    let tools = if has(Suggested::Tool) { ", an MCP tool with `mcp_select`" } else { "" };
    let clis = if has(Suggested::Cli) { "; run a CLI in the shell" } else { "" };
    let lead = format!("These may fit this request. If so, load a skill with `skill`{tools}{clis}:\n");
    let mut room = SUGGESTION_TOKENS - tokens::estimate(&lead);
    let share = room.checked_div(matches.len())?.min(80);
    let line = |entry: &Entry| Line::short(entry, share.saturating_sub(Line::short(entry, 0).cost()));
    let lines = message::take_fitting(matches.iter().map(line), &mut room);
    let body = lead + &message::render(&lines);
    (!lines.is_empty()).then(|| Message::new(Part::Suggestions, &body, lines, Vec::new()))
}

/// The body of the index skill: each section's list while all of them are short enough, else counts and topics.
pub fn index(sections: &[(&str, Vec<Entry>)], topics: Topics) -> String {
    let sections = || sections.iter().filter(|(_, entries)| !entries.is_empty());
    let mut room = INDEX_TOKENS - 100;
    let listed = |(title, entries): &(&str, Vec<Entry>)| {
        let lines = message::take_fitting(entries.iter().map(Line::full), &mut room);
        (lines.len() == entries.len()).then(|| format!("{title}:\n{}", message::render(&lines)))
    };
    match sections().map(listed).collect::<Option<Vec<String>>>() {
        Some(lists) if lists.is_empty() => "No skills are installed.".to_owned(),
        Some(lists) => lists.join("\n"),
        None => {
            let all: Vec<&Entry> = sections().flat_map(|(_, entries)| entries).collect();
            let counts: String = sections().map(|(title, entries)| format!("{title}: {}\n", entries.len())).collect();
            format!("{counts}Too many to list. Search with `skill_query`.{}", about(&topics(&all, INDEX_TOPICS)))
        }
    }
}
