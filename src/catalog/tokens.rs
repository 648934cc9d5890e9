//! Token counts, estimated. A real vocabulary would be larger than the rest of the addon; this errs high.

/// Follows how byte-pair tokenizers cut text: at word starts, case changes, every third digit, and punctuation.
pub fn estimate(text: &str) -> usize {
    let mut tenths = 0;
    let mut run = 0;
    let mut previous = ' ';
    for c in text.chars() {
        let continues = match c {
            'a'..='z' => previous.is_ascii_alphabetic(),
            'A'..='Z' => previous.is_ascii_uppercase(),
            '0'..='9' => previous.is_ascii_digit(),
            _ => c.is_ascii_punctuation() && previous.is_ascii_punctuation(),
        };
        run = if continues { run + 1 } else { 0 };
        tenths += match c {
            ' ' => 0,
            '0'..='9' if run == 0 && previous == ' ' => 20,
            '0'..='9' if run % 3 != 0 => 0,
            'a'..='z' if run > 7 => 2,
            'a'..='z' if continues => 0,
            'A'..='Z' if continues => 3,
            '-' | '_' | '/' if !continues => 5,
            _ if continues && c.is_ascii_punctuation() => 4,
            _ if c.is_ascii() => 10,
            _ if c.len_utf8() == 2 => 5,
            _ if c.len_utf8() == 3 => 9,
            _ => 25,
        };
        previous = c;
    }
    usize::div_ceil(tenths, 10)
}

/// The longest start of `text` that costs at most `limit`.
pub fn prefix(text: &str, limit: usize) -> &str {
    let ends: Vec<usize> = text.char_indices().map(|(at, c)| at + c.len_utf8()).collect();
    let fitting = ends.partition_point(|&end| estimate(&text[..end]) <= limit);
    &text[..fitting.checked_sub(1).map_or(0, |last| ends[last])]
}

/// Of a tool's definition, as it is sent.
pub fn of_json(value: &impl serde::Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| estimate(&json))
}
