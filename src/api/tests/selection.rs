use serde_json::{Value, json};

use super::tool;
use crate::testing::{Home, column};

fn home_with(names: &[&str]) -> Home {
    let home = Home::new();
    names.iter().for_each(|name| home.skill(&format!(".dsh/skills/{name}"), name, &format!("About {name}")));
    home
}

fn selected(home: &Home, id: &str) -> Value {
    home.call("/contexts/get", json!({ "sessionId": id, "cwd": home.env.cwd }))["selection"]["selected"].clone()
}

fn toggle(home: &Home, id: &str, slug: &str, selected: bool) {
    home.call("/contexts/toggle", json!({ "sessionId": id, "slug": slug, "selected": selected, "cwd": home.env.cwd }));
}

#[test]
fn a_conversation_is_the_default_plus_on_minus_off() {
    let home = home_with(&["a", "b", "c"]);
    assert_eq!(selected(&home, "s1"), json!(["a", "b", "c"]));
    toggle(&home, "_default", "a", false);
    toggle(&home, "s1", "b", false);
    toggle(&home, "s1", "b", false);
    home.call("/contexts/toggle", json!({ "sessionId": "s1", "slug": "a" }));
    home.skill(".dsh/skills/d", "d", "Installed later");
    assert_eq!((selected(&home, "s1"), selected(&home, "s2")), (json!(["a", "c", "d"]), json!(["b", "c", "d"])));
    assert_eq!(home.call("/contexts", json!({}))["selections"][1]["count"], 3);
    home.call("/contexts/reset", json!({ "sessionId": "s1" }));
    assert_eq!(selected(&home, "s1"), json!(["b", "c", "d"]));
}

