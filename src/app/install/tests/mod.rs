//! Installing from real folders, archives and local repositories, through the operations that users call.

mod archives;
mod installing;
mod names;
mod updating;

use std::path::MAIN_SEPARATOR;
use std::process::Command;

use serde_json::{Value, json};

use crate::store::journal::tests::{Tree, tree};
use crate::sys::modes;
use crate::sys::testing::kept;
use crate::testing::{Home, column};

const STORED: &str = ".dsh/S-M-C/skills";

/// Runs git in `upstream`, and gives what it printed.
fn git(home: &Home, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.current_dir(home.path("upstream")).env("GIT_CONFIG_GLOBAL", "/dev/null").env_remove("GIT_DIR");
    let output =
        command.args(["-c", "user.name=T", "-c", "user.email=t@example.test"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn commit(home: &Home) -> String {
    git(home, &["init", "--quiet", "--initial-branch=main"]);
    git(home, &["add", "--all"]);
    git(home, &["commit", "--quiet", "--message=Change"]);
    git(home, &["rev-parse", "HEAD"])
}

/// Commits files that the disk may be unable to hold. Each is a mode, a path, and the contents.
fn commit_entries(home: &Home, entries: &[(&str, &str, &str)]) {
    fs_err::create_dir_all(home.path("upstream")).unwrap();
    git(home, &["init", "--quiet"]);
    for (mode, path, text) in entries {
        home.write("upstream/blob", text);
        let entry = format!("{mode},{},{path}", git(home, &["hash-object", "-w", "blob"]));
        git(home, &["-c", "core.protectNTFS=false", "update-index", "--add", "--cacheinfo", &entry]);
    }
    git(home, &["commit", "--quiet", "--message=Change"]);
}

fn url(home: &Home) -> String {
    let path = home.path("upstream").display().to_string().replace(MAIN_SEPARATOR, "/");
    format!("file:///{}", path.trim_start_matches('/'))
}

fn mode(home: &Home, path: &str) -> u32 {
    modes::of(&home.path(path).metadata().unwrap())
}

/// The home without the store's own bookkeeping.
fn files(home: &Home) -> Tree {
    let ours = [".dsh", "S-M-C", ".lock", "HOW-TO-RECOVER.txt", "trash"];
    let mut files = tree(&home.env.home);
    files.retain(|path, _| !ours.iter().any(|name| path.ends_with(name)) && !path.iter().any(|p| p == ".last-good"));
    files
}

fn slugs(home: &Home) -> Vec<String> {
    column(&home.call("/skills", json!({}))["items"], "slug").into_iter().map(str::to_owned).collect()
}

/// The answer of an operation that must fail and change nothing.
#[track_caller]
fn refused(home: &Home, operation: &str, input: Value) -> Value {
    let before = files(home);
    let answer = home.ask(operation, input);
    assert_eq!((&answer["ok"], files(home)), (&json!(false), before), "{answer}");
    answer
}
