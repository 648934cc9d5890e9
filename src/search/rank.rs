//! Scores documents against a query: BM25 over the head and over the whole text, raised where the name is asked for.

use std::cmp::Reverse;

use super::query::{self, Concept, Wording};
use super::segment::Field;
use super::text::Term;
use super::{Hit, Index, names};

const SATURATION: f32 = 2.0;
/// Each field with its weight, and how far its length counts against a document.
const FIELDS: [(Field, f32, f32); 2] = [(Field::Head, 0.4, 0.5), (Field::Whole, 0.6, 0.9)];
/// What a document gains when the query has every word of its name.
const NAME_BONUS: f32 = 0.4;
/// Keeps Chinese words rare in a library with only a few Chinese documents.
const UNSPACED_PRIOR: usize = 50;

/// The least share of the query that a strong match accounts for.
const STRONG_FIT: f32 = 0.6;
/// A score that several rare words add up to, strong whatever else the query says.
const STRONG_SCORE: f32 = 2.5;

const SUGGESTIONS: usize = 5;
const SUGGESTED_SCORE: f32 = 1.2;
/// A suggestion scores at least this share of the best one.
const SUGGESTED_SHARE: f32 = 0.6;

impl Index {
    /// Every match that `allow` admits, best first.
    pub fn search(&self, query: &str, allow: impl Fn(usize) -> bool) -> Vec<Hit> {
        let concepts = query::read_typed(self, query);
        let mut scores = self.scores(&concepts);
        let strong = STRONG_SCORE.min(STRONG_FIT * self.demand(&concepts));
        let step = scores.iter().copied().fold(STRONG_SCORE, f32::max);
        for (position, rank) in names::named(self, query) {
            scores[position] += step * f32::from(rank) * 2.0;
        }
        ranked(scores, strong, |position, _| allow(position))
    }

    /// At most five strong matches for a user's message, and none for small talk.
    pub fn suggest(&self, message: &str, allow: impl Fn(usize) -> bool) -> Vec<Hit> {
        let mut concepts = query::read(message);
        let scores = self.scores(&concepts);
        concepts.retain(|concept| concept.topical);
        let (in_head, in_name) = (self.matches(Field::Head, &concepts), self.matches(Field::Name, &concepts));
        let is_about = |position: usize, score: f32| {
            let is_named = in_name[position] >= self.members[position].lengths[Field::Name as usize].max(1);
            score >= STRONG_SCORE || (score >= SUGGESTED_SCORE && (in_head[position] > 1 || is_named))
        };
        let mut hits = ranked(scores, 0.0, |position, score| is_about(position, score) && allow(position));
        hits.truncate(SUGGESTIONS);
        let least = hits.first().map_or(0.0, |best| best.score * SUGGESTED_SHARE);
        hits.retain(|hit| hit.score >= least);
        hits
    }

    /// The query's words that the document matched.
    pub fn explain(&self, query: &str, position: usize) -> Vec<String> {
        let has = |term| self.postings(Field::Whole, term).any(|(other, _)| other == position);
        let matched = query::read_typed(self, query).into_iter().filter(|concept| concept.terms().any(has));
        matched.map(|concept| concept.text).collect()
    }

    /// By position. A word that only one document has, once in its head, gives about 1 in a library of any size.
    fn scores(&self, concepts: &[Concept]) -> Vec<f32> {
        let zeros = || vec![0.0; self.members.len()];
        let (mut scores, mut best, mut current) = (zeros(), zeros(), zeros());
        let mut postings = Vec::new();
        for concept in concepts {
            if let [only] = concept.wordings.as_slice() {
                self.add(only, concept.weight, &mut postings, &mut scores);
                continue;
            }
            // A document that words a concept in two ways is no more about it.
            for wording in &concept.wordings {
                self.add(wording, concept.weight, &mut postings, &mut current);
                best.iter_mut()
                    .zip(&mut current)
                    .for_each(|(best, current)| *best = std::mem::take(current).max(*best));
            }
            scores.iter_mut().zip(&mut best).for_each(|(score, best)| *score += std::mem::take(best));
        }
        let mut terms: Vec<Term> = concepts.iter().flat_map(Concept::close_terms).collect();
        terms.sort_unstable();
        terms.dedup();
        let mut in_name = current;
        terms
            .iter()
            .flat_map(|&term| self.postings(Field::Name, term))
            .for_each(|(position, _)| in_name[position] += 1.0);
        for ((score, found), member) in scores.iter_mut().zip(in_name).zip(self.members.iter()) {
            *score *= 1.0 + NAME_BONUS * (found / member.lengths[Field::Name as usize].max(1) as f32).powi(2);
        }
        scores
    }

    fn add(&self, wording: &Wording, weight: f32, postings: &mut Vec<(usize, u16)>, scores: &mut [f32]) {
        for &term in &wording.terms {
            for (field, field_weight, length_effect) in FIELDS {
                postings.clear();
                self.postings(field, term).for_each(|posting| postings.push(posting));
                let rarity = self.rarity(postings.len(), wording.unspaced);
                let most = weight * wording.weight * field_weight * rarity * (SATURATION + 1.0);
                let per_word = SATURATION * length_effect / self.average_lengths[field as usize];
                for &(position, count) in postings.iter() {
                    let (count, length) = (f32::from(count), self.members[position].lengths[field as usize] as f32);
                    scores[position] += most * count / (count + SATURATION * (1.0 - length_effect) + per_word * length);
                }
            }
        }
    }

    /// 1 for a word that one document has. A Chinese word is measured among Chinese documents, or all would be rare.
    fn rarity(&self, documents: usize, unspaced: bool) -> f32 {
        let all = self.members.len();
        let peers = if unspaced { all.min(self.unspaced_members + UNSPACED_PRIOR).max(documents) } else { all };
        ((peers as f32 + 1.0) / (documents.max(1) as f32 + 0.5)).ln() / ((all as f32 + 1.0) / 1.5).ln()
    }

    /// How much the query asks for. A word that no document has asks for the most.
    fn demand(&self, concepts: &[Concept]) -> f32 {
        let rarity = |wording: &Wording| self.rarity(self.frequency(Field::Whole, wording.terms[0]), wording.unspaced);
        let topical = concepts.iter().filter(|concept| concept.topical);
        topical.map(|concept| concept.weight * rarity(&concept.wordings[0])).sum()
    }

    /// By position, how many of the concepts the field has.
    fn matches(&self, field: Field, concepts: &[Concept]) -> Vec<u32> {
        let mut counts = vec![0; self.members.len()];
        let mut last_concept = vec![usize::MAX; self.members.len()];
        for (at, concept) in concepts.iter().enumerate() {
            for (position, _) in concept.close_terms().flat_map(|term| self.postings(field, term)) {
                counts[position] += u32::from(std::mem::replace(&mut last_concept[position], at) != at);
            }
        }
        counts
    }
}

fn ranked(scores: Vec<f32>, strong: f32, admit: impl Fn(usize, f32) -> bool) -> Vec<Hit> {
    let matches = scores.into_iter().enumerate().filter(|&(position, score)| score > 0.0 && admit(position, score));
    let mut hits: Vec<_> = matches.map(|(position, score)| Hit { position, score, strong: score >= strong }).collect();
    // Positive floats sort as their bits do.
    hits.sort_unstable_by_key(|hit| Reverse(u64::from(hit.score.to_bits()) << 32 | u64::from(!(hit.position as u32))));
    hits
}
