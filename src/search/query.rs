//! Reads a query as concepts, each with the ways in which a document might word it.

use foldhash::HashSet;

use super::glossary::{self, Phrase};
use super::segment::Field;
use super::text::{self, Term};
use super::{Index, emphasis, spelling};

const TRANSLATION: f32 = 0.9;
const SYNONYM: f32 = 0.7;
/// A wording that weighs more than this counts for a name as the query's own does.
const CLOSE: f32 = 0.5;
/// A guess at a word that no name or description has.
const LIKELY_GUESS: f32 = 0.8;
/// A guess at a word that may well be meant as it stands.
const UNLIKELY_GUESS: f32 = 0.3;
/// In a longer query the other words make up for a slip.
const MOST_CONCEPTS_TO_GUESS: usize = 8;

/// A word, or a phrase that the glossary knows.
pub struct Concept {
    pub text: String,
    pub weight: f32,
    /// Whether it tells what the message is about.
    pub topical: bool,
    /// False for a pair of Chinese characters that may only be the end of one word and the start of the next.
    pub is_word: bool,
    /// The query's own wording comes first.
    pub wordings: Vec<Wording>,
}

impl Concept {
    /// The terms of the wordings that are nearly as good as the query's own.
    pub fn close_terms(&self) -> impl Iterator<Item = Term> {
        self.wordings.iter().filter(|wording| wording.weight > CLOSE).flat_map(|wording| wording.terms.iter().copied())
    }
}

pub struct Wording {
    pub terms: Vec<Term>,
    pub weight: f32,
    pub unspaced: bool,
}

/// The concepts of a message, heaviest first.
pub fn read(message: &str) -> Vec<Concept> {
    let mut seen: HashSet<Term> = HashSet::default();
    let mut concepts = Vec::new();
    for (passage, weight) in emphasis::passages(message) {
        let (mut words, mut terms) = (Vec::new(), Vec::new());
        text::words(passage, |word| {
            if let Some(term) = text::term(word) {
                words.push(word.to_owned());
                terms.push(term);
            }
        });
        let mut at = 0;
        let mut overlaps = false;
        while at < terms.len() {
            // The pair after a Chinese word holds that word's last character, so no other word starts there.
            let known =
                glossary::longest(&terms[at..]).filter(|_| !(overlaps && continues(&words[at - 1], &words[at])));
            overlaps = known.is_some();
            let (length, others) = known.unwrap_or((1, Vec::new()));
            let span = at..at + length;
            let seen_before = seen.len();
            seen.extend(&terms[span.clone()]);
            if seen.len() > seen_before {
                concepts.push(concept(&words[span.clone()], &terms[span], &others, weight));
            }
            at += length;
        }
        // A word of one character hides in the pairs, unless it is part of a known word.
        for word in text::units(passage).filter(|unit| unit.starts_with(text::is_unspaced)) {
            let term = text::hash(word);
            if let Some((_, others)) = glossary::longest(&[term])
                && !concepts.iter().any(|concept| concept.is_word && concept.text.contains(word))
            {
                concepts.push(concept(&[word.to_owned()], &[term], &others, weight));
            }
        }
    }
    // What the message also says itself would count twice.
    for concept in &mut concepts {
        let own = concept.wordings.remove(0);
        concept.wordings.retain(|wording| !wording.terms.iter().all(|term| seen.contains(term)));
        concept.wordings.insert(0, own);
    }
    concepts
}

/// The concepts of a query that may be mistyped, or still being typed.
pub fn read_typed(index: &Index, query: &str) -> Vec<Concept> {
    let mut concepts = read(query);
    if concepts.len() > MOST_CONCEPTS_TO_GUESS {
        return concepts;
    }
    let last_word = query.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    if concepts.is_empty() && !last_word.is_empty() {
        // "do" says nothing, but it is the start of "docker".
        concepts.push(concept(std::slice::from_ref(&last_word), &[text::hash(&last_word)], &[], 1.0));
    }
    for concept in &mut concepts {
        let Wording { ref terms, unspaced, .. } = concept.wordings[0];
        let &[term] = terms.as_slice() else { continue };
        let is_known = index.frequency(Field::Head, term) > 0;
        let mut guesses = if concept.text == last_word { spelling::completions(index, &last_word) } else { Vec::new() };
        if guesses.is_empty() && !is_known && concept.topical && glossary::longest(terms).is_none() {
            guesses = spelling::corrections(index, &concept.text);
        }
        let weight = if is_known { UNLIKELY_GUESS } else { LIKELY_GUESS };
        concept.wordings.extend(guesses.into_iter().map(|term| Wording { terms: vec![term], weight, unspaced }));
    }
    concepts
}

fn continues(pair: &str, next: &str) -> bool {
    next.chars().next().is_some_and(|first| text::is_unspaced(first) && pair.ends_with(first))
}

fn concept(words: &[String], terms: &[Term], others: &[&Phrase], weight: f32) -> Concept {
    let unspaced = words[0].starts_with(text::is_unspaced);
    let mut wordings = vec![Wording { terms: terms.to_vec(), weight: 1.0, unspaced }];
    for other in others {
        if wordings.iter().all(|wording| wording.terms != other.terms) {
            let weight = if other.is_chinese() == unspaced { SYNONYM } else { TRANSLATION };
            // The pairs of a long Chinese word overlap, and say less than as many words do.
            let weight = if other.is_chinese() { weight / (other.terms.len() as f32).sqrt() } else { weight };
            wordings.push(Wording { terms: other.terms.clone(), weight, unspaced: other.is_chinese() });
        }
    }
    let text = if unspaced {
        words[0].chars().chain(words[1..].iter().filter_map(|pair| pair.chars().last())).collect()
    } else {
        words.join(" ")
    };
    let in_english = others.first().filter(|_| unspaced).map_or(text.as_str(), |other| other.text);
    Concept {
        is_word: !unspaced || !others.is_empty(),
        topical: !text::is_everyday(in_english),
        text,
        weight,
        wordings,
    }
}
