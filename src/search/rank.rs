//! Scores documents against a query: BM25 over the head and over the whole text, raised where the name is asked for.

use std::mem::replace;
use std::ops::Range;

use super::query::{self, Concept, Wording};
use super::segment::Field;
use super::tally::Tally;
use super::text::Term;
use super::{Hit, Index, Ranking, names};

const SATURATION: f32 = 2.0;
/// Each field with its weight, and how far its length counts against a document.
const FIELDS: [(Field, f32, f32); 3] = [(Field::Referral, 0.2, 0.0), (Field::Head, 0.4, 0.5), (Field::Whole, 0.6, 0.9)];
/// What a document gains when the query has every word of its name.
const NAME_BONUS: f32 = 0.4;
/// Keeps Chinese words rare in a library with only a few Chinese documents.
const UNSPACED_PRIOR: usize = 50;

/// The least share of the query that a strong match has.
const STRONG_COVERAGE: f32 = 0.55;
/// What an everyday word or a doubtful pair counts for in that share.
const MINOR_CONCEPT: f32 = 0.25;
/// A score that several rare words add up to, strong whatever else the query says.
const STRONG_SCORE: f32 = 2.5;

/// Strength does not decide the order, so a strong hit may stand this far down.
const FIRST_FEW: usize = 5;

const SUGGESTIONS: usize = 5;
/// The least score of a suggestion that the message names, or whose head has two of its topical words.
const SUGGESTED_SCORE: f32 = 1.2;
/// A suggestion scores at least this share of the best one.
const SUGGESTED_SHARE: f32 = 0.6;

/// By position.
struct Scores {
    /// A word that only one document has, once in its head, gives about 1 in a library of any size.
    scores: Vec<f32>,
    /// How much of the query the document has, with rare words counting for more.
    coverage: Vec<f32>,
    /// The same for the whole query.
    demands: f32,
}

impl Index {
    /// The best `limit` of the matches `within` a range of positions that `allow` admits.
    pub fn search(&self, query: &str, within: Range<usize>, limit: usize, allow: impl Fn(usize) -> bool) -> Ranking {
        let concepts = query::read_typed(self, query);
        let Scores { mut scores, coverage, demands } = self.scores(&concepts, &within);
        let named = names::named(self, query);
        // Above every other score, and an own name above an alias.
        let step = if named.is_empty() { 0.0 } else { scores.iter().copied().fold(STRONG_SCORE, f32::max) };
        for (position, rank) in named {
            scores[position] += step * f32::from(rank) * 2.0;
        }
        let (best, total) = best(&scores, within, limit.max(FIRST_FEW), allow);
        let is_strong =
            |position: usize| scores[position] >= STRONG_SCORE || coverage[position] / demands >= STRONG_COVERAGE;
        let hit = |&position: &usize| Hit { position, score: scores[position], strong: is_strong(position) };
        let is_good = best.iter().copied().take(FIRST_FEW).any(is_strong);
        Ranking { hits: best.iter().take(limit).map(hit).collect(), total, is_good }
    }

    /// The positions of at most five strong matches for a user's message, and none for small talk.
    pub fn suggest(&self, message: &str, allow: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut concepts = query::read(message);
        let all = 0..self.ids.len();
        let scores = self.scores(&concepts, &all).scores;
        concepts.retain(|concept| concept.topical);
        let (in_head, in_name) = (self.matches(Field::Head, &concepts), self.matches(Field::Name, &concepts));
        let is_about = |position: usize| {
            // A name speaks for itself when the message has all of it, or is about little else.
            let name = self.lengths[Field::Name as usize][position] as usize;
            let is_named = in_name[position] >= name.min(concepts.len()).max(1);
            let least = if is_named || in_head[position] > 1 { SUGGESTED_SCORE } else { STRONG_SCORE };
            scores[position] >= least && (is_named || concepts.len() > 1)
        };
        let (mut best, _) = best(&scores, all, SUGGESTIONS, |position| is_about(position) && allow(position));
        let least = best.first().map_or(0.0, |&first| scores[first] * SUGGESTED_SHARE);
        best.retain(|&position| scores[position] >= least);
        best
    }

    /// The query's words that the document matched.
    pub fn explain(&self, query: &str, position: usize) -> Vec<String> {
        let has = |term| {
            FIELDS.iter().flat_map(|&(field, ..)| self.postings(field, term)).any(|(other, _)| other == position)
        };
        let matched = query::read_typed(self, query).into_iter().filter(|concept| concept.terms().any(has));
        matched.map(|concept| concept.text).collect()
    }

