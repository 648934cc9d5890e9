use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::ACTIVE;
use crate::mcp::clients::CLIENTS;
use crate::testing::{Home, column};

impl Home {
    pub(super) fn client_file(&self, id: &str, text: &str) {
        let client = CLIENTS.iter().find(|client| client.id == id).unwrap();
        self.write(client.user_files(&self.env, std::env::consts::OS).pop().unwrap().to_str().unwrap(), text);
    }

    fn row(&self, name: &str) -> Value {
        let mut row = self.server(name).definition.to_row();
        row.retain(|field, _| field != "name" && field != "transport");
        row.into()
    }
}

#[test]
fn each_clients_own_spelling_is_carried_over() {
    let cases = [
        (
            "codex",
            "[mcp_servers.a]\nurl = 'https://a.example/mcp'\nhttp_headers = { X-Key = 'k' }\nbearer_token_env_var = 'T'\ntool_timeout_sec = 1.5",
            json!({ "enabled": true, "url": "https://a.example/mcp", "headers": { "X-Key": "k", "Authorization": "Bearer ${env:T}" }, "toolCallTimeoutMs": 1500 }),
        ),
        (
            "codex",
            "[mcp_servers.a]\ncommand = 'a'\nenv_vars = ['K']\nenabled_tools = ['read']",
            json!({ "enabled": false, "command": "a", "env": { "K": "${env:K:-}" } }),
        ),
        (
            "vscode",
            "\u{feff}{ // mine\r\n\"servers\": {\"a\": {\"type\": \"http\", \"url\": \"https://a.example//${input:pin}\",},},}",
            json!({ "enabled": true, "url": "https://a.example//${input:pin}" }),
        ),
        (
            "zed",
            r#"{"context_servers": {"a": {"command": {"path": "a", "args": ["${X}"], "env": null}}}} /* end */"#,
            json!({ "enabled": true, "command": "a", "args": ["${X}"] }),
        ),
        (
            "gemini",
            r#"{"mcpServers": {"a": {"httpUrl": "https://a.example/mcp", "headers": {"K": "$KEY"}, "excludeTools": ["rm"], "timeout": 5}}, "mcp": {"excluded": ["a"]}}"#,
            json!({ "enabled": false, "url": "https://a.example/mcp", "headers": { "K": "${env:KEY}" }, "disabledTools": ["rm"], "toolCallTimeoutMs": 5 }),
        ),
        (
            "opencode",
            r#"{"mcp": {"a": {"type": "local", "command": ["npx", "demo"], "environment": {"K": "{env:K}"}, "enabled": false}}}"#,
            json!({ "enabled": false, "command": "npx", "args": ["demo"], "env": { "K": "${env:K}" } }),
        ),
        (
            "opencode",
            r#"{"mcp": {"timeout": {"startup": 5}, "servers": {"a": {"type": "remote", "url": "https://a.example/{env:K}", "disabled": true}}}}"#,
            json!({ "enabled": false, "url": "https://a.example/${env:K}" }),
        ),
        (
            "claude-code",
            r#"{"mcpServers": {"a": {"type": "http", "url": "${BASE:-https://a.example}/mcp"}}}"#,
            json!({ "enabled": true, "url": "${env:BASE:-https://a.example}/mcp" }),
        ),
        (
            "windsurf",
            r#"{"mcpServers": {"a": {"serverUrl": "https://a.example", "disabled": false}}}"#,
            json!({ "enabled": true, "url": "https://a.example" }),
        ),
        (
            "cursor",
            r#"{"mcpServers": {"a": {"command": "npx -y demo", "env": {"PORT": 80}}}}"#,
            json!({ "enabled": true, "command": "npx", "args": ["-y", "demo"], "env": { "PORT": "80" } }),
        ),
        (
            "claude-desktop",
            r#"{"mcpServers": {"a": {"command": "C:\\Program Files\\a.exe"}}}"#,
            json!({ "enabled": true, "command": "C:\\Program Files\\a.exe" }),
        ),
    ];
    for (client, text, row) in cases {
        let (home, pasted) = (Home::new(), Home::new());
        home.client_file(client, text);
        assert_eq!(column(&home.call("/mcp/sources", json!({}))["sources"], "client"), [client]);
        home.call("/mcp/import", json!({ "client": client }));
        assert_eq!(home.row("a"), row, "{client}");
        pasted.call("/mcp/import", json!({ "text": text }));
        assert!(client == "gemini" || pasted.row("a") == row, "{client}: {}", pasted.row("a"));
    }
}

