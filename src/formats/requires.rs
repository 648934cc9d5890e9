//! What a skill's frontmatter says that it needs: `requires` at the top, under `metadata`, or under a vendor's key there.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::frontmatter;
use crate::limits;

/// Names hold only letters, digits and `_.+-`, so they can be shown anywhere and are never paths.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Requires {
    pub bins: Vec<String>,
    /// One of these is enough.
    pub any_bins: Vec<String>,
    pub mcp: Vec<String>,
    pub env: Vec<String>,
}

pub fn read(yaml: &str) -> Requires {
    let mut reader = Reader::default();
    if yaml.contains("requires") {
        reader.read(yaml, Place::Top);
    }
    reader.requires
}

#[derive(Clone, Copy)]
enum Place {
    Top,
    Metadata,
    Vendor,
    Requires,
    List(List),
    Item(List),
}

type List = fn(&mut Requires) -> &mut Vec<String>;

impl Place {
    fn child(self, key: &str) -> Option<Self> {
        Some(match (self, key) {
            (Self::Top | Self::Metadata | Self::Vendor, "requires") => Self::Requires,
            (Self::Top, "metadata") => Self::Metadata,
            (Self::Metadata, _) => Self::Vendor,
            (Self::Requires, "bins") => Self::List(|requires| &mut requires.bins),
            (Self::Requires, "anyBins") => Self::List(|requires| &mut requires.any_bins),
            (Self::Requires, "mcp") => Self::List(|requires| &mut requires.mcp),
            (Self::Requires, "env") => Self::List(|requires| &mut requires.env),
            _ => return None,
        })
    }
}

#[derive(Default)]
struct Reader {
    requires: Requires,
    visits: usize,
}

impl Reader {
    /// Where the whole is not YAML, each key that matters is read by itself.
    fn read(&mut self, yaml: &str, place: Place) {
        if self.parse(yaml, place) {
            return;
        }
        for block in frontmatter::blocks(yaml) {
            if let Some(child) = place.child(block.key) {
                self.read(block.value(), child);
            }
        }
    }

    fn parse(&mut self, yaml: &str, place: Place) -> bool {
        Walk { reader: self, place }.deserialize(serde_yaml::Deserializer::from_str(yaml)).is_ok()
    }

    fn add(&mut self, list: List, written: &str) {
        let list = list(&mut self.requires);
        self.visits += written.matches(',').count();
        for name in written.split(',').filter_map(name_in) {
            if !list.iter().any(|known| known == name) {
                list.push(name.to_owned());
            }
        }
    }
}

/// `python3>=3.10` and `gh (signed in)` name `python3` and `gh`.
fn name_in(written: &str) -> Option<&str> {
    let name = written.trim().trim_start_matches('$').split([' ', '<', '>', '=', '~', '(', '@']).next()?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_.+-".contains(c));
    (is_plain && name.len() <= limits::REQUIRED_NAME_CHARS && name.starts_with(|c: char| !".+-".contains(c)))
        .then_some(name)
}

/// Builds nothing and enters only the keys that matter, so that aliases cannot multiply.
struct Walk<'a> {
    reader: &'a mut Reader,
    place: Place,
}

impl Walk<'_> {
    fn count<E: de::Error>(&mut self) -> Result<(), E> {
        self.reader.visits += 1;
        if self.reader.visits > limits::REQUIRES_VALUES { Err(E::custom("too many values")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, deserializer: D) -> Result<(), D::Error> {
        self.count()?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! ignore {
    ($($method:ident: $scalar:ty),*) => {
        $(fn $method<E>(self, _: $scalar) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.count()?;
            match (self.place.child(&key), self.place) {
                (Some(place), _) => map.next_value_seed(Walk { reader: self.reader, place })?,
                (None, Place::Item(_)) if key == "name" => map.next_value_seed(Walk { reader: self.reader, ..self })?,
                (None, _) => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'de>>(mut self, mut items: S) -> Result<(), S::Error> {
        if let Place::List(list) = self.place {
            while items.next_element_seed(Walk { reader: self.reader, place: Place::Item(list) })?.is_some() {}
        }
        while items.next_element::<IgnoredAny>()?.is_some() {
            self.count()?;
        }
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        if let Place::List(list) | Place::Item(list) = self.place {
            self.reader.add(list, text);
        }
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    ignore!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);
}
