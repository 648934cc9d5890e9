use serde_json::json;

use super::{skills, tool};
use crate::testing::{Home, column};

#[test]
fn every_root_and_shape_is_found() {
    let home = Home::new();
    home.skill("work/.dsh/skills/a", "a", "A");
    home.skill("work/.agents/skills/b", "b", "B");
    home.skill(".dsh/skills/ops/db/backup", "backup", "Backs up");
    home.skill(".dsh/skills/ops/db/backup/examples/inner", "inner", "Part of backup");
    home.skill(".dsh/skills/.system/hidden", "hidden", "DSH's own");
    home.write(".dsh/skills/ops/DESCRIPTION.md", "# Ops\n\nRunning things.\n\nMore.");
    home.write(".dsh/skills/README.md", "My skills");
    home.write(".agents/skills/flat.md", "---\nname: flat\ndescription: Flat\n---\n");
    home.skill(".dsh/S-M-C/skills/tide-2", "tide", "Stored");
    let list = skills(&home);
    let rows = &list["items"];
    assert_eq!(column(rows, "slug"), ["a", "b", "backup", "flat", "ops", "tide-2"]);
    assert_eq!(
        column(rows, "source"),
        ["project-dsh", "project-agents", "user-dsh", "user-agents", "user-dsh", "store"]
    );
    assert_eq!(column(rows, "kind"), ["bundle", "bundle", "bundle", "file", "container", "bundle"]);
    assert_eq!((&rows[4]["description"], &rows[4]["notes"]), (&json!("Running things."), &json!([])));
    assert_eq!((&rows[5]["linked"], &list["problems"]), (&json!(false), &json!([])));
    assert_eq!(home.call("/skills", json!({}))["items"].as_array().unwrap().len(), 4);
}

#[test]
fn a_file_saved_on_windows_reads_like_the_clean_one() {
    let home = Home::new();
    let text = "\u{feff}---\r\nname: tide\r\ndescription: Marées\r\n---\r\nHigh\r\nwater\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        home.write(".dsh/skills/mes marées/SKILL.md", bytes);
        let skill = &home.call("/skills/read", json!({ "slug": "tide" }))["skill"];
        assert_eq!(
            [&skill["description"], &skill["content"], &skill["notes"]],
            [&json!("Marées"), &json!("High\nwater"), &json!([])]
        );
    }
    home.write(".dsh/skills/mes marées/SKILL.md", b"---\nname: tide\ndescription: Mar\xe9es\n---\n");
    let problem = &skills(&home)["problems"][0];
    assert_eq!((&problem["code"], &problem["line"]), (&json!("not-utf8"), &json!(3)));
}

#[test]
fn namesakes_are_both_addressable_and_a_repair_takes_no_name() {
    let home = Home::new();
    home.skill(".dsh/skills/a", "Review", "Repaired");
    home.skill(".agents/skills/review", "review", "The user's");
    home.skill(".agents/skills/index", "smc-skill-index", "Not ours");
    let rows = &skills(&home)["items"];
    assert_eq!(column(rows, "description"), ["The user's", "Repaired", "Not ours"]);
    assert_eq!(column(&rows[1]["notes"], "code"), ["repaired-name", "shadowed"]);
    assert_ne!(rows[2]["slug"], "smc-skill-index");

    home.skill("work/.dsh/skills/review", "review", "The project's");
    for row in skills(&home)["items"].as_array().unwrap() {
        let loaded = tool(&home, "skill", json!({ "name": row["slug"] }));
        assert_eq!(loaded["content"], format!("How to: {}", row["description"].as_str().unwrap()));
    }
    assert_eq!(tool(&home, "skill", json!({ "name": "review" }))["content"], "How to: The project's");
}

#[test]
fn a_stored_skill_without_its_link_leaves_the_name_to_the_one_in_its_place() {
    let home = Home::new();
    home.skill(".dsh/S-M-C/skills/tide", "tide", "Old");
    home.skill(".agents/skills/tide", "tide", "New");
    assert_eq!(tool(&home, "skill", json!({ "name": "tide" }))["content"], "How to: New");
    assert_eq!(column(&skills(&home)["items"], "group"), ["native", "stored"]);
}

#[test]
fn the_caches_change_no_answer_and_miss_no_edit() {
    let mut home = Home::new();
    (0..60).for_each(|n| home.skill(&format!(".dsh/skills/s{n}"), &format!("s{n}"), "Plain"));
    let found = |home: &Home| (skills(home), home.call("/search", json!({ "query": "harpsichord" }))["items"].clone());
    let first = found(&home);
    home.restart();
    assert_eq!(found(&home), first);
    home.skill(".dsh/skills/s7", "s7", "Tunes a harpsichord");
    for damaged in [None, Some("manifests.bin"), Some("search.bin")] {
        if let Some(file) = damaged.map(|name| format!(".dsh/S-M-C/.smc-cache/{name}")) {
            home.write(&file, &fs_err::read(home.path(&file)).unwrap()[..100]);
        }
        home.restart();
        assert_eq!(column(&found(&home).1, "description"), ["Tunes a harpsichord"]);
    }
}

