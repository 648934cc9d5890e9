use std::sync::Arc;

use super::*;

#[test]
fn announced_clis_exist_carry_their_help_and_keep_their_list() {
    let home = home_with(&[]);
    tide(&home, "my tools/tide", "1.2.3");
    tide(&home, "tools/gh", "2.0.0");
    assert_eq!(
        (&row(&home, "gh")["source"], home.app.announced_clis(None, Library::snapshot).len()),
        (&json!("system"), 0)
    );

    let entry = json!({ "name": " tide ", "command": "\"~/my tools/tide\"", "purpose": "Tide\ntables" });
    home.call("/cli/save", json!({ "entry": entry }));
    home.call("/cli/save", json!({ "entry": { "name": "absent" } }));
    home.call("/cli/enabled", json!({ "name": "gh", "enabled": true }));
    let announced = home.app.announced_clis(None, Library::snapshot);
    let commands: Vec<&str> = announced.iter().map(|cli| &*cli.command).collect();
    assert_eq!(commands, ["gh", home.path("my tools/tide").to_str().unwrap()]);
    assert_eq!(announced[1].purpose, "Tide tables");
    assert!(announced[1].help.contains("Next ebb"));
    assert!(Arc::ptr_eq(&announced, &home.app.announced_clis(Some(&home.env.cwd), Library::snapshot)));

    home.call("/cli/enabled", json!({ "name": "gh", "enabled": false }));
    fs_err::remove_file(program_file(&home.path("my tools/tide"))).unwrap();
    assert!(home.app.announced_clis(None, Library::snapshot).is_empty());
}

#[test]
fn the_older_file_opens_whole_and_keeps_what_is_not_ours() {
    let home = home_with(&[]);
    let hint = json!({ "name": "hint", "command": "x", "enabled": false, "virtual": true });
    let entries = json!([hint, { "name": "a", "command": "sh", "enabled": "1", "colour": "red" }, { "name": "b" }]);
    home.write(".dsh/S-M-C/cli.json", json!({ "entries": entries, "note": 1 }).to_string());
    assert_eq!([&row(&home, "a")["enabled"], &row(&home, "b")["enabled"]], [true, false]);
    assert_eq!(row(&home, "hint"), Value::Null);

    assert_eq!(home.ask("/cli/save", json!({ "entry": { "name": "b" }, "previousName": "a" }))["code"], "cli-exists");
    assert_eq!(home.ask("/cli/save", json!({ "entry": { "name": "b" }, "create": true }))["code"], "cli-exists");
    home.call("/cli/save", json!({ "entry": { "name": "c", "enabled": false }, "previousName": "a" }));
    assert_eq!(home.call("/cli/delete", json!({ "name": "b" }))["entry"]["command"], "b");
    let renamed = json!({ "name": "c", "command": "sh", "enabled": false, "colour": "red" });
    let saved: Value = serde_json::from_str(&home.read(".dsh/S-M-C/cli.json")).unwrap();
    assert_eq!(saved, json!({ "entries": [hint, renamed], "note": 1 }));
}

#[test]
fn bad_entries_and_a_broken_file_are_refused() {
    let home = home_with(&[]);
    let save =
        |name: &str, command: &str| home.ask("/cli/save", json!({ "entry": { "name": name, "command": command } }));
    for name in ["", "my tool", "../x"] {
        assert_eq!(save(name, "sh")["code"], "bad-cli-name", "{name}");
    }
    for command in ["npx tide", "./tide", "tide; rm x", "/bin/sh -c ls", "/usr"] {
        assert_eq!(save("tide", command)["code"], "bad-cli-command", "{command}");
    }
    home.write(".dsh/S-M-C/cli.json", "{\n\"entries\": [oops]}");
    assert_eq!(save("tide", "tide")["problem"]["line"], 2);
    assert_eq!(home.call("/cli", json!({}))["problems"][0]["code"], "broken-record");
    assert_eq!(home.read(".dsh/S-M-C/cli.json"), "{\n\"entries\": [oops]}");
}
