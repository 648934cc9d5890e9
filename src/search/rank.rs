//! Scores documents against a query.

use super::segment::Field;
use super::{Hit, Index, query};

const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;
const SUGGESTIONS: usize = 5;

impl Index {
    /// Every match that `allow` admits, best first.
    pub fn search(&self, query: &str, allow: impl Fn(usize) -> bool) -> Vec<Hit> {
        let words = query::parse(self, query);
        let mut scores = self.scores(&words);
        let best = scores.iter().copied().fold(1.0, f32::max);
        query::named(self, query).into_iter().for_each(|position| scores[position] += 2.0 * best);
        self.hits(scores, 0.5 * (words.len() as f32).sqrt(), allow)
    }

    /// At most five strong matches for a user's message, and none for small talk.
    pub fn suggest(&self, message: &str, allow: impl Fn(usize) -> bool) -> Vec<Hit> {
        let mut hits = self.hits(self.scores(&query::parse(self, message)), 3.5, allow);
        hits.retain(|hit| hit.strong);
        hits.truncate(SUGGESTIONS);
        hits
    }

    /// The query's words that the document matched.
    pub fn explain(&self, query: &str, position: usize) -> Vec<String> {
        let matches = |word: &query::Word| self.postings(Field::Whole, word.term).any(|(other, _)| other == position);
        query::parse(self, query).into_iter().filter(matches).map(|word| word.text).collect()
    }

    fn scores(&self, words: &[query::Word]) -> Vec<f32> {
        let mut scores = vec![0.0; self.len()];
        for word in words {
            for field in [Field::Head, Field::Whole] {
                let rarity = self.rarity(self.postings(field, word.term).count()) / self.rarity(1);
                self.postings(field, word.term).for_each(|(position, count)| {
                    let length = 1.0 - LENGTH_EFFECT + LENGTH_EFFECT * self.relative_length(position, field);
                    let count = f32::from(count);
                    scores[position] += rarity * count * (SATURATION + 1.0) / (count + SATURATION * length);
                });
            }
        }
        scores
    }

    fn rarity(&self, documents: usize) -> f32 {
        ((self.len() as f32 + 1.0) / (documents as f32 + 0.5)).ln()
    }

    fn hits(&self, scores: Vec<f32>, strong: f32, allow: impl Fn(usize) -> bool) -> Vec<Hit> {
        let matches = scores.into_iter().enumerate().filter(|&(position, score)| score > 0.0 && allow(position));
        let mut hits: Vec<_> =
            matches.map(|(position, score)| Hit { position, score, strong: score >= strong }).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits
    }
}
