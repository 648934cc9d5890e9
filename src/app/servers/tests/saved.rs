//! Configs as people save, paste and damage them.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::ACTIVE;
use crate::formats::edit::yaml;
use crate::mcp::clients::{CLIENTS, Kind};
use crate::mcp::{import, native};
use crate::testing::{Home, seeded};

const JSON: &str = r#"{
  "§": {
    "sea": {
      "command": "tide",
      "args": ["--port", "Málaga ${env:HOME}"],
      "env": { "TOKEN": "hunter2" }
    }
  }
}
"#;
const TOML: &str = r#"[mcp_servers.sea]
  command = "tide"
  args = ["--port", "Málaga ${env:HOME}"]
  env = { TOKEN = "hunter2" }
"#;
const PATCH: &str = r#"# mine
- insert:
    - id: sea
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: sea
        transport: stdio
        command: tide
        args:
          - --port
          - !!js "'Málaga ' + process.env.HOME"
        env: { TOKEN: hunter2 }
"#;

fn json_with(holder: &str) -> String {
    JSON.replace('§', holder)
}

/// YAML forbids tabs, so they come last.
fn as_saved(text: &str) -> [String; 7] {
    [
        text.to_owned(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "  \n"),
        format!("\n\n{}", text.trim_end()),
        format!("\u{feff}{}", text.replace('\n', " \r\n")),
        text.replace("  ", "\t"),
    ]
}

/// With accents and spaces in every path.
fn home() -> Home {
    let mut home = Home::new();
    home.env.home.push("José García 文");
    home.env.cwd = home.path("work");
    home.restart();
    home.write("work/.git/HEAD", "");
    home
}

#[track_caller]
fn assert_has_sea(home: &Home, text: &str) {
    let sea = home.server("sea").definition;
    let read = json!([sea.command, sea.args, sea.env]);
    assert_eq!(read, json!(["tide", ["--port", "Málaga ${env:HOME}"], { "TOKEN": "hunter2" }]), "{text:?}");
}

#[test]
fn each_clients_file_reads_the_same_however_it_was_saved() {
    for client in &CLIENTS {
        let home = home();
        let preview = |text: &str| {
            home.client_file(client.id, text);
            home.call("/mcp/import", json!({ "dryRun": true }))
        };
        let texts = as_saved(&if client.kind == Kind::Codex { TOML.to_owned() } else { json_with(client.holder) });
        let clean = preview(&texts[0]);
        texts.iter().for_each(|text| assert_eq!(preview(text), clean, "{text:?}"));
        home.call("/mcp/import", json!({}));
        assert_has_sea(&home, client.id);
    }
}

#[test]
fn our_own_files_read_and_change_the_same_however_they_were_saved() {
    for file in [ACTIVE, "work/.dsh/mcp.json"] {
        for text in as_saved(&json_with("servers")) {
            let home = home();
            home.write(file, &text);
            assert_has_sea(&home, &text);
            home.call("/mcp/pin", json!({ "name": "sea", "pinned": true, "cwd": "." }));
            assert_has_sea(&home, &text);
            assert!(home.server("sea").definition.pinned);
        }
    }
}

