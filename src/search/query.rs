//! Reads a query as weighted terms, mending typos and finishing its last word.

use super::Index;
use super::segment::Field;
use super::text::{self, Term};

const LONGEST_QUERY: usize = 8 * 1024;

pub struct Word {
    pub text: String,
    pub term: Term,
}

pub fn parse(index: &Index, query: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    text::words(text::start_of(query, LONGEST_QUERY), |word| {
        if let Some(term) = text::term(word).filter(|&term| words.iter().all(|word| word.term != term)) {
            words.push(Word { text: word.to_owned(), term });
        }
    });
    if words.len() <= 6 {
        for word in words.iter_mut().filter(|word| index.postings(Field::Head, word.term).next().is_none()) {
            let is_near = |other: &&str| {
                other.starts_with(&word.text)
                    || (word.text.len() > 4 && other.is_ascii() && strsim::osa_distance(other, &word.text) == 1)
            };
            let near = index.vocabulary().filter(is_near).filter_map(text::term);
            word.term = near.max_by_key(|&term| (index.postings(Field::Head, term).count(), term)).unwrap_or(word.term);
        }
    }
    words
}

/// The documents that the query names outright: all of it is one name, or a list of them.
pub fn named(index: &Index, query: &str) -> Vec<usize> {
    let bearers = |name: &str| -> Vec<usize> {
        let bare = text::bare_name(name);
        let postings = index.postings(Field::ExactName, text::hash(&bare));
        postings.map(|(position, _)| position).filter(|_| !bare.is_empty()).collect()
    };
    let query = text::start_of(query, LONGEST_QUERY);
    let whole = bearers(query);
    if !whole.is_empty() {
        return whole;
    }
    let parts = query.split(|c: char| c.is_whitespace() || ",;，；、".contains(c)).filter(|part| !part.is_empty());
    let lists = parts.map(|part| Some(bearers(part)).filter(|bearers| !bearers.is_empty()));
    lists.collect::<Option<Vec<_>>>().unwrap_or_default().concat()
}
