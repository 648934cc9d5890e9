//! Bringing in servers from other configs, which stay as they are.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::edit;
use super::entry::{self, Entry, Scope};
use super::shelf::{Kind, Shelf};
use super::sources::Source;
use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::mcp::import::{FieldAccount, Found};
use crate::mcp::{Definition, NAME_LENGTH};
use crate::skills::skill::Level;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ImportState")]
pub enum State {
    New,
    /// It is here already, as `existing`.
    Same,
    /// Another server has its name.
    Renamed,
    Replaces,
    Unusable,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ImportCandidate")]
pub struct Candidate {
    /// For `only`.
    pub id: String,
    /// As the source has it.
    pub name: String,
    pub client: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    pub level: Level,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub existing: Option<String>,
    /// As it is saved, masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<Definition>,
    pub fields: Vec<FieldAccount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<Error>,
}

pub struct Import<'a> {
    /// Its level, if it has one, holds for every source.
    pub scope: Scope,
    /// Ids or names.
    pub only: Option<&'a [String]>,
    pub replace: bool,
}

/// The servers of one level: those that are there, and those that this import has added.
#[derive(Default)]
struct Known {
    names: HashSet<String>,
    added: HashSet<String>,
    by_fingerprint: HashMap<String, String>,
}

impl Known {
    fn new(app: &App, project: Option<&Path>) -> Result<Self> {
        let kinds =
            project.map_or(vec![Kind::Active, Kind::Archive], |project| vec![Kind::Project(project.to_owned())]);
        let mut known = Self::default();
        for kind in kinds {
            known.names.extend(Shelf::open(app, kind)?.document.rows().iter().map(|row| row.name.to_owned()));
        }
        let servers = app.servers(project);
        let own = servers.iter().filter(|server| server.project.as_deref() == project).map(|server| &server.definition);
        known.by_fingerprint.extend(own.map(|definition| (definition.fingerprint(), definition.name.clone())));
        Ok(known)
    }
}

impl Import<'_> {
    /// Gives what became of each server that was asked for.
    pub fn plan(&self, draft: &mut Draft, sources: Vec<Source>) -> Result<Vec<Candidate>> {
        let (mut candidates, mut ids) = (Vec::new(), HashSet::default());
        let mut levels: [Option<Known>; 2] = [None, None];
        for Source { client, path, level, is_users, servers, .. } in sources {
            let scope = Scope { level: self.scope.level.or(Some(level)), project: self.scope.project.clone() };
            let level = scope.level.unwrap_or(level);
            for Found { name, definition, fields } in servers.unwrap_or_default() {
                let id = edit::free_name(&format!("{client}:{name}"), usize::MAX, |id| !ids.contains(id));
                ids.insert(id.clone());
                if self.only.is_some_and(|only| !only.contains(&id) && !only.contains(&name)) {
                    continue;
                }
                let known = match &mut levels[level as usize] {
                    Some(known) => known,
                    unread => unread
                        .insert(Known::new(draft.app, scope.project.as_deref().filter(|_| level == Level::Project))?),
                };
                let mut candidate = Candidate {
                    id,
                    name,
                    client,
                    level,
                    fields,
                    path: path.clone(),
                    state: State::Unusable,
                    existing: None,
                    server: None,
                    problem: None,
                };
                // What was copied from the list of servers holds masks.
                match definition.and_then(|definition| definition.into_meant(None)) {
                    Ok(definition) => self.add(draft, &scope, known, &mut candidate, definition, is_users)?,
                    Err(problem) => candidate.problem = Some(problem),
                }
                candidates.push(candidate);
            }
        }
        let is_unknown =
            |wanted: &&String| !candidates.iter().any(|found| found.id == **wanted || found.name == **wanted);
        self.only.into_iter().flatten().find(is_unknown).map_or(Ok(()), |name| Err(entry::unknown(name)))?;
        Ok(candidates)
    }

    fn add(
        &self,
        draft: &mut Draft,
        scope: &Scope,
        known: &mut Known,
        candidate: &mut Candidate,
        mut definition: Definition,
        is_users: bool,
    ) -> Result<()> {
        let fingerprint = definition.fingerprint();
        let is_taken = known.names.contains(&definition.name);
        (candidate.state, candidate.existing) = match known.by_fingerprint.get(&fingerprint) {
            Some(existing) => (State::Same, Some(existing.clone())),
            None if !is_taken => (State::New, None),
            None if self.replace && !known.added.contains(&definition.name) => {
                (State::Replaces, Some(definition.name.clone()))
            }
            None => (State::Renamed, Some(definition.name.clone())),
        };
        match candidate.state {
            State::Same => {
                candidate.server = Some(definition.masked());
                return Ok(());
            }
            State::Replaces => {
                let old = scope.require(draft.app, &definition.name)?;
                let kept = old.definition().unwrap_or_default();
                definition.disabled_tools.extend(kept.disabled_tools);
                definition.pinned |= kept.pinned;
                known.by_fingerprint.retain(|_, name| *name != definition.name);
                old.remove(draft)?;
            }
            _ => definition.name = edit::free_name(&definition.name, NAME_LENGTH, |name| !known.names.contains(name)),
        }
        // What came with a workspace waits for the user: untrusted in the project, archived anywhere else.
        match candidate.level {
            Level::User if !is_users => definition.enabled = Some(false),
            Level::Project => definition.keep_secrets_as_inputs(None),
            Level::User => {}
        }
        let entry = Entry { trusted: is_users, ..Entry::fresh(draft.app, scope, definition.clone())? };
        entry.write(draft)?;
        draft.add(Item { from: candidate.path.clone(), ..entry.item(Verb::Copy) });
        candidate.server = Some(definition.masked());
        known.names.insert(definition.name.clone());
        known.added.insert(definition.name.clone());
        known.by_fingerprint.insert(fingerprint, definition.name);
        Ok(())
    }
}
