//! YAML as DSH reads it, with the place of each list's items.

use std::collections::BTreeMap;
use std::ops::Range;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};
use serde_json::{Map, Value, json};

use super::{EXPRESSION, OPAQUE};
use crate::error::{Error, Result};
use crate::formats::edit::unreadable;
use crate::limits::YAML_DEPTH;

pub struct Tree {
    /// `Null` when the file holds nothing.
    pub value: Value,
    /// By JSON pointer.
    pub lists: BTreeMap<String, List>,
}

pub struct List {
    /// With its brackets, if it has any.
    pub flow: Option<Range<usize>>,
    /// Where each item's content starts.
    pub items: Vec<usize>,
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    /// The parser counts characters; this is the byte at which each starts.
    offsets: Vec<usize>,
    lists: BTreeMap<String, List>,
}

pub fn read(text: &str) -> Result<Tree> {
    let offsets = text.char_indices().map(|(offset, _)| offset).collect();
    let mut reader = Reader { text, parser: Parser::new_from_str(text), offsets, lists: BTreeMap::new() };
    let mut value = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(Tree { value: value.unwrap_or_default(), lists: reader.lists }),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (_, at) if value.is_some() => return Err(problem("it holds more than one document", at)),
            (event, at) => value = Some(reader.node(event, at, "", 0)?),
        }
    }
}

fn problem(cause: &str, at: Marker) -> Error {
    unreadable("YAML", cause, at.line())
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Marker)> {
        let next = self.parser.next().ok_or_else(|| unreadable("YAML", "it ends too soon", 1))?;
        next.map(|(event, span)| (event, span.start)).map_err(|error| problem(error.info(), *error.marker()))
    }

    fn offset(&self, at: Marker) -> usize {
        self.offsets.get(at.index()).copied().unwrap_or(self.text.len())
    }

    fn node(&mut self, event: Event, at: Marker, pointer: &str, depth: usize) -> Result<Value> {
        match event {
            _ if depth > YAML_DEPTH => Err(problem(&format!("it nests more than {YAML_DEPTH} deep"), at)),
            Event::Scalar(text, style, _, tag) => Ok(scalar(&text, style, tag.as_deref())),
            Event::SequenceStart(..) => self.list(at, pointer, depth),
            Event::MappingStart(..) => self.map(pointer, depth),
            _ => Ok(json!({ OPAQUE: "an alias" })),
        }
    }

    fn list(&mut self, start: Marker, pointer: &str, depth: usize) -> Result<Value> {
        let (mut values, mut items) = (Vec::new(), Vec::new());
        let end = loop {
            match self.next()? {
                (Event::SequenceEnd, at) => break self.offset(at),
                (event, at) => {
                    items.push(self.offset(at));
                    values.push(self.node(event, at, &format!("{pointer}/{}", values.len()), depth + 1)?);
                }
            }
        };
        let start = self.offset(start);
        let is_flow = self.text[start..].starts_with('[') && self.text[end..].starts_with(']');
        self.lists.insert(pointer.to_owned(), List { flow: is_flow.then_some(start..end + 1), items });
        Ok(values.into())
    }

    fn map(&mut self, pointer: &str, depth: usize) -> Result<Value> {
        let mut fields = Map::new();
        loop {
            let (key, key_at) = match self.next()? {
                (Event::MappingEnd, _) => return Ok(fields.into()),
                (Event::Scalar(key, ..), at) => (key.into_owned(), at),
                (event, at) => (self.node(event, at, "?", depth + 1).map(|_| OPAQUE.to_owned())?, at),
            };
            let (event, at) = self.next()?;
            let value = self.node(event, at, &format!("{pointer}/{key}"), depth + 1)?;
            if fields.insert(key, value).is_some() {
                return Err(problem("this key is there twice", key_at));
            }
        }
    }
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Value {
    match (tag.map(|tag| tag.suffix.as_str()), text) {
        (Some("js"), _) => json!({ EXPRESSION: text }),
        (Some("str"), _) => text.into(),
        (Some(_), _) => json!({ OPAQUE: "a tag" }),
        _ if style != ScalarStyle::Plain => text.into(),
        (None, "" | "~" | "null" | "Null" | "NULL") => Value::Null,
        (None, "true" | "True" | "TRUE") => true.into(),
        (None, "false" | "False" | "FALSE") => false.into(),
        (None, _) => text.parse().map_or_else(|_| text.into(), Value::Number),
    }
}
