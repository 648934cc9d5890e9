//! An immutable inverted index of up to 2,048 documents. Its small size lets a posting fit in two bytes.

use std::borrow::Cow;

use bytes::Bytes;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::text::{self, Term};

const COUNT_BITS: u32 = 5;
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
    /// The needs for which other documents refer to this one.
    Referral,
    /// The words that a description writes with a capital in the middle of a sentence, or all in capitals.
    Capitalised,
}

impl Field {
    pub fn key(self, term: Term) -> u32 {
        // The body's terms are most of the keys, so they get half of the numbers and meet each other less.
        match self {
            Field::Whole => term << 1 | 1,
            _ => term << 4 | (self as u32) << 1,
        }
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

/// One description sending its readers to another document.
#[derive(Clone, Serialize, Deserialize)]
pub struct Referral {
    /// The id of the document that refers.
    pub from: u64,
    /// A term of [`Field::ExactName`].
    pub to: Term,
    pub need: Vec<Term>,
}

/// A member's number above [`COUNT_BITS`] bits of count.
pub type Posting = [u8; 2];

/// The member's number, and how often it has the term.
#[inline(always)]
pub fn unpack(posting: &Posting) -> (usize, u16) {
    let posting = u16::from_le_bytes(*posting);
    (usize::from(posting >> COUNT_BITS), posting & MOST_COUNT)
}

pub struct Segment {
    pub members: Vec<Member>,
    pub referrals: Vec<Referral>,
    /// Sorted. The next three hold little-endian numbers, so that a saved segment is used where it lies.
    keys: Bytes,
    /// Where each key's postings end.
    ends: Bytes,
    postings: Bytes,
    /// The words of names and descriptions, sorted, each after a newline, for typos and unfinished words.
    vocabulary: String,
}

/// A segment's fields, in their order.
pub type Saved<'a> = (Cow<'a, [Member]>, Cow<'a, [Referral]>, [&'a [u8]; 3], &'a str);

impl Segment {
    pub fn to_saved(&self) -> Saved<'_> {
        let Self { members, referrals, keys, ends, postings, vocabulary } = self;
        (members.into(), referrals.into(), [keys, ends, postings], vocabulary)
    }

    /// `file` holds what was borrowed.
    pub fn from_saved((members, referrals, numbers, vocabulary): Saved, file: &Bytes) -> Self {
        let [keys, ends, postings] = numbers.map(|part| file.slice_ref(part));
        Self {
            members: members.into(),
            referrals: referrals.into(),
            keys,
            ends,
            postings,
            vocabulary: vocabulary.into(),
        }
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
            for (at, key) in segment.keys.as_chunks().0.iter().copied().map(u32::from_le_bytes).enumerate() {
                let kept = segment
                    .postings_at(at)
                    .iter()
                    .map(unpack)
                    .filter_map(|(member, count)| Some(entry(key, numbers[member]?, count)));
                entries.extend(kept);
            }
            let is_kept = |term| {
                segment.postings(Field::Head, term).iter().map(unpack).any(|(member, _)| numbers[member].is_some())
            };
            vocabulary.extend(segment.words_starting("").filter(|word| text::term(word).is_some_and(is_kept)));
        }
        let referrals = segments.iter().flat_map(|segment| &segment.referrals).filter(|referral| keep(referral.from));
        Segment::pack(members, referrals.cloned().collect(), entries, vocabulary)
    }

    pub fn pack(
        members: Vec<Member>,
        referrals: Vec<Referral>,
        mut entries: Vec<u64>,
        mut vocabulary: Vec<&str>,
    ) -> Segment {
        entries.sort_unstable();
        vocabulary.sort_unstable();
        vocabulary.dedup();
        let runs = || entries.chunk_by(|a, b| a >> u16::BITS == b >> u16::BITS);
        let count = runs().count();
        let (mut keys, mut ends, mut end) = (Vec::with_capacity(count), Vec::with_capacity(count), 0);
        for run in runs() {
            end += run.len() as u32;
            keys.push(u32::to_le_bytes((run[0] >> u16::BITS) as u32));
            ends.push(u32::to_le_bytes(end));
        }
        let postings: Vec<Posting> = entries.iter().map(|&entry| u16::to_le_bytes(entry as u16)).collect();
        let [keys, ends, postings] =
            [keys.into_flattened(), ends.into_flattened(), postings.into_flattened()].map(Bytes::from);
        let vocabulary = vocabulary.iter().flat_map(|word| ["\n", word]).collect();
        Segment { members, referrals, keys, ends, postings, vocabulary }
    }

    pub fn postings(&self, field: Field, term: Term) -> &[Posting] {
        self.find(field.key(term)).map_or(&[], |at| self.postings_at(at))
    }

    /// Keys are hashes and so evenly spread: a few guesses from a key's value land beside it, with few cache misses.
    fn find(&self, key: u32) -> Option<usize> {
        let (keys, _) = self.keys.as_chunks();
        let last = keys.len().checked_sub(1)?;
        let key_at = |at: usize| u32::from_le_bytes(keys[at]);
        let mut at: usize = 0;
        for _ in 0..4 {
            let steps = ((i64::from(key) - i64::from(key_at(at))) * last as i64) >> u32::BITS;
            at = at.saturating_add_signed(steps as isize).min(last);
        }
        while at > 0 && key_at(at) > key {
            at -= 1;
        }
        while at < last && key_at(at) < key {
            at += 1;
        }
        (key_at(at) == key).then_some(at)
    }

    fn postings_at(&self, at: usize) -> &[Posting] {
        let end = |at: usize| u32::from_le_bytes(self.ends.as_chunks().0[at]) as usize;
        &self.postings.as_chunks().0[at.checked_sub(1).map_or(0, end)..end(at)]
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
