//! The bridge's settings, in one table. A variable wins over the settings file, and that over the default.

use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::formats::frontmatter;
use crate::store::layout::{Environment, Layout};
use crate::store::record;

macro_rules! settings {
    ($folder:ident; $($field:ident: $type:ty = $variable:literal or $default:expr,)*) => {
        /// In the settings file, each goes by its field's name. Zero turns a cap or an age off.
        #[derive(Clone, Debug, Serialize)]
        pub struct Settings {
            $(pub $field: $type,)*
        }

        impl Settings {
            fn from_sources(sources: &Sources, $folder: &Path) -> Result<Self> {
                Ok(Self { $($field: sources.get($variable, stringify!($field))?.unwrap_or_else(|| $default),)* })
            }
        }
    };
}

settings! { folder;
    dsh_bin: Option<PathBuf> = "DSH_BIN" or None,
    profile: Option<String> = "DSH_MCP_PROFILE" or None,
    bootstrap: bool = "DSH_MCP_BOOTSTRAP" or true,
    route_source: Option<String> = "DSH_MCP_ROUTE_SOURCE" or None,
    team: bool = "DSH_MCP_TEAM" or false,
    reasoning_effort: Option<String> = "DSH_MCP_REASONING_EFFORT" or None,
    permission: Permission = "DSH_MCP_PERMISSION" or Permission::WorkspaceWrite,
    allow_full_access: bool = "DSH_MCP_ALLOW_FULL_ACCESS" or false,
    approval: Approval = "DSH_MCP_APPROVAL" or Approval::Ask,
    approval_timeout_ms: u64 = "DSH_MCP_APPROVAL_TIMEOUT_MS" or 300_000,
    prompt_timeout_ms: u64 = "DSH_MCP_PROMPT_TIMEOUT_MS" or 0,
    request_timeout_ms: u64 = "DSH_MCP_REQUEST_TIMEOUT_MS" or 60_000,
    shared_process: bool = "DSH_MCP_SHARED_PROCESS" or true,
    idle_ttl_ms: u64 = "DSH_MCP_IDLE_TTL_MS" or 600_000,
    reap_interval_ms: u64 = "DSH_MCP_REAP_INTERVAL_MS" or 30_000,
    max_live: u64 = "DSH_MCP_MAX_LIVE" or 4,
    max_rss_mb: u64 = "DSH_MCP_MAX_RSS_MB" or 0,
    child_max_old_space_mb: u64 = "DSH_MCP_CHILD_MAX_OLD_SPACE_MB" or 0,
    state: PathBuf = "DSH_MCP_STATE" or folder.join("conversations.json"),
    runs_dir: Option<PathBuf> = "DSH_MCP_RUNS_DIR" or None,
    locks_dir: Option<PathBuf> = "DSH_MCP_LOCKS_DIR" or None,
    lock_stale_ms: u64 = "DSH_MCP_LOCK_STALE_MS" or 90_000,
    sentinel_ttl_ms: u64 = "DSH_MCP_SENTINEL_TTL_MS" or 7 * 24 * 3_600_000,
    register_workspace: Registration = "DSH_MCP_REGISTER_WORKSPACE" or Registration::Project,
    audit_file: Option<PathBuf> = "DSH_MCP_AUDIT_FILE" or None,
    log: Log = "DSH_MCP_LOG" or Log::Silent,
    log_stderr: bool = "DSH_MCP_LOG_STDERR" or false,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

impl Permission {
    /// As DSH spells it.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }
}

/// What becomes of a request to go beyond the conversation's permission.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Approval {
    Ask,
    #[serde(alias = "auto-deny")]
    Deny,
    AutoAllow,
}

/// Which conversations' folders the web UI lists as workspaces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Registration {
    Project,
    All,
    #[serde(alias = "0")]
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Log {
    Silent,
    #[serde(alias = "debug")]
    Info,
}

impl Settings {
    pub fn read(env: &Environment) -> Result<Self> {
        let folder = Layout::new(env).store.join("bridge");
        let path = env.folder("DSH_MCP_SETTINGS").unwrap_or_else(|| folder.join("settings.json"));
        let file = if path.exists() { record::read(&path)?.0 } else { Map::new() };
        let settings = Self::from_sources(&Sources { env, path, file }, &folder)?;
        if settings.approval == Approval::AutoAllow {
            settings.check(Permission::DangerFullAccess).map_err(|error| Error {
                message: format!("DSH_MCP_APPROVAL=auto-allow amounts to full access, and {}", error.message),
                ..error
            })?;
        }
        Ok(settings)
    }

