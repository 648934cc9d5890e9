//! Token counts, estimated. A real vocabulary would be larger than the rest of the addon; this errs high.

pub fn estimate(text: &str) -> usize {
    tenths(text).div_ceil(10)
}

/// In tenths of a token, so that the costs of many short texts add up.
pub fn tenths(text: &str) -> usize {
    costs(text).sum()
}

/// Takes `cost` from `room` if it fits.
pub fn spend(room: &mut usize, cost: usize) -> bool {
    room.checked_sub(cost).map(|left| *room = left).is_some()
}

/// Of each character. Follows how byte-pair tokenizers cut text: at word starts, case changes, every third digit,
/// and punctuation.
fn costs(text: &str) -> impl Iterator<Item = usize> {
    let mut run = 0;
    let mut last = ' ';
    text.chars().map(move |c| {
        let previous = std::mem::replace(&mut last, c);
        let continues = match c {
            'a'..='z' => previous.is_ascii_alphabetic(),
            'A'..='Z' => previous.is_ascii_uppercase(),
            '0'..='9' => previous.is_ascii_digit(),
            _ => c.is_ascii_punctuation() && previous.is_ascii_punctuation(),
        };
        run = if continues { run + 1 } else { 0 };
        match c {
            ' ' => 0,
            '0'..='9' if run == 0 && previous == ' ' => 20,
            '0'..='9' if run % 3 != 0 => 0,
            'a'..='z' if run > 7 => 2,
            'a'..='z' if continues => 0,
            'A'..='Z' if continues => 3,
            // A hyphen often joins the next word's token too, but it stands for the rare words that slugs are made of.
            '_' | '/' if !continues => 5,
            _ if continues && c.is_ascii_punctuation() => 4,
            _ if c.is_ascii() => 10,
            _ if c.len_utf8() == 2 => 5,
            _ if c.len_utf8() == 3 => 9,
            _ => 25,
        }
    })
}

/// The longest start of `text` that costs at most `limit`.
pub fn prefix(text: &str, limit: usize) -> &str {
    let mut room = limit.saturating_mul(10);
    let unpaid = text.char_indices().zip(costs(text)).find(|(_, cost)| !spend(&mut room, *cost));
    &text[..unpaid.map_or(text.len(), |((at, _), _)| at)]
}

/// Of a tool's definition, as it is sent.
pub fn of_json(value: &impl serde::Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| estimate(&json))
}
