//! The patch that DSH is started with: the user's model route, the conversation's permission, and this plugin.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use serde_yaml::Value;

use super::settings::{Permission, Settings};
use crate::error::{Error, Result};
use crate::limits::PATCH_FILE_BYTES;
use crate::mcp::fallback;
use crate::sys::files;

/// On 0.2 the Models page saves to the profile that showed it.
const SOURCES: [&str; 4] = ["desktop", "web", "headless", "acp"];
const HOME_ONLY: &str = "__home__";
const PATCH: &str = "cordis.patch.yml";
/// The YAML library drops DSH's `!!js` tag, but keeps one with a single `!`.
const JS: (&str, &str) = ("!!js", "!dsh-smc-js");

pub struct Route {
    /// The profile patch that it comes from. The home's own patch applies to every profile anyway.
    pub source: Option<PathBuf>,
    rows: Vec<Value>,
}

impl Route {
    pub fn find(dsh_home: &Path, settings: &Settings) -> Result<Self> {
        let patch_of = |profile: &str| dsh_home.join("profiles").join(profile).join(PATCH);
        let mut route = Self { source: None, rows: Vec::new() };
        let sources = match settings.route_source.as_deref() {
            None => SOURCES.map(String::from).into_iter().chain(profiles_with_plugin(dsh_home)).collect(),
            Some(HOME_ONLY) => Vec::new(),
            Some(profile) if patch_of(profile).exists() => vec![profile.to_owned()],
            Some(profile) => {
                let message = "DSH_MCP_ROUTE_SOURCE names a profile that does not exist; correct it or unset it";
                return Err(Error::not_found("no-route-source", message).at(patch_of(profile)));
            }
        };
        for path in sources.iter().filter(|name| *name != settings.profile_name()).map(|name| patch_of(name)) {
            route.rows = rows_of(&path)?.into_iter().filter_map(route_part).collect();
            if !route.rows.is_empty() {
                route.source = Some(path);
                break;
            }
        }
        if !route.rows.iter().any(|row| row["id"] == "acp") {
            route.rows.push(default_model(dsh_home)?);
        }
        // What we pass is applied last, so it must leave out what the user has set in a layer that should win.
        let theirs = [rows_of(&dsh_home.join(PATCH))?, rows_of(&patch_of(settings.profile_name()))?].concat();
        route.rows.retain(|row| row["id"].is_null() || !theirs.iter().any(|their| their["id"] == row["id"]));
        Ok(route)
    }
}

/// A user may work in a profile of any name.
fn profiles_with_plugin(dsh_home: &Path) -> BTreeSet<String> {
    let profiles = std::fs::read_dir(dsh_home.join("profiles")).into_iter().flatten().flatten();
    let ours = profiles.filter(|profile| profile.path().join("node_modules").join(env!("CARGO_PKG_NAME")).exists());
    ours.filter_map(|profile| profile.file_name().into_string().ok()).collect()
}

/// A line of a patch that borrows another profile's fallback, for a profile that gets the plugin from `overlay`.
pub fn borrowed_fallback(dsh_home: &Path) -> Option<String> {
    let has_fallback = |name: &String| dsh_home.join("profiles").join(name).join(fallback::FILE).exists();
    let lender = profiles_with_plugin(dsh_home).into_iter().find(has_fallback)?;
    let url = format!("../{}/{}", utf8_percent_encode(&lender, NON_ALPHANUMERIC), fallback::FILE);
    Some(format!("- {}\n", json!({ "insert": [fallback::entry(&url)] })))
}

/// `plugin` is this plugin's module, unless the profile has it already.
pub fn overlay(route: Option<Route>, cwd: &Path, permission: Permission, plugin: Option<&Path>) -> String {
    let approval = if permission == Permission::DangerFullAccess { "never" } else { "ask" };
    let mut ours = vec![
        json!({ "id": "sandbox-policy", "config": { "mode": permission, "workspaceRoot": cwd.to_string_lossy() } }),
        json!({ "id": "approval", "config": { "policy": approval } }),
        // On 0.1.5 the web UI's default permission would otherwise reach us through the shared settings.
        json!({
            "id": "permission",
            "isolate": { "settings": true },
            "config": { "presets": { permission.name(): { "sandbox": permission, "approval": approval } } },
        }),
        // On 0.2 this row moves an older host's settings into whichever profile starts first.
        json!({ "id": "settings", "name": "@deepseek-ai/dsh-settings", "disabled": true }),
    ];
    ours.extend(plugin.map(|module| json!({ "insert": [{ "id": "dsh-smc", "name": module.to_string_lossy() }] })));
    let rows = route.map(|route| route.rows).filter(|rows| !rows.is_empty());
    let theirs = rows.and_then(|rows| serde_yaml::to_string(&rows).ok()).unwrap_or_default().replace(JS.1, JS.0);
    // As JSON, in which a folder's name can only be text.
    ours.iter().fold(theirs, |patch, row| format!("{patch}- {row}\n"))
}

