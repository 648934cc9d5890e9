//! JSON with comments and trailing commas.

use std::ops::Range;

use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::{indent_at, insert_lines, line_ending, mistyped, splice, split_mark, verified, with_field};
use crate::error::Result;

/// A file with nothing in it is an empty object.
pub fn parse(text: &str) -> Result<Value> {
    Ok(tree(split_mark(text).1, false)?.value.map_or_else(|| json!({}), Value::from))
}

fn tree(text: &str, tokens: bool) -> Result<ParseResult<'_>> {
    let options =
        ParseOptions { allow_loose_object_property_names: false, allow_missing_commas: false, ..Default::default() };
    jsonc_parser::parse_to_ast(text, &CollectOptions { tokens, ..Default::default() }, &options)
        .map_err(|error| mistyped("JSON", error.kind(), text, error.line_display()))
}

/// Sets, or with `None` removes, the field at `path`.
pub fn set(text: &str, path: &[&str], value: Option<&Value>) -> Result<String> {
    let before = parse(text)?;
    let expected = with_field(before.clone(), path, value)?;
    if expected == before {
        return Ok(text.to_owned());
    }
    let (mark, text) = split_mark(text);
    let ParseResult { value: root, tokens, .. } = tree(text, true)?;
    let candidates = match &root {
        Some(Node::Object(root)) => edits(text, root, &tokens.unwrap_or_default(), path, value),
        _ => vec![insert_lines(text, text.len(), &format!("{expected:#}\n"))],
    };
    Ok(mark.to_owned() + &verified(candidates, parse, &expected)?)
}

fn edits(text: &str, root: &Object, tokens: &[TokenAndRange], mut path: &[&str], value: Option<&Value>) -> Vec<String> {
    let unit = root.properties.first().map(|first| indent_at(text, first.start())).filter(|unit| !unit.is_empty());
    let style = Style { unit: unit.unwrap_or("  "), ending: line_ending(text) };
    let mut object = root;
    while let [key, rest @ ..] = path {
        // Of two fields with one name, the last counts.
        match (object.properties.iter().rfind(|field| field.name.as_str() == *key), value) {
            (Some(field), _) if !rest.is_empty() => match &field.value {
                Node::Object(inner) => (object, path) = (inner, rest),
                _ => break,
            },
            (Some(field), Some(value)) => {
                let rendered = style.render(value, indent_at(text, field.start()));
                return vec![splice(text, field.value.start()..field.value.end(), &rendered)];
            }
            (Some(field), None) => return removals(text, object, tokens, field.start()..field.end()),
            (None, Some(value)) => {
                let value = rest.iter().rev().fold(value.clone(), |value, &key| json!({ key: value }));
                return vec![style.insert(text, object, key, &value)];
            }
            (None, None) => break,
        }
    }
    Vec::new()
}

struct Style<'a> {
    unit: &'a str,
    ending: &'a str,
}

impl Style<'_> {
    fn render(&self, value: &Value, indent: &str) -> String {
        let mut bytes = Vec::new();
        let mut serializer = Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(self.unit.as_bytes()));
        value.serialize(&mut serializer).expect("JSON can be written to memory");
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.ending))
    }

    /// As the first field, where it needs no comma on a line of the user's.
    fn insert(&self, text: &str, object: &Object, key: &str, value: &Value) -> String {
        let (inside, ending) = (object.start() + 1, self.ending);
        let outer = indent_at(text, object.start());
        let first = object.properties.first().map(Ranged::start);
        let own_line = first.filter(|&first| text[inside..first].contains('\n'));
        let indent =
            own_line.map_or_else(|| format!("{outer}{}", self.unit), |first| indent_at(text, first).to_owned());
        let after = match first {
            Some(_) => ",".to_owned(),
            None if inside + 1 == object.end() => format!("{ending}{outer}"),
            None => String::new(),
        };
        splice(text, inside..inside, &format!("{ending}{indent}{}: {}{after}", json!(key), self.render(value, &indent)))
    }
}

/// With the space before the field or, where a comment needs that line break, without.
fn removals(text: &str, object: &Object, tokens: &[TokenAndRange], field: Range<usize>) -> Vec<String> {
    let is_code = |token: &&TokenAndRange| !matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_));
    let next = tokens.iter().filter(is_code).find(|token| token.range.start >= field.end);
    let previous = tokens.iter().filter(is_code).rfind(|token| token.range.end <= field.start);
    let comma = [next, previous].into_iter().flatten().find(|token| token.token == Token::Comma);
    let space = text[..field.start].trim_end().len();
    let is_alone = space == object.start() + 1 && text[field.end..object.end() - 1].trim().is_empty();
    let without = |range: Range<usize>| match comma.map(|comma| comma.range.start..comma.range.end) {
        Some(comma) if comma.start >= range.end => splice(&splice(text, comma, ""), range, ""),
        Some(comma) => splice(&splice(text, range, ""), comma, ""),
        None => splice(text, range, ""),
    };
    vec![without(space..if is_alone { object.end() - 1 } else { field.end }), without(field)]
}
