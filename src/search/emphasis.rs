//! Which parts of a message say what is wanted: it tends to open with the request, and to quote its material.

use super::text;

const LATER_SENTENCE: f32 = 0.75;
const QUOTED: f32 = 0.4;
/// A shorter quotation is a term, not material.
const SHORTEST_MATERIAL: usize = 20;
const QUOTES: [(&str, &str); 5] = [("```", "```"), ("\"", "\""), ("'", "'"), ("“", "”"), ("「", "」")];

/// Of a long paste only the two ends are read, since the request stands before or after it.
pub const OPENING_BYTES: usize = 6 * 1024;
const CLOSING_BYTES: usize = 1024;

/// The message's passages with their weights, heaviest first.
pub fn passages(message: &str) -> Vec<(&str, f32)> {
    let opening = text::start_of(message, OPENING_BYTES);
    let closing =
        &message[text::start_of(message, message.len().saturating_sub(CLOSING_BYTES).max(opening.len())).len()..];
    let (mut own, mut quoted) = (Vec::new(), Vec::new());
    for mut rest in [opening, closing] {
        while let Some((before, material, after)) = next_quotation(rest) {
            own.extend(text::sentences(before));
            quoted.push(material);
            rest = after;
        }
        own.extend(text::sentences(rest));
    }
    let weighted =
        own.into_iter().map(|own| (own, LATER_SENTENCE)).chain(quoted.into_iter().map(|text| (text, QUOTED)));
    let mut passages: Vec<_> = weighted.skip_while(|(passage, _)| text::terms(passage).is_empty()).collect();
    if let Some((_, weight)) = passages.first_mut() {
        *weight = 1.0;
    }
    passages
}

/// Those that are the writer's own words, in their order.
pub fn own_sentences(message: &str) -> impl Iterator<Item = &str> {
    passages(message).into_iter().filter(|(_, weight)| *weight > QUOTED).map(|(passage, _)| passage)
}

fn next_quotation(text: &str) -> Option<(&str, &str, &str)> {
    // An apostrophe, or the mark that closes a term, follows a letter; one that closes material precedes none.
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let mut from = 0;
    loop {
        let start = from + text[from..].find(|c| QUOTES.iter().any(|(open, _)| open.starts_with(c)))?;
        from = start + text[start..].chars().next()?.len_utf8();
        let quote = QUOTES.iter().find(|(open, _)| text[start..].starts_with(open));
        let Some((open, close)) = quote.filter(|_| !text[..start].ends_with(is_letter)) else { continue };
        let inside = &text[start + open.len()..];
        let mut ends = inside.match_indices(close).map(|(at, _)| (&inside[..at], &inside[at + close.len()..]));
        match ends.find(|(_, after)| !after.starts_with(is_letter)) {
            Some((material, after)) if material.len() >= SHORTEST_MATERIAL => {
                return Some((&text[..start], material, after));
            }
            Some((_, after)) => from = text.len() - after.len(),
            None => {}
        }
    }
}
