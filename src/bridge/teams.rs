//! How this DSH offers Agent Teams. Its configuration tells, in a home of no consequence.

use std::time::Duration;

use serde_json::json;

use super::Bridge;
use super::launch::BUNDLES;
use crate::error::{Error, Result};
use crate::sys::process::Output;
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
        let teams = if self.settings.team { self.ask_for_teams()? } else { Teams::Off };
        Ok(*self.teams.get_or_init(|| teams))
    }

    fn ask_for_teams(&self) -> Result<Teams> {
        let has_row = |config: &Output| String::from_utf8_lossy(&config.stdout).lines().any(|line| line == ROW);
        let plain = self.dump_config(&BUNDLES)?;
        if !plain.succeeded() {
            let message = "`dsh --dump-config` fails, so team mode cannot be set up; try again, or unset DSH_MCP_TEAM";
            return Err(Error::failed("no-dsh", message));
        }
        if has_row(&plain) {
            return Ok(Teams::BuiltIn);
        }
        // This one fails where there is no such bundle.
        let with_bundle = self.dump_config(&[&BUNDLES[..], &[BUNDLE]].concat())?;
        Ok(if has_row(&with_bundle) { Teams::InBundle } else { Teams::Off })
    }

    fn dump_config(&self, bundles: &[&str]) -> Result<Output> {
        let home = tempfile::tempdir()?;
        let manifest = json!({ "private": true, "dsh": { "profile": { "bundles": bundles } } });
        files::write_cache(&home.path().join("profiles/probe/package.json"), manifest.to_string().as_bytes())?;
        let mut command = self.dsh_command()?;
        command.env("DSH_HOME", home.path()).args(["--profile", "probe", "--dump-config"]);
        Ok(process::run(command, process::Limits { time: Duration::from_secs(30), output_bytes: 1 << 22 })?)
    }
}
