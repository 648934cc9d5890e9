use std::fs;

use serde_json::{Value, json};

use super::faults::{self, Fault, SEPARATE_DEVICES};
use super::world::{NOW, World};
use crate::limits::KEPT_CHANGES;
use crate::store::journal::Plan;
use crate::sys::modes;
use crate::sys::testing::kept;

#[test]
fn moved_and_copied_trees_keep_their_modes_and_what_their_links_reach() {
    for (verb, separate) in [("move", false), ("move", true), ("copy", false)] {
        SEPARATE_DEVICES.set(separate);
        let world = World::new();
        world.run(&[&format!("{verb} home/a store/deep/er/a")]).unwrap();
        let tree = super::tree(&world.path("store/deep/er/a"));
        let entry = |path: &str| tree[std::path::Path::new(path)].clone();
        if modes::ARE_KEPT {
            assert_eq!((entry("bin").0, entry("bin/run").0), (0o550, 0o755));
        }
        assert_eq!(entry("bin/inner").1, "-> ../text");
        assert_eq!(entry("outer").1, "-> ../../../../home/shared");
        assert_eq!(world.read("store/deep/er/a/outer"), "shared");
    }
}

#[test]
fn a_config_is_written_through_its_link_and_never_shown() {
    let world = World::new();
    let mut plan = world.plan(&["write home/config hunter2"]);
    plan.set_field(&world.record("record.json"), &[], "token", Some(json!("hunter2")));
    world.apply(&plan).unwrap();
    assert_eq!(world.tree()[std::path::Path::new("dotfiles/config")], (kept(0o640), "hunter2".to_owned()));
    assert!(world.path("home/config").is_symlink());
    assert!(!json!([plan, world.journal.history().unwrap()]).to_string().contains("hunter2"));
}

#[test]
fn a_plan_that_would_destroy_something_is_refused_before_it_starts() {
    let world = World::new();
    world.write("store/broken.json", "{\n  \"rows\": [oops]\n}");
    let before = world.tree();
    let mut broken = world.plan(&["trash home/a"]);
    broken.set_member(&world.record("broken.json"), &["rows"], "a", true);
    for (plan, code) in [
        (world.plan(&["move home/a home/b"]), "in-the-way"),
        (world.plan(&["move home/a home/c", "copy home/b home/c"]), "in-the-way"),
        (world.plan(&["link home/shared home/a"]), "in-the-way"),
        (world.plan(&["unlink home/a home/b"]), "not-our-link"),
        (world.plan(&["unlink home/config home/b"]), "not-our-link"),
        (world.plan(&["copy home home/a/inside"]), "overlap"),
        (world.plan(&["trash home/a", "copy home/a home/a"]), "overlap"),
        (world.plan(&["trash home/nothing"]), "missing"),
        (world.plan(&["restore ../../home new"]), "not-in-trash"),
        (broken, "broken-record"),
    ] {
        assert_eq!(world.journal.check(&plan, NOW).unwrap_err().code, code);
        assert_eq!(world.apply(&plan).unwrap_err().code, code);
        assert_eq!(world.tree(), before);
    }
}

#[test]
fn undo_refuses_to_lose_later_work() {
    for (step, edited, code) in [
        ("copy home/b store/b", "store/b/mine", "changed-since"),
        ("write home/config new", "home/config", "changed-since"),
        ("write home/new text", "home/new", "changed-since"),
        ("trash home/b", "home/b/text", "in-the-way"),
    ] {
        let world = World::new();
        world.run(&[step, "move home/a store/a"]).unwrap();
        world.write(edited, "mine");
        let before = world.tree();
        assert_eq!(world.undo(None).unwrap_err().code, code);
        assert_eq!(world.tree(), before);
    }
}

#[test]
fn undo_touches_only_its_own_entries() {
    let world = World::new();
    let mut plan = Plan::new("test");
    plan.set_member(&world.record("fresh.json"), &["default", "on"], "ours", true);
    plan.set_row(&world.record("record.json"), &["rows"], "id", "two", Some(json!({"id": "two", "n": 1})));
    world.apply(&plan).unwrap();
    world.write("store/fresh.json", r#"{"default": {"on": ["ours", "theirs"]}, "more": 1}"#);
    let record = world.read("store/record.json");
    world.write("store/record.json", &record.replace("\"n\": 1", "\"n\": 2"));
    assert_eq!(world.undo(None).unwrap_err().code, "changed-since");
    world.write("store/record.json", &record);
    world.undo(None).unwrap();
    let fresh: Value = serde_json::from_str(&world.read("store/fresh.json")).unwrap();
    assert_eq!(fresh, json!({"default": {"on": ["theirs"]}, "more": 1}));
}

#[test]
fn an_undo_can_be_undone() {
    let world = World::new();
    let start = world.tree();
    let change = world.run(&["copy home/b store/b", "trash home/a", "write home/config new"]).unwrap().unwrap();
    let changed = world.tree();
    let undo = world.undo(None).unwrap().unwrap();
    assert_eq!(world.undo(Some(&change.id)).unwrap_err().code, "already-undone");
    world.undo(Some(&undo.id)).unwrap();
    assert_eq!(world.tree(), changed);
    world.undo(None).unwrap();
    assert_eq!(world.tree(), start);
    assert_eq!(world.undo(None).unwrap_err().code, "nothing-to-undo");
}

#[test]
fn the_trash_outlives_the_bounded_history_until_it_is_emptied() {
    let world = World::new();
    world.run(&["trash home/a", "trash home/b"]).unwrap();
    for round in 0..KEPT_CHANGES {
        world.run(&[&format!("write home/config {round}")]).unwrap();
    }
    assert_eq!(fs::read_dir(world.path("store/history")).unwrap().count(), KEPT_CHANGES);
    let mut items = world.journal.trash().unwrap();
    items.sort_by(|a, b| a.path.cmp(&b.path));
    world.run(&[&format!("restore {} home/a", items[0].id)]).unwrap();
    assert_eq!(world.read("home/a/outer"), "shared");
    world.journal.erase(&items[1]).unwrap();
    assert_eq!(fs::read_dir(world.path("store/trash")).unwrap().count(), 0);
}

#[test]
fn recovery_keeps_what_the_user_made_after_the_crash() {
    let world = World::new();
    for write in 0.. {
        let (result, _) = faults::with(write, Fault::Crash, || world.run(&["trash home/b", "link home/c home/a"]));
        assert!(result.is_err());
        if !world.path("home/b").exists() {
            break;
        }
        world.journal.recover().unwrap();
    }
    world.write("home/b/text", "mine");
    assert_eq!(world.journal.recover().unwrap()[0].code, "in-the-way");
    assert_eq!(world.read("home/b/text"), "mine");
    let kept = world.journal.trashed_files(&world.journal.trash().unwrap()[0]);
    assert_eq!(fs::read_to_string(kept.join("text")).unwrap(), "b");
}
