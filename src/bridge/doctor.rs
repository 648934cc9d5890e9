//! `dsh_doctor`: whether work can be handed to DSH, and if not, why. It starts no conversation and writes nothing.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::teams::Teams;
use super::{Bridge, acp, launch, redact};
use crate::error::{Error, Result};
use crate::sys::inspect;

impl Bridge {
    pub(super) fn diagnose(&self) -> Value {
        let checks = [
            ("dsh_bin", self.check_dsh()),
            ("profile", self.check_profile()),
            ("credentials", self.check_credentials()),
            ("team", self.check_team()),
            ("registry", self.registry.rows().map(|rows| format!("{} conversations", rows.len()))),
        ];
        let ok = checks.iter().all(|(_, found)| found.is_ok());
        let checks = checks.map(|(name, found)| {
            json!({ "name": name, "ok": found.is_ok(), "detail": found.unwrap_or_else(|error| error.to_string()) })
        });
        let processes = self.processes().into_iter().map(|(pid, conversations)| {
            json!({ "pid": pid, "rss_mb": inspect::memory(pid) >> 20, "conversations": conversations.len() })
        });
        json!({ "ok": ok, "checks": checks, "processes": processes.collect::<Vec<_>>(), "config": self.settings })
    }

    fn check_dsh(&self) -> Result<String> {
        Ok(format!("{} at {}", self.dsh_version()?, launch::find_dsh(&self.env, &self.settings)?.display()))
    }

    fn check_profile(&self) -> Result<String> {
        self.check_profile_exists()?;
        let route = match self.route()? {
            None => "its own".to_owned(),
            Some(route) => route.source.as_ref().unwrap_or(&self.layout.dsh_home).display().to_string(),
        };
        Ok(format!("{}; model route: {route}", self.profile_folder().display()))
    }

    /// The names of the keys that DSH could use in `cwd`.
    pub(super) fn model_keys(&self, cwd: &Path) -> Vec<String> {
        let home = &self.layout.dsh_home;
        let stored = redact::stored_credentials(home);
        let names = |section: &str| stored[section].as_object().into_iter().flat_map(|all| all.keys());
        // The web UI keeps records of its own there, which open no model.
        let is_for_models = |name: &&String| name.starts_with("llm-") || *name == "deepseek-account-platform/default";
        let variables = redact::variables(&self.env, &[home, cwd]);
        let keys = variables.iter().filter(|(name, value)| name.ends_with("_API_KEY") && !value.is_empty());
        let sources = names("refs").chain(names("records").filter(is_for_models)).chain(keys.map(|(name, _)| name));
        sources.cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Only a turn can tell whether a key is good, or needed.
    fn check_credentials(&self) -> Result<String> {
        match &self.model_keys(&self.layout.dsh_home)[..] {
            [] => Err(acp::no_credentials("no key was found")),
            keys => Ok(format!("found, not tried: {}", keys.join(", "))),
        }
    }

    fn check_team(&self) -> Result<String> {
        match (self.settings.team, self.teams()? != Teams::Off) {
            (true, false) => Err(Error::conflict("no-teams", "requested but unavailable; it needs DSH 0.1.7 or later")),
            (_, is_on) => Ok(if is_on { "on" } else { "off" }.to_owned()),
        }
    }
}
