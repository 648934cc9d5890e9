use serde_json::json;

use super::*;
use crate::app::App;
use crate::store::journal::tests::faults::{self, Fault, SEPARATE_DEVICES};
use crate::testing::column;

/// As dsh-s-m-c-center 0.2 leaves it, with a field that we do not know.
fn predecessors_home() -> Home {
    let home = Home::new();
    let mut rows = (Vec::new(), Vec::new());
    for (slug, name, origin) in
        [("tide-2", "tide", ".agents/skills/tide"), ("周报", "周报", ""), ("flat", "flat", ".dsh/skills/flat.md")]
    {
        let (copy, path) = (format!(".dsh/S-M-C/skills/{slug}"), format!(".dsh/skills/{slug}"));
        home.skill(&copy, name, "Stored");
        link(&home, &path, &copy);
        let origin = if origin.is_empty() { Default::default() } else { home.path(origin) };
        rows.0.push(json!({ "slug": slug, "name": name, "origin": origin, "adoptedAt": "2026-01-01T00:00:00.000Z" }));
        rows.1.push(json!({ "slug": slug, "linkPath": home.path(&path), "targetPath": home.path(&copy), "x": 1 }));
    }
    let write = |name: &str, value: Value| home.write(&format!(".dsh/S-M-C/{name}"), format!("{value:#}"));
    write("skills/index.json", json!({ "version": 1, "entries": rows.0, "migratedAt": "2026-01-01T00:00:00.000Z" }));
    write("skills-links.json", json!({ "version": 1, "links": rows.1, "unknown": true }));
    write("contexts.json", json!({ "version": 1, "default": { "selected": ["tide-2", "周报"] }, "sessions": {} }));
    write("mcp.json", json!({ "servers": [] }));
    home
}

fn restart_with_store(home: &mut Home, store: Option<&str>) {
    command_with_store(home, store);
    home.app = App::open_in_dsh(home.env.clone());
}

fn command_with_store(home: &mut Home, store: Option<&str>) {
    let store = store.map(|store| home.path(store).display().to_string());
    home.env.vars.insert("DSH_STORE_ROOT".to_owned(), store.unwrap_or_default());
    home.restart();
}

fn problems(home: &Home) -> Value {
    home.call("/skills", json!({}))["problems"].clone()
}

#[test]
fn the_predecessors_store_opens_untouched_and_can_be_given_back() {
    let home = predecessors_home();
    let before = files(&home);
    assert_eq!(home.call("/skills/store", json!({}))["store"]["linked"], 3);
    assert_eq!(files(&home), before);
    assert_eq!(on(&home, "/skills/unlink", "周报")["plan"]["items"][0]["action"], "unlink");
    on(&home, "/skills/link", "周报");
    assert!(home.read(".dsh/S-M-C/skills-links.json").contains("\"unknown\": true"));
    home.call("/skills/rollback", json!({}));
    for file in [".agents/skills/tide/SKILL.md", ".dsh/skills/周报/SKILL.md", ".dsh/skills/flat.md"] {
        assert_eq!(dunce::canonicalize(home.path(file)).unwrap(), home.path(file));
    }
    assert_eq!(injected(&home, "s").as_array().unwrap().len(), 2);
    assert_eq!(problems(&home), json!([]));
}

