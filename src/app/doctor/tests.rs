//! Each finding's fix is run as the page would run it.

use serde_json::{Value, json};

use crate::sys::links;
use crate::testing::Home;

fn codes(answer: &Value) -> Vec<&str> {
    answer["findings"].as_array().unwrap().iter().map(|finding| finding["problem"]["code"].as_str().unwrap()).collect()
}

fn fix(home: &Home, finding: &Value) {
    home.call(finding["fix"]["operation"].as_str().unwrap(), finding["fix"]["input"].clone());
}

#[test]
fn each_fault_is_named_once_and_its_fix_mends_it() {
    let home = Home::new();
    assert_eq!(home.call("/doctor", json!({}))["findings"], json!([]));
    home.call("/skills/create", json!({ "name": "tide", "description": "Tides" }));
    home.skill("mine/gone", "gone", "Gone");
    home.call("/skills/register", json!({ "items": [{ "sourcePath": "~/mine/gone" }], "link": false }));
    home.call("/settings/save", json!({ "settings": { "enabled": false } }));
    fs_err::remove_dir_all(home.path("mine")).unwrap();
    links::remove(&home.path(".dsh/skills/tide")).unwrap();
    links::create(&home.path(".dsh/skills/stray"), &home.path("nowhere")).unwrap();

    let answer = home.call("/doctor", json!({}));
    assert_eq!(codes(&answer), ["missing", "missing-link", "dangling-link", "plugin-off"]);
    answer["findings"].as_array().unwrap().iter().for_each(|finding| fix(&home, finding));
    assert_eq!(home.call("/doctor", json!({}))["findings"], json!([]));
}

#[test]
fn following_the_fixes_brings_a_skill_before_the_model() {
    let home = Home::new();
    for number in 0..200 {
        home.skill(&format!(".dsh/skills/s{number}"), &format!("s{number}"), &"Many words here. ".repeat(20));
    }
    home.skill(".claude/skills/tide", "tide", "Tides");
    let step = |reach: &str, code: &str| {
        let answer = home.call("/doctor", json!({ "slug": "Tide", "sessionId": "talk" }));
        assert_eq!((answer["skill"]["reach"].as_str().unwrap(), codes(&answer)), (reach, vec![code]));
        fix(&home, &answer["findings"][0]);
    };
    step("absent", "other-agents");
    let set_budget = |tokens: usize| home.call("/settings/save", json!({ "settings": { "catalogBudget": tokens } }));
    set_budget(730);
    let named = home.call("/doctor", json!({ "slug": "s99" }));
    assert_eq!((&named["skill"]["reach"], codes(&named)), (&json!("listed"), vec!["over-budget"]));
    set_budget(0);
    step("searchable", "over-budget");
    home.call("/skills/unlink", json!({ "slug": "tide" }));
    step("blocked", "unlinked");
    for (session, code) in [("_default", "not-in-default"), ("talk", "deselected")] {
        home.call("/contexts/toggle", json!({ "sessionId": session, "slug": "tide", "selected": false }));
        step("blocked", code);
    }
    let answer = home.call("/doctor", json!({ "slug": "tide", "sessionId": "talk" }));
    assert_eq!((&answer["skill"]["reach"], codes(&answer)), (&json!("listed"), vec![]));
}

#[test]
fn a_skill_that_the_model_lacks_is_explained() {
    let home = Home::new();
    home.write(".dsh/skills/Empty One/SKILL.md", "");
    home.write(".dsh/skills/lower/Skill.txt", "Text");
    home.write(
        ".dsh/skills/secret/SKILL.md",
        "---\nname: secret\ndescription: S\ndisable-model-invocation: true\n---\n",
    );
    home.skill(".dsh/skills/binned", "binned", "Binned");
    home.call("/skills/delete", json!({ "slug": "binned" }));
    for (slug, code) in [
        ("empty-one", "empty-skill"),
        ("lower", "no-skill-file"),
        ("secret", "model-forbidden"),
        ("binned", "in-trash"),
        ("../../work", "unknown-skill"),
    ] {
        assert_eq!(codes(&home.call("/doctor", json!({ "slug": slug }))), [code], "{slug}");
    }
    assert!(home.call("/doctor", json!({ "slug": "sceret" })).to_string().contains("Did you mean secret?"));
}

#[test]
fn servers_clis_and_requirements_are_examined() {
    let home = Home::new();
    let requires = "requires:\n  bins: [no-such-tool]\n  mcp: [tracker]";
    home.write(".dsh/skills/tide/SKILL.md", format!("---\nname: tide\ndescription: Tides\n{requires}\n---\n"));
    home.write("work/.dsh/mcp.json", r#"{"mcpServers": {"local": {"command": "./server"}}}"#);
    for server in [
        json!({ "name": "tracker", "command": "./server", "enabled": false }),
        json!({ "name": "absent", "command": "no-such-server" }),
        json!({ "name": "keyed", "command": "./server", "env": { "KEY": "${env:UNSET}" } }),
    ] {
        home.call("/mcp/save", json!({ "server": server }));
    }
    home.call("/cli/save", json!({ "entry": { "name": "no-such-cli" } }));
    assert_eq!(codes(&home.call("/doctor", json!({ "slug": "tide" }))), ["bin-missing", "mcp-archived"]);

    let examine = || home.call("/doctor", json!({ "cwd": "~/work" }));
    let answer = examine();
    let by_hand = ["mcp-command-missing", "missing-variable", "mcp-untrusted"];
    assert_eq!(codes(&answer), [&by_hand[..], &["cli-missing", "bin-missing", "mcp-archived"]].concat());
    fix(&home, &answer["findings"][3]);
    fix(&home, &answer["findings"][5]);
    assert_eq!(codes(&examine()), [&by_hand[..], &["bin-missing"]].concat());
}
