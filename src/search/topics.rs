//! Sums up a library in a few words.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::{glossary, text};

/// Words that names and descriptions use whatever their subject.
const BOILERPLATE: &str = "advanced advisor agent analysis analyze assistant base basic best build builder \
    claude cli io comprehensive core create creator custom dev developer development engineer engineering expert gen \
    generate generator guide helper integration kit manage master mcp multi pattern practices pro skill specialist \
    support system tool toolkit workflow";

#[derive(Default)]
struct Topic<'a> {
    /// The commonest spelling, after how often it occurs.
    spelling: (usize, Reverse<usize>, &'a str),
    /// The documents that have it in their name.
    documents: Vec<usize>,
}

/// A word's topic, if it has one, and a document for each time that it occurs.
type Uses = Option<(text::Term, Vec<usize>)>;

/// Topic words with how many documents each covers, biggest first, from (name, description) pairs.
///
/// A name says what a document is about, while descriptions share much wording, so a description speaks only where
/// the name has no topic word. Each word is picked for the documents that the earlier ones left out.
pub fn topics<'a>(documents: impl Iterator<Item = (&'a str, &'a str)>, count: usize) -> Vec<(String, usize)> {
    let boilerplate = text::terms(BOILERPLATE);
    let mut words: HashMap<String, Uses> = HashMap::default();
    let mut covered = Vec::new();
    for (document, (name, description)) in documents.enumerate() {
        covered.push(false);
        let mut has_topic = false;
        for source in [name, description] {
            text::words(source, |word| {
                let judge =
                    || topic_term(word).filter(|term| !boilerplate.contains(term)).map(|term| (term, Vec::new()));
                let uses = match words.get_mut(word) {
                    Some(uses) => uses,
                    None => words.entry(word.to_owned()).or_insert_with(judge),
                };
                if let Some((_, documents)) = uses {
                    has_topic = true;
                    documents.push(document);
                }
            });
            if has_topic {
                break;
            }
        }
    }
    let mut topics: HashMap<text::Term, Topic> = HashMap::default();
    for (word, (term, documents)) in words.iter().filter_map(|(word, uses)| Some((word, uses.as_ref()?))) {
        let topic = topics.entry(*term).or_default();
        topic.spelling = topic.spelling.max((documents.len(), Reverse(word.len()), word));
        topic.documents.extend(documents);
    }
    for Topic { documents, .. } in topics.values_mut() {
        documents.sort();
        documents.dedup();
    }
    let mut picked = pick(topics.values(), &mut covered, count);
    picked.sort_by_key(|(_, documents)| Reverse(*documents));
    picked
}

fn topic_term(word: &str) -> Option<text::Term> {
    // "test" comes up anywhere, but "testing" is a subject.
    let term = text::term(word).filter(|&term| !text::is_everyday_as(word, term) || word.ends_with("ing"))?;
    // Most pairs of Chinese characters are not words.
    (!word.starts_with(text::is_unspaced) || glossary::longest(&[term]).is_some()).then_some(term)
}

fn pick<'a>(topics: impl Iterator<Item = &'a Topic<'a>>, covered: &mut [bool], count: usize) -> Vec<(String, usize)> {
    let mut queue: BinaryHeap<_> =
        topics.map(|topic| (topic.documents.len(), Reverse(topic.spelling.2), &topic.documents)).collect();
    let mut picked = Vec::new();
    while picked.len() < count
        && let Some((promised, word, documents)) = queue.pop()
    {
        let gain = documents.iter().filter(|&&document| !covered[document]).count();
        if gain == promised {
            documents.iter().for_each(|&document| covered[document] = true);
            picked.push((word.0.to_owned(), documents.len()));
        } else if gain > 0 {
            queue.push((gain, word, documents));
        }
    }
    picked
}