#[test]
fn a_listed_default_keeps_the_workspaces_skills_and_can_be_emptied() {
    let home = home_with(&["a", "b"]);
    home.skill("work/.dsh/skills/own", "own", "The project's");
    home.write(".dsh/S-M-C/contexts.json", r#"{"version": 1, "default": {"selected": ["a"]}, "sessions": {}}"#);
    assert_eq!(selected(&home, "s1"), json!(["a", "own"]));
    toggle(&home, "_default", "a", false);
    toggle(&home, "_default", "own", false);
    assert_eq!(selected(&home, "s1"), json!([]));
}

#[test]
fn turning_off_a_projects_skill_leaves_the_users_namesake() {
    let home = home_with(&["review"]);
    home.skill("work/.dsh/skills/review", "review", "The project's");
    toggle(&home, "_default", "review", false);
    assert_eq!(tool(&home, "skill", json!({ "name": "review" }))["code"], "not-enabled");
    assert_eq!(home.call("/contexts/get", json!({ "sessionId": "s2" }))["selection"]["selected"], json!(["review"]));
}

#[test]
fn each_project_has_its_own_switch_for_a_name() {
    let home = Home::new();
    home.skill("work/.dsh/skills/deploy", "deploy", "Ours");
    home.skill("other/.dsh/skills/deploy", "deploy", "Theirs");
    toggle(&home, "_default", "deploy", false);
    let theirs = home.call("/contexts/get", json!({ "sessionId": "s2", "cwd": home.path("other") }));
    assert_eq!((selected(&home, "s1"), &theirs["selection"]["selected"]), (json!([]), &json!(["deploy"])));
}

#[test]
fn a_default_that_came_with_a_clone_is_not_folded_in() {
    let home = home_with(&["a"]);
    home.write("work/.dsh/S-M-C/contexts/_default.json", r#"{"selected": ["theirs"], "updatedAt": "2026"}"#);
    home.call("host.workspaces", json!({ "paths": [home.path("work")] }));
    assert_eq!(selected(&home, "s1"), json!(["a"]));
}

#[test]
fn a_child_inherits_while_the_file_is_broken() {
    let home = home_with(&["a", "b"]);
    toggle(&home, "s1", "a", false);
    home.write(".dsh/S-M-C/contexts.json", "{oops");
    let opening = json!({ "sessionId": "child", "parent": "s1", "createdAt": home.app.now(), "resumed": false });
    let (log, logged) = std::sync::mpsc::channel();
    home.app.events.listen(move |event| drop(log.send(json!(event))));
    home.call("conversation.open", opening);
    assert!(logged.try_iter().any(|event| event["text"].as_str().is_some_and(|text| text.contains("contexts.json:1"))));
    assert_eq!(selected(&home, "child"), json!(["b"]));
}

#[test]
fn the_gate_says_how_to_pass_it() {
    let home = home_with(&["a"]);
    home.skill(".dsh/S-M-C/skills/shelved", "shelved", "Unlinked");
    home.write(".dsh/skills/manual.md", "---\nname: manual\ndescription: x\ndisable-model-invocation: true\n---\n");
    toggle(&home, "_default", "a", false);
    let refusal = tool(&home, "skill", json!({ "name": "a" }))["error"].to_string();
    assert!(refusal.contains("not enabled in this conversation") && refusal.contains("skill_select"));
    assert_eq!(tool(&home, "skill_select", json!({ "slug": "a", "selected": true }))["applied"], true);
    assert_eq!(tool(&home, "skill", json!({ "name": "a" }))["content"], "How to: About a");
    assert_eq!(home.call("/contexts/get", json!({ "sessionId": "s1" }))["selection"]["byModel"], json!(["a"]));

    for (slug, code) in [("shelved", "unlinked"), ("manual", "manual-only")] {
        assert_eq!(tool(&home, "skill", json!({ "name": slug }))["code"], code);
        assert_eq!(tool(&home, "skill_select", json!({ "slug": slug, "selected": true }))["code"], code);
    }
    assert_eq!(column(&tool(&home, "skill_query", json!({}))["skills"], "slug"), ["a", "shelved"]);
    assert!(!tool(&home, "skill", json!({ "name": "smc-skill-index" })).to_string().contains("manual"));
}

#[test]
fn a_child_starts_from_its_parent_and_then_goes_its_own_way() {
    let home = home_with(&["a", "b"]);
    let open = |id: &str, created_at: &str| {
        home.call(
            "conversation.open",
            json!({ "sessionId": id, "parent": "s1", "createdAt": created_at, "resumed": false }),
        );
    };
    toggle(&home, "s1", "a", false);
    open("child", &home.app.now());
    open("elder", "2020-01-01T00:00:00.000Z");
    toggle(&home, "s1", "b", false);
    assert_eq!((selected(&home, "child"), selected(&home, "elder")), (json!(["b"]), json!(["a", "b"])));
    home.call("/contexts/reset", json!({ "sessionId": "child" }));
    open("child", &home.app.now());
    assert_eq!(selected(&home, "child"), json!(["a", "b"]));
}

#[test]
fn selections_under_the_old_slugs_resolve() {
    let home = home_with(&["other"]);
    home.skill(".dsh/skills/one", "周报 v2", "Weekly");
    home.skill(".dsh/skills/two", "data_cleaning", "Cleans");
    home.write(".dsh/S-M-C/contexts.json", r#"{"default": {"selected": ["周报-v2", "data_cleaning"]}}"#);
    assert_eq!(selected(&home, "s1"), json!(["data-cleaning", crate::skills::slug::from_name("周报 v2")]));
    toggle(&home, "_default", "data-cleaning", false);
    assert!(!home.read(".dsh/S-M-C/contexts.json").contains("cleaning"));
}

#[test]
fn per_workspace_files_are_folded_in_once_and_the_newest_wins() {
    let home = home_with(&["a", "b", "c"]);
    let old = |path: &str, file: Value| home.write(path, file.to_string());
    old("work/.dsh/S-M-C/contexts/_default.json", json!({ "selected": ["a"], "updatedAt": "2026-02" }));
    old("other/.dsh/S-M-C/contexts/_default.json", json!({ "selected": ["c"], "updatedAt": "2026-01" }));
    old("work/.dsh/S-M-C/contexts/s1.json", json!({ "sessionId": "s1", "selected": ["b"], "updatedAt": "2026-02" }));
    old("work/.dsh/S-M-C/contexts/s2.json", json!({ "selected": [], "overrides": { "on": ["c"] } }));
    let fold = || home.call("host.workspaces", json!({ "paths": [home.path("work"), home.path("other")] }));
    fold();
    assert_eq!(["_default", "s1", "s2"].map(|id| selected(&home, id)), [json!(["a"]), json!(["b"]), json!(["a", "c"])]);
    home.call("/contexts/reset", json!({ "sessionId": "s1" }));
    fold();
    assert_eq!(selected(&home, "s1"), json!(["a"]));
    assert!(home.path("work/.dsh/S-M-C/contexts/s1.json").exists());
}
