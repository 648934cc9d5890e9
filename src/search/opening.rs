//! Tells a message that opens a task from one that goes on with the task in hand, by its manner and not its subject.

use std::sync::LazyLock;

use super::text;

/// The manner shows at the start, and a long text has every cue somewhere.
const BYTES_READ: usize = 300;
const FIRST_WORDS: usize = 12;
/// Beside an opening cue, which counts 1.
const CONTINUING: f32 = 0.9;
const DEFINITE: f32 = 0.5;

/// Each as it would stand in `spaced` text.
static CUES: LazyLock<[Vec<String>; 2]> = LazyLock::new(|| {
    let pattern = |cue: &str| match cue.strip_prefix('^') {
        Some(cue) => format!("^{}", spaced(cue)),
        None => spaced(cue),
    };
    ["+ ", "- "].map(|mark| {
        let lines = include_str!("cues.txt").lines().filter_map(|line| line.strip_prefix(mark));
        lines.flat_map(|line| line.split(", ")).map(pattern).collect()
    })
});

/// Above zero for cues such as "help me" and "写个", and below for those such as "still", "put it" and "改成".
pub fn manner(message: &str) -> f32 {
    let text = format!("^{}", spaced(text::start_of(message, BYTES_READ)));
    let [opening, continuing] = CUES.each_ref().map(|cues| cues.iter().filter(|cue| text.contains(*cue)).count());
    // An early "the" points to something that both sides know already.
    let is_definite = text.split(' ').take(FIRST_WORDS).any(|word| word == "the");
    opening.min(2) as f32 - CONTINUING * continuing.min(3) as f32 - if is_definite { DEFINITE } else { 0.0 }
}

/// In lower case, with one space before and after each word and each Chinese character.
fn spaced(text: &str) -> String {
    let mut spaced = String::from(" ");
    for word in text::units(text) {
        spaced.extend([&word.to_lowercase().replace('’', "'"), " "]);
    }
    spaced
}
