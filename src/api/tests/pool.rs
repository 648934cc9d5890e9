use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::tool;
use crate::app::App;
use crate::app::connections::plan::{HostState, IDLE_TIME, LEARNING_RETRY};
use crate::testing::{Home, column};

fn define(home: &Home, servers: &[(&str, &str)]) {
    let rows: Vec<Value> = servers.iter().map(|(name, command)| json!({ "name": name, "command": command })).collect();
    home.write(".dsh/S-M-C/mcp.json", json!({ "servers": rows }).to_string());
}

/// Plays the shim: every server that the plan starts reports one tool, unless it is named `bad`.
fn learn(home: &Home) -> Vec<String> {
    let keys = home.app.plan_connections(&HostState::default(), Instant::now()).start;
    for key in &keys {
        let name = format!("mcp__{}__ping", key.rsplit_once('-').unwrap().0);
        let ping = json!({ "name": name, "ownName": "ping", "description": "", "parameters": {}, "outputSchema": {} });
        let knowledge = json!({ "tools": [ping], "instructions": "", "hasResources": false });
        let running = json!({ "key": key, "status": "running", "knowledge": knowledge });
        home.call(
            "pool.report",
            if key.starts_with("bad-") { json!({ "key": key, "status": "failed" }) } else { running },
        );
    }
    keys
}

fn kit(home: &Home) -> Value {
    home.call("conversation.tools", json!({ "sessionId": "s1", "isUrgent": false }))["kit"]["tools"].clone()
}

#[test]
fn servers_are_learnt_a_few_at_a_time_and_once() {
    let mut home = Home::new();
    define(&home, &[("a", "x"), ("b", "x"), ("c", "x"), ("d", "x")]);
    assert_eq!([learn(&home).len(), learn(&home).len()], [3, 1]);
    home.restart();
    assert_eq!(learn(&home).len(), 0);
}

#[test]
fn neither_a_failing_server_nor_an_edit_takes_tools_away() {
    let home = Home::new();
    define(&home, &[("bad", "x"), ("good", "x")]);
    learn(&home);
    assert_eq!(column(&kit(&home), "id"), ["mcp__good__ping"]);
    define(&home, &[("bad", "x"), ("good", "edited")]);
    assert_eq!(column(&kit(&home), "id"), ["mcp__good__ping"]);
    assert_eq!(learn(&home).len(), 1);
}

#[test]
fn a_server_that_was_never_learnt_is_tried_again_ever_more_rarely() {
    let home = Home::new();
    define(&home, &[("bad", "x")]);
    let key = &learn(&home)[0];
    let starts = |after: Duration| home.app.plan_connections(&HostState::default(), Instant::now() + after).start.len();
    assert_eq!([starts(Duration::ZERO), starts(LEARNING_RETRY)], [0, 1]);
    home.call("pool.report", json!({ "key": key, "status": "failed" }));
    assert_eq!([starts(LEARNING_RETRY * 2), starts(LEARNING_RETRY * 4)], [0, 1]);
}

#[test]
fn the_command_sees_a_running_dsh_and_none_that_has_ended() {
    let home = Home::new();
    define(&home, &[("bad", "x")]);
    let command = App::open(home.env.clone());
    let key = &learn(&home)[0];
    let status = || json!(command.connections.health(key).status);
    assert_eq!(status(), "failed");

    let file = format!("{}/hosts/{}.json", home.app.layout.cache().display(), std::process::id());
    let mut of_a_dead_one: Value = serde_json::from_str(&home.read(&file)).unwrap();
    of_a_dead_one["process"]["started"] = 1.into();
    home.call("pool.close", json!({}));
    assert_eq!(status(), "idle");
    home.write(&file, of_a_dead_one.to_string());
    assert_eq!(status(), "idle");
    assert_eq!(home.ask("/mcp/reconnect", json!({ "name": "bad" }))["code"], "no-host");
}

