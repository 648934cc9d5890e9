//! How this DSH offers Agent Teams. Its configuration tells, in a home of no consequence.

use std::time::Duration;

use serde_json::json;

use super::Bridge;
use super::launch::BUNDLES;
use crate::error::Result;
use crate::sys::{files, process};

pub const BUNDLE: &str = "@deepseek-ai/dsh-experimental-agent-team-profile";
/// A line of a patch, which has each new conversation start with built-in teams on.
pub const SWITCH_ON: &str = "- {id: agent-team, config: {defaultEnabled: true}}\n";
const ROW: &str = "- id: agent-team";

#[derive(Clone, Copy, PartialEq)]
pub enum Teams {
    /// Not asked for, or this DSH has none.
    Off,
    InBundle,
    BuiltIn,
}

impl Bridge {
    pub(super) fn teams(&self) -> Result<Teams> {
        if let Some(&known) = self.teams.get() {
            return Ok(known);
        }
        let teams = match self.settings.team {
            true if self.has_team_row(&BUNDLES)? => Teams::BuiltIn,
            true if self.has_team_row(&[&BUNDLES[..], &[BUNDLE]].concat())? => Teams::InBundle,
            _ => Teams::Off,
        };
        Ok(*self.teams.get_or_init(|| teams))
    }

    fn has_team_row(&self, bundles: &[&str]) -> Result<bool> {
        let home = tempfile::tempdir()?;
        let manifest = json!({ "private": true, "dsh": { "profile": { "bundles": bundles } } });
        files::write_cache(&home.path().join("profiles/probe/package.json"), manifest.to_string().as_bytes())?;
        let mut command = self.dsh_command()?;
        command.env("DSH_HOME", home.path()).args(["--profile", "probe", "--dump-config"]);
        let output = process::run(command, process::Limits { time: Duration::from_secs(30), output_bytes: 1 << 22 })?;
        Ok(String::from_utf8_lossy(&output.stdout).lines().any(|line| line == ROW))
    }
}
