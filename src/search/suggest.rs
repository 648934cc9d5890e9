//! What a user's message is about, if it opens a task at all. docs/search.md explains the rules.

use super::query::{self, Concept};
use super::rank::{Scores, best};
use super::segment::Field;
use super::text::{self, Term};
use super::{Index, emphasis, names, opening};

const MOST_MATCHES: usize = 64;
/// A match scores at least this share of the best one.
const MATCH_SHARE: f32 = 0.25;
const STRONG_SHARE: f32 = 0.4;

/// A message opens a task when its best score, its topical words and its manner add up to this.
const OPENING_EVIDENCE: f32 = 2.2;
const PER_TOPIC: f32 = 0.4;
/// "Now put it in Redis" has the manner of a follow-up, and yet a new subject.
const PRODUCT: f32 = 3.0;
/// Of the descriptions with a word, so many must write it with a capital.
const PROPER_SHARE: f32 = 0.7;
/// Whatever its manner, a message that matches less is about nothing in the library.
const LEAST_SCORE: f32 = 0.6;

/// A skill with no body cannot score by repeating a word, so it gains up to this share.
const BREVITY_BONUS: f32 = 1.0;
/// With so many words it gains half of that.
const BRIEF_WORDS: f32 = 50.0;

/// A request may list its steps, and each may need another tool.
const MOST_STEPS: usize = 12;
/// How much of a step a document must have, and how well it must score for it, to be a strong match.
const STEP_COVERAGE: f32 = 0.4;
const STEP_SCORE: f32 = 0.7;

impl Index {
    /// The positions of the matches for a user's message, best first. Small talk and follow-ups have none.
    /// The first `skills` positions are those of skills.
    pub fn suggest(&self, message: &str, skills: usize, allow: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut scores = self.scores_if_opening(message).unwrap_or_default();
        for (score, words) in scores.iter_mut().zip(&self.lengths[Field::Whole as usize][..skills]) {
            *score *= 1.0 + BREVITY_BONUS * BRIEF_WORDS / (BRIEF_WORDS + words);
        }
        self.named_then_best(message, &scores, MATCH_SHARE, allow)
    }

    /// The same, but with none unless some document does what one of the message's sentences asks.
    pub fn strong_matches(&self, message: &str, allow: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut scores = self.scores_if_opening(message).unwrap_or_default();
        let mut for_a_step = vec![0.0_f32; scores.len()];
        let steps = emphasis::own_sentences(message).take(if scores.is_empty() { 0 } else { MOST_STEPS });
        for step in steps.map(query::read).filter(|concepts| concepts.len() > 1) {
            let Scores { scores, coverage, demands } = self.scores(&step, &(0..self.ids.len()));
            let highest = highest(&scores);
            for (position, &score) in scores.iter().enumerate() {
                if score >= STEP_SCORE && coverage[position] / demands >= STEP_COVERAGE {
                    for_a_step[position] = for_a_step[position].max(score / highest);
                }
            }
        }
        let has_strong = highest(&for_a_step) > 0.0;
        scores.iter_mut().zip(for_a_step).for_each(|(score, gain)| *score += gain);
        self.named_then_best(message, if has_strong { &scores } else { &[] }, STRONG_SHARE, allow)
    }

    fn scores_if_opening(&self, message: &str) -> Option<Vec<f32>> {
        let concepts = query::read(message);
        let topical: Vec<&Concept> = concepts.iter().filter(|concept| concept.topical).collect();
        let scores = (!topical.is_empty()).then(|| self.scores(&concepts, &(0..self.ids.len())).scores)?;
        let subjects: f32 = topical.iter().map(|concept| self.evidence_of(concept)).sum();
        let lower = text::start_of(message, emphasis::OPENING_BYTES).to_lowercase();
        let is_file_ending = |concept: &Concept| lower.contains(&format!(".{}", concept.text));
        let names_product = topical.iter().any(|concept| self.is_product(concept) && !is_file_ending(concept));
        let evidence =
            highest(&scores) + subjects + opening::manner(message) + if names_product { PRODUCT } else { 0.0 };
        (highest(&scores) >= LEAST_SCORE && evidence >= OPENING_EVIDENCE).then_some(scores)
    }

    /// A word that no description has is as likely a variable's or a person's name as a subject.
    fn evidence_of(&self, concept: &Concept) -> f32 {
        match concept.close_terms().any(|term| self.frequency(Field::Head, term) > 0) {
            _ if !concept.is_word => 0.0,
            true => PER_TOPIC,
            false => PER_TOPIC / 2.0,
        }
    }

    /// Whether descriptions write it as a proper name, such as "Redis" or "PDF", and some document is named for it.
    fn is_product(&self, concept: &Concept) -> bool {
        let is_proper = |&term: &Term| {
            let described = self.frequency(Field::Head, term) as f32;
            described > 0.0 && self.frequency(Field::Capitalised, term) as f32 >= PROPER_SHARE * described
        };
        let in_english = concept.wordings.iter().find(|wording| !wording.unspaced);
        in_english.is_some_and(|wording| wording.terms.iter().all(is_proper))
            && concept.close_terms().any(|term| self.frequency(Field::Name, term) > 0)
    }

    fn named_then_best(&self, message: &str, scores: &[f32], share: f32, allow: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut matches = names::mentioned(self, message);
        matches.retain(|&position| allow(position));
        let (ranked, _) = best(scores, 0..scores.len(), MOST_MATCHES, |at| allow(at) && !matches.contains(&at));
        let least = ranked.first().map_or(0.0, |&first| scores[first] * share);
        matches.extend(ranked.into_iter().take_while(|&position| scores[position] >= least));
        matches
    }
}

fn highest(scores: &[f32]) -> f32 {
    scores.iter().copied().fold(0.0, f32::max)
}
