//! Reads documents into a segment.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::segment::{Field, Member, Referral, Segment, entry};
use super::text::{self, Term};
use super::{Document, exclusions};

/// What a document is about shows long before this many bytes.
const LONGEST_TEXT: usize = 128 * 1024;

/// Room for 32 MiB, which allocators always take from the system and give back. Only the part in use is resident,
/// whereas a list that grew would leave its size behind in each thread's heap.
const ENTRIES_RESERVED: usize = 4 * 1024 * 1024;
const NEW_WORDS_PER_DOCUMENT: usize = 100;

pub fn build(documents: impl ExactSizeIterator<Item = (u64, Document)>) -> Segment {
    let terms = HashMap::with_capacity_and_hasher(documents.len() * NEW_WORDS_PER_DOCUMENT, Default::default());
    let mut builder = Builder { terms, entries: Vec::with_capacity(ENTRIES_RESERVED), ..Builder::default() };
    documents.for_each(|(id, document)| builder.add(id, &document));
    Segment::pack(
        builder.members,
        builder.referrals,
        builder.entries,
        builder.vocabulary.iter().map(String::as_str).collect(),
    )
}

#[derive(Default)]
struct Builder {
    members: Vec<Member>,
    referrals: Vec<Referral>,
    entries: Vec<u64>,
    vocabulary: HashSet<String>,
    /// By the word's hash. Stemming is the slow step, so each word is stemmed once.
    terms: HashMap<u64, Option<Term>>,
    /// Of the document in hand.
    counts: HashMap<Term, u16>,
    unspaced_words: u32,
}

impl Builder {
    fn add(&mut self, id: u64, document: &Document) {
        let names: Vec<&String> = std::iter::once(&document.name).chain(&document.aliases).collect();
        // The count ranks a document's own name above another's alias.
        self.counts.extend(document.aliases.iter().map(|alias| (text::name_term(alias), 1)));
        self.counts.insert(text::name_term(&document.name), 2);
        self.post(Field::ExactName);
        self.counts.clear();

        let shortest =
            names.iter().map(|name| text::terms(name)).filter(|terms| !terms.is_empty()).min_by_key(Vec::len);
        self.counts.extend(shortest.into_iter().flatten().map(|term| (term, 1)));
        let name = self.post(Field::Name);

        names.iter().for_each(|name| self.count_head(name));
        self.counts.values_mut().for_each(|count| *count = 1);
        let description = text::start_of(&document.description, LONGEST_TEXT);
        let clauses: Vec<_> = text::sentences(description).map(exclusions::split).collect();
        clauses.iter().for_each(|(purpose, _)| self.count_head(purpose));
        let head = self.post(Field::Head);

        clauses.iter().for_each(|(_, excluded)| self.count(excluded));
        self.count(text::start_of(&document.body, LONGEST_TEXT));
        let whole = self.post(Field::Whole);
        self.counts.clear();

        clauses.iter().flat_map(|(purpose, _)| text::capitalised(purpose)).for_each(|word| self.count(word));
        self.post(Field::Capitalised);
        self.counts.clear();

        for (need, name) in
            clauses.iter().flat_map(|(_, excluded)| excluded.split(';')).filter_map(exclusions::referral)
        {
            self.referrals.push(Referral { from: id, to: text::name_term(name), need: text::terms(need) });
        }
        let unspaced = std::mem::take(&mut self.unspaced_words) > whole / 10;
        self.members.push(Member { id, lengths: [head, whole, name], unspaced });
    }

    fn count_head(&mut self, source: &str) {
        self.count(source);
        text::words(source, |word| {
            if !self.vocabulary.contains(word) {
                self.vocabulary.insert(word.to_owned());
            }
        });
    }

    fn count(&mut self, source: &str) {
        text::words(source, |word| {
            if let Some(term) = *self.terms.entry(xxh3_64(word.as_bytes())).or_insert_with(|| text::term(word)) {
                let count = self.counts.entry(term).or_default();
                *count = count.saturating_add(1);
                self.unspaced_words += u32::from(word.starts_with(text::is_unspaced));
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
