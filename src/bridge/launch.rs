//! Finding DSH, and the command line that starts it as an ACP server.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempPath;

use super::Bridge;
use super::route::{self, Route};
use super::settings::{Permission, Settings};
use super::teams::{self, Teams};
use crate::error::{Error, Result};
use crate::store::layout::Environment;
use crate::store::record;
use crate::sys::{files, names, process};

pub const BUNDLES: [&str; 2] = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-acp-app"];

pub struct Launch {
    pub command: Command,
    /// DSH reads it once. It goes when dropped, because a route may hold a header's value.
    pub overlay: TempPath,
}

/// The script that Node runs as `dsh-smc`.
pub fn command_script(env: &Environment) -> PathBuf {
    env.package.join("bin").join("dsh-smc.js")
}

/// The desktop app's own `dsh` comes first: it has the version that the user works with, and is seldom on the PATH.
/// An editor's PATH often lacks the folder that npm installs to, which is usually Node's own.
fn search_path(env: &Environment) -> std::ffi::OsString {
    let beside_node = env.runtime.executable.parent().map(Path::to_owned);
    let folders = env.runtime.desktop_commands().into_iter().chain(names::path_folders(&env.vars)).chain(beside_node);
    std::env::join_paths(folders).unwrap_or_default()
}

pub fn dsh_on_path(env: &Environment) -> Option<PathBuf> {
    let found = names::find_program("dsh", search_path(env), &env.home)?;
    // Behind npm's `dsh.cmd`, the process that we measure and end would be cmd.exe.
    let script = found.with_file_name("node_modules/@deepseek-ai/dsh/lib/bin.js");
    Some(if found.extension().is_some() && script.is_file() { script } else { found })
}

pub fn find_dsh(env: &Environment, settings: &Settings) -> Result<PathBuf> {
    let missing = |message| Error::not_found("no-dsh", message);
    match &settings.dsh_bin {
        Some(path) if path.is_file() => Ok(path.clone()),
        Some(path) => Err(missing("DSH_BIN names no file; point it at `dsh` or its lib/bin.js, or unset it").at(path)),
        None => dsh_on_path(env).ok_or_else(|| {
            missing(
                "DSH was not found. Choose Manage dsh Command in the desktop app's menu, or run \
                 `npm install -g @deepseek-ai/dsh`, or set DSH_BIN to its path",
            )
        }),
    }
}

impl Bridge {
    pub(super) fn dsh_command(&self) -> Result<Command> {
        let dsh = find_dsh(&self.env, &self.settings)?;
        let mut command = Command::new(&dsh);
        if dsh.extension().is_some_and(|extension| extension == "js" || extension == "mjs") {
            command = Command::new(&self.env.runtime.executable);
            // Under Electron, DSH's loader needs this flag.
            command.args(self.env.runtime.node_mode().map(|_| "--expose-internals")).arg(dsh);
        }
        command.env_clear().envs(&self.env.vars).env("PATH", search_path(&self.env));
        // Either may have been given as a relative path, and DSH runs in another folder.
        command.env("DSH_HOME", &self.layout.dsh_home);
        command.env("DSH_STORE_ROOT", &self.layout.store).env(crate::store::layout::BRIDGED_VARIABLE, "1");
        Ok(command)
    }

    pub(super) fn dsh_version(&self) -> Result<String> {
        let mut command = self.dsh_command()?;
        command.arg("--version");
        let output = process::run(command, process::Limits { time: Duration::from_secs(30), output_bytes: 1 << 16 })?;
        if !output.succeeded() {
            return Err(Error::failed("no-dsh", "`dsh --version` fails; install DSH again, or set DSH_BIN"));
        }
        Ok(process::text(&output.stdout).trim().to_owned())
    }

    pub(super) fn profile_folder(&self) -> PathBuf {
        self.layout.dsh_home.join("profiles").join(self.settings.profile_name())
    }

