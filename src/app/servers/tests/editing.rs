use std::sync::Arc;

use serde_json::json;

use super::{ACTIVE, ARCHIVE};
use crate::mcp::secrets::MASK;
use crate::testing::Home;

#[test]
fn every_change_can_be_undone_and_unknown_fields_survive() {
    let home = Home::new();
    let row = json!({ "name": "a", "transport": "stdio", "command": "a", "env": { "K": "v" }, "mine": [1] });
    let before = json!({ "note": "kept", "servers": [row, { "name": "b", "command": "b", "enabled": false }] });
    home.write(ACTIVE, format!("{before:#}\n"));
    let changes = [
        ("/mcp/pin", json!({ "name": "a", "pinned": true })),
        ("/mcp/tool", json!({ "name": "a", "tool": "rm", "enabled": false })),
        ("/mcp/enabled", json!({ "name": "a", "enabled": false })),
        ("/mcp/save", json!({ "previousName": "a", "server": { "name": "c", "command": "c", "env": { "K": MASK } } })),
        ("/mcp/restore-all", json!({})),
        ("/mcp/delete", json!({ "name": "b" })),
    ];
    changes.iter().for_each(|(route, input)| _ = home.call(route, input.clone()));
    let edited = json!({
        "name": "c", "transport": "stdio", "command": "c", "env": { "K": "v" },
        "pinned": true, "disabledTools": ["rm"], "mine": [1],
    });
    assert_eq!(home.json(ACTIVE), json!({ "note": "kept", "servers": [edited] }));
    changes.iter().for_each(|_| home.undo_last());
    assert_eq!(home.json(ACTIVE), before);
    assert!(!home.path(ARCHIVE).exists());
}

#[test]
fn a_name_that_is_taken_is_refused() {
    let home = Home::new();
    home.save_server(json!({ "name": "a", "command": "a" }));
    home.save_server(json!({ "name": "b", "url": "https://b.example/mcp", "enabled": false }));
    let server = json!({ "name": "b", "command": "x" });
    for input in [json!({ "server": server, "previousName": "a" }), json!({ "server": server, "create": true })] {
        assert_eq!(home.ask("/mcp/save", input)["code"], "server-exists");
    }
    assert_eq!(home.json(ARCHIVE)["servers"][0]["transport"], "streamable-http");
}

#[test]
fn a_broken_file_keeps_serving_and_is_never_written() {
    let home = Home::new();
    home.save_server(json!({ "name": "a", "command": "a" }));
    let listed = home.app.servers(None);
    home.write(ACTIVE, "{\n\"servers\": [\noops");
    assert!(Arc::ptr_eq(&listed, &home.app.servers(None)));
    let answer = home.ask("/mcp/save", json!({ "server": { "name": "b", "command": "b" } }));
    assert_eq!((&answer["code"], &answer["problem"]["line"]), (&json!("broken-record"), &json!(3)));
    assert_eq!(home.read(ACTIVE), "{\n\"servers\": [\noops");
}

#[test]
fn a_bad_row_is_named_and_harms_no_other() {
    let home = Home::new();
    let rows =
        json!([{ "name": "a", "command": "a", "env": "hunter2" }, { "name": "b", "command": "b", "args": [80] }, 7]);
    home.write(ACTIVE, json!({ "servers": rows }).to_string());
    assert_eq!(home.active_servers(), ["b"]);
    let problems: Vec<String> = home.app.server_problems(None).into_iter().map(|problem| problem.message).collect();
    let expected = [
        "server 1 (\"a\") is left out: env: expected a map",
        "server 3 (\"\") is left out: a server must be an object",
    ];
    assert_eq!(problems, expected);
    home.call("/mcp/delete", json!({ "name": "a" }));
    assert_eq!(home.json(ACTIVE)["servers"], json!([rows[1], 7]));
}

#[test]
fn only_the_connection_decides_the_identity() {
    let home = Home::new();
    home.save_server(json!({ "name": "a", "command": "a" }));
    let identity = home.server("a").identity();
    home.save_server(
        json!({ "name": "a", "command": "a", "pinned": true, "description": "d", "disabledTools": ["x"] }),
    );
    assert_eq!(home.server("a").identity(), identity);
    home.save_server(json!({ "name": "a", "command": "a", "toolCallTimeoutMs": 5 }));
    assert_ne!(home.server("a").identity(), identity);
}

#[test]
fn references_resolve_at_launch_and_a_missing_one_is_named() {
    let mut home = Home::new();
    let args = ["${workspaceFolder}/x", "${env:KEY}", "${env:NONE:-plain}", "${input:pin}", "${SHELLS_OWN}"];
    let shown = home.save_server(json!({ "name": "a", "command": "a", "args": args }))["server"].clone();
    assert_eq!((&shown["args"], &shown["inputs"]), (&json!(args), &json!({ "pin": "" })));
    let work = home.path("work");
    let launch = |home: &Home, project| home.app.launch(&home.server("a").definition, project);
    assert_eq!(launch(&home, None).err().unwrap().code, "missing-workspace");
    assert!(launch(&home, Some(&work)).err().unwrap().message.contains("variable KEY"));
    home.env.vars.insert("KEY".to_owned(), "${input:pin}!".to_owned());
    home.restart();
    assert!(launch(&home, Some(&work)).err().unwrap().message.contains("${input:pin}"));
    home.save_server(json!({ "name": "a", "command": "a", "args": args, "inputs": { "pin": "4711" } }));
    let launched = launch(&home, Some(&work)).unwrap();
    let args = [&format!("{}/x", work.display()), "${input:pin}!", "plain", "4711", "${SHELLS_OWN}"];
    let config = json!({ "serverName": "a", "transport": "stdio", "command": "a", "args": args, "cwd": work });
    assert_eq!(json!(launched.config), config);
    assert_eq!(launched.secrets, ["%24%7Binput%3Apin%7D%21", "${input:pin}!", "4711"]);
}

#[test]
fn a_whole_command_line_is_split_and_a_path_is_not() {
    let home = Home::new();
    let line = &home.save_server(json!({ "name": "a", "command": "npx -y 'my demo'" }))["server"];
    assert_eq!((&line["command"], &line["args"]), (&json!("npx"), &json!(["-y", "my demo"])));
    assert_eq!(home.save_server(json!({ "name": "a", "command": "/opt/my app" }))["server"]["command"], "/opt/my app");
}

#[test]
fn conversations_keep_their_choices_through_a_rename() {
    const CONTEXTS: &str = ".dsh/S-M-C/contexts.json";
    let home = Home::new();
    home.save_server(json!({ "name": "a", "command": "a" }));
    home.save_server(json!({ "name": "a__bar", "command": "b" }));
    let before = json!({ "a": true, "mcp__a__rm": false, "a__bar": false, "mcp__a__bar__x": true });
    home.write(CONTEXTS, json!({ "sessions": { "s": { "on": [], "off": [], "mcp": before } } }).to_string());
    home.call("/mcp/save", json!({ "previousName": "a", "server": { "name": "c", "command": "a" } }));
    let after = json!({ "c": true, "mcp__c__rm": false, "a__bar": false, "mcp__a__bar__x": true });
    assert_eq!(home.json(CONTEXTS)["sessions"]["s"]["mcp"], after);
    home.undo_last();
    assert_eq!(home.json(CONTEXTS)["sessions"]["s"]["mcp"], before);
}
