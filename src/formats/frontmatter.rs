//! A skill's YAML frontmatter, read generously: where the whole is not YAML, each key is read by itself.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};

use crate::error::{Error, Result};
use crate::limits;

/// A Markdown file cut at its fences.
#[derive(Debug, PartialEq)]
pub struct Parts<'a> {
    pub yaml: Option<&'a str>,
    /// The line on which `yaml` starts.
    pub first_line: usize,
    pub body: &'a str,
}

/// With each of Markdown's three line ends as a line feed, which is all that the rest of this module knows.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// In a block scalar, YAML would keep it.
pub fn without_trailing_space(yaml: &str) -> String {
    yaml.lines().flat_map(|line| [line.trim_end_matches([' ', '\t']), "\n"]).collect()
}

pub fn split(text: &str) -> Result<Parts<'_>> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let start = text.trim_start();
    let opening = start.split_inclusive('\n').next().unwrap_or_default();
    if !is_fence(opening) {
        return Ok(Parts { yaml: None, first_line: 1, body: start });
    }
    let fence_line = text[..text.len() - start.len()].matches('\n').count() + 1;
    let rest = &start[opening.len()..];
    let mut end = 0;
    for line in rest.split_inclusive('\n') {
        if is_fence(line) {
            check_size(&rest[..end]).map_err(|error| error.on_line(fence_line))?;
            return Ok(Parts { yaml: Some(&rest[..end]), first_line: fence_line + 1, body: &rest[end + line.len()..] });
        }
        end += line.len();
    }
    Err(Error::conflict("unclosed-frontmatter", "the frontmatter never ends; close it with a line of ---")
        .on_line(fence_line))
}

