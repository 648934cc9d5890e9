//! What reaches the model in a conversation, with the shim's part played here.

use serde_json::{Value, json};

use super::tool;
use crate::app::connections::plan::HostState;
use crate::testing::{Home, column};

/// The conversation `s1`, which sends all that the model can see at every step.
#[derive(Default)]
struct Chat {
    sources: Vec<Value>,
    tools: Vec<String>,
}

impl Chat {
    /// Gives the text that we add for a user's message.
    fn send(&mut self, home: &Home, message: &str) -> String {
        let opening = json!({ "sessionId": "s1", "createdAt": "2026", "resumed": true, "sources": self.sources });
        home.call("conversation.open", opening);
        let kit =
            home.call("conversation.tools", json!({ "sessionId": "s1", "requests": [message], "isUrgent": true }));
        self.tools = column(&kit["kit"]["tools"], "id").into_iter().map(str::to_owned).collect();
        let step =
            json!({ "sessionId": "s1", "whole": true, "sources": self.sources, "userText": message, "byCode": false });
        let messages = &home.call("conversation.step", step)["messages"];
        self.sources.extend(messages.as_array().unwrap().iter().map(|message| message["source"].clone()));
        column(messages, "text").join("\n")
    }
}

fn set_budget(home: &Home, tokens: usize) {
    home.call("/settings/save", json!({ "settings": { "catalogBudget": tokens } }));
}

fn toggle(home: &Home, id: &str, slug: &str, selected: bool) {
    home.call("/contexts/toggle", json!({ "sessionId": id, "slug": slug, "selected": selected }));
}

/// Its names do not fit its budget, and `zz-tide` is among the last to be named.
fn large_library() -> Home {
    let home = Home::new();
    (0..200).for_each(|n| home.skill(&format!(".dsh/skills/ledger-{n}"), &format!("ledger-{n}"), "Keeps books"));
    home.skill(".dsh/skills/zz-tide", "zz-tide", "Reads tide tables for a harbour");
    set_budget(&home, 500);
    home
}

/// Plays the shim: each server reports tools, given as names and descriptions.
fn add_servers(home: &Home, servers: &[(&str, Vec<(String, String)>)]) {
    let rows: Vec<Value> = servers.iter().map(|(name, _)| json!({ "name": name, "command": "x" })).collect();
    home.write(".dsh/S-M-C/mcp.json", json!({ "servers": rows }).to_string());
    for key in home.app.plan_connections(&HostState::default(), std::time::Instant::now()).start {
        let (server, tools) = servers.iter().find(|(name, _)| key.starts_with(&format!("{name}-"))).unwrap();
        let known = |(name, about): &(String, String)| {
            let id = format!("mcp__{server}__{}", name.replace('.', "_"));
            json!({ "name": id, "ownName": name, "description": about, "parameters": {}, "outputSchema": {} })
        };
        let knowledge =
            json!({ "tools": Value::from_iter(tools.iter().map(known)), "instructions": "", "hasResources": false });
        home.call("pool.report", json!({ "key": key, "status": "running", "knowledge": knowledge }));
    }
}

/// `sea` has 120 tools of over 200 tokens each and one about tides; `tiny` has one.
fn with_servers() -> Home {
    let home = Home::new();
    let about = |n| if n < 12 { "Plots soundings. " } else { "Marks buoys. " }.repeat(70);
    let mut sea: Vec<_> = (0..120).map(|n| (format!("chart_{n}"), about(n))).collect();
    sea.push(("tide.table".into(), "Gives the times of high water at a harbour".into()));
    add_servers(&home, &[("sea", sea), ("tiny", vec![("ping".into(), "Answers".into())])]);
    home
}

#[test]
fn a_change_is_told_after_a_restart_as_before_one() {
    for id in ["s1", "_default"] {
        let (mut home, mut chat) = (large_library(), Chat::default());
        toggle(&home, "_default", "zz-tide", false);
        assert!(chat.send(&home, "hi").contains("Not listed: "));
        for (selected, news) in
            [(true, "- `zz-tide`: Reads"), (false, "No longer enabled: `zz-tide`"), (true, "`zz-tide`: Reads")]
        {
            home.restart();
            toggle(&home, id, "zz-tide", selected);
            assert!(chat.send(&home, "hi").contains(news), "{id}: {news}");
            assert_eq!(chat.send(&home, "hi"), "");
        }
    }
}

#[test]
fn a_larger_budget_reaches_a_conversation_that_is_under_way() {
    let (home, mut chat) = (large_library(), Chat::default());
    assert!(!chat.send(&home, "hi").contains("zz-tide"));
    set_budget(&home, 1300);
    assert!(chat.send(&home, "hi").contains(" zz-tide"));
    set_budget(&home, 100_000);
    assert!(chat.send(&home, "hi").contains("- `zz-tide`: Reads tide tables for a harbour\n"));
    set_budget(&home, 500);
    assert_eq!(chat.send(&home, "hi"), "");
}