#[test]
fn older_locations_are_imported_once_and_stay() {
    let mut home = Home::new();
    home.skill(".dsh/skills-store/tide", "tide", "Tides");
    link(&home, ".dsh/skills/tide", ".dsh/skills-store/tide");
    home.write(".dsh/mcp.json", r#"{"servers": []}"#);
    home.write(".dsh/cli.json", r#"{"entries": ["old"]}"#);
    home.write(".dsh/S-M-C/cli.json", r#"{"entries": []}"#);
    home.write(".dsh/mcp-archive.json", "{broken");
    home.write(".dsh/settings.yaml", "other: !!js 1 + 1\r\ndsh-s-m-c-center:\r\n  announceToAgent: false\r\n");
    assert_eq!(states(&home), ["tide stored on"]);
    assert!(links::points_to(&home.path(".dsh/skills/tide"), &home.path(".dsh/S-M-C/skills/tide")));
    assert!(home.path(".dsh/skills-store/tide/SKILL.md").exists());
    assert_eq!(home.read(".dsh/S-M-C/mcp.json"), home.read(".dsh/mcp.json"));
    assert_eq!(home.read(".dsh/S-M-C/cli.json"), r#"{"entries": []}"#);
    assert_eq!(home.call("/settings", json!({}))["settings"]["announceToAgent"], false);
    assert_eq!(column(&problems(&home), "path"), [home.path(".dsh/mcp-archive.json").to_str().unwrap()]);

    fs_err::remove_file(home.path(".dsh/S-M-C/mcp.json")).unwrap();
    home.restart();
    home.app.start();
    assert!(!home.path(".dsh/S-M-C/mcp.json").exists());
}

#[test]
fn the_store_follows_its_variable_there_and_back() {
    for separate in [false, true] {
        SEPARATE_DEVICES.set(separate);
        let mut home = predecessors_home();
        on(&home, "/skills/delete", "flat");
        let (listed, selection) = (states(&home), injected(&home, "s"));
        for place in ["disk/a", "disk/b", "disk/a", ".dsh/S-M-C"] {
            let still_running = home.app.clone();
            restart_with_store(&mut home, Some(place));
            assert_eq!(
                (states(&home), injected(&home, "s"), problems(&home)),
                (listed.clone(), selection.clone(), json!([]))
            );
            let store = home.path(place);
            assert!(!store.is_symlink() && store.join("mcp.json").is_file());
            assert!(links::points_to(&home.path(".dsh/skills/tide-2"), &store.join("skills/tide-2")));
            assert_eq!(dunce::canonicalize(&still_running.layout.store).unwrap(), store);
            assert_eq!(home.call("/skills/links", json!({}))["sound"], 2);
        }
        home.call("/trash/restore", json!({ "id": home.call("/trash", json!({}))["items"][0]["id"] }));
        assert!(home.path(".dsh/skills/flat/SKILL.md").exists());
    }
}

#[test]
fn changes_can_be_undone_after_a_move_which_leaves_the_users_own_files() {
    let mut home = predecessors_home();
    home.skill(".dsh/skills/native", "native", "Adopted");
    let before = states(&home);
    for (operation, slug) in [("/skills/migrate", "native"), ("/skills/unlink", "tide-2"), ("/skills/delete", "flat")] {
        on(&home, operation, slug);
    }
    let own = ["a/history/2024/diary.md", "a/cache/search.bin"];
    own.iter().for_each(|file| home.write(file, "mine"));
    for place in ["a", "b"] {
        restart_with_store(&mut home, Some(place));
        home.app.start();
    }
    assert_eq!(own.map(|file| home.read(file)), ["mine"; 2]);
    for _ in 0..3 {
        home.call("/history/undo", json!({}));
    }
    assert_eq!((states(&home), problems(&home)), (before, json!([])));
    assert_eq!(home.call("/skills/links", json!({}))["sound"], 3);
    assert_eq!(home.ask("/history/undo", json!({}))["code"], "nothing-to-undo");
}

#[test]
fn a_choice_made_after_another_process_died_is_not_reverted_with_its_change() {
    for write in 0.. {
        let home = predecessors_home();
        home.call("/sets/save", json!({ "name": "none", "slugs": [] }));
        let dying = App::open(home.env.clone());
        let apply = || crate::api::call(&dying, "/sets/apply", r#"{"name": "none", "sessionId": "s"}"#);
        let (_, reached) = faults::with(write, Fault::Crash, apply);
        home.call("/contexts/toggle", json!({ "sessionId": "s", "slug": "tide-2", "selected": false }));
        home.app.recover().unwrap();
        assert!(!injected(&home, "s").as_array().unwrap().contains(&json!("tide-2")), "at {write}");
        if !reached {
            break;
        }
    }
}

#[test]
fn only_the_plugin_moves_the_store_and_only_when_told() {
    let mut home = predecessors_home();
    home.write(".dsh/cli.json", r#"{"entries": []}"#);
    restart_with_store(&mut home, Some("disk/a"));
    on(&home, "/skills/unlink", "flat");
    let (before, listed) = (files(&home), states(&home));
    for without_the_variable in [command_with_store, restart_with_store] {
        without_the_variable(&mut home, None);
        assert_eq!((&states(&home), &home.app.layout.store), (&listed, &home.path("disk/a")));
    }
    command_with_store(&mut home, Some("scratch"));
    home.call("/eject", json!({ "dryRun": true }));
    home.env.vars.insert(crate::store::layout::BRIDGED_VARIABLE.to_owned(), "1".to_owned());
    restart_with_store(&mut home, Some("scratch"));
    home.app.start();
    assert_eq!(files(&home), before);
    command_with_store(&mut home, None);
    home.call("/history/undo", json!({}));
    assert!(home.path(".dsh/skills/flat").exists());
}

#[test]
fn a_cache_does_not_hold_the_old_place_and_a_deleted_store_is_named() {
    let mut home = predecessors_home();
    for (old, new) in [(".dsh/S-M-C", "a"), ("a", "b")] {
        home.write(&format!("{old}/.smc-cache/any/file"), "");
        home.write(&format!("{new}/.smc-cache/search.bin"), "");
        restart_with_store(&mut home, Some(new));
        home.app.start();
        assert!(links::points_to(&home.path(old), &home.path(new)));
    }
    fs_err::remove_dir_all(home.path("b")).unwrap();
    let set = json!({ "name": "none", "slugs": [] });
    command_with_store(&mut home, Some("a"));
    assert_eq!(home.ask("/sets/save", set.clone())["code"], "store-gone");
    for place in [None, Some(".dsh/S-M-C")] {
        restart_with_store(&mut home, place);
        assert!(column(&problems(&home), "code").contains(&"store-gone"));
    }
    home.call("/sets/save", set);
    assert!(!home.path(".dsh/S-M-C").is_symlink());
}

#[test]
fn reading_does_not_begin_a_store_where_one_has_gone() {
    let mut home = predecessors_home();
    (0..60).for_each(|n| home.skill(&format!(".dsh/skills/s{n}"), &format!("s{n}"), "Enough to be cached"));
    restart_with_store(&mut home, Some("disk/a"));
    home.app.start();
    fs_err::rename(home.path("disk"), home.path("away")).unwrap();
    for start in [command_with_store, restart_with_store] {
        start(&mut home, None);
        home.call("/search", json!({ "query": "cached" }));
        assert!(column(&problems(&home), "code").contains(&"store-gone") && !home.path("disk").exists());
    }
}

#[test]
fn a_start_sweeps_old_temporary_files_and_no_link() {
    let mut home = predecessors_home();
    link(&home, ".dsh/S-M-C/.smc-link", "work");
    let names = [".smc-link", ".smc-old", ".smc-new"].map(|name| format!(".dsh/S-M-C/{name}"));
    names[1..].iter().for_each(|name| home.write(name, ""));
    let mut backdate =
        crate::sys::testing::node("for (const path of process.argv.slice(1)) fs.lutimesSync(path, 1, 1)");
    assert!(backdate.args(&names[..2]).current_dir(&home.env.home).status().unwrap().success());
    restart_with_store(&mut home, None);
    home.app.start();
    assert_eq!(names.map(|name| links::occupied(&home.path(&name))), [true, false, true]);
}

#[test]
fn a_move_of_the_store_that_crashes_is_finished_by_the_next_start() {
    for write in 0.. {
        let mut home = predecessors_home();
        restart_with_store(&mut home, Some("disk/a"));
        let ((), reached) = faults::with(write, Fault::Crash, || home.app.start());
        restart_with_store(&mut home, Some("disk/a"));
        assert_eq!(home.call("/skills/store", json!({}))["store"]["linked"], 3, "at {write}");
        assert_eq!((injected(&home, "s").as_array().unwrap().len(), problems(&home)), (2, json!([])), "at {write}");
        assert_eq!(home.call("/skills/links", json!({}))["items"], json!([]), "at {write}");
        if !reached {
            break;
        }
    }
}

#[test]
fn a_store_that_was_moved_by_hand_gets_its_links_back() {
    let mut home = predecessors_home();
    fs_err::rename(home.path(".dsh/S-M-C"), home.path("moved")).unwrap();
    links::remove(&home.path(".dsh/skills/flat")).unwrap();
    restart_with_store(&mut home, Some("moved"));
    assert_eq!(home.call("/skills/store", json!({}))["store"]["linked"], 3);
    assert_eq!(problems(&home), json!([]));
}

#[test]
fn a_store_that_is_already_there_is_adopted_and_the_old_one_is_left() {
    let mut home = predecessors_home();
    home.skill("other/skills/flat", "flat", "The other store's");
    let row = json!({ "slug": "flat", "linkPath": "/far/.dsh/skills/flat", "targetPath": "/far/S-M-C/skills/flat" });
    home.write("other/skills-links.json", json!({ "links": [row] }).to_string());
    restart_with_store(&mut home, Some("other"));
    assert_eq!(column(&problems(&home), "code"), ["store-left"]);
    assert!(home.read(".dsh/skills/flat/SKILL.md").contains("The other store's"));
    assert!(home.path(".dsh/skills/tide-2/SKILL.md").exists());
    restart_with_store(&mut home, Some(".dsh/S-M-C"));
    assert_eq!(home.call("/skills/store", json!({}))["store"]["linked"], 3);
}

#[test]
fn after_an_eject_the_store_can_go() {
    let mut home = furnished();
    home.skill(".agents/skills/quiet", "quiet", "Off, and other agents use it");
    home.call("/skills/remigrate", json!({}));
    register(&home, ".claude/skills/review");
    home.skill(".dsh/skills/native", "native", "Off by a record");
    home.skill(".dsh/S-M-C/skills/made", "made", "Made in the store");
    home.write(".dsh/S-M-C/skills/broken/SKILL.md", "");
    on(&home, "/skills/link", "made");
    home.call("/skills/unlink", json!({ "slugs": ["tide", "quiet", "native"] }));

    let (before, preview) = (files(&home), home.call("/eject", json!({ "dryRun": true })));
    let row = |item: &Value| json!([item["slug"], item["action"], item["warnings"][0]["code"]]);
    let expected = json!([
        ["broken", "set-aside", null],
        ["flat", "give-back", null],
        ["made", "give-back", null],
        ["quiet", "set-aside", "stock-shows"],
        ["shared", "give-back", null],
        ["tide", "set-aside", null],
        ["weekly-report", "give-back", "stock-refuses"],
        ["native", "keep", "stock-shows"],
    ]);
    assert_eq!(preview["plan"]["items"].as_array().unwrap().iter().map(row).collect::<Value>(), expected);
    assert_eq!(files(&home), before);

    home.call("/eject", json!({}));
    home.restart();
    assert_eq!(home.call("/skills/store", json!({}))["store"]["count"], 0);
    fs_err::remove_dir_all(home.path(".dsh/S-M-C")).unwrap();
    for kept in ["skills/flat.md", "skills/made", "skills/Weekly", "skills-off/tide/run.sh", "skills-off/broken"] {
        assert_eq!(dunce::canonicalize(home.path(".dsh").join(kept)).unwrap(), home.path(".dsh").join(kept));
    }
    for reachable in [".agents/skills/shared/notes", ".agents/skills/quiet/SKILL.md", ".dsh/skills/review/SKILL.md"] {
        assert!(home.path(reachable).exists(), "{reachable}");
    }
}
