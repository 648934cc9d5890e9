//! One of the files that hold definitions, while a change to it is planned.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::projects;
use crate::app::App;
use crate::error::{Error, Result};
use crate::mcp::document::Document;
use crate::store::journal::{Plan, RecordFile};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Active,
    Archive,
    Project(PathBuf),
}

#[derive(Clone)]
pub struct Shelf {
    pub kind: Kind,
    pub path: PathBuf,
    pub document: Arc<Document>,
}

impl Shelf {
    /// Refuses a file that does not parse.
    pub fn open(app: &App, kind: Kind) -> Result<Self> {
        let (path, document) = match &kind {
            Kind::Active => (app.servers.active.path().to_owned(), app.servers.active.strict()?),
            Kind::Archive => (app.servers.archive.path().to_owned(), app.servers.archive.strict()?),
            Kind::Project(project) => {
                let file = app.project_file(project);
                (projects::file_of(project), file.problem.map_or(Ok(file.document), Err)?)
            }
        };
        Ok(Self { kind, path, document })
    }

    pub fn project(&self) -> Option<&Path> {
        if let Kind::Project(project) = &self.kind { Some(project) } else { None }
    }

    /// The row with its name in it.
    pub fn get(&self, name: &str) -> Option<Map<String, Value>> {
        Some(self.document.row(name)?.named().as_object().cloned().unwrap_or_default())
    }

    /// Sets, or with `None` removes, a row, in the shape that the file has.
    pub fn set(&self, app: &App, plan: &mut Plan, name: &str, mut row: Option<Map<String, Value>>) -> Result<()> {
        let is_project = |folder: &&Path| folder.is_dir() && !app.is_dsh_homes_parent(folder);
        if let Some(folder) = self.project().filter(|folder| !is_project(folder)) {
            return Err(Error::invalid("no-project", "this folder is not a project").at(folder));
        }
        let file = RecordFile { path: self.path.clone(), blank: json!({ "version": 1, "servers": [] }) };
        let holder = self.document.row(name).map_or(self.document.holder(), |row| row.holder);
        if holder.is_map {
            row.iter_mut().for_each(|row| _ = row.shift_remove("name"));
            plan.set_field(&file, &[holder.field], name, row.map(Value::Object));
        } else {
            plan.set_row(&file, &[holder.field], "name", name, row.map(Value::Object));
        }
        Ok(())
    }
}
