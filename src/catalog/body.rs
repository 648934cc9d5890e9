//! A skill's instructions as the model gets them.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::text;

/// A longer text would be paid for again at each placeholder, and the model has it already.
const LONGEST_ARGUMENTS: usize = 4 << 10;
const TOO_LONG: &str = "(what follows the skill's name in the user's message)";

/// Claude Code's. Its `$1` is left alone, because shell scripts and prices have it too.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{CLAUDE_SKILL_DIR\}|\$ARGUMENTS\b(?:\[(\d+)\])?").expect("the pattern is valid"));

pub fn takes_arguments(body: &str) -> bool {
    body.contains("$ARGUMENTS")
}

/// `arguments` are what the user typed after `/name`. One pass, so that what is filled in stays text.
pub fn fill(body: &str, folder: &Path, arguments: Option<&str>) -> String {
    if !takes_arguments(body) && !body.contains("${CLAUDE_SKILL_DIR}") {
        return text::contain(body);
    }
    let filled = PLACEHOLDER.replace_all(body, |found: &Captures| match (arguments, found.get(1)) {
        _ if found[0].starts_with("${") => folder.to_string_lossy().into_owned(),
        (None, _) => found[0].to_owned(),
        (Some(arguments), _) if arguments.len() > LONGEST_ARGUMENTS => TOO_LONG.to_owned(),
        (Some(arguments), None) => arguments.to_owned(),
        (Some(arguments), Some(number)) => word(arguments, number.as_str()).unwrap_or_default(),
    });
    text::contain(&filled)
}

/// Quotes hold words together. An apostrophe within a word is a letter, and so is a backslash.
fn word(arguments: &str, number: &str) -> Option<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""([^"]*)"|'([^']*)'|(\S+)"#).expect("the pattern is valid"));
    Some(WORD.captures_iter(arguments).nth(number.parse().ok()?)?.extract::<1>().1[0].to_owned())
}
