use serde_json::{Value, json};

use crate::api;
use crate::app::App;
use crate::testing::Home;

const CONTEXTS: &str = ".dsh/S-M-C/contexts.json";

#[test]
fn a_broken_file_is_reported_left_alone_and_its_last_good_state_serves() {
    let mut home = Home::new();
    home.skill(".dsh/skills/a", "a", "A");
    let toggle = json!({ "sessionId": "s1", "slug": "a" });
    home.call("/contexts/toggle", toggle.clone());
    let broken = "{\n  \"default\": oops\n}";
    home.write(CONTEXTS, broken);
    for _ in ["while running", "after a restart"] {
        let problem = &home.ask("/contexts/toggle", toggle.clone())["problem"];
        assert_eq!((&problem["path"], &problem["line"]), (&json!(home.path(CONTEXTS)), &json!(2)));
        assert_eq!(home.call("/settings", json!({}))["problems"][0], *problem);
        assert_eq!(home.call("/contexts/get", toggle.clone())["selection"]["selected"], json!([]));
        assert_eq!(home.read(CONTEXTS), broken);
        home.restart();
    }
}

#[test]
fn unknown_fields_survive_a_write() {
    let home = Home::new();
    home.skill(".dsh/skills/a", "a", "A");
    home.write(CONTEXTS, "\u{feff}{\"x\": 1, \"default\": {\"y\": 2},\r\n \"sessions\": {\"s1\": {\"z\": 3}}}");
    home.write(".dsh/S-M-C/settings.json", r#"{"enabled": "no", "theme": "dark"}"#);
    home.call("/contexts/toggle", json!({ "sessionId": "s1", "slug": "a" }));
    let saved = home.call("/settings/save", json!({ "settings": { "suggest": false } }));
    let file: Value = serde_json::from_str(&home.read(CONTEXTS)).unwrap();
    assert_eq!([&file["x"], &file["default"]["y"], &file["sessions"]["s1"]["z"]], [1, 2, 3]);
    let expected = json!({ "enabled": true, "announceToAgent": true, "catalogBudget": 4000, "suggest": false });
    assert_eq!(saved["settings"], expected);
    assert!(home.read(".dsh/S-M-C/settings.json").contains("dark"));
}

#[test]
fn comments_and_trailing_commas_are_read_and_the_comments_outlive_every_kind_of_write() {
    let home = Home::new();
    home.skill(".dsh/skills/a", "a", "A");
    home.skill(".dsh/skills/b", "b", "B");
    let marks = ".dsh/S-M-C/skills-marks.json";
    home.write(marks, "\u{feff}// Mine\r\n{\r\n\t\"off\": [\r\n\t\t\"a\", // too noisy\r\n\t],\r\n}\r\n");
    assert_eq!(home.call("/skills", json!({}))["items"][0]["linked"], false);
    home.call("/skills/pin", json!({ "slug": "b", "pinned": true }));
    home.call("/skills/unlink", json!({ "slug": "b" }));
    home.call("/history/undo", json!({}));
    home.call("/skills/pin", json!({ "slug": "a", "pinned": true }));
    assert!(
        home.read(marks).starts_with("// Mine\r\n{\r\n\t\"off\": [\r\n\t\t\"a\", // too noisy\r\n"),
        "{}",
        home.read(marks)
    );
    let saved = App::open(home.env.clone()).library.marks.strict().unwrap();
    assert_eq!(json!([saved.off, saved.pinned]), json!([["a"], ["a", "b"]]));
}

#[test]
fn an_empty_file_holds_nothing_unless_it_used_to_hold_something() {
    let home = Home::new();
    home.skill(".dsh/skills/a", "a", "A");
    for name in
        ["contexts", "settings", "skills-marks", "skills-links", "skills-registry", "skills/index", "mcp", "cli"]
    {
        home.write(&format!(".dsh/S-M-C/{name}.json"), "\n");
    }
    home.call("/skills/migrate", json!({ "slug": "a" }));
    let toggle = json!({ "sessionId": "s1", "slug": "a" });
    home.call("/contexts/toggle", toggle.clone());
    assert_eq!(home.call("/settings", json!({}))["problems"], json!([]));

    for emptied in ["", "// My choices\n"] {
        home.write(CONTEXTS, emptied);
        assert!(home.ask("/contexts/toggle", toggle.clone())["error"].as_str().unwrap().contains(".last-good"));
        assert_eq!(home.call("/contexts/get", toggle.clone())["selection"]["selected"], json!([]));
    }
}

#[test]
fn a_linked_file_whose_folder_is_away_keeps_its_state_and_its_link() {
    let home = Home::new();
    home.write("dotfiles/settings.json", r#"{"catalogBudget": 7}"#);
    home.write(CONTEXTS, "{}");
    crate::sys::links::create(&home.path(".dsh/S-M-C/settings.json"), &home.path("dotfiles/settings.json")).unwrap();
    let save = json!({ "settings": { "suggest": false } });
    assert_eq!(home.app.settings.get().catalog_budget, 7);
    fs_err::rename(home.path("dotfiles"), home.path("away")).unwrap();
    assert_eq!(
        (&home.ask("/settings/save", save.clone())["ok"], home.app.settings.get().catalog_budget),
        (&json!(false), 7)
    );
    fs_err::rename(home.path("away"), home.path("dotfiles")).unwrap();
    home.call("/settings/save", save);
    assert!(home.read("dotfiles/settings.json").contains("suggest"));
}

#[test]
fn writers_that_share_a_store_lose_nothing() {
    let home = Home::new();
    home.skill(".dsh/skills/a", "a", "A");
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let app = App::open(home.env.clone());
            scope.spawn(move || {
                for n in 0..10 {
                    let toggle = json!({ "sessionId": format!("{writer}-{n}"), "slug": "a" });
                    assert_eq!(api::call(&app, "/contexts/toggle", &toggle.to_string()).status, 200);
                }
            });
        }
    });
    assert_eq!(home.app.contexts.get().sessions.len(), 40);
}

#[test]
fn a_bad_request_names_its_field() {
    let home = Home::new();
    let answer = api::call(&home.app, "/settings/save", r#"{"settings": {"catalogBudget": "lots"}}"#);
    assert_eq!(answer.status, 400);
    assert!(answer.body.contains("settings.catalogBudget: expected a whole number"), "{}", answer.body);
}

#[test]
fn a_panic_becomes_an_error() {
    let error = crate::error::catch_panic::<()>(|| panic!("out of {}", "range")).unwrap_err();
    assert_eq!((error.code, &*error.message), ("panic", "dsh-smc has a bug: out of range"));
}
