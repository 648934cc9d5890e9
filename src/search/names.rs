//! Queries that name documents outright.

use super::segment::Field;
use super::{Index, text};

const LONGEST_LIST: usize = 8 * 1024;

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