#[test]
fn a_patch_is_taken_over_the_same_however_it_was_saved() {
    let [texts @ .., with_tabs] = as_saved(PATCH);
    let take_over = |text: &str| {
        let home = home();
        home.write(".dsh/profiles/web/package.json", r#"{"dsh": {"profile": {"bundles": ["dsh-smc"]}}}"#);
        home.write(".dsh/profiles/web/cordis.patch.yml", text);
        (home.ask("/mcp/takeover", json!({})), home)
    };
    for text in texts {
        let (_, home) = take_over(&text);
        assert_has_sea(&home, &text);
        assert!(home.read(".dsh/profiles/web/cordis.patch.yml").starts_with(text.split("- insert").next().unwrap()));
    }
    let error = take_over(&with_tabs).0["error"].to_string();
    assert!(error.contains("cordis.patch.yml:3") && error.contains("tab"), "{error}");
}

#[test]
fn a_paste_may_be_a_piece_of_a_readme() {
    let whole = json_with("mcpServers");
    let inner = whole.trim().trim_matches(['{', '}']).trim();
    let pastes = [
        format!("{inner},"),
        format!("```json\n{whole}```"),
        format!("Add this to your {{config}}:\n\n   ```jsonc\n{inner}\n   ```\nThen restart."),
        format!("```toml\n{TOML}```\n"),
        whole.replace("  ", "\u{a0}\u{a0}"),
    ];
    let home = home();
    let preview =
        |text: &str| home.call("/mcp/import", json!({ "text": text, "dryRun": true }))["candidates"][0].clone();
    let clean = preview(&whole);
    for text in pastes.iter().flat_map(|paste| as_saved(paste)) {
        assert_eq!(preview(&text)["server"], clean["server"], "{text:?}");
    }
}

#[test]
fn a_paste_that_cannot_be_read_is_told_why() {
    let whole = json_with("mcpServers");
    let cases = [
        (
            whole.replace("\"tide\"", "“tide”"),
            "line 4: this is not valid JSON: Unexpected token; the line has a typographic “",
            json!(4),
        ),
        (format!("```\n{}```", whole.replace("\"tide\",", "\"tide\"，")), "typographic ，", json!(5)),
        (TOML.replace("\"tide\"", "‘tide’"), "typographic ‘", json!(2)),
        ("npx -y tide --token hunter2".to_owned(), "neither JSON nor", Value::Null),
    ];
    for (text, cause, line) in cases {
        let answer = Home::new().ask("/mcp/import", json!({ "text": text }));
        assert!(answer["error"].to_string().contains(cause) && !answer.to_string().contains("hunter2"), "{answer}");
        assert_eq!(answer["problem"]["line"], line);
    }
}

fn value() -> impl Strategy<Value = Value> {
    const FIELDS: &str = "mcpServers mcp servers name type command path args env cwd url httpUrl headers enabled \
        timeout tool_timeout_sec env_vars env_http_headers bearer_token excludeTools reconnect inputs version __jsExpr";
    let text = "(cmd|/c|-c|-p|npx |http://a|sse|\\$\\{env:A|\\$\\{|\\{file:|:-|\\}|\\$A|••|[ \"'\\\\:=@é😀]){0,5}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 24, 5, |inner| {
        let field = prop::sample::select(FIELDS.split(' ').collect::<Vec<_>>());
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((field, inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

/// All that an import does with what it has read.
fn digest(config: &Value) -> Result<(), TestCaseError> {
    for client in [None, Some(Kind::Gemini), Some(Kind::Codex), Some(Kind::Opencode)] {
        for found in import::servers_in(config, client) {
            if let Ok(definition) = found.definition.and_then(|definition| definition.into_meant(None)) {
                let _ = (definition.fingerprint(), definition.for_review());
                prop_assert_eq!(
                    definition.masked().unmasked(Some(&definition)).unwrap().secrets(),
                    definition.secrets()
                );
            }
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_field_of_any_entry_is_accounted_for(mut entry in value(), command in value(), args in value()) {
        if entry.is_object() {
            (entry["command"], entry["args"]) = (command, args);
        }
        let config = json!({ "mcpServers": { "a": entry } });
        let accounts = &import::servers_in(&config, None)[0].fields;
        for field in entry.as_object().into_iter().flat_map(|fields| fields.keys()) {
            prop_assert!(accounts.iter().any(|account| account.field == *field), "{}", field);
        }
        digest(&config).and(digest(&entry))?;
        let _ = native::definition_of(&json!({ "config": entry }));
    }

    #[test]
    fn a_damaged_config_is_read_or_refused_without_being_quoted(
        whole in prop::sample::select(vec![json_with("mcpServers"), TOML.to_owned(), PATCH.to_owned()]),
        cuts in prop::collection::vec((any::<prop::sample::Index>(), 0..6usize, "[-\\[\\]{}:=,\"'`#&*!$\\\\\n\r\t “é]{0,3}"), 1..4),
    ) {
        let mut characters: Vec<char> = whole.chars().collect();
        for (at, length, noise) in cuts {
            let at = at.index(characters.len());
            characters.splice(at..(at + length).min(characters.len()), noise.chars());
        }
        let damaged: String = characters.into_iter().collect();
        for read in [import::parse(&damaged), yaml::parse(&damaged)] {
            match read {
                Ok(config) => {
                    digest(&config)?;
                    let _ = native::definition_of(&config[0]["insert"][0]);
                }
                Err(error) => prop_assert!(!error.message.contains("hunter2"), "{}", error),
            }
        }
    }
}
