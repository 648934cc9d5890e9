//! JSON that is parsed only where it is edited: changing one row among thousands copies the rest as text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Result, Value};

/// An object's fields by name, or a list's items by id.
pub type Children<'a> = Vec<(Cow<'a, str>, Node<'a>)>;

pub enum Node<'a> {
    Text(&'a RawValue),
    New(Value),
    Object(Children<'a>),
    List(Children<'a>),
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Node<'a> {
    pub fn to_value(&self) -> Result<Value> {
        serde_json::to_value(self)
    }

    /// `None` unless this is an object.
    pub fn fields(&mut self) -> Option<&mut Children<'a>> {
        match self {
            Self::Text(text) => *self = Self::parse_object(text.get()).ok()?,
            Self::New(Value::Object(map)) => {
                let fields = std::mem::take(map).into_iter();
                *self = Self::Object(fields.map(|(name, value)| (name.into(), Self::New(value))).collect());
            }
            _ => {}
        }
        if let Self::Object(fields) = self { Some(fields) } else { None }
    }

    /// `None` unless this is a list. An item's id is its `field`, or without one the item itself.
    pub fn items(&mut self, field: Option<&str>) -> Option<&mut Children<'a>> {
        match self {
            Self::Text(text) => {
                let items: Vec<&RawValue> = serde_json::from_str(text.get()).ok()?;
                let keyed = |item| (id_of(item, field).unwrap_or_default(), Self::Text(item));
                *self = Self::List(items.into_iter().map(keyed).collect());
            }
            Self::New(Value::Array(items)) => {
                let id = |item: &Value| field.map_or(item, |field| &item[field]).as_str().unwrap_or("").to_owned();
                *self = Self::List(items.drain(..).map(|item| (id(&item).into(), Self::New(item))).collect());
            }
            _ => {}
        }
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn parse_object(text: &'a str) -> Result<Self> {
        let mut reader = serde_json::Deserializer::from_str(text);
        let fields = reader.deserialize_map(Fields)?;
        reader.end().map(|()| Self::Object(fields))
    }
}

fn id_of<'a>(item: &'a RawValue, field: Option<&str>) -> Option<Cow<'a, str>> {
    let id = match field {
        None => item,
        Some(field) => match Node::parse_object(item.get()).ok()?.fields()?.iter().find(|(name, _)| name == field)? {
            (_, Node::Text(id)) => *id,
            _ => return None,
        },
    };
    serde_json::from_str(id.get()).ok().map(|Name(id)| id)
}

struct Fields;

impl<'a> Visitor<'a> for Fields {
    type Value = Children<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> std::result::Result<Self::Value, M::Error> {
        let mut fields = Vec::new();
        while let Some((Name(name), text)) = map.next_entry()? {
            fields.push((name, Node::Text(text)));
        }
        Ok(fields)
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(serializer),
            Self::New(value) => value.serialize(serializer),
            Self::Object(fields) => serializer.collect_map(fields.iter().map(|(name, node)| (name, node))),
            Self::List(items) => serializer.collect_seq(items.iter().map(|(_, node)| node)),
        }
    }
}