/// The YAML parser's time grows with the square of the number of open brackets.
fn check_size(yaml: &str) -> Result<()> {
    let mut depths = yaml.bytes().scan(0usize, |depth, byte| {
        match byte {
            b'[' | b'{' => *depth += 1,
            b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    let excess = if yaml.len() > limits::FRONTMATTER_BYTES {
        format!("is longer than {} bytes", limits::FRONTMATTER_BYTES)
    } else if depths.any(|depth| depth > limits::YAML_DEPTH) {
        format!("nests brackets more than {} deep", limits::YAML_DEPTH)
    } else {
        return Ok(());
    };
    Err(Error::conflict("too-large", format!("the frontmatter {excess}")))
}

/// The keys that we use, as written. Nothing else is built, so that YAML aliases cannot multiply.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Fields {
    pub name: Option<String>,
    pub description: Option<String>,
    #[serde(rename = "whenToUse")]
    pub when_to_use: Option<String>,
    #[serde(rename = "disable-model-invocation", deserialize_with = "present")]
    pub disable_model_invocation: Option<String>,
    #[serde(rename = "user-invocable", deserialize_with = "present")]
    pub user_invocable: Option<String>,
    #[serde(rename = "disableModelInvocation", deserialize_with = "present")]
    pub old_disable_model_invocation: Option<String>,
    #[serde(rename = "modelInvocable", deserialize_with = "present")]
    pub old_model_invocable: Option<String>,
    #[serde(rename = "userInvocable", deserialize_with = "present")]
    pub old_user_invocable: Option<String>,
}

/// A restriction with an empty value is there, and unreadable; it is not absent.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    String::deserialize(deserializer).map(Some)
}

const RESTRICTION_KEYS: [&str; 5] =
    ["disable-model-invocation", "user-invocable", "disableModelInvocation", "modelInvocable", "userInvocable"];

impl Fields {
    fn slot(&mut self, key: &str) -> Option<&mut Option<String>> {
        Some(match key {
            "name" => &mut self.name,
            "description" => &mut self.description,
            "whenToUse" => &mut self.when_to_use,
            "disable-model-invocation" => &mut self.disable_model_invocation,
            "user-invocable" => &mut self.user_invocable,
            "disableModelInvocation" => &mut self.old_disable_model_invocation,
            "modelInvocable" => &mut self.old_model_invocable,
            "userInvocable" => &mut self.old_user_invocable,
            _ => return None,
        })
    }

    /// Tells whether the block is YAML by itself. One that is not is read as text, but cannot swallow a restriction.
    fn add(&mut self, block: &Block) -> bool {
        if let Ok(mut parsed) = serde_yaml::from_str::<Self>(&block.text) {
            let value = parsed.slot(block.key).and_then(Option::take);
            self.set(block.key, value.unwrap_or_default());
            return true;
        }
        let (first, below) = block.value().split_once('\n').unwrap_or_default();
        let first = Some(first).filter(|first| !matches!(first.trim(), ">" | ">-" | ">+" | "|" | "|-" | "|+"));
        let text = below.lines().filter(|line| !self.add_restriction(line));
        let words: Vec<&str> = first.into_iter().chain(text).flat_map(str::split_whitespace).collect();
        self.set(block.key, words.join(" "));
        false
    }

    /// Tells whether the line is one. A sentence that starts with a restriction's key is not.
    fn add_restriction(&mut self, line: &str) -> bool {
        let Some((key, value)) = key_and_value(line).filter(|(key, _)| RESTRICTION_KEYS.contains(key)) else {
            return false;
        };
        let value = value.split('#').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        let is_one_word = !value.contains(char::is_whitespace);
        if is_one_word {
            self.set(key, value.to_owned());
        }
        is_one_word
    }

    fn set(&mut self, key: &str, value: String) {
        match self.slot(key) {
            Some(slot @ None) => *slot = Some(value),
            // Two values that disagree leave a restriction unreadable.
            Some(Some(first)) if *first != value && RESTRICTION_KEYS.contains(&key) => first.clear(),
            _ => {}
        }
    }
}

/// The value of a key that DSH does not read, so that no shape of it is a fault. A list is given as it is written.
pub fn loose_text(yaml: &str, key: &str) -> Option<String> {
    let block = yaml.contains(key).then(|| blocks(yaml).into_iter().find(|block| block.key == key))??;
    Some(serde_yaml::from_str(block.value()).unwrap_or_else(|_| block.value().trim().to_owned()))
}

/// The fields, and a note with its line when they had to be repaired.
pub fn read(yaml: &str, first_line: usize) -> (Fields, Option<Error>) {
    let error = match serde_yaml::from_str::<Option<Fields>>(yaml) {
        Ok(fields) => return (fields.unwrap_or_default(), None),
        Err(error) => error,
    };
    let mut fields = Fields::default();
    let mut first_broken = None;
    for block in blocks(yaml) {
        if !fields.add(&block) {
            first_broken.get_or_insert(block.line);
        }
    }
    let line = first_broken.or(error.location().map(|at| at.line().saturating_sub(1))).unwrap_or(0);
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    let message = format!("the frontmatter is not valid YAML ({cause}); it was read as text. Quote the value");
    (fields, Some(Error::conflict("repaired-yaml", message).on_line(first_line + line)))
}

/// The restrictions near the top of a file whose fences were not recognised.
pub fn stray_restrictions(text: &str) -> Fields {
    const TOP_LINES: usize = 60;
    let mut fields = Fields::default();
    for line in text.lines().take(TOP_LINES) {
        fields.add_restriction(line);
    }
    fields
}

/// One top-level key with the lines below it, respelt so that it can be parsed alone.
pub struct Block<'a> {
    pub key: &'a str,
    /// Counted from zero.
    pub line: usize,
    pub text: String,
}

impl Block<'_> {
    /// All that follows the key's colon.
    pub fn value(&self) -> &str {
        &self.text[self.key.len() + 1..]
    }
}

pub fn blocks(yaml: &str) -> Vec<Block<'_>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let margin = yaml.lines().find(is_content).map_or(0, indent);
    let mut blocks: Vec<Block> = Vec::new();
    for (number, line) in yaml.lines().enumerate() {
        match key_and_value(line).filter(|_| indent(line) <= margin) {
            Some((key, value)) => blocks.push(Block { key, line: number, text: format!("{key}: {value}\n") }),
            None if line.starts_with('#') => {}
            None => {
                if let Some(block) = blocks.last_mut() {
                    block.text += &format!(" {}\n", line.replace('\t', "  "));
                }
            }
        }
    }
    blocks
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once([':', '：'])?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    is_key.then(|| (key, value.trim()))
}

/// The booleans that DSH accepts.
pub fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}
