//! Changes to definitions. Each is part of a draft, so it can be previewed and undone.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::entry::{Entry, Fields, Scope, set, taken, unknown};
use super::projects::{self, Approval};
use super::shelf::{Kind, Shelf};
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::mcp::Definition;
use crate::skills::skill::Level;

/// A form always sends these, so one that is absent was cleared. Any other field that it leaves out is kept.
const FORM_FIELDS: [&str; 7] = ["transport", "command", "args", "env", "cwd", "url", "headers"];

/// Adds a server, or edits the one named `previous_name` or else as it is. Gives what is saved.
pub fn save(
    draft: &mut Draft,
    scope: &Scope,
    mut form: Fields,
    previous_name: Option<&str>,
    is_new: bool,
) -> Result<Definition> {
    let app = draft.app;
    let name = form.get("name").and_then(Value::as_str).unwrap_or_default().trim().to_owned();
    let old = match previous_name {
        Some(previous) => Some(scope.require(app, previous)?),
        None if is_new => None,
        None => scope.find(app, &name)?,
    };
    for (field, value) in old.iter().flat_map(|old| &old.row) {
        if !FORM_FIELDS.contains(&field.as_str()) && !form.contains_key(field) {
            form.insert(field.clone(), value.clone());
        }
    }
    let saved = old.as_ref().and_then(|old| old.definition().ok());
    let mut definition = Definition::from_row(&form.into())?.into_meant(saved.as_ref())?;
    let enabled = definition.enabled.take().unwrap_or_else(|| old.as_ref().is_none_or(Entry::is_enabled));
    if old.as_ref().map_or(scope.level == Some(Level::Project), |old| old.shelf.project().is_some()) {
        definition.keep_secrets_as_inputs(saved.as_ref());
    }
    let new = match &old {
        Some(old) => Entry { name: name.clone(), row: definition.to_row(), ..old.clone() },
        None => Entry { shelf: scope.home(app, enabled)?, name: name.clone(), row: definition.to_row(), trusted: true },
    };
    if old.as_ref().is_none_or(|old| old.name != name) && Scope::of(&new.shelf).find(app, &name)?.is_some() {
        return Err(taken(&name));
    }
    let new = new.switched(app, enabled)?;
    old.as_ref().unwrap_or(&new).replace(draft, &new)?;
    if let Some(old) = old.filter(|old| old.name != name) {
        rename_choices(draft, scope, &old.name, &name)?;
    }
    draft.add(new.item(Verb::Save));
    Ok(Definition { enabled: Some(enabled), ..definition })
}

/// Carries over what each conversation chose of a server and of its tools.
fn rename_choices(draft: &mut Draft, scope: &Scope, old: &str, new: &str) -> Result<()> {
    let servers = draft.app.servers(scope.project.as_deref());
    let names = || servers.iter().map(|server| server.definition.name.as_str());
    let prefix = |name: &str| format!("mcp__{name}__");
    let renamed = |key: &str| {
        if key == old {
            return Some(new.to_owned());
        }
        let tool = key.strip_prefix(&prefix(old))?;
        let is_anothers = names().any(|name| name.len() > old.len() && key.starts_with(&prefix(name)));
        (!is_anothers).then(|| prefix(new) + tool)
    };
    // A choice does not say in which workspace it was made, so a project's server may share it with a namesake.
    let is_shared = servers.iter().any(|server| server.project.is_some() && server.definition.name == old);
    for session in draft.contexts()?.sessions.values_mut() {
        let moved: Vec<_> = session.mcp.iter().filter_map(|(key, on)| Some((renamed(key)?, *on))).collect();
        if !moved.is_empty() {
            let choices = &mut Arc::make_mut(session).mcp;
            choices.retain(|key, _| is_shared || renamed(key).is_none());
            choices.extend(moved);
        }
    }
    Ok(())
}

