//! JSON that is parsed only where it is edited: changing one row among thousands copies the rest as text.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Result, Value};

/// An object's fields by name, or a list's items by id.
/// Nothing shifts until they are written, so that any number of edits takes linear time.
pub struct Children<'a> {
    all: Vec<Child<'a>>,
    by_id: HashMap<Cow<'a, str>, usize>,
}

struct Child<'a> {
    id: Cow<'a, str>,
    /// `None` once removed.
    node: Option<Node<'a>>,
    /// Where a new one is to be written, if not at the end.
    position: Option<usize>,
}

impl<'a> FromIterator<(Cow<'a, str>, Node<'a>)> for Children<'a> {
    fn from_iter<I: IntoIterator<Item = (Cow<'a, str>, Node<'a>)>>(children: I) -> Self {
        let all: Vec<_> =
            children.into_iter().map(|(id, node)| Child { id, node: Some(node), position: None }).collect();
        Self { by_id: all.iter().enumerate().rev().map(|(index, child)| (child.id.clone(), index)).collect(), all }
    }
}

impl<'a> Children<'a> {
    /// With its position.
    pub fn get(&mut self, id: &str) -> Option<(usize, &mut Node<'a>)> {
        let index = *self.by_id.get(id)?;
        Some((index, self.all[index].node.as_mut()?))
    }

    pub fn set(&mut self, id: &str, value: Option<Value>, position: Option<usize>) {
        let node = value.map(Node::New);
        match self.by_id.get(id) {
            Some(&index) => self.all[index].node = node,
            None => {
                self.by_id.insert(id.to_owned().into(), self.all.len());
                self.all.push(Child { id: id.to_owned().into(), node, position });
            }
        }
    }

    fn in_order(&self) -> Vec<(&str, &Node<'a>)> {
        let present = self.all.iter().filter_map(|child| Some((child.position, (&*child.id, child.node.as_ref()?))));
        let (mut placed, others): (Vec<_>, Vec<_>) = present.partition(|(position, _)| position.is_some());
        placed.sort_by_key(|(position, _)| *position);
        let mut others = others.into_iter().map(|(_, child)| child);
        let mut ordered = Vec::with_capacity(self.all.len());
        for (position, child) in placed {
            ordered.extend(others.by_ref().take(position.unwrap_or(0).saturating_sub(ordered.len())));
            ordered.push(child);
        }
        ordered.extend(others);
        ordered
    }
}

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
        let mut fields = Vec::new();
        for_each_field(text, |name, text| fields.push((name, Self::Text(text))))?;
        Ok(Self::Object(fields.into_iter().collect()))
    }
}

fn id_of<'a>(item: &'a RawValue, field: Option<&str>) -> Option<Cow<'a, str>> {
    let mut id = field.is_none().then_some(item);
    if let Some(field) = field {
        for_each_field(item.get(), |name, text| id = id.or((name == field).then_some(text))).ok()?;
    }
    serde_json::from_str(id?.get()).ok().map(|Name(id)| id)
}

fn for_each_field<'a>(object: &'a str, visit: impl FnMut(Cow<'a, str>, &'a RawValue)) -> Result<()> {
    let mut reader = serde_json::Deserializer::from_str(object);
    reader.deserialize_map(Fields(visit))?;
    reader.end()
}

struct Fields<F>(F);

impl<'a, F: FnMut(Cow<'a, str>, &'a RawValue)> Visitor<'a> for Fields<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> std::result::Result<(), M::Error> {
        while let Some((Name(name), text)) = map.next_entry()? {
            (self.0)(name, text);
        }
        Ok(())
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(serializer),
            Self::New(value) => value.serialize(serializer),
            Self::Object(fields) => serializer.collect_map(fields.in_order()),
            Self::List(items) => serializer.collect_seq(items.in_order().into_iter().map(|(_, node)| node)),
        }
    }
}
