//! CLIs and readiness through their operations, with real scripts in a temporary home.

mod looking;
mod probing;
mod readiness;
mod registry;
mod trust;

use serde_json::{Value, json};

use crate::skills::library::Library;
use crate::sys::process::SCRIPT_EXTENSION;
use crate::sys::testing::{program_file, write_program};
use crate::testing::Home;

/// A home whose `tools` folder leads the PATH.
fn home_with(variables: &[(&str, &str)]) -> Home {
    let mut home = Home::new();
    let path = std::env::join_paths([home.path("tools"), ".".into(), "/usr/bin".into(), "/bin".into()]).unwrap();
    home.env.vars.insert("PATH".to_owned(), path.into_string().unwrap());
    // Node does not start on Windows without it.
    home.env.vars.extend(std::env::var("SystemRoot").map(|folder| ("SystemRoot".to_owned(), folder)));
    home.env.vars.insert("HOME".to_owned(), home.env.home.display().to_string());
    home.env.vars.extend(variables.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    home.restart();
    home
}

fn program(home: &Home, path: &str, script: &str) {
    write_program(&home.path(path), script);
    home.app.library.suspect_everything();
}

/// Answers like a CLI, and notes each run in `runs`.
fn tide(home: &Home, path: &str, version: &str) {
    let help = r"Predict the tides at a port.\n\nCommands:\n  high  Next flood\n  low   Next ebb";
    let note = format!("require('fs').appendFileSync({}, process.argv[2] + '\\n')", json!(home.path("runs")));
    program(home, path, &format!("{note}; console.log(process.argv[2] == '--version' ? 'tide {version}' : '{help}')"));
}

fn runs(home: &Home) -> usize {
    fs_err::read_to_string(home.path("runs")).map_or(0, |runs| runs.lines().count())
}

fn row(home: &Home, name: &str) -> Value {
    let list = home.call("/cli", json!({ "cwd": home.env.cwd }));
    list["items"].as_array().unwrap().iter().find(|row| row["name"] == name).cloned().unwrap_or_default()
}

fn register(home: &Home, name: &str) {
    home.call("/cli/save", json!({ "entry": { "name": name, "enabled": false } }));
}

fn probe(home: &Home, name: &str) -> Value {
    home.call("/cli/probe", json!({ "name": name, "cwd": home.env.cwd }))
}

fn requiring(home: &Home, folder: &str, requires: &str) {
    let name = folder.rsplit('/').next().unwrap();
    home.write(
        &format!("{folder}/SKILL.md"),
        format!("---\nname: {name}\ndescription: Sail\nrequires: {requires}\n---\n"),
    );
}
