//! The library's words that an unfinished or mistyped word may stand for.

use std::cmp::Reverse;

use super::Index;
use super::segment::Field;
use super::text::{self, Term};

const MOST_GUESSES: usize = 24;

pub fn completions(index: &Index, prefix: &str) -> Vec<Term> {
    commonest(index, index.words_starting(prefix))
}

/// Words with the same first letter, one slip away, or two for a long word.
pub fn corrections(index: &Index, word: &str) -> Vec<Term> {
    if word.len() < 4 || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Vec::new();
    }
    let slips = if word.len() < 10 { 1 } else { 2 };
    let own_letters = letters(word);
    let is_near = |other: &&str| {
        other.len().abs_diff(word.len()) <= slips
            && other.len().max(word.len()) > 4
            && (letters(other) ^ own_letters).count_ones() as usize <= 2 * slips
            && strsim::osa_distance(other, word) <= slips
    };
    commonest(index, index.words_starting(&word[..1]).filter(is_near))
}

/// The set of a word's letters, which rules out most words far faster than their distance does.
fn letters(word: &str) -> u32 {
    word.bytes().fold(0, |set, byte| set | 1 << (byte % 32))
}

fn commonest<'a>(index: &Index, words: impl Iterator<Item = &'a str>) -> Vec<Term> {
    let mut words: Vec<_> = words.collect();
    words.sort_unstable();
    words.dedup();
    let terms = words.into_iter().filter_map(text::term);
    let mut counted: Vec<_> = terms.map(|term| (Reverse(index.frequency(Field::Head, term)), term)).collect();
    counted.sort_unstable();
    counted.dedup();
    counted.into_iter().take_while(|(count, _)| count.0 > 0).take(MOST_GUESSES).map(|(_, term)| term).collect()
}
