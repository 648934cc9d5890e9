//! Other words for a word, in its own language and across English and Chinese.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::text::{self, Term};

const LONGEST_PHRASE: usize = 6;

pub struct Phrase {
    pub text: &'static str,
    pub terms: Vec<Term>,
}

impl Phrase {
    pub fn is_chinese(&self) -> bool {
        !self.text.is_ascii()
    }
}

struct Glossary {
    /// Phrases that mean the same, English first.
    lines: Vec<Vec<Phrase>>,
    lines_of: HashMap<Vec<Term>, Vec<usize>>,
}

static GLOSSARY: LazyLock<Glossary> = LazyLock::new(|| {
    let lines = include_str!("glossary.txt").lines().filter(|line| !line.starts_with('#'));
    let line = |(english, chinese): (&'static str, &'static str)| {
        let phrases = english.split(", ").chain(chinese.split_whitespace());
        phrases.map(|text| Phrase { text, terms: text::terms(text) }).collect()
    };
    let lines: Vec<Vec<Phrase>> = lines.filter_map(|line| line.split_once(':')).map(line).collect();
    let mut lines_of: HashMap<_, Vec<_>> = HashMap::default();
    for (at, line) in lines.iter().enumerate() {
        line.iter().for_each(|phrase| lines_of.entry(phrase.terms.clone()).or_default().push(at));
    }
    Glossary { lines, lines_of }
});

pub fn warm_up() {
    LazyLock::force(&GLOSSARY);
}

/// The length of the longest known phrase that `terms` starts with, and the phrases that mean the same.
pub fn longest(terms: &[Term]) -> Option<(usize, Vec<&'static Phrase>)> {
    (1..=terms.len().min(LONGEST_PHRASE)).rev().find_map(|length| {
        let phrases = GLOSSARY.lines_of.get(&terms[..length])?.iter().flat_map(|&line| &GLOSSARY.lines[line]);
        Some((length, phrases.filter(|phrase| phrase.terms != terms[..length]).collect()))
    })
}
