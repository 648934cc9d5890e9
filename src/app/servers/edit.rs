//! Changes to definitions. Each is part of a draft, so it can be previewed and undone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::projects::{self, Approval};
use super::shelf::{Kind, Shelf};
use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::mcp::Definition;

type Fields = Map<String, Value>;

/// A form always sends these, so one that is absent was cleared. Any other field that it leaves out is kept.
const FORM_FIELDS: [&str; 7] = ["transport", "command", "args", "env", "cwd", "url", "headers"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ServerLevel")]
pub enum Level {
    User,
    Project,
}

/// Where to look for a name. Without a level, the project's server comes first, and a new one is the user's.
#[derive(Clone, Default)]
pub struct Scope {
    pub project: Option<PathBuf>,
    pub level: Option<Level>,
}

impl Scope {
    fn kinds(&self) -> Result<Vec<Kind>> {
        let project = self.project.clone().map(Kind::Project);
        Ok(match self.level {
            Some(Level::User) => vec![Kind::Active, Kind::Archive],
            Some(Level::Project) => vec![project.ok_or_else(no_project)?],
            None => project.into_iter().chain([Kind::Active, Kind::Archive]).collect(),
        })
    }

    pub(super) fn find(&self, app: &App, name: &str) -> Result<Option<Entry>> {
        for kind in self.kinds()? {
            let shelf = Shelf::open(app, kind)?;
            if let Some(row) = shelf.get(name) {
                return Entry::new(app, shelf, name, row).map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn require(&self, app: &App, name: &str) -> Result<Entry> {
        self.find(app, name)?.ok_or_else(|| unknown(name))
    }

    fn home(&self, app: &App, enabled: bool) -> Result<Shelf> {
        let kind = match self.level {
            Some(Level::Project) => Kind::Project(self.project.clone().ok_or_else(no_project)?),
            _ if enabled => Kind::Active,
            _ => Kind::Archive,
        };
        Shelf::open(app, kind)
    }

    fn of(shelf: &Shelf) -> Self {
        let level = if shelf.project().is_some() { Level::Project } else { Level::User };
        Self { project: shelf.project().map(Path::to_owned), level: Some(level) }
    }
}

/// A row where it stands, with the inputs that the store keeps for a project's.
#[derive(Clone)]
pub(super) struct Entry {
    pub shelf: Shelf,
    pub name: String,
    pub row: Fields,
    pub trusted: bool,
}

impl Entry {
    fn new(app: &App, shelf: Shelf, name: &str, mut row: Fields) -> Result<Self> {
        let mut trusted = true;
        if let Some(project) = shelf.project() {
            let approval = app.servers.approvals.strict()?.of(project, name);
            trusted = approval.trusted == Some(projects::digest(row.clone().into()));
            set(&mut row, "inputs", (!approval.inputs.is_empty()).then(|| json!(approval.inputs)));
        }
        Ok(Self { shelf, name: name.to_owned(), row, trusted })
    }

    /// Where a new server goes.
    pub fn fresh(app: &App, scope: &Scope, mut definition: Definition) -> Result<Self> {
        let enabled = definition.enabled.take() != Some(false);
        let shelf = scope.home(app, enabled)?;
        definition.enabled = (!enabled && shelf.project().is_some()).then_some(false);
        Ok(Self { shelf, row: definition.to_row(), name: definition.name, trusted: true })
    }

    pub fn definition(&self) -> Result<Definition> {
        Definition::from_row(&self.row.clone().into()).map_err(|error| error.at(&self.shelf.path))
    }

    fn is_enabled(&self) -> bool {
        let flag = |field: &str| self.row.get(field).and_then(Value::as_bool);
        self.shelf.kind != Kind::Archive && flag("enabled").unwrap_or(flag("disabled") != Some(true))
    }

    /// What the user changes in a trusted row is trusted too.
    pub fn write(&self, draft: &mut Draft) -> Result<()> {
        let mut row = self.row.clone();
        if let Some(project) = self.shelf.project() {
            let inputs = row.shift_remove("inputs").and_then(|inputs| serde_json::from_value(inputs).ok());
            let trusted = self.trusted.then(|| projects::digest(row.clone().into()));
            let approval = Approval { trusted, inputs: inputs.unwrap_or_default() };
            projects::approve(draft.app, &mut draft.plan, project, &self.name, &approval);
        }
        self.shelf.set(draft.app, &mut draft.plan, &self.name, Some(row))
    }

    pub fn remove(&self, draft: &mut Draft) -> Result<()> {
        if let Some(project) = self.shelf.project() {
            projects::approve(draft.app, &mut draft.plan, project, &self.name, &Approval::default());
        }
        self.shelf.set(draft.app, &mut draft.plan, &self.name, None)
    }

    /// The user's server moves between the two files; a project's stays in its own, with a flag.
    fn switched(&self, app: &App, enabled: bool) -> Result<Self> {
        let shelf = Scope::of(&self.shelf).home(app, enabled)?;
        if shelf.kind != self.shelf.kind && shelf.get(&self.name).is_some() {
            return Err(taken(&self.name).at(&shelf.path));
        }
        let mut row = self.row.clone();
        set(&mut row, "disabled", None);
        set(&mut row, "enabled", (!enabled && shelf.project().is_some()).then_some(false.into()));
        Ok(Self { shelf, row, ..self.clone() })
    }

    fn replace(&self, draft: &mut Draft, new: &Self) -> Result<()> {
        if self.shelf.kind != new.shelf.kind || self.name != new.name {
            self.remove(draft)?;
        }
        new.write(draft)
    }

    pub fn item(&self, verb: Verb) -> Item {
        Item::new(&self.name, verb).to(&self.shelf.path)
    }
}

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
    let mut definition = Definition::from_row(&form.into())?.as_meant(saved.as_ref())?;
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

fn set(row: &mut Fields, field: &str, value: Option<Value>) {
    match value {
        Some(value) => row.insert(field.to_owned(), value),
        None => row.shift_remove(field),
    };
}

pub(super) fn unknown(name: &str) -> Error {
    Error::not_found("unknown-server", format!("there is no MCP server {name:?}"))
}

pub(super) fn taken(name: &str) -> Error {
    Error::conflict("server-exists", format!("there is already a server named {name}; choose another name"))
}

pub fn no_project() -> Error {
    Error::invalid("no-project", "a project's servers need `cwd`, a folder in that project")
}
