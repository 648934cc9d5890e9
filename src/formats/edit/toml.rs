//! TOML, as JSON values.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item, Table};

use super::{insert_lines, line_end, line_start, mistyped, quoted, remove_lines, split_mark, verified, with_field};
use crate::error::{Error, Result};

pub fn parse(text: &str) -> Result<Value> {
    let text = split_mark(text).1;
    toml_edit::de::from_str(text).map_err(|error| problem(text, error.message(), error.span()))
}

fn problem(text: &str, cause: &str, span: Option<Range<usize>>) -> Error {
    let line = text.bytes().take(span.map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count() + 1;
    mistyped("TOML", cause, text, line)
}

/// Sets, or with `None` removes, the table at `path`. A table that changes moves to the end.
pub fn set(text: &str, path: &[&str], table: Option<&Value>) -> Result<String> {
    let before = parse(text)?;
    let expected = with_field(before.clone(), path, table)?;
    if expected == before {
        return Ok(text.to_owned());
    }
    let (mark, text) = split_mark(text);
    let mut edited = without(text, path)?;
    if let Some(table) = table {
        let gap = if edited.is_empty() { "" } else { "\n" };
        edited = insert_lines(&edited, edited.len(), &format!("{gap}{}", render(path, table)));
    }
    // A table with no header of its own goes with its last entry.
    let holder = &path[..path.len().saturating_sub(1)];
    let is_emptied = holder.iter().fold(&expected, |node, key| &node[key]).as_object().is_some_and(|t| t.is_empty());
    let is_gone = is_emptied && !parse(&edited).is_ok_and(|value| value == expected);
    let expected = if is_gone { with_field(expected, holder, None)? } else { expected };
    Ok(mark.to_owned() + &verified([edited], parse, &expected)?)
}

/// The library would write a line break in a string as it is, and so turn it into the file's own.
fn render(path: &[&str], table: &Value) -> String {
    let header: Vec<String> = path.iter().map(|name| key(name)).collect();
    format!("[{}]\n{}\n", header.join("."), fields(table).join("\n"))
}

fn fields(table: &Value) -> Vec<String> {
    table.as_object().into_iter().flatten().map(|(name, value)| format!("{} = {}", key(name), inline(value))).collect()
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => format!("{{ {} }}", fields(value).join(", ")),
        _ => value.to_string(),
    }
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    if is_bare { name.to_owned() } else { quoted(name) }
}

fn without(text: &str, path: &[&str]) -> Result<String> {
    let document = Document::parse(text).map_err(|error| problem(text, error.message(), error.span()))?;
    let item = path.iter().try_fold(document.as_item(), |item, key| item.as_table()?.get(key));
    let mut lines = BTreeSet::new();
    item.inspect(|item| collect_lines(text, item, &mut lines));
    let remove = |text: String, (start, end): (usize, usize)| remove_lines(&text, start..end.min(text.len()));
    Ok(lines.into_iter().rev().fold(text.to_owned(), remove))
}

/// The lines of its headers and values. Comments on lines of their own stay.
fn collect_lines(text: &str, item: &Item, lines: &mut BTreeSet<(usize, usize)>) {
    let tables: Vec<&Table> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter().collect(),
        _ => {
            lines.extend(item.span().map(|span| (line_start(text, span.start), line_end(text, span.end))));
            Vec::new()
        }
    };
    for table in tables {
        if let Some(header) = table.span().filter(|_| !table.is_implicit() && !table.is_dotted()) {
            let start = line_start(text, header.start);
            let above = line_start(text, start.saturating_sub(1));
            let start = if text[above..start].trim().is_empty() { above } else { start };
            lines.insert((start, line_end(text, header.start)));
        }
        table.iter().for_each(|(_, item)| collect_lines(text, item, lines));
    }
}
