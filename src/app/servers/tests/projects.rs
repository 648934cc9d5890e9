use serde_json::json;

use crate::testing::Home;

const FILE: &str = "work/.dsh/mcp.json";

#[test]
fn only_the_content_that_was_trusted_is_active() {
    let home = Home::new();
    home.save_server(json!({ "name": "db", "command": "mine" }));
    home.write(FILE, r#"{"servers": {"db": {"command": "theirs"}, "web": {"url": "http://localhost:1/mcp"}}}"#);
    assert_eq!(home.active_servers(), ["db"]);
    let seen = [home.server("db").digest, home.server("web").digest];
    home.call("/mcp/trust", json!({ "cwd": ".", "digests": seen }));
    assert_eq!(home.active_servers(), ["db", "web"]);
    assert!(home.app.servers(Some(&home.path("work")))[2].shadowed);
    assert!(home.app.servers(None)[0].is_active());

    home.call("/mcp/pin", json!({ "cwd": ".", "name": "web", "pinned": true }));
    home.write(FILE, home.read(FILE).replace("theirs", "changed"));
    assert_eq!(home.active_servers(), ["web", "db"]);
    assert_eq!(home.ask("/mcp/trust", json!({ "cwd": ".", "digests": seen }))["code"], "content-changed");
    home.call("/mcp/pin", json!({ "cwd": ".", "name": "db", "pinned": true }));
    assert!(!home.server("db").trusted);
    assert_eq!(home.json(FILE)["servers"]["db"], json!({ "command": "changed", "pinned": true }));
}

#[test]
fn the_users_own_addition_is_trusted_and_its_inputs_stay_out_of_the_project() {
    let home = Home::new();
    home.write(FILE, r#"{"servers": [{"name": "theirs", "command": "x"}]}"#);
    let server = json!({ "name": "a", "command": "a", "args": ["${input:pin}"], "inputs": { "pin": "4711" } });
    home.call("/mcp/save", json!({ "cwd": ".", "level": "project", "server": server }));
    assert_eq!(home.active_servers(), ["a"]);
    assert_eq!(home.server("a").definition.inputs["pin"], "4711");
    assert!(!home.read(FILE).contains("4711"));
    assert_eq!(fs_err::read_dir(home.path("work/.dsh")).unwrap().count(), 1);
    home.call("/mcp/enabled", json!({ "cwd": ".", "name": "a", "enabled": false }));
    assert!(home.server("a").archived && home.server("a").trusted);
}

#[test]
fn the_home_folder_is_no_project() {
    let home = Home::new();
    home.write(".dsh/mcp.json", r#"{"servers": [{"name": "a", "command": "a"}]}"#);
    home.app.start();
    let servers = home.app.servers(Some(&home.env.home));
    assert_eq!(servers.iter().map(|server| server.project.clone()).collect::<Vec<_>>(), [None]);
}

#[test]
fn a_file_in_another_clients_style_is_read_and_its_comments_are_never_lost() {
    let home = Home::new();
    let plain = r#"{"mcpServers": {"a": {"command": "a"}, "off": {"command": "b", "disabled": true}}}"#;
    let commented = format!("// ours\n{plain}");
    home.write(FILE, &commented);
    home.call("/mcp/trust", json!({ "cwd": "." }));
    assert_eq!(home.active_servers(), ["a"]);
    home.call("/mcp/enabled", json!({ "cwd": ".", "name": "off", "enabled": true }));
    assert_eq!(home.read(FILE), commented.replace(r#", "disabled": true"#, ""));
    assert_eq!(home.active_servers(), ["a", "off"]);
}