    pub fn check(&self, permission: Permission) -> Result<()> {
        if permission == Permission::DangerFullAccess && !self.allow_full_access {
            let message = "full access is off. Only the user can turn it on, with DSH_MCP_ALLOW_FULL_ACCESS=1 in this \
                           server's environment";
            return Err(Error::conflict("full-access-off", message));
        }
        Ok(())
    }

    pub fn profile_name(&self) -> &str {
        self.profile.as_deref().unwrap_or(if self.team { "dsh-smc-team" } else { "dsh-smc" })
    }

    pub fn runs_folder(&self) -> PathBuf {
        self.runs_dir.clone().unwrap_or_else(|| self.state.with_file_name("runs"))
    }

    pub fn locks_folder(&self) -> PathBuf {
        self.locks_dir.clone().unwrap_or_else(|| self.state.with_file_name("locks"))
    }
}

/// A time limit, of which zero means none.
pub fn limit(milliseconds: u64) -> Duration {
    if milliseconds == 0 { Duration::MAX } else { Duration::from_millis(milliseconds) }
}

struct Sources<'a> {
    env: &'a Environment,
    path: PathBuf,
    file: Map<String, Value>,
}

impl Sources<'_> {
    fn get<T: Setting>(&self, variable: &str, field: &str) -> Result<Option<T>> {
        let parse = |name: &str, text: &str| {
            let bad = |cause| Error::invalid("bad-setting", format!("{name} cannot be {text:?}: {cause}"));
            T::parse(text.trim(), self.env).map(Some).map_err(bad)
        };
        match (self.env.vars.get(variable).filter(|text| !text.trim().is_empty()), self.file.get(field)) {
            (Some(text), _) => parse(variable, text),
            (None, None | Some(Value::Null)) => Ok(None),
            (None, Some(value)) => {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                parse(field, &text).map_err(|error| error.at(&self.path))
            }
        }
    }
}

trait Setting: Sized {
    fn parse(text: &str, env: &Environment) -> Result<Self, String>;
}

impl Setting for bool {
    fn parse(text: &str, _: &Environment) -> Result<Self, String> {
        frontmatter::boolean(text).ok_or_else(|| "use 1 or 0".to_owned())
    }
}

impl Setting for u64 {
    fn parse(text: &str, _: &Environment) -> Result<Self, String> {
        text.parse().map_err(|_| "use a whole number".to_owned())
    }
}

impl Setting for String {
    fn parse(text: &str, _: &Environment) -> Result<Self, String> {
        Ok(text.to_owned())
    }
}

impl Setting for PathBuf {
    fn parse(text: &str, env: &Environment) -> Result<Self, String> {
        Ok(env.resolve(text))
    }
}

impl<T: Setting> Setting for Option<T> {
    fn parse(text: &str, env: &Environment) -> Result<Self, String> {
        T::parse(text, env).map(Some)
    }
}

macro_rules! choices {
    ($($type:ty),*) => {$(
        impl Setting for $type {
            fn parse(text: &str, _: &Environment) -> Result<Self, String> {
                serde_json::from_value(text.into()).map_err(|error| error.to_string())
            }
        }
    )*};
}

choices!(Permission, Approval, Registration, Log);

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &str, vars: &[(&str, &str)]) -> Result<Settings> {
        let home = tempfile::tempdir().unwrap();
        crate::sys::files::write_cache(&home.path().join(".dsh/S-M-C/bridge/settings.json"), file.as_bytes()).unwrap();
        let vars = vars.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Settings::read(&Environment { home: home.path().to_owned(), vars, ..Environment::default() })
    }

    #[test]
    fn a_variable_wins_over_the_file() {
        let settings = read(r#"{"team": true, "max_live": 9}"#, &[("DSH_MCP_MAX_LIVE", "2")]).unwrap();
        assert_eq!((settings.team, settings.max_live, settings.permission), (true, 2, Permission::WorkspaceWrite));
    }

    #[test]
    fn a_bad_value_is_named() {
        for (variable, value, fix) in [
            ("DSH_MCP_MAX_LIVE", "many", "whole number"),
            ("DSH_MCP_PERMISSION", "all", "workspace-write"),
            ("DSH_MCP_APPROVAL", "auto-allow", "DSH_MCP_ALLOW_FULL_ACCESS=1"),
        ] {
            let message = read("{}", &[(variable, value)]).unwrap_err().message;
            assert!(message.contains(variable) && message.contains(fix), "{message}");
        }
    }
}
