//! What to append when the skills of a conversation change. Bytes already sent never do.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::message::{self, Line, Message, Part};
use super::told::Told;
use super::{Entry, Standing, listing, text};
use crate::INDEX_SKILL;

/// Keeps the news of one skill within 150 tokens.
const CHANGE_DESCRIPTION: usize = 70;
/// For the lines of one message, once the catalog is over its budget.
const CHANGE_TOKENS: usize = 300;

/// `entries` and `before` are in slug order. `before` is what was enabled at the last step, which a
/// process that has just resumed the conversation does not know.
pub fn since(told: &Told, before: Option<&[Arc<str>]>, entries: &[Entry], budget: usize) -> Option<Message> {
    let all_fit = listing::in_full(entries, budget).is_some();
    let is_new =
        |entry: &Entry| before.is_some_and(|before| before.binary_search_by(|s| (**s).cmp(entry.slug)).is_err());
    let needs_line = |entry: &&Entry| match told.listed.get(entry.slug) {
        Some(shown) => is_outdated(shown, entry),
        None => all_fit || entry.standing == Standing::Pinned || is_new(entry),
    };
    let (pinned, mut others): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().filter(needs_line).partition(|entry| entry.standing == Standing::Pinned);
    others.sort_by_key(|entry| entry.standing);
    let mut room = if all_fit { budget } else { CHANGE_TOKENS };
    let line = |entry: &&Entry| if all_fit { Line::full(entry) } else { Line::short(entry, CHANGE_DESCRIPTION) };
    let fitting = message::take_fitting(others.iter().map(line), &mut room);
    let unlisted = others[fitting.len()..].iter().filter(|entry| is_new(entry)).count();
    let lines: Vec<Line> = pinned.into_iter().map(Line::full).chain(fitting).collect();

    let is_gone = |name: &&str| *name != INDEX_SKILL && entries.binary_search_by(|e| e.slug.cmp(name)).is_err();
    let shown: BTreeSet<&str> = told.skills().filter(is_gone).collect();
    let unshown = before.unwrap_or_default().iter().map(|slug| &**slug).filter(is_gone);
    let gone: Vec<&str> = shown.iter().copied().chain(unshown.filter(|slug| !shown.contains(slug))).collect();

    let mut body = String::new();
    if !lines.is_empty() {
        body += &format!("Skills enabled or changed:\n{}", message::render(&lines));
    }
    if unlisted > 0 {
        body += &format!("{unlisted} more are enabled too. Find them with `skill_query`.\n");
    }
    if !gone.is_empty() {
        body += &format!("No longer enabled: {}.\n", text::some_names(&gone));
    }
    let removed = shown.into_iter().map(str::to_owned).collect();
    (!body.is_empty()).then(|| Message::new(Part::Changes, &body, lines, removed))
}

fn is_outdated(shown: &str, entry: &Entry) -> bool {
    let full = text::in_full(entry.description);
    let is_cut_from_it = shown.strip_suffix(text::ELLIPSIS).is_some_and(|start| full.starts_with(start));
    shown != full && (entry.standing == Standing::Pinned || !is_cut_from_it)
}
