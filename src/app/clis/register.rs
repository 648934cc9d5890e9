//! Changes to the CLIs that the user registered.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inventory::unknown;
use crate::app::App;
use crate::clis::help;
use crate::clis::registry::{Entry, is_valid_name};
use crate::error::{Error, Result};

/// What is left out stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CliEntry")]
pub struct Registration {
    pub name: String,
    /// A name on the PATH, or an absolute path. At first, the name.
    pub command: Option<String>,
    /// Whether the model is told about it. At first, it is.
    pub enabled: Option<bool>,
    pub purpose: Option<String>,
}

impl From<Entry> for Registration {
    fn from(entry: Entry) -> Self {
        let command = Some(entry.command().to_owned());
        Self { name: entry.name, command, enabled: Some(entry.enabled), purpose: Some(entry.purpose) }
    }
}

impl App {
    /// Adds an entry, or changes the one that has its name or was called `previous_name`.
    pub fn register_cli(&self, change: Registration, previous_name: Option<&str>, create: bool) -> Result<Entry> {
        let name = change.name.trim();
        if !is_valid_name(name) {
            let message = format!("{name:?} cannot name a CLI; use at most 64 letters, digits and _ . + -");
            return Err(Error::invalid("bad-cli-name", message));
        }
        let command = change.command.map(|typed| self.checked_command(&typed, name)).transpose()?;
        self.clis.registry.update(&self.lock()?, |registry| {
            let namesake = registry.position(name);
            let previous =
                previous_name.map(|name| registry.position(name).ok_or_else(|| unknown(name))).transpose()?;
            if (create || previous.is_some()) && namesake.is_some() && previous != namesake {
                return Err(Error::conflict("cli-exists", format!("there is a CLI {name:?} already")));
            }
            let position = previous.or(namesake).unwrap_or_else(|| {
                registry.entries.push(Entry { name: name.to_owned(), enabled: true, ..Entry::default() });
                registry.entries.len() - 1
            });
            let entry = &mut registry.entries[position];
            entry.command = command.unwrap_or_else(|| entry.command().to_owned());
            entry.name = name.to_owned();
            entry.enabled = change.enabled.unwrap_or(entry.enabled);
            entry.purpose = change.purpose.map_or_else(|| entry.purpose.clone(), |purpose| help::one_line(&purpose));
            Ok(entry.clone())
        })
    }

    /// Gives back what was removed, which can be saved again.
    pub fn unregister_cli(&self, name: &str) -> Result<Entry> {
        self.clis.registry.update(&self.lock()?, |registry| {
            let message = || format!("{name:?} is not registered, so there is nothing to remove");
            let position = registry.position(name).ok_or_else(|| Error::not_found("unregistered-cli", message()))?;
            Ok(registry.entries.remove(position))
        })
    }

    fn checked_command(&self, typed: &str, name: &str) -> Result<String> {
        // A copied path often comes with its quotes.
        let typed = typed.trim().trim_matches(['"', '\'']);
        if typed.is_empty() || is_valid_name(typed) {
            return Ok(if typed.is_empty() { name } else { typed }.to_owned());
        }
        let path = self.env.resolve(typed);
        let is_full = Path::new(typed).is_absolute() || Path::new(typed).starts_with("~");
        let has_arguments = typed.contains(" -") && !path.exists();
        if !is_full || has_arguments || typed.contains(char::is_control) {
            // Not quoted back, because an argument may be a secret.
            let message = "this is not a command's name or absolute path; leave out any arguments";
            return Err(Error::invalid("bad-cli-command", message));
        }
        if path.is_dir() {
            return Err(Error::invalid("bad-cli-command", "this is a folder; name the program in it").at(path));
        }
        Ok(path.to_string_lossy().into_owned())
    }
}
