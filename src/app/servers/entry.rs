//! One server's row in the file that holds it, found by its name and written as part of a draft.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::projects::{self, Approval};
use super::shelf::{Kind, Shelf};
use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::mcp::Definition;
use crate::skills::skill::Level;

pub type Fields = Map<String, Value>;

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

    pub(super) fn home(&self, app: &App, enabled: bool) -> Result<Shelf> {
        let kind = match self.level {
            Some(Level::Project) => Kind::Project(self.project.clone().ok_or_else(no_project)?),
            _ if enabled => Kind::Active,
            _ => Kind::Archive,
        };
        Shelf::open(app, kind)
    }

    pub(super) fn of(shelf: &Shelf) -> Self {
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

    pub fn is_enabled(&self) -> bool {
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
        } else if self.definition().is_ok_and(|definition| !definition.secrets().is_empty()) {
            draft.make_private(&self.shelf.path)?;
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
    pub fn switched(&self, app: &App, enabled: bool) -> Result<Self> {
        let shelf = Scope::of(&self.shelf).home(app, enabled)?;
        if shelf.kind != self.shelf.kind && shelf.get(&self.name).is_some() {
            return Err(taken(&self.name).at(&shelf.path));
        }
        let mut row = self.row.clone();
        set(&mut row, "disabled", None);
        set(&mut row, "enabled", (!enabled && shelf.project().is_some()).then_some(false.into()));
        Ok(Self { shelf, row, ..self.clone() })
    }

    pub fn replace(&self, draft: &mut Draft, new: &Self) -> Result<()> {
        if self.shelf.kind != new.shelf.kind || self.name != new.name {
            self.remove(draft)?;
        }
        new.write(draft)
    }

    pub fn item(&self, verb: Verb) -> Item {
        Item::new(&self.name, verb).to(&self.shelf.path)
    }
}

pub(super) fn set(row: &mut Fields, field: &str, value: Option<Value>) {
    match value {
        Some(value) => row.insert(field.to_owned(), value),
        None => row.shift_remove(field),
    };
}

pub fn unknown(name: &str) -> Error {
    Error::not_found("unknown-server", format!("there is no MCP server {name:?}"))
}

pub(super) fn taken(name: &str) -> Error {
    Error::conflict("server-exists", format!("there is already a server named {name}; choose another name"))
}

pub fn no_project() -> Error {
    Error::invalid("no-project", "a project's servers need `cwd`, a folder in that project")
}
