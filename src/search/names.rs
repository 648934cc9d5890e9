//! Queries and messages that name documents outright.

use super::segment::Field;
use super::{Index, emphasis, text};

const LONGEST_LIST: usize = 8 * 1024;
/// In words, or in Chinese characters.
const LONGEST_NAME: usize = 8;
const ASKING: [&str; 9] = ["use", "run", "try", "using", "load", "apply", "invoke", "skill", "用"];
const FILLERS: [&str; 6] = ["the", "my", "our", "一", "下", "个"];

/// The documents that the query names, as a whole or as a list, each with 2 for its own name or 1 for an alias.
pub fn named(index: &Index, query: &str) -> Vec<(usize, u16)> {
    if query.is_empty() || query.len() > LONGEST_LIST {
        return Vec::new();
    }
    let bearers = |name: &str| -> Vec<_> { index.postings(Field::ExactName, text::name_term(name)).collect() };
    let whole = bearers(query);
    if !whole.is_empty() {
        return whole;
    }
    let parts = query.split(|c: char| c.is_whitespace() || ",;，；、".contains(c));
    let parts: Vec<_> =
        parts.filter(|part| part.contains(char::is_alphanumeric) && !["and", "or"].contains(part)).collect();
    // Plain words are names by chance, so a list may hold only a few words that are not. Prose stops here early.
    let mut strangers_left = parts.len().saturating_sub(1) / 3;
    let mut named = Vec::new();
    for found in parts.into_iter().map(bearers) {
        if found.is_empty() {
            let Some(left) = strangers_left.checked_sub(1) else { return Vec::new() };
            strangers_left = left;
        }
        named.extend(found);
    }
    named
}

/// The documents that a message asks for by name: with its hyphens or as `pack:name`, or after a word such as "use".
pub fn mentioned(index: &Index, message: &str) -> Vec<usize> {
    let units: Vec<&str> = emphasis::own_sentences(message).flat_map(text::units).collect();
    let is_among =
        |unit: Option<&&str>, words: &[&str]| words.iter().any(|w| unit.is_some_and(|u| w.eq_ignore_ascii_case(u)));
    let mut mentioned = Vec::new();
    for (at, unit) in units.iter().enumerate().filter(|(_, unit)| !unit.contains('/')) {
        let mut before = units[..at].iter().rev().skip_while(|unit| is_among(Some(unit), &FILLERS));
        let is_asked_for = is_among(before.next(), &ASKING);
        let bearers = |length: usize| {
            let name = units.get(at..at + length)?.concat();
            let is_called_skill = is_among(units.get(at + length), &["skill", "技"]);
            let is_name = is_called_skill
                || (is_asked_for && !text::is_everyday(&name))
                || (length == 1 && unit.contains(['-', '_', ':']));
            let name = name.rsplit(':').next()?;
            let postings = is_name.then(|| index.postings(Field::ExactName, text::name_term(name)))?;
            Some(postings.map(|(position, _)| position).collect::<Vec<_>>()).filter(|bearers| !bearers.is_empty())
        };
        for position in (1..=if is_asked_for { LONGEST_NAME } else { 1 }).rev().find_map(bearers).unwrap_or_default() {
            mentioned.extend((!mentioned.contains(&position)).then_some(position));
        }
    }
    mentioned
}
