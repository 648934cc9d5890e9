//! Managing a real temporary home, through the operations that users call.

mod damage;
mod library;
mod neighbours;
mod store;
mod undo;
mod windows;

use std::path::Path;

use serde_json::{Value, json};

use crate::store::journal::tests::{Tree, tree};
use crate::sys::{links, modes};
use crate::testing::Home;

/// One skill of each kind that the roots can hold, and some outside them.
fn furnished() -> Home {
    let home = Home::new();
    home.skill(".dsh/skills/tide", "tide", "Tides");
    home.write(".dsh/skills/tide/run.sh", "#!/bin/sh");
    modes::set(&home.path(".dsh/skills/tide/run.sh"), 0o755).unwrap();
    home.write(".dsh/skills/flat.md", "---\nname: flat\ndescription: One file\n---\nFlat");
    home.skill(".dsh/skills/Weekly", "Weekly Report", "A name that DSH refuses");
    home.skill(".agents/skills/shared", "shared", "For every agent");
    home.write(".agents/notes.txt", "notes");
    links::create(&home.path(".agents/skills/shared/notes"), Path::new("../../notes.txt")).unwrap();
    home.skill(".claude/skills/review", "review", "Reviews");
    home.skill("work/.dsh/skills/local", "local", "The project's");
    home
}

/// The home without the store's own bookkeeping.
fn files(home: &Home) -> Tree {
    let is_bookkeeping = |path: &Path| {
        path.ends_with("S-M-C") || path.iter().any(|p| p == ".lock" || p == ".last-good" || p == "HOW-TO-RECOVER.txt")
    };
    tree(&home.env.home).into_iter().filter(|(path, _)| !is_bookkeeping(path)).collect()
}

/// What the user has outside the store.
fn users_files(home: &Home) -> Tree {
    files(home).into_iter().filter(|(path, _)| !path.starts_with(".dsh/S-M-C")).collect()
}

/// `slug group on|off` for each skill.
fn states(home: &Home) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let state = |row: &Value| {
        format!("{} {} {}", text(&row["slug"]), text(&row["group"]), if row["linked"] == true { "on" } else { "off" })
    };
    home.call("/skills", json!({}))["items"].as_array().unwrap().iter().map(state).collect()
}

fn injected(home: &Home, session: &str) -> Value {
    home.call("/contexts/get", json!({ "sessionId": session }))["selection"]["selected"].clone()
}

fn on(home: &Home, operation: &str, slug: &str) -> Value {
    home.call(operation, json!({ "slug": slug }))
}

fn register(home: &Home, relative: &str) -> Value {
    home.call("/skills/register", json!({ "items": [{ "sourcePath": home.path(relative), "kind": "bundle" }] }))
}

fn link(home: &Home, path: &str, target: &str) {
    fs_err::create_dir_all(home.path(path).parent().unwrap()).unwrap();
    links::create(&home.path(path), &home.path(target)).unwrap();
}
