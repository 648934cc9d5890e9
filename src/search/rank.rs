//! Scores documents against a query: BM25 over the head and over the whole text, raised where the name is asked for.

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

/// By position.
pub(super) struct Scores {
    /// A word that only one document has, once in its head, gives about 1 in a library of any size.
    pub scores: Vec<f32>,
    /// How much of the query the document has, with rare words counting for more.
    pub coverage: Vec<f32>,
    /// The same for the whole query.
    pub demands: f32,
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

    /// For each of the documents, the query's words that it matched.
    pub fn explain(&self, query: &str, positions: &[usize]) -> Vec<Vec<String>> {
        let mut words = vec![Vec::new(); positions.len()];
        for concept in query::read_typed(self, query) {
            let scores = self.scores(std::slice::from_ref(&concept), &(0..self.ids.len())).scores;
            for (words, &position) in words.iter_mut().zip(positions) {
                words.extend((scores[position] > 0.0).then(|| concept.text.clone()));
            }
        }
        words
    }

    /// They are complete only `within` the range.
    pub(super) fn scores(&self, concepts: &[Concept], within: &Range<usize>) -> Scores {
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
}

/// The positions of the `limit` highest scores that are admitted, in order, and how many were.
pub(super) fn best(
    scores: &[f32],
    within: Range<usize>,
    limit: usize,
    admit: impl Fn(usize) -> bool,
) -> (Vec<usize>, usize) {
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
