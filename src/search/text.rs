//! Turns text into words, and words into the terms that the index keeps.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

/// The hash of a stem. About one word in ten thousand meets another's, which costs it a stray match.
pub type Term = u32;

/// Longer runs of letters are hashes and encoded data.
const LONGEST_WORD: usize = 40;

static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("stop-words.txt").split_whitespace().collect());

static EVERYDAY_WORDS: LazyLock<HashSet<Term>> =
    LazyLock::new(|| include_str!("everyday-words.txt").split_whitespace().filter_map(term).collect());

pub fn hash(text: &str) -> Term {
    xxh3_64(text.as_bytes()) as Term
}

/// The term of a word from [`words`], or `None` for one that says nothing.
pub fn term(word: &str) -> Option<Term> {
    (!STOP_WORDS.contains(word)).then(|| hash(&stem(word)))
}

pub fn terms(text: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    words(text, |word| terms.extend(term(word)));
    terms
}

/// Whether the word comes up in any conversation, whatever its subject. So does a pair with a particle or pronoun.
pub fn is_everyday(word: &str) -> bool {
    is_everyday_as(word, hash(&stem(word)))
}

/// The same for a word that is stemmed already.
pub fn is_everyday_as(word: &str, term: Term) -> bool {
    if word.starts_with(is_unspaced) {
        return word.split_inclusive(|_| true).any(|character| EVERYDAY_WORDS.contains(&hash(character)));
    }
    word.len() < 2 || word.bytes().all(|byte| byte.is_ascii_digit()) || EVERYDAY_WORDS.contains(&term)
}

fn stem(word: &str) -> Cow<'_, str> {
    let inflects = word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    if inflects { Stemmer::create(Algorithm::English).stem(word) } else { word.into() }
}

/// Whether the character belongs to a script that is cut into pairs: Chinese, Japanese or Korean.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{20000}'..='\u{323af}')
}

/// One term for a whole name without its case, width and punctuation, so that `Weekly Report` is `weekly-report`.
pub fn name_term(name: &str) -> Term {
    let letters = name.nfkc().flat_map(char::to_lowercase);
    let bare: String = letters.filter(|&c| c.is_alphanumeric() || c == '+' || c == '#').collect();
    hash(if bare.is_empty() { name } else { &bare })
}

/// At most the first `bytes` of the text.
pub fn start_of(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// Sentences and lines, each with its closing mark.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.split_inclusive(move |c| {
        let after_stop = matches!(std::mem::replace(&mut previous, c), '.' | '!' | '?');
        matches!(c, '\n' | '。' | '！' | '？') || (after_stop && c == ' ')
    })
}

/// Words as they are written, with their apostrophes and hyphens, and Chinese characters one by one.
pub fn units(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| !c.is_alphanumeric() && !"'’-_/:".contains(c);
    let runs = text.split(is_gap).flat_map(|run| run.split_inclusive(is_unspaced));
    let parted = runs.flat_map(|run| <[&str; 2]>::from(run.split_at(run.find(is_unspaced).unwrap_or(0))));
    parted.map(|unit| unit.trim_matches(['\'', '’', '-', ':'])).filter(|unit| !unit.is_empty())
}

/// The words of a sentence that have a capital, but for the one that its first word has anyway.
pub fn capitalised(sentence: &str) -> impl Iterator<Item = &str> {
    let words = sentence.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).enumerate();
    words
        .filter(|(at, word)| word[usize::from(*at == 0)..].contains(|c: char| c.is_ascii_uppercase()))
        .map(|(_, word)| word)
}

/// Calls `emit` with each lower-case word. `camelCase` gives itself and its parts; Chinese gives overlapping pairs.
pub fn words(text: &str, mut emit: impl FnMut(&str)) {
    let mut buffer = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let unspaced = rest.starts_with(is_unspaced);
        let end = if unspaced {
            rest.find(|c| !is_unspaced(c))
        } else {
            rest.find(|c: char| !c.is_ascii_alphanumeric() && (c.is_ascii() || !continues_word(c)))
        };
        let run;
        (run, rest) = rest.split_at(end.unwrap_or(rest.len()));
        if unspaced {
            pairs(run, &mut emit);
        } else if run.len() <= LONGEST_WORD {
            spaced_word(run, rest, &mut buffer, &mut emit);
        }
    }
}

fn continues_word(c: char) -> bool {
    (c.is_alphanumeric() && !is_unspaced(c)) || is_accent(c)
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

fn pairs(run: &str, emit: &mut impl FnMut(&str)) {
    let mut ends = run.char_indices().map(|(at, c)| at + c.len_utf8()).skip(1).peekable();
    if ends.peek().is_none() {
        emit(run);
    }
    run.char_indices().zip(ends).for_each(|((start, _), end)| emit(&run[start..end]));
}

fn spaced_word(run: &str, after: &str, buffer: &mut String, emit: &mut impl FnMut(&str)) {
    // In C++, C# and F# the sign is the name.
    let sign = if run.len() == 1 { ["++", "#"].into_iter().find(|sign| after.starts_with(sign)) } else { None };
    if sign.is_none() && run.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        return emit(run);
    }
    buffer.clear();
    if !run.is_ascii() {
        buffer.extend(run.nfkd().filter(|&c| !is_accent(c)).flat_map(char::to_lowercase));
        return emit(buffer);
    }
    buffer.extend([run, sign.unwrap_or_default()]);
    buffer.make_ascii_lowercase();
    emit(buffer);
    let mut start = 0;
    for (at, pair) in run.as_bytes().windows(2).enumerate() {
        if pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase() {
            emit(&buffer[start..=at]);
            start = at + 1;
        }
    }
    if start > 0 {
        emit(&buffer[start..]);
    }
}
