//! Descriptions often say what a skill is not for. Those words describe some other skill.

const REFUSALS: [&str; 16] = [
    "not for ",
    "not use ",
    "don't use ",
    "never use ",
    "not trigger",
    "not when ",
    "not applicable",
    "not intended for",
    "不适用",
    "不适合",
    "不用于",
    "不要用",
    "不负责",
    "不处理",
    "不触发",
    "不属于本",
];

/// Cuts a sentence into what it claims and what it leaves to others.
pub fn split(sentence: &str) -> (&str, &str) {
    let lower = sentence.to_ascii_lowercase();
    let starts_word = |&at: &usize| !lower[..at].ends_with(|c: char| c.is_ascii_alphabetic());
    let refusal = REFUSALS.iter().filter_map(|refusal| lower.find(refusal).filter(starts_word)).min();
    sentence.split_at(if refers_elsewhere(&lower) { 0 } else { refusal.unwrap_or(sentence.len()) })
}

/// "For scanned pages, see ocr", but not "For scanned pages, use this skill".
fn refers_elsewhere(sentence: &str) -> bool {
    let mut words = sentence.split_whitespace();
    words.next() == Some("for")
        && words.any(|word| matches!(word, "see" | "use"))
        && words.next().is_some_and(|word| !matches!(word, "this" | "it" | "when" | "for" | "to"))
}
