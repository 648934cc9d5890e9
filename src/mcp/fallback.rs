//! What keeps active servers running as stock entries when the plugin does not run them.
//!
//! A profile's patch file gets one entry that never changes. It includes a private file beside it, which lists the
//! servers. Both use only DSH's own loader, so they outlive the plugin and its store.

use serde_json::{Value, json};

use super::Definition;
use super::native::{CLIENT, Native};
use super::references::Surroundings;
use crate::error::Result;
use crate::formats::edit::yaml::{self, EXPRESSION};

pub const FILE: &str = "dsh-smc.fallback.json";
const ID: &str = "dsh-smc-fallback";
const COMMENT: &str =
    "Runs the MCP servers of dsh-smc whenever dsh-smc does not. `dsh-smc eject` makes them plain entries.";

/// The entry that includes the file at `url`, which is relative to the profile.
///
/// It is off while a plugin that runs these servers is mounted, unless ours stands aside (js/host/fallback.ts).
/// Off too if the file cannot be read, which would otherwise stop DSH 0.1.5 from starting.
pub fn entry(url: &str) -> Value {
    let file = json!(url);
    let gate = format!(
        "(() => {{ try {{ \
        const mounted = (name) => [...get('loader').entries()] \
        .some((e) => [e.options.name, e.options.id].includes(name) && !e.disabled); \
        if (mounted('dsh-s-m-c-center') || (mounted('dsh-smc') && !globalThis[Symbol.for('dsh-smc.aside')])) return true; \
        const text = process.getBuiltinModule('fs').readFileSync(new URL({file}, baseUrl), 'utf8'); \
        return !JSON.parse(text).every((e) => e.id && e.config) \
        }} catch {{ return true }} }})()"
    );
    json!({ "id": ID, "name": "cordis:include", "disabled": { EXPRESSION: gate }, "config": { "path": url } })
}

/// The text of a patch file, with the entry or without. Only its id counts, so the user may edit the rest.
pub fn patched(text: &str, wanted: bool) -> Result<String> {
    let patches = yaml::parse(text)?;
    let position = |(index, patch): (usize, &Value)| {
        let inserted = patch["insert"].as_array()?;
        Some((index, inserted.iter().position(|entry| entry["id"] == ID)?, inserted.len()))
    };
    match (patches.as_array().into_iter().flatten().enumerate().find_map(position), wanted) {
        (None, true) => yaml::append(text, &json!({ "insert": [entry(&format!("./{FILE}"))] }), Some(COMMENT)),
        (Some((patch, _, 1)), false) => yaml::remove(text, "", patch),
        (Some((patch, entry, _)), false) => yaml::remove(text, &format!("/{patch}/insert"), entry),
        _ => Ok(text.to_owned()),
    }
}

/// The text of the file. On DSH 0.1.5 an entry that throws stops the start, so none may.
pub fn entries<'a>(active: impl Iterator<Item = &'a Definition>, surroundings: &Surroundings) -> String {
    let entry = |definition: &Definition| {
        let mut native = Native::new(definition, surroundings);
        native.config.shift_remove("failOnStartupError");
        let (id, name) = (json!(format!("{ID}-{}", definition.name)), json!(definition.name));
        // By an entry of DSH's client, or among the `servers` of its MCP manager.
        let is_taken = format!(
            "[...get('loader').entries()].some((e) => e.options.id !== {id} && (e.options.config?.serverName === {name} \
             || e.options.id === 'mcp-manager' && Object.entries(e.options.config?.servers ?? {{}}) \
             .some(([n, s]) => n === {name} && s?.enabled !== false)) && !e.disabled)"
        );
        let gate = [native.lacks_variables(), vec![is_taken]].concat().join(" || ");
        let entry = json!({ "id": id, "name": CLIENT, "disabled": { EXPRESSION: gate }, "config": native.config });
        native.obstacle.is_none().then_some(entry)
    };
    format!("{:#}\n", active.filter_map(entry).collect::<Value>())
}