    /// They are complete only `within` the range.
    fn scores(&self, concepts: &[Concept], within: &Range<usize>) -> Scores {
        let [mut scores, mut coverage] = [(); 2].map(|()| vec![0.0; self.ids.len()]);
        let [mut best, mut current] = [(); 2].map(|()| Tally::new(self.ids.len()));
        let mut demands = 0.0;
        for concept in concepts {
            let rarity = self.add(&concept.wordings[0], within, &mut best);
            // A document that words a concept in two ways is no more about it.
            for wording in &concept.wordings[1..] {
                self.add(wording, within, &mut current);
                current.drain(|position, score| best.update(position, |best| best.max(score)));
            }
            let demand = concept.weight * rarity * if concept.topical && concept.is_word { 1.0 } else { MINOR_CONCEPT };
            demands += demand;
            best.drain(|position, score| {
                coverage[position] += demand;
                scores[position] += concept.weight * score;
            });
        }
        let mut terms: Vec<Term> = concepts.iter().flat_map(Concept::close_terms).collect();
        terms.sort_unstable();
        terms.dedup();
        for term in terms {
            self.visit(Field::Name, term, within, |position, _| current.update(position, |found| found + 1.0));
        }
        let lengths = &self.lengths[Field::Name as usize];
        current.drain(|at, found| scores[at] *= 1.0 + NAME_BONUS * (found / lengths[at].max(1.0)).powi(2));
        Scores { scores, coverage, demands }
    }

    /// Adds what the wording gives each document, and tells how rare its last term is in the last field.
    fn add(&self, wording: &Wording, within: &Range<usize>, scores: &mut Tally) -> f32 {
        let mut rarity = 0.0;
        for &term in &wording.terms {
            for (field, field_weight, length_effect) in FIELDS {
                let documents = self.frequency(field, term);
                rarity = self.rarity(documents, wording.unspaced);
                if documents == 0 {
                    continue;
                }
                let most = wording.weight * field_weight * rarity * (SATURATION + 1.0);
                // Referrals have no length of their own, and need none.
                let measured = if matches!(field, Field::Referral) { Field::Head } else { field } as usize;
                let (lengths, per_word) =
                    (&*self.lengths[measured], SATURATION * length_effect / self.average_lengths[measured]);
                let fixed = SATURATION * (1.0 - length_effect);
                self.visit(field, term, within, |position, count| {
                    let count = f32::from(count);
                    scores.update(position, |sum| sum + most * count / (count + fixed + per_word * lengths[position]));
                });
            }
        }
        rarity
    }

    /// 1 for a word that one document has. A Chinese word is measured among Chinese documents, or all would be rare.
    fn rarity(&self, documents: usize, unspaced: bool) -> f32 {
        let all = self.ids.len();
        let peers = if unspaced { all.min(self.unspaced_documents + UNSPACED_PRIOR).max(documents) } else { all };
        ((peers as f32 + 1.0) / (documents.max(1) as f32 + 0.5)).ln() / ((all as f32 + 1.0) / 1.5).ln()
    }

    /// By position, how many of the concepts the field has.
    fn matches(&self, field: Field, concepts: &[Concept]) -> Vec<usize> {
        let mut counts = vec![0; self.ids.len()];
        let mut last_concept = vec![usize::MAX; self.ids.len()];
        for (at, concept) in concepts.iter().enumerate() {
            for (position, _) in concept.close_terms().flat_map(|term| self.postings(field, term)) {
                counts[position] += usize::from(replace(&mut last_concept[position], at) != at);
            }
        }
        counts
    }
}

/// The positions of the `limit` highest scores that are admitted, in order, and how many were.
fn best(scores: &[f32], within: Range<usize>, limit: usize, admit: impl Fn(usize) -> bool) -> (Vec<usize>, usize) {
    let mut order: Vec<u64> = Vec::with_capacity(within.len());
    for position in within {
        if scores[position] > 0.0 && admit(position) {
            // Positive floats sort as their bits do, and plain numbers sort several times faster than pairs.
            order.push(u64::from(!scores[position].to_bits()) << 32 | position as u64);
        }
    }
    let total = order.len();
    if limit < total {
        order.select_nth_unstable(limit);
        order.truncate(limit);
    }
    order.sort_unstable();
    (order.into_iter().map(|key| key as u32 as usize).collect(), total)
}