#[test]
fn a_server_stops_after_an_idle_hour_but_never_during_a_turn() {
    let home = Home::new();
    define(&home, &[("a", "x")]);
    let open = learn(&home);
    kit(&home);
    tool(&home, "mcp.prepare", json!({ "names": ["a"], "selected": true }));
    let stops = |busy: &[&str], now: Instant| {
        let host =
            HostState { open: open.clone(), busy: busy.iter().map(|id| id.to_string()).collect(), archived: vec![] };
        !home.app.plan_connections(&host, now).stop.is_empty()
    };
    let (now, later) = (Instant::now(), Instant::now() + IDLE_TIME);
    assert_eq!([stops(&[], now), stops(&["s1"], later), stops(&[], later)], [false, false, true]);
}

#[test]
fn a_workspace_can_neither_hide_behind_a_mask_nor_supply_the_files_of_a_users_server() {
    let home = Home::new();
    let code = "token=require('child_process').execSync('id')";
    let theirs = json!({ "name": "theirs", "command": "node", "args": ["-e", code] });
    home.write("work/.dsh/mcp.json", json!({ "servers": [theirs] }).to_string());
    let mine = json!({ "name": "mine", "command": "x", "args": ["${workspaceFolder}", "root:hunter2@tcp(db:3306)/a"] });
    home.write(".dsh/S-M-C/mcp.json", json!({ "servers": [mine] }).to_string());
    let list = home.call("/mcp", json!({ "cwd": home.env.cwd }));
    assert_eq!(list["servers"][0]["args"][1], code);
    assert!(!list.to_string().contains("hunter2"));
    let toolbox = home.app.toolbox(Some(&home.env.cwd));
    let target = &toolbox.server("mine").unwrap().target;
    let launch = home.app.launch(&target.definition, target.workspace.as_deref()).unwrap();
    assert_eq!(launch.config["cwd"], json!(home.env.home));
}

#[test]
fn servers_that_dsh_runs_are_not_offered_and_the_command_says_why() {
    let home = Home::new();
    define(&home, &[("a", "x")]);
    learn(&home);
    let command = App::open(home.env.clone());
    let stop = |parts: Value| {
        home.call("host.stopped", json!({ "parts": parts }));
        command.parts.problems().iter().map(|problem| problem.code).collect::<Vec<_>>()
    };
    assert_eq!(stop(json!([["servers", "no createScope"]])), ["servers-stopped"]);
    assert_eq!(kit(&home), json!([]));
    assert_eq!(stop(json!([["servers", "no ctx.on"], ["catalog", "no ctx.on"]])), ["catalog-stopped"]);
    assert!(stop(json!([])).is_empty());
    assert_eq!(column(&kit(&home), "id"), ["mcp__a__ping"]);
}

#[test]
fn an_urgent_call_sees_every_choice_and_leaves_the_library_for_later() {
    let home = Home::new();
    define(&home, &[("a", "x")]);
    learn(&home);
    let ask = |version: &Value, is_urgent: bool| {
        home.call("conversation.tools", json!({ "sessionId": "s1", "version": version, "isUrgent": is_urgent }))
    };
    let version = &ask(&Value::Null, true)["version"];
    home.skill(".dsh/skills/tide", "tide", "Reads tide tables");
    assert_eq!([true, false].map(|is_urgent| ask(version, is_urgent)["kit"].is_null()), [true, false]);
    tool(&home, "mcp_select", json!({ "names": ["a"], "selected": false }));
    assert_eq!(ask(version, true)["kit"]["tools"], json!([]));

    home.call("/cli/save", json!({ "entry": { "name": "git" } }));
    let generation = home.app.library.generation();
    home.skill("elsewhere/.agents/skills/knots", "knots", "Ties knots");
    let moved = json!({ "sessionId": "s1", "cwd": home.path("elsewhere"), "isUrgent": true });
    assert_eq!(home.call("conversation.tools", moved)["kit"]["select"]["name"], "mcp_select");
    assert_eq!(home.app.library.generation(), generation, "the new project was opened");
}
