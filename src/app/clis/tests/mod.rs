//! CLIs and readiness through their operations, with real scripts in a temporary home.

mod looking;
mod probing;
mod readiness;
mod registry;
mod trust;

use serde_json::{Value, json};

use crate::sys::modes;
use crate::testing::Home;

/// A home whose `tools` folder leads the PATH.
fn home_with(variables: &[(&str, &str)]) -> Home {
    let mut home = Home::new();
    let path = format!("{}:.:/usr/bin:/bin", home.path("tools").display());
    home.env.vars.insert("PATH".to_owned(), path);
    home.env.vars.insert("HOME".to_owned(), home.env.home.display().to_string());
    home.env.vars.extend(variables.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    home.restart();
    home
}

/// Another process copies it, because a file that this one has open for writing cannot be run.
fn program(home: &Home, path: &str, script: &str) {
    let draft = format!("{path}.txt");
    home.write(&draft, format!("#!/bin/sh\n{script}\n"));
    assert!(std::process::Command::new("cp").args([home.path(&draft), home.path(path)]).status().unwrap().success());
    modes::set(&home.path(path), 0o755).unwrap();
}

/// Answers like a CLI, and notes each run in `runs`.
fn tide(home: &Home, path: &str, version: &str) {
    let help = r"Predict the tides at a port.\n\nCommands:\n  high  Next flood\n  low   Next ebb\n";
    let script = format!("echo \"$1\" >> ~/runs\n[ \"$1\" = --version ] && echo 'tide {version}' || printf '{help}'");
    program(home, path, &script);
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
