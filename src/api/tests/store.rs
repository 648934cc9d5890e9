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
    let expected = json!({ "enabled": true, "announceToAgent": true, "catalogBudget": 2000, "suggest": false });
    assert_eq!(saved["settings"], expected);
    assert!(home.read(".dsh/S-M-C/settings.json").contains("dark"));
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
    assert!(answer.body.contains("settings.catalogBudget: expected u32"), "{}", answer.body);
}

#[test]
fn a_panic_becomes_an_error() {
    let error = crate::error::catch_panic::<()>(|| panic!("out of {}", "range")).unwrap_err();
    assert_eq!((error.code, &*error.message), ("panic", "dsh-smc has a bug: out of range"));
}
