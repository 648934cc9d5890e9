//! A small home with everything that is awkward to move.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;

use super::Tree;
use crate::error::Result;
use crate::store::journal::{Change, Journal, Plan, RecordFile, Step, disk};
use crate::sys::{links, modes};

pub const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

pub struct World {
    root: tempfile::TempDir,
    pub journal: Journal,
}

impl World {
    pub fn new() -> Self {
        let root = super::scratch();
        let world = Self { journal: Journal::new(&root.path().join("store")), root };
        world.fill();
        world
    }

    /// Starts again at the same path, so that trees with absolute links compare.
    pub fn reset(&self) {
        disk::remove_tree(self.root.path()).unwrap();
        self.fill();
    }

    fn fill(&self) {
        self.write("home/a/text", "a");
        self.write("home/a/bin/run", "#!/bin/sh");
        self.write("home/b/text", "b");
        self.write("home/shared", "shared");
        self.write("dotfiles/config", "token = old");
        let rows = json!({"rows": [{"id": "one", "extra": 1}, {"id": "two"}], "unknown": true});
        self.write("store/record.json", &serde_json::to_string_pretty(&rows).unwrap());
        for (link, target) in [("a/outer", "../shared"), ("a/bin/inner", "../text"), ("config", "../dotfiles/config")] {
            links::create(&self.path("home").join(link), Path::new(target)).unwrap();
        }
        for (path, mode) in [("home/a/bin/run", 0o755), ("home/a/bin", 0o550), ("dotfiles/config", 0o640)] {
            modes::set(&self.path(path), mode).unwrap();
        }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative).components().collect()
    }

    pub fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn tree(&self) -> Tree {
        super::tree(self.root.path())
    }

    pub fn record(&self, name: &str) -> RecordFile {
        RecordFile { path: self.path("store").join(name), blank: json!({"version": 1}) }
    }

    /// A step in a few words, such as `move home/a store/a`.
    pub fn step(&self, words: &str) -> Step {
        match words.split(' ').collect::<Vec<_>>()[..] {
            ["move", from, to] => Step::Move { from: self.path(from), to: self.path(to) },
            ["copy", from, to] => Step::Copy { from: self.path(from), to: self.path(to) },
            ["link", path, target] => Step::Link { path: self.path(path), target: self.path(target) },
            ["unlink", path, target] => Step::Unlink { path: self.path(path), target: self.path(target) },
            ["write", path, text] => Step::Write { path: self.path(path), contents: text.into() },
            ["trash", path] => Step::Trash { path: self.path(path), note: json!("note") },
            ["rmdir", path] => Step::RemoveEmptyFolder { path: self.path(path) },
            ["restore", id, to] => Step::Restore { id: id.to_owned(), to: self.path(to) },
            _ => panic!("no such step: {words}"),
        }
    }

    pub fn plan(&self, steps: &[&str]) -> Plan {
        let mut plan = Plan::new("test");
        plan.steps.extend(steps.iter().map(|words| self.step(words)));
        plan
    }

    pub fn apply(&self, plan: &Plan) -> Result<Option<Change>> {
        self.journal.apply(plan, NOW, &|_, _| {})
    }

    pub fn run(&self, steps: &[&str]) -> Result<Option<Change>> {
        self.apply(&self.plan(steps))
    }

    pub fn undo(&self, id: Option<&str>) -> Result<Option<Change>> {
        self.journal.undo(&self.journal.undoable(id)?, NOW, &|_, _| {})
    }
}
