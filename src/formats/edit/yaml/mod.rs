//! DSH's patch files: a YAML list, with `!!js` expressions.

mod read;
mod write;

use std::ops::Range;

use serde_json::Value;

use self::read::{List, Tree};
use super::{indent_at, insert_lines, line_end, line_ending, line_start, remove_lines, splice, split_mark, verified};
use crate::error::{Error, Result};

/// `!!js code` is read as an object with this one field, as DSH does.
pub const EXPRESSION: &str = "__jsExpr";
/// The same for an alias or another tag. Aliases are never expanded, so a small file stays small.
pub const OPAQUE: &str = "__opaque";

pub fn expression(value: &Value) -> Option<&str> {
    value.get(EXPRESSION)?.as_str()
}

/// A file with nothing in it is an empty list.
pub fn parse(text: &str) -> Result<Value> {
    Ok(tree(split_mark(text).1)?.value)
}

fn tree(text: &str) -> Result<Tree> {
    let tree = read::read(text)?;
    match tree.value {
        Value::Array(_) => Ok(tree),
        Value::Null => Ok(Tree { value: Value::Array(Vec::new()), ..tree }),
        _ => Err(Error::conflict("wrong-shape", "the file should hold a list, so it was left alone").on_line(1)),
    }
}

/// Adds an item to the end of the file's list. `comment` goes on its first line, and is removed with it.
pub fn append(text: &str, item: &Value, comment: Option<&str>) -> Result<String> {
    let (mark, text) = split_mark(text);
    let Tree { value: mut expected, lists } = tree(text)?;
    expected.as_array_mut().into_iter().for_each(|items| items.push(item.clone()));
    let comment = comment.map_or("\n".to_owned(), |comment| format!(" # {comment}\n"));
    let lines = |indent: &str| write::item(item, indent).replacen('\n', &comment, 1);
    let candidates = match lists.get("") {
        None => vec![insert_lines(text, text.len(), &lines(""))],
        Some(List { flow: None, items }) => {
            let dash = items.last().and_then(|&last| dash_before(text, last));
            dash.map(|dash| insert_lines(text, item_lines(text, dash).end, &lines(indent_at(text, dash))))
                .into_iter()
                .collect()
        }
        Some(List { flow: Some(flow), items }) => {
            let as_block = lines(indent_at(text, flow.start)).trim().replace('\n', line_ending(text));
            let with = |at: usize, comma: &str| splice(text, at..at, &format!("{comma}{}", write::flow(item)));
            let tight = text[..flow.end - 1].trim_end().len();
            let block = items.is_empty().then(|| splice(text, flow.clone(), &as_block));
            let block = block.filter(|_| !text[flow.start..line_end(text, flow.end)].contains('#'));
            block.into_iter().chain([with(tight, ", "), with(flow.end - 1, ", "), with(flow.end - 1, "")]).collect()
        }
    };
    Ok(mark.to_owned() + &verified(candidates, parse, &expected)?)
}

/// Removes item `index` of the list at the JSON pointer `list`, with the comments inside it.
/// A list that is left empty is written `[]`, because DSH refuses a file with nothing in it.
pub fn remove(text: &str, list: &str, index: usize) -> Result<String> {
    remove_all(text, &[(list.to_owned(), index)])
}

/// The same for many items, with one parse. They come in the reverse of their order in the file.
pub fn remove_all(text: &str, items: &[(String, usize)]) -> Result<String> {
    let (mark, text) = split_mark(text);
    let Tree { value: mut expected, mut lists } = tree(text)?;
    let edited = items.iter().try_fold(text.to_owned(), |text, (pointer, index)| {
        let list = lists.get_mut(pointer).filter(|list| *index < list.items.len())?;
        expected.pointer_mut(pointer)?.as_array_mut()?.remove(*index);
        let edited = match &list.flow {
            Some(flow) => without_flow_item(&text, flow, &list.items, *index),
            None => without_block_item(&text, list, *index)?,
        };
        list.items.remove(*index);
        let later = list.items[*index..].iter_mut().chain(list.flow.as_mut().map(|flow| &mut flow.end));
        later.for_each(|offset| *offset = *offset + edited.len() - text.len());
        Some(edited)
    });
    Ok(mark.to_owned() + &verified(edited, parse, &expected)?)
}

