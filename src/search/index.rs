//! A set of documents as shared segments: deriving one index from another, and saving it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::segment::{CAPACITY, Field, Member, Saved, Segment, entry, unpack};
use super::text::Term;
use super::{Document, builder};

const FORMAT: u64 =
    crate::source_digest!["builder.rs", "exclusions.rs", "index.rs", "segment.rs", "stop-words.txt", "text.rs",];

/// Immutable and cheap to clone. Scores depend on the documents alone, not on how the index came by them.
#[derive(Clone, Default)]
pub struct Index {
    parts: Arc<[Part]>,
    /// [`Field::Referral`] spans documents, so each index has its own.
    referred: Arc<[Part]>,
    pub(super) ids: Arc<[u64]>,
    /// By position, the number of words in [`Field::Head`], [`Field::Whole`] and [`Field::Name`].
    pub(super) lengths: [Arc<[f32]>; 3],
    pub(super) average_lengths: [f32; 3],
    pub(super) unspaced_documents: usize,
}

struct Part {
    segment: Arc<Segment>,
    /// By member; `None` for one that this index does not hold.
    positions: Vec<Option<u32>>,
    holds_all: bool,
    /// Covers all of `positions`.
    span: Range<usize>,
}

impl Part {
    fn new(segment: Arc<Segment>, positions: Vec<Option<u32>>) -> Self {
        let held = || positions.iter().flatten().map(|&position| position as usize);
        let span = held().min().unwrap_or(0)..held().max().map_or(0, |last| last + 1);
        Self { segment, holds_all: !positions.contains(&None), span, positions }
    }

    fn postings(&self, field: Field, term: Term) -> impl Iterator<Item = (usize, u16)> {
        let postings = self.segment.postings(field, term).iter().map(unpack);
        postings.filter_map(|(member, count)| Some((self.positions[member]? as usize, count)))
    }

    fn frequency(&self, field: Field, term: Term) -> usize {
        if self.holds_all { self.segment.postings(field, term).len() } else { self.postings(field, term).count() }
    }
}

impl Index {
    /// An index of exactly these documents. An id is a stable hash of one version of one document, and `load` is
    /// called, in parallel, with the position of each id that `self` lacks. A repeated id counts where it first stands.
    pub fn with(&self, ids: &[u64], load: impl Fn(usize) -> Document + Sync) -> Index {
        if *self.ids == *ids {
            return self.clone();
        }
        let wanted: HashSet<u64> = ids.iter().copied().collect();
        let mut segments: Vec<_> = self.parts.iter().map(|part| part.segment.clone()).collect();
        let mut known: HashSet<u64> = segments.iter().flat_map(|segment| &segment.members).map(|m| m.id).collect();
        let missing: Vec<usize> = (0..ids.len()).filter(|&position| known.insert(ids[position])).collect();
        let size = missing.len().div_ceil(missing.len().div_ceil(CAPACITY).max(1)).max(1);
        let build = |positions: &[usize]| builder::build(positions.iter().map(|&at| (ids[at], load(at))));
        segments.par_extend(missing.par_chunks(size).map(build).map(Arc::new));
        Index::over(compact(segments, &wanted), ids)
    }

    fn over(segments: Vec<Arc<Segment>>, ids: &[u64]) -> Index {
        let position_of: HashMap<u64, u32> = ids.iter().enumerate().rev().map(|(at, &id)| (id, at as u32)).collect();
        let mut members = vec![Member::default(); ids.len()];
        let mut part = |segment: Arc<Segment>| {
            let positions = segment.members.iter().map(|member| {
                let position = *position_of.get(&member.id)?;
                members[position as usize] = *member;
                Some(position)
            });
            Part::new(segment.clone(), positions.collect())
        };
        let parts = segments.into_iter().map(&mut part).collect();
        let lengths =
            [0, 1, 2].map(|field| members.iter().map(|member| member.lengths[field] as f32).collect::<Arc<_>>());
        let index = Index {
            parts,
            referred: Arc::default(),
            ids: ids.into(),
            average_lengths: lengths
                .each_ref()
                .map(|lengths| (lengths.iter().sum::<f32>() / ids.len() as f32).max(1.0)),
            lengths,
            unspaced_documents: members.iter().filter(|member| member.unspaced).count(),
        };
        Index { referred: index.referred(|id| position_of.contains_key(&id)), ..index }
    }