#[test]
fn a_copy_of_the_same_skill_is_offered_once() {
    let home = Home::new();
    home.skill(".dsh/skills/tide", "tide", "Tides");
    home.skill(".agents/skills/tide", "tide", "Tides");
    assert_eq!(column(&tool(&home, "skill_query", json!({}))["skills"], "slug"), ["tide"]);
    assert_eq!(column(&skills(&home)["items"][1]["notes"], "code"), ["duplicate"]);
}

#[test]
fn one_project_cannot_load_anothers_skill() {
    let home = Home::new();
    home.skill("other/.dsh/skills/deploy", "deploy", "Theirs");
    assert_eq!(column(&home.call("/skills", json!({ "cwd": home.path("other") }))["items"], "slug"), ["deploy"]);
    assert_eq!(tool(&home, "skill", json!({ "name": "deploy" }))["code"], "unknown-skill");
}

#[test]
fn the_home_folder_is_no_project() {
    let home = Home::new();
    home.skill(".dsh/skills/tide", "tide", "Tides");
    assert_eq!(column(&home.call("/skills", json!({ "cwd": "~" }))["items"], "level"), ["user"]);
}

#[test]
fn only_a_known_skill_can_be_read() {
    let home = Home::new();
    home.skill(".dsh/skills/tide", "tide", "Tides");
    home.write(".dsh/skills/tide/secret.txt", "secret");
    let read = |path: &str| home.ask("/skills/read", json!({ "path": home.path(path) }));
    assert_eq!(read(".dsh/skills/tide/SKILL.md")["skill"]["content"], "How to: Tides");
    assert_eq!(read(".dsh/skills/tide/secret.txt")["code"], "unknown-skill");
}

#[test]
fn names_in_any_script_load_and_are_searchable() {
    let home = Home::new();
    home.skill(".dsh/skills/one", "周报助手", "合并多个表格");
    home.skill(".dsh/skills/two", "Weekly Report", "Sums up the week");
    let first = |query: &str| tool(&home, "skill_query", json!({ "query": query }))["skills"][0].clone();
    assert_eq!(first("帮我合并表格")["name"], "周报助手");
    assert_eq!(first("Weekly Report")["slug"], "weekly-report");
    assert_eq!(tool(&home, "skill", json!({ "name": first("周报助手")["slug"] }))["content"], "How to: 合并多个表格");
}

#[test]
fn links_are_followed_once_and_cannot_leak_a_private_file() {
    let home = Home::new();
    home.skill("elsewhere/tide", "tide", "Tides");
    home.write(".ssh/key", "private words");
    fs_err::create_dir_all(home.path(".dsh/skills/leak")).unwrap();
    for (target, link) in
        [("elsewhere/tide", "tide"), ("gone", "dangling"), (".dsh/skills", "loop"), (".ssh/key", "leak/SKILL.md")]
    {
        crate::sys::links::create(&home.path(".dsh/skills").join(link), &home.path(target)).unwrap();
    }
    let list = skills(&home);
    assert_eq!(column(&list["items"], "slug"), ["tide"]);
    assert_eq!(column(&list["problems"], "code")[..2], ["dangling-link", "not-a-skill"]);
    assert!(!list.to_string().contains("private words"));
}

#[test]
fn each_small_limit_lets_its_own_value_through_and_no_more() {
    use crate::limits::*;

    type Try = fn(&Home, usize) -> bool;
    fn lists(home: &Home, folder: &str, yaml: &str) -> bool {
        home.write(&format!(".dsh/skills/{folder}/SKILL.md"), format!("---\n{yaml}\n---\nText"));
        home.app.snapshot(None).skills.len() == 1
    }
    let tries: [(usize, Try); 8] = [
        (SKILL_DEPTH, |home, n| lists(home, &vec!["a"; n].join("/"), "")),
        (FRONTMATTER_BYTES, |home, n| lists(home, "a", &"#".repeat(n - 1))),
        (YAML_DEPTH, |home, n| lists(home, "a", &format!("a: {}{}", "[".repeat(n), "]".repeat(n)))),
        (REQUIRED_NAME_CHARS, |home, n| {
            lists(home, "a", &format!("requires: {{bins: {}}}", "a".repeat(n)))
                && home.app.snapshot(None).skills[0].manifest().requires.bins.len() == 1
        }),
        (SLUG_BYTES, |home, n| {
            home.ask("/skills/create", json!({ "name": "a".repeat(n), "description": "A" }))["ok"] == true
        }),
        (SET_NAME_CHARS, |home, n| home.ask("/sets/save", json!({ "name": "é".repeat(n) }))["ok"] == true),
        (SESSION_ID_BYTES, |home, n| home.ask("/contexts/reset", json!({ "sessionId": "a".repeat(n) }))["ok"] == true),
        (REQUEST_BYTES, |home, n| crate::api::call(&home.app, "/skills/refresh", &" ".repeat(n)).status == 200),
    ];
    for (limit, goes_through) in tries {
        assert_eq!([limit, limit + 1].map(|size| goes_through(&Home::new(), size)), [true, false], "{limit}");
    }
}
