//! Sums up a library in a few words.

use foldhash::HashMap;

use super::text;

/// Topic words with how many documents each covers, biggest first, from (name, description) pairs.
pub fn topics<'a>(documents: impl Iterator<Item = (&'a str, &'a str)>, count: usize) -> Vec<(String, usize)> {
    let mut covers: HashMap<String, usize> = HashMap::default();
    for (name, _) in documents {
        text::words(name, |word| *covers.entry(word.to_owned()).or_default() += 1);
    }
    let mut topics: Vec<_> = covers.into_iter().filter(|(word, _)| text::term(word).is_some()).collect();
    topics.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    topics.truncate(count);
    topics
}
