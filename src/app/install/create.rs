//! A new skill from a name and a description.

use std::path::Path;

use serde_json::json;

use super::add;
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::skills::ledger::{Index, Ledger};
use crate::skills::manifest::Manifest;
use crate::skills::slug;
use crate::sources::tree::{File, Tree};

pub fn create(draft: &mut Draft, name: &str, description: &str, body: Option<&str>, scratch: &Path) -> Result<Item> {
    let (name, description) = (name.trim(), description.trim());
    if !name.contains(char::is_alphanumeric) || name.contains(['/', '\\', '\n']) {
        return Err(Error::invalid("bad-slug", "a name is one line with a letter or a digit, and without a path"));
    }
    if description.is_empty() {
        return Err(Error::invalid("no-description", "describe when to use it: the model chooses skills by that"));
    }
    let slug = add::exact_slug(draft, &slug::from_name(name))?;
    let frontmatter = serde_yaml::to_string(&json!({ "name": slug, "description": description }))
        .map_err(|error| Error::failed("io", error.to_string()))?;
    let body = body.map_or_else(|| format!("# {name}\n\n{description}"), |body| body.trim().to_owned());
    let text = format!("---\n{frontmatter}---\n\n{body}\n");
    Manifest::parse(&text, &slug)?;

    let tree = Tree([("SKILL.md".to_owned(), File { bytes: text.into_bytes(), executable: false })].into());
    let (item, row) = add::place(draft, &slug, name, &tree, scratch)?;
    Index::put(&mut draft.plan, draft.store, &row)?;
    Ok(Item { action: Verb::Create, ..item })
}