    pub(super) fn profile_has_teams(&self) -> bool {
        let manifest = || record::read::<Value>(&self.profile_folder().join("package.json"));
        let has_bundle = || manifest().is_ok_and(|(_, text)| text.contains(teams::BUNDLE));
        self.teams().is_ok_and(|teams| teams == Teams::BuiltIn || teams == Teams::InBundle && has_bundle())
    }

    pub(super) fn route(&self) -> Result<Option<Route>> {
        self.settings.bootstrap.then(|| Route::find(&self.layout.dsh_home, &self.settings)).transpose()
    }

    pub(super) fn prepare_launch(&self, cwd: &Path, permission: Permission) -> Result<Launch> {
        let (mut command, route) = (self.dsh_command()?, self.route()?);
        let has_plugin = self.prepare_profile()?.iter().any(|bundle| bundle == "dsh-smc");
        let plugin = (self.settings.bootstrap && !has_plugin).then(|| self.env.package.join("lib").join("index.js"));
        // Not in the system's temporary folder, where a sandboxed agent may write.
        let mut overlay =
            tempfile::Builder::new().prefix(".smc-").suffix(".yml").tempfile_in(self.presence.enter()?)?;
        overlay.write_all(route::overlay(route, cwd, permission, plugin.as_deref()).as_bytes())?;
        if let Some(fallback) = plugin.and_then(|_| route::borrowed_fallback(&self.layout.dsh_home)) {
            overlay.write_all(fallback.as_bytes())?;
        }
        if self.teams()? == Teams::BuiltIn {
            overlay.write_all(teams::SWITCH_ON.as_bytes())?;
        }

        command.current_dir(cwd).args(["--profile", self.settings.profile_name(), "--patch"]).arg(overlay.path());
        command.env("DSH_PERMISSION_MODE", permission.name());
        if let megabytes @ 1.. = self.settings.child_max_old_space_mb {
            let options = self.env.vars.get("NODE_OPTIONS").map_or("", String::as_str);
            command.env("NODE_OPTIONS", format!("{options} --max-old-space-size={megabytes}"));
        }
        Ok(Launch { command, overlay: overlay.into_temp_path() })
    }

    /// Or will be made.
    pub(super) fn check_profile_exists(&self) -> Result<()> {
        if self.settings.bootstrap || self.profile_folder().join("package.json").exists() {
            return Ok(());
        }
        let message = format!(
            "the profile does not exist and DSH_MCP_BOOTSTRAP is off. Turn it on, or run \
             `dsh --profile {} --from-default-profile acp`",
            self.settings.profile_name()
        );
        Err(Error::not_found("no-profile", message).at(self.profile_folder()))
    }

    /// Gives the profile's bundles. A profile that someone else made is used as it is.
    fn prepare_profile(&self) -> Result<Vec<Value>> {
        const NAME: &str = "dsh-smc-bridge-profile";
        self.check_profile_exists()?;
        let path = self.profile_folder().join("package.json");
        let found: Option<Value> =
            path.exists().then(|| record::read(&path)).transpose()?.map(|(manifest, _)| manifest);
        let fresh = || json!({ "name": NAME, "private": true, "dsh": { "profile": { "bundles": BUNDLES } } });
        let mut manifest = found.clone().unwrap_or_else(fresh);
        let is_ours = self.settings.bootstrap && manifest["name"] == NAME;
        let Some(bundles) = manifest.pointer_mut("/dsh/profile/bundles").and_then(Value::as_array_mut) else {
            return Ok(Vec::new());
        };
        if is_ours {
            bundles.retain(|bundle| bundle != teams::BUNDLE);
            bundles.extend((self.teams()? == Teams::InBundle).then(|| teams::BUNDLE.into()));
        }
        let bundles = bundles.clone();
        if found.as_ref() != Some(&manifest) {
            files::write_atomic(&path, format!("{manifest:#}\n").as_bytes())?;
        }
        Ok(bundles)
    }
}
