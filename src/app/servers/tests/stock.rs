use serde_json::{Value, json};

use super::ACTIVE;
use crate::formats::edit::yaml;
use crate::mcp::{fallback, native};
use crate::testing::{Home, column};

const PATCH: &str = ".dsh/profiles/web/cordis.patch.yml";
const FALLBACK: &str = ".dsh/profiles/web/dsh-smc.fallback.json";
const TEMPLATE: &str = "# Your patch layer\n[]\n";

fn with_profile(patch: &str) -> Home {
    let home = Home::new();
    home.write(".dsh/profiles/web/package.json", r#"{"dsh": {"profile": {"bundles": ["dsh-smc"]}}}"#);
    home.write(".dsh/profiles/acp/package.json", r#"{"dsh": {"profile": {"bundles": []}}}"#);
    home.write(PATCH, patch);
    home
}

fn entry(name: &str, more: &str) -> String {
    let config = format!("{{transport: stdio, serverName: {name}, command: x{more}}}");
    format!("  - id: {name}\n    name: '{}'\n    config: {config}\n", native::CLIENT)
}

#[test]
fn the_fallback_follows_each_change_and_leaves_no_trace() {
    let home = with_profile(TEMPLATE);
    let listed = || column(&home.json(FALLBACK), "id").join(" ").replace("dsh-smc-fallback-", "");
    home.save_server(json!({ "name": "a", "command": "a", "env": { "K": "hunter2" } }));
    let patch = home.read(PATCH);
    home.save_server(json!({ "name": "b", "command": "b" }));
    assert_eq!(listed(), "a b");
    home.call("/mcp/tool", json!({ "name": "a", "tool": "rm", "enabled": false }));
    assert_eq!(listed(), "b");
    home.write(ACTIVE, home.read(ACTIVE).replace("\"b\"", "\"c\""));
    home.app.follow_fallback();
    assert_eq!(listed(), "c");
    assert!(home.read(PATCH) == patch && !patch.contains("hunter2"));
    home.call("/mcp/delete", json!({ "name": "a" }));
    home.call("/mcp/enabled", json!({ "name": "c", "enabled": false }));
    assert_eq!((home.read(PATCH), home.path(FALLBACK).exists()), (TEMPLATE.to_owned(), false));
    home.undo_last();
    assert_eq!(listed(), "c");
    assert_eq!(fs_err::read_dir(home.path(".dsh/profiles/acp")).unwrap().count(), 1);
}

#[test]
fn a_broken_patch_file_is_named_and_never_written() {
    let broken = "- id: a\n  b: c: d\n";
    let home = with_profile(broken);
    home.save_server(json!({ "name": "a", "command": "a" }));
    assert_eq!(home.app.problems()[0].line, Some(2));
    for route in ["/mcp/takeover", "/eject"] {
        assert_eq!(home.ask(route, json!({}))["problem"]["line"], 2);
    }
    assert_eq!((home.read(PATCH), home.active_servers()), (broken.to_owned(), vec!["a".to_owned()]));
}

#[test]
fn a_takeover_keeps_every_other_byte_and_can_be_undone() {
    let staying = [
        entry("code", ", cwd: !!js process.cwd()"),
        entry("option", "") + "    inject: [tools]\n",
        entry("patched", ""),
        entry("taken", ""),
        "  - {id: other,   name: other} # é\n".to_owned(),
    ];
    let (first, second) =
        (entry("first", ", env: {K: !!js process.env.K}"), entry("second", "") + "    disabled: true\n");
    let [top, middle, end] = ["# mine\n- insert:\n", "  # about second\n", "\n- id: patched\n  disabled: true\n"];
    let before = format!("{top}{first}{}- insert:\n{middle}{second}{end}", staying.concat());
    for ending in ["\n", "\r\n"] {
        let home = with_profile(&before.replace('\n', ending));
        home.write(ACTIVE, json!({ "servers": [{ "name": "taken", "command": "y", "enabled": false }] }).to_string());
        let plan = &home.call("/mcp/takeover", json!({}))["plan"];
        assert_eq!(column(&plan["items"], "slug"), ["first", "second"]);
        assert_eq!(column(&plan["refused"], "slug"), ["code", "option", "patched", "taken"]);
        let after = format!("{top}{}{middle}{end}", staying.concat());
        assert_eq!(fallback::patched(&home.read(PATCH), false).unwrap(), after.replace('\n', ending));
        assert_eq!(home.active_servers(), ["first"]);
        assert_eq!(home.app.native_server_names(), ["code", "option", "patched", "taken"]);
        assert_eq!(home.server("first").definition.env["K"], "${env:K}");
        home.undo_last();
        assert_eq!((home.read(PATCH), home.path(FALLBACK).exists()), (before.replace('\n', ending), false));
    }
}

#[test]
fn servers_that_need_a_later_dsh_stay_with_it_and_keep_their_names() {
    let manager = "- id: mcp-manager\n  config: {servers: {listed: {command: x}, off: {command: x, enabled: false}}}\n";
    let row = "  - {id: row, name: '@deepseek-ai/dsh-mcp-manager/server', config: {serverName: row}}\n";
    let clients = [entry("signed", ", oauth: {}"), entry("filled", ", expandTemplates: true")].concat();
    let home = with_profile(&format!("{manager}- insert:\n{row}{clients}"));
    assert_eq!(home.app.native_server_names(), ["signed", "filled", "listed", "row"]);
    let plan = &home.call("/mcp/takeover", json!({}))["plan"];
    assert_eq!(column(&plan["refused"], "slug"), ["listed", "row", "signed", "filled"]);

    for name in ["listed", "off"] {
        home.save_server(json!({ "name": name, "command": "ours" }));
    }
    home.call("/eject", json!({}));
    let handed_back = &yaml::parse(&home.read(PATCH)).unwrap()[2]["insert"];
    assert_eq!(column(handed_back, "id"), ["mcp-listed", "mcp-off"]);
    assert_eq!([&handed_back[0]["disabled"], &handed_back[1]["disabled"]], [&json!(true), &Value::Null]);
}

#[test]
fn taking_the_only_entry_leaves_a_list() {
    let config = json!({ "serverName": "a", "transport": "stdio", "command": "é" });
    let as_json = json!([{ "insert": [{ "name": native::CLIENT, "config": config }] }]);
    let unindented = format!("- insert:\n  - name: '{}'\n    config: {config}", native::CLIENT);
    for text in
        [as_json.to_string(), format!("{as_json:#}"), unindented, format!("---\n- insert: # ours\n{}", entry("a", ""))]
    {
        let home = with_profile(&text);
        home.call("/mcp/takeover", json!({}));
        home.call("/mcp/delete", json!({ "name": "a" }));
        assert_eq!(serde_yaml::from_str::<Value>(&home.read(PATCH)).unwrap(), json!([]), "{text}");
    }
}

#[test]
fn only_sums_of_text_and_variables_are_read_from_code() {
    let cases = [
        ("`Bearer ${process.env.T}!`", Some("Bearer ${env:T}!")),
        ("'a' + process.env['B'] + (process.env.C || \"c\")", Some("a${env:B}${env:C:-c}")),
        ("process.env.A ?? ''", Some("${env:A:-}")),
        ("'a' + process.env.B || 'c'", None),
        ("process.env.A || 'a' + 'b'", None),
        ("process.env.A.trim()", None),
        ("'${env:A}'", None),
    ];
    for (code, text) in cases {
        let config = json!({ "serverName": "a", "command": "a", "cwd": { yaml::EXPRESSION: code } });
        let definition = native::definition_of(&json!({ "config": config })).ok();
        assert_eq!(definition.map(|definition| definition.cwd).as_deref(), text, "{code}");
    }
}

#[test]
fn ejecting_hands_every_server_back_and_a_takeover_finds_them_again() {
    let home = with_profile(TEMPLATE);
    home.save_server(json!({ "name": "a", "command": "a", "args": ["x${env:A}", "${input:pin}"], "inputs": { "pin": "7" }, "pinned": true }));
    home.save_server(json!({ "name": "limited", "command": "b", "disabledTools": ["rm"] }));
    home.save_server(json!({ "name": "local", "command": "c", "args": ["${workspaceFolder}"] }));
    home.save_server(json!({ "name": "off", "command": "d", "enabled": false }));
    let (before, a) = (home.read(PATCH), home.server("a"));
    home.call("/eject", json!({}));
    home.undo_last();
    assert_eq!((home.read(PATCH), home.active_servers().len()), (before, 3));

    home.call("/eject", json!({}));
    let patches = yaml::parse(&home.read(PATCH)).unwrap();
    let disabled: Vec<&Value> =
        patches[0]["insert"].as_array().unwrap().iter().map(|entry| &entry["disabled"]).collect();
    assert_eq!(json!(disabled), json!([{ yaml::EXPRESSION: "process.env.A === undefined" }, true, true, true]));
    assert!(home.active_servers().is_empty() && !home.path(FALLBACK).exists());
    assert_eq!(crate::sys::modes::of(&fs_err::metadata(home.path(PATCH)).unwrap()), 0o600);
    assert_eq!(home.call("/eject", json!({}))["change"], Value::Null);

    assert_eq!(home.call("/mcp/takeover", json!({}))["plan"]["refused"], json!([]));
    assert_eq!((home.server("a"), home.active_servers().len()), (a, 1));
    assert_eq!(fallback::patched(&home.read(PATCH), false).unwrap(), TEMPLATE);
}

#[test]
fn once_the_plugin_is_gone_ejecting_hands_servers_to_each_profile_with_the_web_ui() {
    let home = Home::new();
    let profiles = [("desktop", "web-app"), ("work", "web-app"), ("acp", "acp-app")];
    for (name, app) in profiles {
        let manifest = json!({ "dsh": { "profile": { "bundles": [format!("@deepseek-ai/dsh-{app}")] } } });
        home.write(&format!(".dsh/profiles/{name}/package.json"), manifest.to_string());
        home.write(&format!(".dsh/profiles/{name}/cordis.patch.yml"), TEMPLATE);
    }
    home.save_server(json!({ "name": "tides", "command": "a" }));
    home.call("/eject", json!({}));
    let has_server = |(name, _)| home.read(&format!(".dsh/profiles/{name}/cordis.patch.yml")).contains("tides");
    assert_eq!(profiles.map(has_server), [true, true, false]);
}

#[test]
fn only_the_store_that_made_the_fallback_clears_it() {
    let mut home = with_profile(TEMPLATE);
    home.save_server(json!({ "name": "a", "command": "a" }));
    let first = home.app.clone();
    home.env.vars.insert("DSH_STORE_ROOT".to_owned(), "~/other".to_owned());
    home.restart();
    home.app.keep_fallback();
    assert!(home.path(FALLBACK).exists());
    fs_err::remove_file(home.path(ACTIVE)).unwrap();
    first.follow_fallback();
    assert_eq!(home.read(PATCH), TEMPLATE);
}

#[test]
fn a_patch_that_an_editor_is_saving_is_left_alone() {
    let home = with_profile("");
    home.save_server(json!({ "name": "a", "command": "a" }));
    home.app.follow_fallback();
    assert_eq!(home.read(PATCH), "");
    home.write(PATCH, TEMPLATE);
    home.app.follow_fallback();
    assert!(home.read(PATCH).contains("dsh-smc-fallback"));
}

#[test]
fn many_entries_go_at_once_in_any_layout_but_one_whose_anchor_is_used() {
    let [a, b, c] = ["a", "b", "c"].map(|name| entry(name, ""));
    let row = |name| json!({ "name": native::CLIENT, "config": { "serverName": name, "command": "x" } });
    let anchored = format!("- insert:\n{}- id: other\n  config: *shared\n", entry("held", ", env: &shared {}"));
    let cases = [
        (format!("- insert:\n{a}{b}# kept\n- insert:\n{c}"), "[]\n# kept\n".to_owned()),
        (
            json!([{ "insert": [row("a"), { "id": 1 }, row("b")] }, { "insert": [row("c")] }]).to_string(),
            r#"[{"insert":[{"id":1}]}]"#.to_owned(),
        ),
        (format!("- insert:\n{a}{b}{c}{anchored}"), anchored.clone()),
    ];
    for (before, after) in cases {
        let home = with_profile(&before);
        home.call("/mcp/takeover", json!({}));
        assert_eq!(home.active_servers(), ["a", "b", "c"]);
        assert_eq!(fallback::patched(&home.read(PATCH), false).unwrap(), after);
    }
}
