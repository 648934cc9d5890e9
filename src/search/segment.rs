//! An immutable inverted index of a few hundred documents. Its small size lets a posting fit in two bytes.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Document;
use super::text::{self, Term};

const COUNT_BITS: u32 = 7;
const MOST_COUNT: u16 = (1 << COUNT_BITS) - 1;
pub const CAPACITY: usize = 1 << (u16::BITS - COUNT_BITS);

/// What a document is about shows long before this many bytes.
const LONGEST_TEXT: usize = 128 * 1024;

#[derive(Clone, Copy)]
pub enum Field {
    /// Names and description.
    Head,
    /// Names, description and body.
    Whole,
    /// Each name as one term.
    ExactName,
}

impl Field {
    fn key(self, term: Term) -> u32 {
        term ^ self as u32
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Member {
    pub id: u64,
    /// The number of words in [`Field::Head`] and [`Field::Whole`].
    pub lengths: [u32; 2],
}

#[derive(Default, Serialize, Deserialize)]
pub struct Segment {
    pub members: Vec<Member>,
    /// Sorted.
    keys: Vec<u32>,
    /// Where each key's postings end.
    ends: Vec<u32>,
    /// A member's number above [`COUNT_BITS`] bits of count.
    postings: Vec<u16>,
    /// The words of names and descriptions, sorted, one to a line: what typos and unfinished words are matched with.
    vocabulary: String,
}

impl Segment {
    pub fn build(documents: impl Iterator<Item = (u64, Document)>) -> Segment {
        let mut builder = Builder::default();
        documents.for_each(|(id, document)| builder.add(id, &document));
        Segment::pack(builder.members, builder.entries, builder.vocabulary.iter().map(String::as_str).collect())
    }

    /// One segment of the members that `keep` admits, which must number at most [`CAPACITY`].
    pub fn merge(segments: &[&Segment], keep: impl Fn(u64) -> bool) -> Segment {
        let (mut members, mut entries, mut vocabulary) = (Vec::new(), Vec::new(), Vec::new());
        for segment in segments {
            let mut renumber = |member: &Member| {
                keep(member.id).then(|| {
                    members.push(*member);
                    members.len() - 1
                })
            };
            let numbers: Vec<_> = segment.members.iter().map(&mut renumber).collect();
            for (at, &key) in segment.keys.iter().enumerate() {
                let kept =
                    segment.postings_at(at).filter_map(|(member, count)| Some(entry(key, numbers[member]?, count)));
                entries.extend(kept);
            }
            let is_kept = |term| segment.postings(Field::Head, term).any(|(member, _)| numbers[member].is_some());
            vocabulary.extend(segment.vocabulary().filter(|word| text::term(word).is_some_and(is_kept)));
        }
        Segment::pack(members, entries, vocabulary)
    }

    fn pack(members: Vec<Member>, mut entries: Vec<u64>, mut vocabulary: Vec<&str>) -> Segment {
        entries.sort_unstable();
        vocabulary.sort_unstable();
        vocabulary.dedup();
        let runs = || entries.chunk_by(|a, b| a >> u16::BITS == b >> u16::BITS);
        let count = runs().count();
        let (mut keys, mut ends, mut end) = (Vec::with_capacity(count), Vec::with_capacity(count), 0);
        for run in runs() {
            end += run.len() as u32;
            keys.push((run[0] >> u16::BITS) as u32);
            ends.push(end);
        }
        let postings = entries.iter().map(|&entry| entry as u16).collect();
        Segment { members, keys, ends, postings, vocabulary: vocabulary.join("\n") }
    }

    /// The number of each member that has the term, and how often it has it.
    pub fn postings(&self, field: Field, term: Term) -> impl Iterator<Item = (usize, u16)> {
        self.keys.binary_search(&field.key(term)).into_iter().flat_map(|at| self.postings_at(at))
    }

    fn postings_at(&self, at: usize) -> impl Iterator<Item = (usize, u16)> {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        let postings = &self.postings[start as usize..self.ends[at] as usize];
        postings.iter().map(|posting| (usize::from(posting >> COUNT_BITS), posting & MOST_COUNT))
    }

    pub fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.vocabulary.lines()
    }
}

/// A key and its posting as one number, so that sorting groups them.
fn entry(key: u32, member: usize, count: u16) -> u64 {
    u64::from(key) << u16::BITS | (member as u64) << COUNT_BITS | u64::from(count.min(MOST_COUNT))
}

#[derive(Default)]
struct Builder {
    members: Vec<Member>,
    entries: Vec<u64>,
    vocabulary: HashSet<String>,
    /// Stemming is the slow step, so each word is stemmed once.
    terms: HashMap<u64, Option<Term>>,
    counts: HashMap<Term, u16>,
}

impl Builder {
    fn add(&mut self, id: u64, document: &Document) {
        let names = || std::iter::once(&document.name).chain(&document.aliases);
        let mut bare_names = Vec::new();
        for name in names() {
            let bare = text::hash(&text::bare_name(name));
            if !bare_names.contains(&bare) {
                bare_names.push(bare);
                self.entries.push(entry(Field::ExactName.key(bare), self.members.len(), 1));
                self.count(name);
            }
        }
        self.count(&document.description);
        for source in names().chain([&document.description]) {
            text::words(text::start_of(source, LONGEST_TEXT), |word| {
                if !self.vocabulary.contains(word) {
                    self.vocabulary.insert(word.to_owned());
                }
            });
        }
        let head = self.post(Field::Head);
        self.count(&document.body);
        let whole = self.post(Field::Whole);
        self.counts.clear();
        self.members.push(Member { id, lengths: [head, whole] });
    }

    fn count(&mut self, source: &str) {
        text::words(text::start_of(source, LONGEST_TEXT), |word| {
            if let Some(term) = *self.terms.entry(xxh3_64(word.as_bytes())).or_insert_with(|| text::term(word)) {
                let count = self.counts.entry(term).or_default();
                *count = count.saturating_add(1);
            }
        });
    }

    /// Writes the counts so far under the field, and gives their sum.
    fn post(&mut self, field: Field) -> u32 {
        let member = self.members.len();
        self.entries.extend(self.counts.iter().map(|(&term, &count)| entry(field.key(term), member, count)));
        self.counts.values().map(|&count| u32::from(count)).sum()
    }
}
