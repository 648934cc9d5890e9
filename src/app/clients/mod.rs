//! Other agents' config files, and the bridge's entry in them.

mod entry;
mod residue;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use self::residue::Residue;
use super::manage::draft::Draft;
use super::manage::outcome::{Item, Verb};
use crate::bridge::settings::Permission;
use crate::error::{Error, Result};
use crate::limits;
use crate::mcp::clients::{self, CLIENTS, Client, Kind};
use crate::store::journal::Step;
use crate::store::layout::Environment;
use crate::sys::files;

const NAME: &str = "dsh-smc";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ClientState")]
pub enum State {
    /// The program has left no trace in this home.
    Absent,
    NotSetUp,
    SetUp,
    Broken,
}

/// One client's own config file.
pub struct Config {
    pub client: &'static Client,
    pub path: PathBuf,
    pub is_installed: bool,
}

pub fn configs(env: &Environment) -> impl Iterator<Item = Config> {
    CLIENTS.iter().filter_map(|client| {
        let files = client.user_files(env, std::env::consts::OS);
        let path = files.iter().find(|file| file.exists()).or(files.last())?.clone();
        let folder = path.parent().filter(|&folder| client.kind != Kind::ClaudeCode || folder != env.home);
        let is_installed = path.exists() || folder.unwrap_or(&env.home.join(".claude")).is_dir();
        Some(Config { client, path, is_installed })
    })
}

/// An entry that outlived the package would fail at each start of its client.
pub fn unregister_all(draft: &mut Draft) {
    for config in configs(&draft.app.env).filter(|config| config.state() == Ok(State::SetUp)) {
        draft.attempt(config.client.id, |draft| config.unregister(draft));
    }
}

impl Config {
    pub fn state(&self) -> Result<State> {
        Ok(match self.read()?.1 {
            Some(entry) if clients::starts_bridge(&entry) => State::SetUp,
            _ if self.is_installed => State::NotSetUp,
            _ => State::Absent,
        })
    }

    /// `force` replaces an entry of our name that runs something else.
    pub fn register(&self, draft: &mut Draft, permission: Option<Permission>, force: bool) -> Result<Item> {
        let (text, old) = self.read()?;
        if old.as_ref().is_some_and(|old| !clients::starts_bridge(old)) && !force {
            let message = format!("it has a server named {NAME} that is not the bridge; rename it, or pass --force");
            return Err(Error::conflict("name-taken", message).at(&self.path));
        }
        let wanted = entry::build(
            self.client,
            &draft.app.env,
            old.as_ref().filter(|old| clients::starts_bridge(old)),
            permission,
        );
        if old.as_ref() == Some(&wanted) {
            return Ok(self.item(Verb::Keep));
        }
        let edited = self.edit(text.as_deref().unwrap_or_default(), Some(&wanted))?;
        if old.is_none() {
            Residue::remember(draft, &self.path, Residue::between(text.as_deref(), &self.edit(&edited, None)?));
        }
        draft.plan.push(Step::Write { path: self.path.clone(), contents: edited.into_bytes() });
        Ok(self.item(if old.is_none() { Verb::Register } else { Verb::Update }))
    }

    pub fn unregister(&self, draft: &mut Draft) -> Result<Item> {
        let (Some(text), Some(_)) = self.read().map(|(text, old)| (text, old.filter(clients::starts_bridge)))? else {
            return Ok(self.item(Verb::Keep));
        };
        let (path, left) = (self.path.clone(), self.edit(&text, None)?);
        let original = match Residue::recall(draft.app, &path)? {
            Some(residue) => {
                Residue::remember(draft, &path, None);
                residue.clear(left)
            }
            None => Some(left),
        };
        draft.plan.push(match original {
            Some(text) => Step::Write { path, contents: text.into_bytes() },
            None => Step::Trash { path, note: Value::Null },
        });
        Ok(self.item(Verb::Unregister))
    }

    /// The file's exact text, if there is a file, and the entry of our name.
    fn read(&self) -> Result<(Option<String>, Option<Value>)> {
        if !self.path.exists() {
            return Ok((None, None));
        }
        let text = exact_text(&self.path)?;
        let entry = self.client.read_entry(&text, NAME).map_err(|error| self.to_mend(error))?;
        Ok((Some(text), entry))
    }

    fn edit(&self, text: &str, entry: Option<&Value>) -> Result<String> {
        if self.path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            return Err(Error::conflict("read-only", "the file is read-only; make it writable first").at(&self.path));
        }
        self.client.set_entry(text, NAME, entry).map_err(|error| self.to_mend(error))
    }

    fn to_mend(&self, error: Error) -> Error {
        Error { message: format!("{}. Mend it and run dsh-smc setup again", error.message), ..error.at(&self.path) }
    }

    fn item(&self, verb: Verb) -> Item {
        Item::new(self.client.id, verb).to(&self.path)
    }
}

/// With its byte-order mark.
fn exact_text(path: &Path) -> Result<String> {
    files::read_text(path, limits::CONFIG_BYTES)?;
    Ok(fs_err::read_to_string(path)?)
}
