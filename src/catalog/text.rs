//! Makes other people's text fit a line, and keeps it inside our frames.

use super::tokens;

/// Stock DSH cuts descriptions here too.
const DESCRIPTION_CHARS: usize = 500;
pub const NAMES_SPELT_OUT: usize = 20;
pub const ELLIPSIS: &str = "...";

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A description as stock DSH would list it.
pub fn in_full(description: &str) -> String {
    let line = one_line(description);
    if line.chars().count() <= DESCRIPTION_CHARS {
        return line;
    }
    line.chars().take(DESCRIPTION_CHARS - ELLIPSIS.len()).chain(ELLIPSIS.chars()).collect()
}

/// A description of at most about `limit` tokens, cut between words where it has any.
pub fn shortened(description: &str, limit: usize) -> String {
    let full = in_full(description);
    if tokens::estimate(&full) <= limit {
        return full;
    }
    let start = tokens::prefix(&full, limit.saturating_sub(2));
    let whole_words = start.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    let kept = if whole_words.len() * 2 > start.len() { whole_words } else { start };
    format!("{}{ELLIPSIS}", kept.trim_end_matches([' ', ',', '.']))
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn some_names(names: &[&str]) -> String {
    let named: Vec<String> = names.iter().take(NAMES_SPELT_OUT).map(|name| format!("`{}`", escape(name))).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// A skill's instructions are passed on as written, but for the tags that would end the block they are in.
pub fn contain(body: &str) -> String {
    let ends_block = |after: &&str| after.get(.."skill_".len()).is_some_and(|tag| tag.eq_ignore_ascii_case("skill_"));
    let mut parts = body.split("</");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, after| text + if ends_block(&after) { "&lt;/" } else { "</" } + after)
}
