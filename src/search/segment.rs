//! An immutable inverted index of a few hundred documents. Its small size lets a posting fit in two bytes.

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::text::{self, Term};

const COUNT_BITS: u32 = 7;
const MOST_COUNT: u16 = (1 << COUNT_BITS) - 1;
pub const CAPACITY: usize = 1 << (u16::BITS - COUNT_BITS);

#[derive(Clone, Copy)]
pub enum Field {
    /// Names and description.
    Head,
    /// Names, description and body.
    Whole,
    /// The words of the shortest name.
    Name,
    /// Each name as one term.
    ExactName,
}

impl Field {
    pub fn key(self, term: Term) -> u32 {
        term << 2 | self as u32
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Member {
    pub id: u64,
    /// The number of words in [`Field::Head`], [`Field::Whole`] and [`Field::Name`].
    pub lengths: [u32; 3],
    /// Whether a good part of it is in a script that is cut into pairs.
    pub unspaced: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Segment {
    pub members: Vec<Member>,
    /// Sorted.
    keys: Vec<u32>,
    /// Where each key's postings end.
    ends: Vec<u32>,
    /// A member's number above [`COUNT_BITS`] bits of count.
    postings: Vec<u16>,
    /// The words of names and descriptions, sorted, each after a newline, for typos and unfinished words.
    vocabulary: String,
}

impl Segment {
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
            vocabulary.extend(segment.words_starting("").filter(|word| text::term(word).is_some_and(is_kept)));
        }
        Segment::pack(members, entries, vocabulary)
    }

    pub fn pack(members: Vec<Member>, mut entries: Vec<u64>, mut vocabulary: Vec<&str>) -> Segment {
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
        let vocabulary = vocabulary.iter().flat_map(|word| ["\n", word]).collect();
        Segment { members, keys, ends, postings, vocabulary }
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

    pub fn words_starting<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let newline = memmem::find(self.vocabulary.as_bytes(), format!("\n{prefix}").as_bytes());
        newline.map_or("", |at| &self.vocabulary[at + 1..]).lines().take_while(move |word| word.starts_with(prefix))
    }
}

/// A key and its posting as one number, so that sorting groups them.
pub fn entry(key: u32, member: usize, count: u16) -> u64 {
    u64::from(key) << u16::BITS | (member as u64) << COUNT_BITS | u64::from(count.min(MOST_COUNT))
}
