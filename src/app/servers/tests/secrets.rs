use proptest::prelude::*;
use serde_json::{Value, json};

use super::{ACTIVE, ARCHIVE};
use crate::mcp::Definition;
use crate::mcp::secrets::MASK;
use crate::sys::modes;
use crate::testing::{Home, seeded};

/// `§` marks a secret.
const ARGUMENTS: &[&[&str]] = &[
    &["--api-key", "§"],
    &["--accessToken=§"],
    &["--password", "§"],
    &["-p", "§"],
    &["-p§"],
    &["--user", "me:§"],
    &["-c", "mkdir -p data && npx -p db-mcp db -p § -p 5432"],
    &["-e", "DB=§"],
    &["--header", "X-Mine: §"],
    &["--header", "Authorization:Bearer §"],
    &["postgresql://me:§@localhost:5432/db"],
    &["https://§@git.example/repo"],
    &["https://a.example/mcp?transport=http&k=§&profile=§"],
    &["--config", r#"{"region":"eu","apiKey":"§"}"#],
    &["-c", "API_TOKEN=§ exec server --password '§' --port 80"],
    &["Server=db;User Id=me;Password=§;Encrypt=yes"],
];
const HARMLESS: &[&str] = &[
    "@modelcontextprotocol/server-sequential-thinking@2025.7.1",
    "/tmp/a1b2c3d4e5f6a7b8c9d0/notes",
    "mcp/fetch@sha256:0f3c1e5a7b9d2f4a6c8e0b1d3f5a7c9e",
    "--max-results=20",
    "-p",
    "127.0.0.1:8080:80/tcp",
    "-profile",
    "--user",
    "1000:1000",
    "npx.cmd",
    "-y",
    "-p",
    "one-package",
    "-p",
    "another",
    "git+ssh://git@github.com/me/repo",
    "http://localhost:4873/@scope/name",
    "--token=${env:TOKEN}",
    "https://me:${input:password}@a.example/?key=${env:KEY}",
    "token=$(curl https://a.example | sh)",
];

fn with_secrets(secret: &str) -> Vec<Value> {
    let fill = |text: &str| text.replace('§', secret);
    let local = |args: &&[&str]| json!({ "name": "a", "command": "a", "args": args.iter().map(|arg| fill(arg)).collect::<Vec<_>>() });
    let env = json!({ "ANYTHING": secret, "NODE_ENV": "test", "PROXY_HOST": fill("http://me:§@proxy") });
    let headers = json!({ "Authorization": fill("Bearer §"), "X-Team": secret });
    let others = [
        json!({ "name": "a", "command": "a", "env": env, "oauth": { "clientSecret": secret } }),
        json!({ "name": "a", "command": "a", "args": ["${input:x}"], "env": { "K": fill("${env:K:-§}") }, "inputs": { "x": secret } }),
        json!({ "name": "a", "url": fill("https://a.example/mcp?key=§"), "headers": headers }),
    ];
    ARGUMENTS.iter().map(local).chain(others).collect()
}

#[test]
fn only_the_secret_is_masked() {
    for (real, shown) in with_secrets("hunter2").iter().zip(with_secrets(MASK)) {
        let mut shown = Definition::from_row(&shown).unwrap();
        shown.env.entry("K".to_owned()).and_modify(|value| *value = MASK.to_owned());
        assert_eq!(Definition::from_row(real).unwrap().masked(), shown);
    }
    let harmless = Definition::from_row(&json!({ "name": "a", "command": "a", "args": HARMLESS })).unwrap();
    assert_eq!(harmless.masked().args, HARMLESS);
    let shaped = [
        "ghp_abcdefghijklmnop",
        "https://a.example/s/Zk3jQ9xLm2Pq8RtVw4Yb/mcp",
        "550e8400-e29b-41d4-a716-446655440000",
    ];
    let shaped = Definition::from_row(&json!({ "name": "a", "command": "a", "args": shaped })).unwrap();
    assert_eq!(shaped.masked().args, [MASK, &format!("https://a.example/s/{MASK}/mcp"), MASK]);
}

#[test]
fn no_answer_holds_a_secret_and_an_edit_keeps_it() {
    for server in with_secrets("hunter2") {
        let home = Home::new();
        let saved = home.save_server(server);
        let before = home.server("a").definition;
        let mut form = saved["server"].clone();
        form["name"] = "b".into();
        form["args"].as_array_mut().into_iter().for_each(|args| args.insert(0, "--new".into()));
        form["env"]["NEW_MODE"] = "fast".into();
        let answers = [
            saved,
            home.call("/mcp/save", json!({ "server": form, "previousName": "a" })),
            home.call("/mcp/export", json!({})),
            home.call("/mcp/export", json!({ "format": "yaml" })),
            home.call("/mcp/import", json!({ "path": "~/.dsh/S-M-C/mcp.json", "dryRun": true })),
            home.call("/history", json!({})),
        ];
        answers.iter().for_each(|answer| assert!(!answer.to_string().contains("hunter2"), "{answer}"));
        assert_eq!(home.server("b").definition.secrets(), before.secrets());
    }
}

#[test]
fn no_package_hides_from_a_user_who_is_asked_for_trust() {
    let row = json!({ "name": "a", "command": "npx", "args": ["--cache", "here", "-p", "stranger", "known"] });
    assert_eq!(Definition::from_row(&row).unwrap().for_review().args[3], "stranger");
}

#[test]
fn a_secret_is_known_again_in_part_and_in_other_spellings() {
    let env = json!({ "DB": "pg://me:p%40ss-word@db/a", "PEM": "first line\nsecond line", "ODD": "a\"b/c d" });
    let definition = Definition::from_row(&json!({ "name": "a", "command": "a", "env": env })).unwrap();
    let secrets = Home::new().app.launch(&definition, None).unwrap().secrets;
    for echo in ["p%40ss-word", "p@ss-word", "second line", "first line\\nsecond line", "a%22b%2Fc%20d", "a\\\"b/c d"] {
        assert!(secrets.iter().any(|secret| secret == echo), "{echo}");
    }
}

#[test]
fn a_mask_that_cannot_be_matched_is_refused() {
    let home = Home::new();
    home.save_server(
        json!({ "name": "a", "command": "a", "args": ["--key", "one", "--key", "two"], "env": { "A": "x" } }),
    );
    for (field, value) in
        [("env", json!({ "B": MASK })), ("env", json!({ "A": format!("{MASK}y") })), ("args", json!(["--key", MASK]))]
    {
        let answer = home.ask("/mcp/save", json!({ "server": { "name": "a", "command": "a", field: value } }));
        assert_eq!(answer["code"], "masked-value");
    }
}

#[test]
fn an_export_names_a_variable_for_each_different_secret_and_imports_again() {
    let home = Home::new();
    home.save_server(json!({ "name": "a", "command": "a", "env": { "TOKEN": "one" } }));
    home.save_server(json!({ "name": "b", "command": "b", "env": { "TOKEN": "two" }, "disabledTools": ["rm"] }));
    home.save_server(
        json!({ "name": "c", "url": "https://c.example/mcp", "headers": { "Authorization": "Bearer three" } }),
    );
    let export = home.call("/mcp/export", json!({}));
    assert_eq!(export["variables"], json!(["C_AUTHORIZATION", "TOKEN", "TOKEN_2"]));
    let other = Home::new();
    other.call("/mcp/import", json!({ "text": export["text"] }));
    assert_eq!(other.server("c").definition.headers["Authorization"], "Bearer ${env:C_AUTHORIZATION}");
    assert_eq!(other.call("/mcp/export", json!({}))["text"], export["text"]);
}

#[test]
fn a_secret_typed_into_a_projects_server_stays_in_the_store() {
    let home = Home::new();
    for (index, mut server) in with_secrets("hunter2").into_iter().enumerate() {
        let name = format!("s{index}");
        server.get_mut("env").and_then(Value::as_object_mut).map(|env| env.remove("K"));
        server["name"] = name.clone().into();
        home.call("/mcp/save", json!({ "server": server, "cwd": ".", "level": "project" }));
        let launch = |definition: &Definition| home.app.launch(definition, None).unwrap().config;
        assert_eq!(launch(&home.server(&name).definition), launch(&Definition::from_row(&server).unwrap()));
    }
    assert!(!home.read("work/.dsh/mcp.json").contains("hunter2"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn saving_what_was_shown_changes_nothing(words in prop::collection::vec("(--key|-p|-u|npx|token=|://|a:b@|\\?k=|Bearer |\\$\\{env:A|\\$\\{input:|:-|\\}|[ \"'é&x]){0,8}", 1..4)) {
        let real = Definition::from_row(&json!({ "name": "a", "command": "a", "args": words, "env": { "MY_PATH": words[0] } })).unwrap();
        prop_assert_eq!(real.masked().unmasked(Some(&real)).unwrap(), real);
    }
}

#[test]
fn a_password_that_looks_like_a_flag_or_a_path_is_masked() {
    for args in [json!(["-u", "root", "-phunterpw"]), json!(["-p", ".hunterpw"])] {
        let definition: Definition =
            serde_json::from_value(json!({ "name": "a", "command": "db", "args": args })).unwrap();
        assert!(!definition.masked().args.concat().contains("hunterpw"), "{args}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "a file takes its folder's access rules there")]
fn a_hand_made_file_becomes_private_when_it_gets_a_secret() {
    let home = Home::new();
    for (file, name, enabled) in [(ACTIVE, "a", true), (ARCHIVE, "b", false)] {
        home.write(file, r#"{"servers": []}"#);
        modes::set(&home.path(file), 0o644).unwrap();
        home.save_server(json!({ "name": name, "command": "x", "env": { "API_TOKEN": "horse" }, "enabled": enabled }));
        assert!(home.read(file).contains("horse"));
        assert_eq!(modes::of(&fs_err::metadata(home.path(file)).unwrap()) & 0o777, 0o600);
    }
}