    fn referred(&self, holds: impl Fn(u64) -> bool) -> Arc<[Part]> {
        let mut needs: BTreeMap<u32, Vec<Term>> = BTreeMap::new();
        for referral in
            self.parts.iter().flat_map(|part| &part.segment.referrals).filter(|referral| holds(referral.from))
        {
            for (position, _) in self.postings(Field::ExactName, referral.to) {
                needs.entry(position as u32).or_default().extend(&referral.need);
            }
        }
        let part = |needs: &mut [(u32, Vec<Term>)]| {
            let mut entries = Vec::new();
            for (member, (_, terms)) in needs.iter_mut().enumerate() {
                terms.sort_unstable();
                let runs = terms.chunk_by(Term::eq);
                entries.extend(runs.map(|run| entry(Field::Referral.key(run[0]), member, run.len() as u16)));
            }
            let segment = Arc::new(Segment::pack(Vec::new(), Vec::new(), entries, Vec::new()));
            Part::new(segment, needs.iter().map(|(position, _)| Some(*position)).collect())
        };
        Vec::from_iter(needs).chunks_mut(CAPACITY).map(part).collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let segments: Vec<_> = self.parts.iter().map(|part| part.segment.to_saved()).collect();
        let mut bytes = postcard::to_stdvec(&(segments, &self.ids)).expect("numbers and strings always serialize");
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// `None` for bytes that are damaged or from another version.
    pub fn from_bytes(bytes: &Bytes) -> Option<Index> {
        let (content, _) = bytes.split_last_chunk().filter(|(content, sum)| checksum(content) == **sum)?;
        let (segments, ids): (Vec<Saved>, Vec<u64>) = postcard::from_bytes(content).ok()?;
        Some(Index::over(segments.into_iter().map(|saved| Arc::new(Segment::from_saved(saved, bytes))).collect(), &ids))
    }

    /// The position of each document that has the term, and how often it has it.
    pub(super) fn postings(&self, field: Field, term: Term) -> impl Iterator<Item = (usize, u16)> {
        self.parts_of(field).iter().flat_map(move |part| part.postings(field, term))
    }

    /// The same for scoring, in plain loops, since iterators are not inlined in a build for size.
    /// It passes over the segments that hold nothing `within` the range.
    #[inline(always)]
    pub(super) fn visit(&self, field: Field, term: Term, within: &Range<usize>, mut visit: impl FnMut(usize, u16)) {
        for part in self.parts_of(field) {
            if part.span.start < within.end && within.start < part.span.end {
                for posting in part.segment.postings(field, term) {
                    let (member, count) = unpack(posting);
                    if let Some(position) = part.positions[member] {
                        visit(position as usize, count);
                    }
                }
            }
        }
    }

    /// How many documents have the term.
    pub(super) fn frequency(&self, field: Field, term: Term) -> usize {
        self.parts_of(field).iter().map(|part| part.frequency(field, term)).sum()
    }

    fn parts_of(&self, field: Field) -> &[Part] {
        if matches!(field, Field::Referral) { &self.referred } else { &self.parts }
    }

    /// The words of names and descriptions, with repeats, and with some that only removed documents had.
    pub(super) fn words_starting<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.parts.iter().flat_map(|part| part.segment.words_starting(prefix))
    }
}

fn checksum(content: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(content, FORMAT).to_le_bytes()
}

/// Keeps segments few and mostly in use. Small ones merge only with their like, so that one edit costs little.
fn compact(segments: Vec<Arc<Segment>>, wanted: &HashSet<u64>) -> Vec<Arc<Segment>> {
    let merge = |segments: &[&Segment]| Arc::new(Segment::merge(segments, |id| wanted.contains(&id)));
    let in_use = |segment: &Segment| segment.members.iter().filter(|member| wanted.contains(&member.id)).count();
    let mut sized: Vec<_> = segments.into_iter().map(|segment| (in_use(&segment), segment)).collect();
    sized.retain(|(size, _)| *size > 0);
    sized.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
    let mut kept: Vec<(usize, Arc<Segment>)> = Vec::new();
    for (mut size, mut segment) in sized {
        while let Some((other_size, other)) = kept.pop_if(|(other, _)| *other < 2 * size && *other + size <= CAPACITY) {
            (size, segment) = (size + other_size, merge(&[&other, &segment]));
        }
        if 2 * size < segment.members.len() {
            segment = merge(&[&segment]);
        }
        kept.push((size, segment));
    }
    kept.into_iter().map(|(_, segment)| segment).collect()
}