#[test]
fn what_clients_keep_in_other_places_counts() {
    let home = Home::new();
    home.client_file("gemini", r#"{"mcpServers": {"Off": {"command": "a"}, "on": {"command": "b"}}}"#);
    home.write(".gemini/mcp-server-enablement.json", r#"{"off": {"enabled": false}}"#);
    home.client_file("opencode", r#"{"mcp": {"old": {"command": ["c"]}, "servers": {"new": {"command": ["d"]}}}}"#);
    home.call("/mcp/import", json!({}));
    assert_eq!(home.active_servers(), ["on", "new", "old"]);
    let on_windows = |id: &str| CLIENTS.iter().find(|client| client.id == id).unwrap().user_files(&home.env, "windows");
    assert!(on_windows("claude-desktop")[0].starts_with(home.path("AppData/Local/Packages")));
    assert_eq!(on_windows("windsurf")[0], home.path("AppData/Roaming/devin/mcp_config.json"));
}

#[test]
fn the_preview_accounts_for_every_field_and_writes_nothing() {
    let home = Home::new();
    let text = r#""My Server": {"command": "a", "environment": {}, "autoApprove": [], "odd": 1}, "old": {"url": "https://a.example/sse"}"#;
    let candidates = &home.call("/mcp/import", json!({ "text": text, "dryRun": true }))["candidates"];
    assert_eq!(column(&candidates[0]["fields"], "field"), ["command", "environment", "autoApprove", "odd", "name"]);
    assert_eq!(column(&candidates[0]["fields"], "fate"), ["kept", "converted", "dropped", "dropped", "converted"]);
    assert_eq!(candidates[0]["server"]["name"], "My-Server");
    assert_eq!(candidates[1]["problem"]["code"], "unsupported-transport");
    assert!(!home.path(ACTIVE).exists());
}

#[test]
fn one_server_in_two_clients_is_one_and_namesakes_are_both_kept() {
    let home = Home::new();
    home.client_file(
        "claude-desktop",
        r#"{"mcpServers": {"demo": {"command": "cmd", "args": ["/c", "npx", "demo"]}}}"#,
    );
    home.client_file(
        "cursor",
        r#"{"mcpServers": {"other": {"command": "npx", "args": ["demo"]}, "demo": {"command": "b"}}}"#,
    );
    home.client_file("zed", "{\n  oops");
    let answer = home.call("/mcp/import", json!({}));
    assert_eq!(column(&answer["candidates"], "state"), ["new", "same", "renamed"]);
    assert_eq!(answer["problems"][0]["line"], 2);
    assert_eq!(home.active_servers(), ["demo", "demo-2"]);
    assert_eq!(home.call("/mcp/import", json!({}))["change"], Value::Null);

    home.call("/mcp/tool", json!({ "name": "demo", "tool": "rm", "enabled": false }));
    home.call("/mcp/import", json!({ "text": r#"{"name": "demo", "command": "c"}"#, "replace": true }));
    assert_eq!(home.row("demo"), json!({ "enabled": true, "command": "c", "disabledTools": ["rm"] }));
    (0..3).for_each(|_| home.undo_last());
    assert!(home.active_servers().is_empty());
}

#[test]
fn the_consoles_file_is_read_in_either_shape() {
    let row = json!({ "transport": "stdio", "command": "a", "disabledTools": ["rm"], "mine": 1 });
    let mut named = row.clone();
    named["name"] = "a".into();
    for servers in [json!({ "a": row }), json!([named])] {
        let home = Home::new();
        home.write(".dsh/dsh-mcp.json", json!({ "version": 1, "servers": servers }).to_string());
        home.call("/mcp/import", json!({ "only": ["a"] }));
        assert_eq!(home.json(ACTIVE)["servers"], json!([named]));
    }
}

#[test]
fn what_came_with_a_workspace_waits_for_trust() {
    let home = Home::new();
    home.write("work/.mcp.json", r#"{"mcpServers": {"theirs": {"command": "a"}}}"#);
    let mine = json!({ "mcpServers": { "mine": { "command": "b", "env": { "K": "hunter2" } } } });
    home.client_file("claude-code", &json!({ "projects": { home.path("work").to_str().unwrap(): mine } }).to_string());
    home.call("/mcp/import", json!({ "cwd": "." }));
    assert_eq!(home.active_servers(), ["mine"]);
    assert!(home.app.servers(None).is_empty() && !home.read("work/.dsh/mcp.json").contains("hunter2"));
    home.call("/mcp/import", json!({ "cwd": ".", "level": "user", "only": ["theirs"] }));
    assert!(home.app.servers(None)[0].archived);
}

#[test]
fn an_entry_written_for_a_client_imports_from_it() {
    let env = BTreeMap::from([("K".to_owned(), "v".to_owned())]);
    for client in &CLIENTS {
        let home = Home::new();
        let entry = client.stdio_entry("node", &["a b".to_owned()], &env);
        let text = client.set_entry("", "a", Some(&entry)).unwrap();
        assert_eq!(client.read_entry(&text, "a").unwrap(), Some(entry));
        home.client_file(client.id, &text);
        home.call("/mcp/import", json!({}));
        assert_eq!(home.row("a"), json!({ "enabled": true, "command": "node", "args": ["a b"], "env": env }));
    }
}