/// Removes these items of the file, last first, each of which holds only an empty list at `field`. Comments stay.
pub fn remove_emptied(text: &str, indexes: &[usize], field: &str) -> Result<String> {
    let (mark, body) = split_mark(text);
    let Tree { value: mut expected, lists } = tree(body)?;
    let edited = indexes.iter().try_fold(body.to_owned(), |text, &index| {
        let root = lists.get("").filter(|root| root.flow.is_none())?;
        let dash = dash_before(&text, *root.items.get(index)?)?;
        let inner = lists.get(&format!("/{index}/{field}"))?.flow.as_ref()?;
        let lines = line_start(&text, dash)..line_end(&text, inner.end);
        let kept: String = text[lines.clone()].split_inclusive('\n').filter(|line| is_filler(line)).collect();
        let values = expected.as_array_mut()?;
        values.remove(index);
        let edited = remove_or_empty(&text, lines.clone(), values.is_empty());
        let (start, kept) = (lines.start.min(edited.len()), kept.replace("\r\n", "\n"));
        Some(if kept.is_empty() { edited } else { insert_lines(&edited, start, &kept) })
    });
    let whole = || remove_all(text, &indexes.iter().map(|&index| (String::new(), index)).collect::<Vec<_>>());
    verified(edited, parse, &expected).map(|edited| mark.to_owned() + &edited).or_else(|_| whole())
}

fn without_block_item(text: &str, list: &List, index: usize) -> Option<String> {
    let lines = item_lines(text, dash_before(text, list.items[index])?);
    let edited = remove_or_empty(text, lines.clone(), list.items.len() == 1);
    // Dashes may stand under their key, and brackets may not.
    let is_nested =
        list.items.len() == 1 && !text[..lines.start].lines().all(|line| is_filler(line) || line.starts_with("---"));
    Some(if is_nested { splice(&edited, lines.start..lines.start, " ") } else { edited })
}

fn remove_or_empty(text: &str, lines: Range<usize>, is_last: bool) -> String {
    let content =
        lines.start + indent_at(text, lines.start).len()..text[..lines.end].trim_end_matches(['\r', '\n']).len();
    if is_last { splice(text, content, "[]") } else { remove_lines(text, lines) }
}

fn without_flow_item(text: &str, flow: &Range<usize>, items: &[usize], index: usize) -> String {
    let before = text[..items[index]].trim_end();
    let range = match items.get(index + 1) {
        Some(&next) => items[index]..next,
        None => before.strip_suffix(',').map_or(items[index], str::len)..text[..flow.end - 1].trim_end().len(),
    };
    splice(text, range, "")
}

fn is_filler(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// The dash of the block item whose content starts at `content`.
fn dash_before(text: &str, content: usize) -> Option<usize> {
    let mut start = line_start(text, content);
    loop {
        let dash = start + indent_at(text, start).len();
        if dash < content && text[dash..].starts_with('-') {
            return Some(dash);
        }
        start = line_start(text, text[..start].strip_suffix('\n')?.len());
    }
}

/// To the last line that is indented more than the dash, leaving the comments that follow the item.
fn item_lines(text: &str, dash: usize) -> Range<usize> {
    let (start, mut end) = (line_start(text, dash), line_end(text, dash));
    let mut offset = end;
    for line in text[end..].split_inclusive('\n') {
        let is_inside = indent_at(text, offset).len() > dash - start;
        offset += line.len();
        match is_filler(line) {
            false if is_inside => end = offset,
            false => break,
            true => {}
        }
    }
    start..end
}
