//! The entry that makes a client start the bridge.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::bridge::settings::Permission;
use crate::bridge::{command_script, dsh_on_path};
use crate::mcp::clients::Client;
use crate::runtime::RUN_AS_NODE;
use crate::store::layout::Environment;

/// A client starts its servers without the shell's variables, so those that say where things are go in the entry.
const PLACES: [&str; 4] = ["DSH_BIN", "DSH_HOME", "DSH_AGENTS_HOME", "DSH_STORE_ROOT"];
const FULL_ACCESS: &str = "DSH_MCP_ALLOW_FULL_ACCESS";

/// What the user has added to `old` stays.
pub fn build(client: &Client, env: &Environment, old: Option<&Value>, permission: Option<Permission>) -> Value {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let (node, arguments) = (&env.runtime.executable, [text(&command_script(env)), "serve".to_owned()]);
    let mut entry = old.cloned().unwrap_or_else(|| json!({}));
    // Asked for with a variable, so that it shows what this client calls their field.
    let fresh = client.stdio_entry(&text(node), &arguments, &BTreeMap::from([Default::default()]));
    for (field, value) in fresh.as_object().into_iter().flatten() {
        if value.is_object() {
            entry[field] = variables(env, &entry[field], permission);
        } else if field == "command" || field == "args" || entry[field].is_null() {
            entry[field] = value.clone();
        }
    }
    entry
}

fn variables(env: &Environment, old: &Value, permission: Option<Permission>) -> Value {
    let mut variables = old.as_object().cloned().unwrap_or_default();
    if !old["DSH_BIN"].as_str().is_some_and(|dsh| Path::new(dsh).is_file()) {
        variables.shift_remove("DSH_BIN");
        let found = dsh_on_path(env);
        variables.extend(found.map(|dsh| ("DSH_BIN".to_owned(), dsh.to_string_lossy().into())));
    }
    variables
        .extend(PLACES.iter().filter_map(|&name| Some((name.to_owned(), env.folder(name)?.to_string_lossy().into()))));
    match env.runtime.node_mode() {
        Some((name, value)) => variables.insert(name.to_owned(), value.into()),
        None => variables.shift_remove(RUN_AS_NODE),
    };
    if let Some(permission) = permission {
        variables.insert("DSH_MCP_PERMISSION".to_owned(), json!(permission));
        match permission {
            Permission::DangerFullAccess => variables.insert(FULL_ACCESS.to_owned(), "1".into()),
            _ => variables.shift_remove(FULL_ACCESS),
        };
    }
    variables.into()
}