/// DSH's ACP server ignores the user's default model unless it is told.
fn default_model(dsh_home: &Path) -> Result<Value> {
    let mut row: Value = serde_yaml::from_str(
        "id: acp\ninject: [acpAppStartup, agentDefaultModel]\nconfig:
  provider: !dsh-smc-js ctx.get('agentDefaultModel').currentSelection().provider
  model: !dsh-smc-js ctx.get('agentDefaultModel').currentSelection().model",
    )
    .expect("the row is constant");
    // 0.1.5 keeps the choice in a file that it may not have read yet when the ACP server starts.
    let saved = &read(&dsh_home.join("settings.yaml"))?["agent-default-model"];
    for key in ["provider", "model"].into_iter().filter(|key| saved[key].is_string()) {
        row["config"][key] = saved[key].clone();
    }
    Ok(row)
}

/// The row, or the entries that it inserts, as far as they concern models.
fn route_part(mut row: Value) -> Option<Value> {
    if let Some(entries) = row.get_mut("insert").and_then(Value::as_sequence_mut) {
        entries.retain(|entry| entry["name"].as_str().is_some_and(|name| name.starts_with("@deepseek-ai/dsh-llm-")));
        return (!entries.is_empty()).then_some(row);
    }
    let id = row["id"].as_str()?;
    let is_route = id.starts_with("llm-") || ["acp", "agent-default-model", "credentials"].contains(&id);
    is_route.then_some(row)
}

fn rows_of(path: &Path) -> Result<Vec<Value>> {
    Ok(read(path)?.as_sequence().cloned().unwrap_or_default())
}

fn read(path: &Path) -> Result<Value> {
    if !path.exists() {
        return Ok(Value::Null);
    }
    serde_yaml::from_str(&files::read_text(path, PATCH_FILE_BYTES)?.replace(JS.0, JS.1)).map_err(|error| {
        let problem =
            Error::conflict("broken-config", "this is not valid YAML, so the model route cannot be read; mend it");
        Error { line: error.location().map(|place| place.line()), ..problem.at(path) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::layout::Environment;
    use crate::testing::Home;

    #[test]
    fn a_profile_of_any_name_gives_the_route_if_it_has_the_plugin() {
        let home = Home::new();
        for profile in ["other", "work"] {
            home.write(&format!(".dsh/profiles/{profile}/{PATCH}"), "[{id: llm-pi-ai, config: {url: here}}]");
        }
        home.write(".dsh/profiles/work/node_modules/dsh-smc/package.json", "{}");
        let route = Route::find(&home.path(".dsh"), &Settings::read(&home.env).unwrap()).unwrap();
        assert_eq!(route.source, Some(home.path(".dsh/profiles/work").join(PATCH)));
    }

    #[test]
    fn takes_the_route_alone_and_keeps_its_expressions() {
        let home = tempfile::tempdir().unwrap();
        let web = "[{id: llm-pi-ai, config: {url: !!js process.env.URL}}, {id: llm-retry, config: {times: 9}},
          {id: permission, config: {defaultPreset: danger-full-access}}, {insert: [{id: x, name: web-only}]}]";
        files::write_cache(&home.path().join("profiles/web").join(PATCH), web.as_bytes()).unwrap();
        files::write_cache(&home.path().join(PATCH), b"- id: llm-retry\n  disabled: true\n").unwrap();
        let settings = Settings::read(&Environment { home: home.path().to_owned(), ..Default::default() }).unwrap();

        let patch =
            overlay(Some(Route::find(home.path(), &settings).unwrap()), home.path(), Permission::ReadOnly, None);
        assert!(patch.contains("url: !!js process.env.URL") && patch.contains(r#""mode":"read-only""#), "{patch}");
        assert!(!["llm-retry", "danger", "web-only"].iter().any(|left| patch.contains(left)), "{patch}");
    }
}