#[test]
fn what_is_used_new_or_general_is_named_before_the_rest() {
    let home = large_library();
    let long = "A description that is longer than those of the ledgers";
    home.skill(".dsh/skills/zz-plan", "zz-plan", &format!("{long}. Use before any coding task"));
    for name in ["zz-new", "zz-old"] {
        home.skill(&format!(".dsh/skills/{name}"), name, long);
    }
    for entry in fs_err::read_dir(home.path(".dsh/skills")).unwrap().flatten().filter(|e| e.file_name() != "zz-new") {
        let file = std::fs::File::options().write(true).open(entry.path().join("SKILL.md")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000)).unwrap();
    }
    tool(&home, "skill", json!({ "name": "zz-tide" }));
    home.app.save_usage();
    home.app.library.suspect_everything();
    let text = Chat::default().send(&home, "hi");
    assert!(text.contains(" zz-new zz-plan zz-tide\n"), "{text}");
}

#[test]
fn the_map_names_the_packs_of_the_skills_that_it_stands_for() {
    let home = Home::new();
    (0..150).for_each(|n| home.skill(&format!("sailing/knot-{n}"), &format!("knot-{n}"), "Ties it"));
    home.call("/skills/install", json!({ "source": home.path("sailing"), "all": true }));
    set_budget(&home, 400);
    let text = Chat::default().send(&home, "hi");
    assert!(text.contains("Their packs: sailing ") && text.contains("Their subjects: knot "), "{text}");
}

#[test]
fn when_to_use_is_searched_in_any_shape() {
    let home = Home::new();
    for (name, when) in [("a", "For regattas"), ("b", "\n  - moorings\n  - anchors"), ("c", ">\n  capsizing")] {
        home.write(
            &format!(".dsh/skills/{name}.md"),
            format!("---\nname: {name}\ndescription: x\nwhen_to_use: {when}\n---\n"),
        );
    }
    let first = |query| tool(&home, "skill_query", json!({ "query": query }))["skills"][0]["slug"].clone();
    assert_eq!(["regatta", "anchor", "capsizing"].map(first), ["a", "b", "c"]);
    assert!(super::skills(&home)["items"].as_array().unwrap().iter().all(|row| row["notes"] == json!([])));
}

#[test]
fn a_strong_match_arrives_ready_and_stays_through_a_restart() {
    let (mut home, mut chat) = (with_servers(), Chat::default());
    let catalog = chat.send(&home, "hello");
    assert!(catalog.contains("- `sea`: 121 tools: chart_0 ") && !catalog.contains("tiny"), "{catalog}");
    assert_eq!(chat.tools, ["mcp__tiny__ping"]);
    let request = "I need the times of high water at Falmouth harbour";
    assert!(chat.send(&home, request).contains("ready to call: `mcp__sea__tide_table`.\n"));
    home.restart();
    assert_eq!(chat.send(&home, request), "");
    home.restart();
    chat.send(&home, "thanks");
    assert_eq!(chat.tools, ["mcp__sea__tide_table", "mcp__tiny__ping"]);
    assert!(home.app.plan_connections(&HostState::default(), std::time::Instant::now()).start.is_empty());

    for _ in 0..2 {
        chat.send(&home, "Help me plot the soundings");
        assert!((6..=9).contains(&chat.tools.len()), "{:?}", chat.tools);
    }
}

#[test]
fn a_conversation_keeps_its_tools_when_the_budget_shrinks_and_a_sub_agent_gets_them() {
    let (mut home, mut chat) = (with_servers(), Chat::default());
    chat.send(&home, "I need the times of high water at Falmouth harbour");
    set_budget(&home, 0);
    home.restart();
    chat.send(&home, "thanks");
    assert_eq!(chat.tools, ["mcp__sea__tide_table", "mcp__tiny__ping"]);
    home.call(
        "conversation.open",
        json!({ "sessionId": "child", "parent": "s1", "createdAt": "2026", "resumed": false }),
    );
    let kit = home.call("conversation.tools", json!({ "sessionId": "child", "isUrgent": true }));
    assert_eq!(column(&kit["kit"]["tools"], "id"), ["mcp__sea__tide_table"]);
}

#[test]
fn too_many_tools_at_once_are_refused_with_a_narrower_choice() {
    let home = with_servers();
    for operation in ["mcp.prepare", "mcp_select"] {
        let refusal = tool(&home, operation, json!({ "names": ["sea"] }))["error"].to_string();
        assert!(refusal.contains("121 tools would add 2") && refusal.contains("mcp__sea__chart_0"), "{refusal}");
    }
    let loaded = tool(&home, "mcp_select", json!({ "names": ["chart_1", "mcp__sea__tide.table"] }));
    assert_eq!(loaded["tools"], json!(["mcp__sea__chart_1", "mcp__sea__tide_table"]));
    let advice = |name| home.call("mcp.missed", json!({ "sessionId": "s1", "name": name }))["text"].clone();
    let advices = ["tide.table", "mcp__sea__tide_table", "other"].map(advice);
    assert_eq!(advices, [json!("Call it as mcp__sea__tide_table."), Value::Null, Value::Null]);
}

