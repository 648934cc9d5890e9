//! Paths in another letter case, files that are held open, and reserved names.

use serde_json::json;

use super::*;
use crate::sys::testing::hold_open;
use crate::testing::column;

fn set(home: &mut Home, variable: &str, relative: &str) {
    home.env.vars.insert(variable.to_owned(), home.path(relative).display().to_string());
    home.app = crate::app::App::open_in_dsh(home.env.clone());
}

fn assert_our_links_are_ours(home: &Home, start: &Tree) {
    assert_eq!(states(home), ["flat native off", "shared stored on", "tide stored on", "weekly-report native on"]);
    assert_eq!(home.call("/skills/links", json!({}))["items"], json!([]));
    assert_eq!(home.call("/skills/repair", json!({})).get("change"), None);
    assert_eq!(column(&on(home, "/skills/verify", "tide")["links"], "state"), ["ok"]);
    assert_eq!(on(home, "/skills/unlink", "tide")["plan"]["items"][0]["action"], "unlink");
    on(home, "/skills/link", "tide");
    home.call("/skills/rollback", json!({}));
    assert_eq!((&users_files(home), home.app.problems()), (start, vec![]));
}

fn adopt_two(home: &Home) {
    home.call("/skills/migrate", json!({ "slugs": ["tide", "shared"] }));
    on(home, "/skills/unlink", "flat");
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "its file systems tell letter cases apart")]
fn our_links_stay_ours_when_a_variable_is_spelled_in_another_case() {
    for (variable, path) in [("DSH_HOME", ".DSH"), ("DSH_AGENTS_HOME", ".Agents"), ("DSH_STORE_ROOT", ".dsh/s-m-c")] {
        let mut home = furnished();
        let start = users_files(&home);
        adopt_two(&home);
        set(&mut home, variable, path);
        assert_our_links_are_ours(&home, &start);
    }
}

/// The records then hold the old spelling.
#[test]
#[cfg_attr(target_os = "linux", ignore = "its file systems tell letter cases apart")]
fn our_links_stay_ours_when_a_folder_above_them_changes_case() {
    let mut home = furnished();
    let start = users_files(&home);
    let rename = |home: &mut Home, from: &str, to: &str| {
        fs_err::rename(home.path(from), home.path("between")).unwrap();
        fs_err::rename(home.path("between"), home.path(to)).unwrap();
        set(home, "DSH_HOME", to);
    };
    rename(&mut home, ".dsh", ".DSH");
    adopt_two(&home);
    rename(&mut home, ".DSH", ".dsh");
    assert_our_links_are_ours(&home, &start);
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "its file systems tell letter cases apart")]
fn a_project_is_the_same_in_another_case() {
    let home = furnished();
    home.call("/skills/unlink", json!({ "path": home.path("Work/.dsh/skills/LOCAL"), "cwd": home.path("work") }));
    let listed = home.call("/skills", json!({ "cwd": home.path("WORK").display().to_string().to_lowercase() }));
    let local = listed["items"].as_array().unwrap().iter().find(|row| row["slug"] == "local").unwrap();
    assert_eq!(local["linked"], false);
}

#[test]
#[cfg_attr(unix, ignore = "only Windows keeps a file that is open from being moved")]
fn a_file_that_is_held_open_is_named_and_nothing_changes() {
    for (held, operation, slug) in
        [(".dsh/skills/flat.md", "/skills/delete", "flat"), (".dsh/S-M-C/skills-links.json", "/skills/migrate", "tide")]
    {
        let home = furnished();
        on(&home, "/skills/migrate", "shared");
        let (before, file) = (files(&home), hold_open(&home.path(held)));
        let answer = home.ask(operation, json!({ "slug": slug }));
        assert_eq!((&answer["code"], files(&home)), (&json!("in-use"), before), "{answer}");
        let said = format!("{} is open in another program", home.path(held).display());
        assert!(answer["error"].as_str().unwrap().contains(&said), "{answer}");
        drop(file);
        on(&home, operation, slug);
    }
}

#[test]
#[cfg_attr(unix, ignore = "only Windows reserves names")]
fn a_reserved_name_is_refused_with_what_to_rename() {
    let home = furnished();
    home.skill(".dsh/skills/console", "con", "Would be stored under a device's name");
    home.skill("source/a", "aux", "The same");
    // A verbatim path makes what Windows' own programs cannot.
    fs_err::create_dir(fs_err::canonicalize(home.path(".dsh/skills")).unwrap().join("notes.")).unwrap();
    assert_eq!(column(&home.call("/skills", json!({}))["problems"], "code"), ["bad-file-name"]);
    for (operation, input) in [
        ("/skills/migrate", json!({ "slug": "con" })),
        ("/skills/install", json!({ "source": "~/source" })),
        ("/skills/create", json!({ "name": "prn", "description": "The same" })),
    ] {
        let answer = home.ask(operation, input);
        assert_eq!(answer["code"], "bad-file-name", "{answer}");
        assert!(answer["error"].as_str().unwrap().contains("rename it"), "{answer}");
    }
    let plan = &home.call("/skills/remigrate", json!({}))["plan"];
    assert_eq!((column(&plan["refused"], "slug"), column(&plan["items"], "slug").len()), (vec!["con"], 4));
}