pub fn set_enabled(draft: &mut Draft, scope: &Scope, name: &str, enabled: bool) -> Result<Item> {
    let old = scope.require(draft.app, name)?;
    if old.is_enabled() == enabled {
        return Ok(old.item(Verb::Keep));
    }
    let new = old.switched(draft.app, enabled)?;
    old.replace(draft, &new)?;
    Ok(new.item(if enabled { Verb::SwitchOn } else { Verb::SwitchOff }))
}

/// Activates each of the user's archived servers.
pub fn restore_all(draft: &mut Draft) -> Result<()> {
    Shelf::open(draft.app, Kind::Active).and(Shelf::open(draft.app, Kind::Archive))?;
    for server in draft.app.servers(None).iter().filter(|server| server.archived) {
        let name = &server.definition.name;
        draft.attempt(name, |draft| set_enabled(draft, &Scope::default(), name, true));
    }
    Ok(())
}

pub fn delete(draft: &mut Draft, scope: &Scope, name: &str) -> Result<Item> {
    let entry = scope.require(draft.app, name)?;
    entry.remove(draft)?;
    Ok(Item::new(name, Verb::Forget).from(&entry.shelf.path))
}

pub fn set_pinned(draft: &mut Draft, scope: &Scope, name: &str, pinned: bool) -> Result<Item> {
    let mut entry = scope.require(draft.app, name)?;
    set(&mut entry.row, "pinned", pinned.then_some(true.into()));
    entry.write(draft)?;
    Ok(entry.item(Verb::Save))
}

pub fn set_tool(draft: &mut Draft, scope: &Scope, name: &str, tool: &str, enabled: bool) -> Result<Item> {
    let mut entry = scope.require(draft.app, name)?;
    let mut disabled = entry.definition()?.disabled_tools;
    let changed = if enabled { disabled.remove(tool) } else { disabled.insert(tool.to_owned()) };
    if changed {
        set(&mut entry.row, "disabledTools", (!disabled.is_empty()).then(|| json!(disabled)));
        entry.write(draft)?;
    }
    Ok(entry.item(Verb::Save))
}

/// Trusts one of a project's servers, or all. `seen` are the digests of what the user was shown.
pub fn set_trusted(
    draft: &mut Draft,
    project: &Path,
    name: Option<&str>,
    seen: Option<&[String]>,
    trusted: bool,
) -> Result<()> {
    let shelf = Shelf::open(draft.app, Kind::Project(project.to_owned()))?;
    let approvals = draft.app.servers.approvals.strict()?;
    let servers = draft.app.servers(Some(project));
    let mut chosen =
        servers.iter().filter(|s| s.project.is_some() && name.is_none_or(|name| s.definition.name == name)).peekable();
    if let (Some(name), None) = (name, chosen.peek()) {
        return Err(unknown(name).at(&shelf.path));
    }
    for server in chosen.filter(|server| server.trusted != trusted) {
        let name = &server.definition.name;
        if trusted && seen.zip(server.digest.as_ref()).is_some_and(|(seen, digest)| !seen.contains(digest)) {
            let message = format!("{name} has changed since it was shown; look at it again");
            return Err(Error::conflict("content-changed", message).at(&shelf.path));
        }
        let approval = Approval { trusted: server.digest.clone().filter(|_| trusted), ..approvals.of(project, name) };
        projects::approve(draft.app, &mut draft.plan, project, name, &approval);
        draft.add(Item::new(name, if trusted { Verb::SwitchOn } else { Verb::SwitchOff }).from(&shelf.path));
    }
    Ok(())
}

/// `wanted`, or else that with a number, in at most `longest` bytes.
pub(super) fn free_name(wanted: &str, longest: usize, is_free: impl Fn(&str) -> bool) -> String {
    let numbered = |number: usize| {
        let suffix = format!("-{number}");
        format!("{}{suffix}", wanted.get(..longest - suffix.len()).unwrap_or(wanted))
    };
    std::iter::once(wanted.to_owned()).chain((2..).map(numbered)).find(|name| is_free(name)).unwrap_or_default()
}
