use serde_json::{Value, json};

use super::{State, configs};
use crate::mcp::clients::Kind;
use crate::runtime::{self, Runtime};
use crate::sys::files;
use crate::testing::{Home, column};

fn setup(home: &Home, input: Value) -> Value {
    home.call("clients.setup", input)
}

#[test]
fn removing_leaves_each_file_as_it_was() {
    let home = Home::new();
    let json = [
        "",
        "{}",
        "{ }\n",
        "// only a comment",
        "{\n  \"HOLDER\": {\n  }\n}\n",
        "{\"a\":1,\"HOLDER\":{\"b\":{\"command\":\"é\"}}}",
        "\u{feff}{\r\n\t// mine\r\n\t\"a\": [1,],\r\n}",
        "{ // why\n    \"HOLDER\": { /* none yet */ },\n    \"x\": 1, \"X\": 2\n}\n",
    ];
    let toml = ["", "a = 1", "\u{feff}# mine\r\n[HOLDER]\r\n", "[HOLDER.b] # b\ncommand = 'é'\n\n\n[z]\n# end"];
    for config in configs(&home.env).filter(|c| matches!(c.client.kind, Kind::Codex | Kind::Zed | Kind::Opencode)) {
        let texts: &[&str] = if config.client.kind == Kind::Codex { &toml } else { &json };
        let texts = texts.iter().map(|text| Some(text.replace("HOLDER", config.client.holder)));
        for text in std::iter::once(None).chain(texts) {
            text.iter().for_each(|text| files::write_cache(&config.path, text.as_bytes()).unwrap());
            let only = [config.client.id];
            assert_eq!(setup(&home, json!({ "only": only, "force": true }))["changed"], 1, "{text:?}");
            assert_eq!(setup(&home, json!({ "only": only, "permission": "read-only" }))["changed"], 1, "{text:?}");
            assert_eq!(setup(&home, json!({ "only": only }))["changed"], 0, "{text:?}");
            assert_eq!(config.state(), Ok(State::SetUp));
            assert_eq!(setup(&home, json!({ "only": only, "remove": true }))["changed"], 1, "{text:?}");
            assert_eq!(std::fs::read_to_string(&config.path).ok(), text);
        }
    }
}

#[test]
fn an_entry_follows_the_runtime_that_ran_setup() {
    let mut home = Home::new();
    home.write(".cursor/mcp.json", "{}");
    let mut entry_for = |kind, executable: &str| {
        home.env.runtime = Runtime { kind, executable: executable.into() };
        home.restart();
        setup(&home, json!({}));
        let config: Value = serde_json::from_str(&home.read(".cursor/mcp.json")).unwrap();
        let entry = &config["mcpServers"]["dsh-smc"];
        json!([entry["command"], entry["env"]])
    };
    assert_eq!(entry_for(runtime::Kind::Electron, "/no/app"), json!(["/no/app", { "ELECTRON_RUN_AS_NODE": "1" }]));
    assert_eq!(entry_for(runtime::Kind::Node, "/no/node"), json!(["/no/node", {}]));
}

#[test]
fn tells_which_clients_are_set_up() {
    let home = Home::new();
    for (file, text) in [(".claude/settings.json", "{}"), (".codex/config.toml", "[x"), (".cursor/mcp.json", "{}")] {
        home.write(file, text);
    }
    setup(&home, json!({ "only": ["cursor"] }));
    let answer = home.call("/clients", json!({}));
    assert_eq!(column(&answer["clients"], "state")[..4], ["not-set-up", "absent", "broken", "set-up"]);
}

#[test]
fn ejecting_takes_the_bridge_out_of_each_client() {
    let home = Home::new();
    home.write(".cursor/mcp.json", "{ }");
    assert_eq!(setup(&home, json!({}))["changed"], 1);
    home.call("/eject", json!({}));
    assert_eq!(home.read(".cursor/mcp.json"), "{ }");
}
