//! Edits of other programs' files that keep every other byte.
//!
//! A parser finds the place, the text is spliced, and the result is parsed again and compared with what was meant.

pub mod jsonc;
#[cfg(test)]
mod tests;
pub mod toml;
pub mod yaml;

use std::ops::Range;

use serde_json::{Map, Value};

use crate::error::{Error, Result};

const LOOKALIKES: &str = "“”„‘’＂：，＝｛｝\u{a0}";

/// Splits off a byte-order mark, which parsers refuse and an edit must keep.
fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len())
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// Just past the line break.
fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |end| offset + end + 1)
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn splice(text: &str, range: Range<usize>, with: &str) -> String {
    [&text[..range.start], with, &text[range.end..]].concat()
}

/// Adds `lines` at the start of a line. A text that does not end in a line break still will not.
fn insert_lines(text: &str, offset: usize, lines: &str) -> String {
    let ending = line_ending(text);
    let is_open = offset == text.len() && !text.is_empty() && !text.ends_with('\n');
    let lines = if is_open { format!("\n{}", lines.trim_end_matches('\n')) } else { lines.to_owned() };
    splice(text, offset..offset, &lines.replace('\n', ending))
}

/// The inverse of `insert_lines`.
fn remove_lines(text: &str, lines: Range<usize>) -> String {
    let before = &text[..lines.start];
    match before.strip_suffix('\n').filter(|_| !text[lines.clone()].ends_with('\n')) {
        Some(before) => before.strip_suffix('\r').unwrap_or(before).to_owned(),
        None => splice(text, lines, ""),
    }
}

/// JSON's strings are YAML's and TOML's too, once the characters that only those forbid are escaped.
fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}

/// The first of `candidates` that means `expected`.
fn verified(
    candidates: impl IntoIterator<Item = String>,
    parse: impl Fn(&str) -> Result<Value>,
    expected: &Value,
) -> Result<String> {
    candidates.into_iter().find(|text| parse(text).is_ok_and(|value| value == *expected)).ok_or_else(|| {
        Error::conflict("cannot-edit", "the file's layout allows no safe edit, so it was left alone; edit it by hand")
    })
}

/// `root` with the field at `path` set or removed. Missing objects on the way are made, unless it is a removal.
fn with_field(mut root: Value, path: &[&str], value: Option<&Value>) -> Result<Value> {
    let mut node = &mut root;
    for (depth, &key) in path.iter().enumerate() {
        let fields = node.as_object_mut().ok_or_else(|| {
            let place = if depth == 0 { "the file".to_owned() } else { format!("`{}`", path[..depth].join(".")) };
            Error::conflict("wrong-shape", format!("{place} should hold an object, so the file was left alone"))
        })?;
        if value.is_none() && (depth + 1 == path.len() || !fields.contains_key(key)) {
            fields.shift_remove(key);
            return Ok(root);
        }
        node = fields.entry(key).or_insert_with(|| Map::new().into());
    }
    *node = value.cloned().unwrap_or_default();
    Ok(root)
}

/// For a format whose quotes and marks are plain ones, which word processors and input methods replace.
fn mistyped(format: &str, cause: impl std::fmt::Display, text: &str, line: usize) -> Error {
    let found =
        text.lines().nth(line.saturating_sub(1)).and_then(|line| line.chars().find(|c| LOOKALIKES.contains(*c)));
    match found {
        Some('\u{a0}') => unreadable(format, format!("{cause}; the line has a no-break space for a plain one"), line),
        Some(mark) => unreadable(format, format!("{cause}; the line has a typographic {mark} for a plain one"), line),
        None => unreadable(format, cause, line),
    }
}

/// `cause` must not quote the file, which may hold secrets.
fn unreadable(format: &str, cause: impl std::fmt::Display, line: usize) -> Error {
    Error::conflict("broken-config", format!("this is not valid {format}: {cause}")).on_line(line)
}
