use serde_json::{Value, json};

use crate::testing::{Home, column};

fn library() -> Home {
    let home = Home::new();
    for (slug, description) in [
        ("harbour", "Predict tides for a port"),
        ("red-tide", "Algae warnings"),
        ("tide", "Tables"),
        ("tide-pool", "Rock life"),
        ("bread", "Bake a loaf"),
    ] {
        home.skill(&format!(".dsh/skills/{slug}"), slug, description);
    }
    home.skill("work/.dsh/skills/deploy", "deploy", "Ship it");
    home
}

#[test]
fn a_filter_gives_the_skills_that_pass_it_best_first() {
    let home = library();
    home.call("/skills/unlink", json!({ "slug": "bread" }));
    home.call("/skills/pin", json!({ "slug": "tide", "pinned": true }));
    home.call("/contexts/toggle", json!({ "sessionId": "talk", "slug": "harbour", "selected": false }));
    home.write(".dsh/skills/nameless/SKILL.md", "---\ndescription: Odd\n---\n");
    for (filter, slugs) in [
        (json!({ "query": " Tide " }), &["tide", "tide-pool", "red-tide", "harbour"][..]),
        (json!({ "query": "de-po" }), &["tide-pool"]),
        (json!({ "query": "baking" }), &["bread"]),
        (json!({ "query": "zzzz" }), &[]),
        (json!({ "query": "tide", "state": "pinned" }), &["tide"]),
        (json!({ "state": "unlinked" }), &["bread"]),
        (json!({ "state": "changed", "sessionId": "talk" }), &["harbour"]),
        (json!({ "place": "workspace", "cwd": home.env.cwd }), &["deploy"]),
        (json!({ "troubled": true }), &["nameless"]),
    ] {
        assert_eq!(home.call("/page/slugs", filter.clone())["slugs"], json!(slugs), "{filter}");
    }
}

#[test]
fn a_window_past_the_end_moves_back() {
    let home = library();
    let window = |offset: usize, limit: usize| home.call("/page/skills", json!({ "offset": offset, "limit": limit }));
    assert_eq!(column(&window(1, 2)["items"], "slug"), ["harbour", "red-tide"]);
    let last = window(usize::MAX, 2);
    assert_eq!((&last["offset"], &last["total"]), (&json!(3), &json!(5)));
    assert_eq!(column(&window(3, usize::MAX)["items"], "slug").len(), 5);
}

#[test]
fn the_detail_says_how_the_model_meets_a_skill() {
    let home = library();
    let after = |operation: &str, input: Value| {
        home.call(operation, input);
        home.call("/page/skill", json!({ "slug": "tide" }))["sight"].clone()
    };
    assert_eq!(after("/settings/save", json!({ "settings": { "catalogBudget": 0 } })), "searchable");
    assert_eq!(after("/skills/pin", json!({ "slug": "tide", "pinned": true })), "listed");
    assert_eq!(after("/contexts/toggle", json!({ "sessionId": "_default", "slug": "tide" })), "off");
    assert_eq!(after("/skills/unlink", json!({ "slug": "tide" })), "unlinked");
}