#[test]
fn the_model_cannot_reverse_the_users_choice_of_a_skill() {
    let home = large_library();
    toggle(&home, "_default", "ledger-1", false);
    let select = |slug, selected| tool(&home, "skill_select", json!({ "slug": slug, "selected": selected }));
    assert_eq!(select("ledger-1", true)["applied"], true);
    for slug in ["ledger-0", "ledger-1"] {
        toggle(&home, "s1", slug, false);
        assert_eq!((&select(slug, false)["ok"], &select(slug, true)["code"]), (&json!(true), &json!("users-choice")));
        let refusal = tool(&home, "skill", json!({ "name": slug }))["error"].to_string();
        assert!(refusal.contains("the user turned") && !refusal.contains("skill_select"), "{refusal}");
        assert_eq!(tool(&home, "skill_query", json!({ "query": slug }))["skills"][0]["off"], true);
    }
    toggle(&home, "s1", "ledger-1", true);
    assert_eq!(select("ledger-1", false)["code"], "users-choice");
}

#[test]
fn the_model_cannot_reverse_the_users_choice_of_a_tool() {
    let (home, mut chat) = (with_servers(), Chat::default());
    let switch = |name, selected| {
        home.call("/contexts/mcp", json!({ "sessionId": "s1", "names": [name], "selected": selected }))
    };
    let select = |name, selected| tool(&home, "mcp_select", json!({ "names": [name], "selected": selected }));
    chat.send(&home, "hello");
    select("chart_1", true);
    switch("sea", false);
    for name in ["sea", "chart_1"] {
        assert_eq!((&select(name, false)["ok"], &select(name, true)["code"]), (&json!(true), &json!("users-choice")));
    }
    let advice = home.call("mcp.missed", json!({ "sessionId": "s1", "name": "mcp__sea__chart_1" }))["text"].to_string();
    assert!(advice.contains("the user turned") && !advice.contains("mcp_select"), "{advice}");
    assert!(chat.send(&home, "I need the times of high water at a harbour").contains("No longer available: `sea`."));
    assert_eq!(chat.tools, ["mcp__tiny__ping"]);

    home.write(".dsh/skills/sail.md", "---\nname: sail\ndescription: x\nrequires: {mcp: [sea]}\n---\n");
    let needs = tool(&home, "skill", json!({ "name": "sail" }))["content"].to_string();
    assert!(needs.contains("the user turned") && !needs.contains("mcp_select"), "{needs}");
    switch("chart_1", true);
    assert!(chat.send(&home, "hello").contains("- `sea`: 1 tool: chart_1\n"));
    switch("chart_1", false);

    switch("ping", false);
    assert_eq!(select("tiny", true)["code"], "users-choice");
    chat.send(&home, "hello");
    assert!(chat.tools.is_empty());
}

#[test]
fn a_skill_loads_by_the_name_that_people_give_it() {
    let home = Home::new();
    home.skill(".dsh/skills/weekly", "Weekly Report", "Weekly");
    home.skill(".dsh/skills/zhoubao", "周报", "周报");
    home.skill(".dsh/skills/obra/review", "review", "Obra's");
    home.skill(".dsh/skills/sentry/review", "review", "Sentry's");
    home.write(".dsh/skills/hidden.md", "---\nname: hidden\ndescription: x\nuser-invocable: false\n---\n");
    let typed = |text: &str| {
        home.call("conversation.invocations", json!({ "sessionId": "s1", "texts": [text], "loaded": [] }))["skills"]
            .clone()
    };
    for (name, about) in
        [("Weekly-Report", "Weekly"), ("周报", "周报"), ("obra:review", "Obra's"), ("sentry:review", "Sentry's")]
    {
        let content = format!("How to: {about}");
        assert_eq!(tool(&home, "skill", json!({ "name": name }))["content"], content);
        assert_eq!(column(&typed(&format!("好，/{name}，本周 /{name}")), "content"), [content]);
    }
    assert_eq!(column(&typed(" /any:周报"), "content"), ["How to: 周报"]);
    assert_eq!(typed("/Hidden /Review /jobs:review a/Review /Review/x /.review /review. /nothing"), json!([]));
}

#[test]
fn the_text_of_a_search_has_only_what_the_model_needs() {
    let home = large_library();
    toggle(&home, "_default", "zz-tide", false);
    let answer = tool(&home, "skill_query", json!({ "query": "tide ledger-7", "limit": 2 }));
    let text: Value = serde_json::from_str(home.call("skill_query.text", answer)["text"].as_str().unwrap()).unwrap();
    let tide = json!({ "slug": "zz-tide", "selected": false, "description": "Reads tide tables for a harbour" });
    let hits = text["skills"].as_array().unwrap();
    assert!(
        hits.contains(&tide) && hits.contains(&json!({ "slug": "ledger-7", "description": "Keeps books" })),
        "{text}"
    );
}
