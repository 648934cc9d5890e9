//! What one skill file says about itself.

use std::path::Path;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use super::general::is_general;
use super::slug;
use crate::error::{Error, Result};
use crate::formats::frontmatter::{self, Fields, Parts};
use crate::formats::requires::{self, Requires};
use crate::limits;
use crate::sys::files;

/// Of a first paragraph that stands in for a description.
const PARAGRAPH_CHARS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// As written, which need not be a valid DSH name.
    pub name: String,
    pub description: String,
    pub when_to_use: Option<String>,
    /// It is meant for tasks on any subject.
    pub is_general: bool,
    pub model_invocable: bool,
    pub user_invocable: bool,
    pub requires: Requires,
    pub has_frontmatter: bool,
    /// Whether stock DSH accepts this text.
    pub stock_accepts: bool,
    /// What was repaired.
    #[serde(skip)]
    pub notes: Vec<Error>,
    /// Of the whole text, whatever its line ends.
    pub digest: u64,
}

impl Manifest {
    /// `fallback_name` is the folder's, or a flat file's own.
    pub fn parse(saved: &str, fallback_name: &str) -> Result<Self> {
        let text = &*frontmatter::with_line_feeds(saved);
        let parts = frontmatter::split(text)?;
        let yaml = parts.yaml.map(frontmatter::without_trailing_space);
        let parts = Parts { yaml: yaml.as_deref(), ..parts };
        let (fields, repair) = match parts.yaml {
            Some(yaml) => frontmatter::read(yaml, parts.first_line),
            None => (frontmatter::stray_restrictions(text), None),
        };
        let mut notes = Notes { yaml: parts.yaml.unwrap_or_default(), first_line: parts.first_line, all: Vec::new() };
        notes.all.extend(repair);
        let (model_invocable, user_invocable) = invocability(&fields, &mut notes);

        let filled = |value: Option<String>| value.filter(|text| !text.trim().is_empty());
        let (name, description) = (filled(fields.name), filled(fields.description));
        if parts.yaml.is_none() {
            notes.add("no-frontmatter", "", "there is no frontmatter; the folder and the first paragraph stand in");
        } else {
            match &name {
                None => notes.add("no-name", "name", "there is no name; the folder's stands in"),
                Some(name) if !slug::is_valid(name) => {
                    notes.add("repaired-name", "name", "the name is not lower-case words joined by hyphens");
                }
                Some(_) => {}
            }
            if description.is_none() {
                notes.add("no-description", "description", "there is no description; the first paragraph stands in");
            }
        }
        let Some(description) = description.or_else(|| first_paragraph(parts.body)) else {
            return Err(Error::conflict("empty-skill", "the file has neither a description nor any text").on_line(1));
        };
        let when_to_use =
            filled(fields.when_to_use).or_else(|| filled(frontmatter::loose_text(parts.yaml?, "when_to_use")));
        Ok(Self {
            name: name.map_or_else(|| fallback_name.nfc().collect(), |name| name.trim().to_owned()),
            description: description.trim().to_owned(),
            is_general: is_general(&description) || when_to_use.as_deref().is_some_and(is_general),
            when_to_use,
            model_invocable,
            user_invocable,
            requires: parts.yaml.map(requires::read).unwrap_or_default(),
            has_frontmatter: parts.yaml.is_some(),
            stock_accepts: notes.all.is_empty() && saved.lines().next() == Some("---"),
            notes: notes.all,
            digest: xxh3_64(text.as_bytes()),
        })
    }
}

/// The instructions of a skill file, without its frontmatter.
pub fn read_body(file: &Path) -> Result<String> {
    let text = files::read_text(file, limits::SKILL_FILE_BYTES)?;
    let text = frontmatter::with_line_feeds(&text);
    Ok(frontmatter::split(&text).map_err(|error| error.at(file))?.body.trim().to_owned())
}

struct Notes<'a> {
    yaml: &'a str,
    first_line: usize,
    all: Vec<Error>,
}

impl Notes<'_> {
    fn add(&mut self, code: &'static str, key: &str, message: impl Into<String>) {
        let line = self.yaml.lines().position(|line| line.trim_start().starts_with(key)).unwrap_or(0);
        self.all.push(Error::conflict(code, message).on_line(self.first_line + line));
    }
}

/// Whether the model, and the user, may invoke the skill. A restriction that cannot be read counts as set.
fn invocability(fields: &Fields, notes: &mut Notes) -> (bool, bool) {
    let mut allows = |key: &str, value: &Option<String>, allowing: bool| {
        let Some(value) = value else { return true };
        let flag = frontmatter::boolean(value);
        if flag.is_none() {
            notes.add("unreadable-restriction", key, format!("{key} is not true or false, so the restriction holds"));
        } else if !key.contains('-') {
            notes.add("old-restriction", key, format!("DSH no longer reads {key}; it is honoured here"));
        }
        flag == Some(allowing)
    };
    let model = allows("disable-model-invocation", &fields.disable_model_invocation, false)
        & allows("disableModelInvocation", &fields.old_disable_model_invocation, false)
        & allows("modelInvocable", &fields.old_model_invocable, true);
    let user = allows("user-invocable", &fields.user_invocable, true)
        & allows("userInvocable", &fields.old_user_invocable, true);
    (model, user)
}

/// The first run of prose, or else the first heading.
fn first_paragraph(body: &str) -> Option<String> {
    let is_prose = |line: &&str| !line.starts_with('#') && line.chars().any(char::is_alphanumeric);
    let lines = || body.lines().map(str::trim);
    let prose: Vec<&str> = lines().skip_while(|line| !is_prose(line)).take_while(is_prose).collect();
    let heading = || lines().map(|line| line.trim_start_matches(['#', ' '])).find(is_prose).map(str::to_owned);
    let text = if prose.is_empty() { heading()? } else { prose.join(" ") };
    Some(text.chars().take(PARAGRAPH_CHARS).collect())
}

#[cfg(test)]
mod tests;
