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
    sentence.split_at(if referral(sentence).is_some() { 0 } else { refusal.unwrap_or(sentence.len()) })
}

/// The need and the name in "For scanned pages, see ocr". "For scanned pages, use this skill" refers to no other.
pub fn referral(clause: &str) -> Option<(&str, &str)> {
    let rest = ["For ", "for "].iter().find_map(|opening| clause.trim_start().strip_prefix(opening))?;
    let (need, after) = rest.split_once(" see ").or_else(|| rest.split_once(" use "))?;
    let name = after.split_whitespace().next()?;
    let is_self = matches!(name.trim_end_matches(['.', ',']), "this" | "it" | "when" | "for" | "to");
    (!is_self).then_some((need, name))
}
