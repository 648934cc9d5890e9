use serde_json::json;

use super::*;
use crate::testing::column;

#[test]
fn adopting_changes_nothing_for_readers_and_giving_back_restores_the_files() {
    let home = furnished();
    let (start, selection) = (users_files(&home), injected(&home, "s"));
    let preview = home.call("/skills/remigrate", json!({ "dryRun": true }));
    assert!(!home.path(".dsh/S-M-C").exists());
    assert_eq!(home.call("/skills/remigrate", json!({}))["plan"], preview["plan"]);
    assert_eq!(states(&home), ["flat stored on", "shared stored on", "tide stored on", "weekly-report stored on"]);
    assert_eq!(injected(&home, "s"), selection);
    assert_eq!(home.read(".agents/skills/shared/notes"), "notes");
    assert!(home.path(".dsh/skills/flat.md").is_symlink() && home.read(".dsh/skills/flat.md").ends_with("Flat"));
    home.call("/skills/rollback", json!({}));
    assert_eq!(users_files(&home), start);
}

#[test]
fn switching_off_removes_only_our_link_in_the_user_root() {
    let home = furnished();
    home.call("/skills/migrate", json!({ "slugs": ["tide", "shared"] }));
    let slugs = json!({ "slugs": ["tide", "shared", "flat", "nope"] });
    let plan = &home.call("/skills/unlink", slugs.clone())["plan"];
    assert_eq!(column(&plan["items"], "action"), ["unlink", "switch-off", "switch-off"]);
    assert_eq!(plan["refused"][0]["problem"]["code"], "unknown-skill");
    assert_eq!(states(&home)[..3], ["flat native off", "shared stored off", "tide stored off"]);
    assert!(home.path(".agents/skills/shared/SKILL.md").exists() && !links::occupied(&home.path(".dsh/skills/tide")));
    assert_eq!(home.call("/skills/links", json!({}))["items"], json!([]));
    assert_eq!(home.call("/skills/repair", json!({})).get("change"), None);
    home.call("/skills/link", slugs);
    assert_eq!(states(&home)[..3], ["flat native on", "shared stored on", "tide stored on"]);
    assert_eq!(on(&home, "/skills/link", "tide").get("change"), None);
}

#[test]
fn an_adoption_can_be_undone_after_toggles_and_edits() {
    let home = furnished();
    let change = &on(&home, "/skills/migrate", "weekly-report")["change"];
    on(&home, "/skills/unlink", "weekly-report");
    on(&home, "/skills/link", "weekly-report");
    home.write(".dsh/skills/Weekly/mine", "mine");
    home.call("/history/undo", json!({ "id": change }));
    assert!(!home.path(".dsh/skills/Weekly").is_symlink() && home.read(".dsh/skills/Weekly/mine") == "mine");
}

#[test]
fn a_link_that_other_agents_reach_the_skill_through_stays() {
    let home = furnished();
    link(&home, ".agents/skills/tide", ".dsh/skills/tide");
    for operation in ["/skills/migrate", "/skills/unlink", "/eject"] {
        on(&home, operation, "tide");
        assert!(home.path(".agents/skills/tide/run.sh").exists(), "{operation}");
    }
}

#[test]
fn a_folder_that_the_user_put_in_place_of_our_link_is_kept() {
    let home = furnished();
    on(&home, "/skills/migrate", "tide");
    links::remove(&home.path(".dsh/skills/tide")).unwrap();
    home.skill(".dsh/skills/tide", "mine", "Mine");
    on(&home, "/skills/unlink", "tide");
    assert_eq!(home.ask("/skills/link", json!({ "slug": "tide" }))["code"], "in-the-way");
    assert_eq!(home.ask("/skills/unmigrate", json!({ "slug": "tide" }))["code"], "in-the-way");
    on(&home, "/skills/delete", "tide");
    assert!(home.read(".dsh/skills/tide/SKILL.md").contains("Mine"));
}

#[test]
fn a_projects_skill_is_only_copied() {
    let home = furnished();
    let before = users_files(&home);
    let request = json!({ "path": home.path("work/.dsh/skills/local/SKILL.md"), "cwd": home.path("work") });
    assert_eq!(home.call("/skills/migrate", request.clone())["slug"], "local");
    assert_eq!(home.call("/skills/migrate", request.clone()).get("change"), None);
    assert_eq!(home.ask("/skills/delete", request)["code"], "project-skill");
    assert!(states(&home).contains(&"local stored off".to_owned()));
    assert_eq!(users_files(&home), before);
}

#[test]
fn a_container_moves_with_the_skills_in_it() {
    let home = Home::new();
    home.write(".dsh/skills/ops/DESCRIPTION.md", "Operations");
    home.skill(".dsh/skills/ops/backup", "backup", "Backs up");
    home.skill(".dsh/skills/plain/deep", "deep", "In a plain folder");
    let start = users_files(&home);
    home.call("/skills/remigrate", json!({}));
    assert_eq!(states(&home), ["backup stored on", "deep stored on", "ops stored on"]);
    on(&home, "/skills/unlink", "backup");
    assert_eq!(states(&home), ["backup stored off", "deep stored on", "ops stored on"]);
    assert_eq!(home.ask("/skills/unmigrate", json!({ "slug": "backup" }))["code"], "nested");
    home.call("/skills/rollback", json!({}));
    assert_eq!(users_files(&home), start);
}

#[test]
fn choices_follow_a_skill_into_the_store_and_out() {
    let home = Home::new();
    home.skill(".dsh/skills/a", "周报", "Chosen under its old slug");
    home.skill(".dsh/skills/review", "review", "The winner");
    home.skill(".agents/skills/review", "review", "The namesake");
    home.write(".dsh/S-M-C/contexts.json", json!({ "default": { "selected": ["周报"] } }).to_string());
    let namesake = column(&home.call("/skills", json!({}))["items"], "slug")[1].to_owned();
    home.call("/contexts/toggle", json!({ "sessionId": "s", "slug": namesake }));
    let chosen = injected(&home, "s");
    assert_eq!(chosen.as_array().unwrap().len(), 2);
    for operation in ["/skills/remigrate", "/skills/rollback"] {
        home.call(operation, json!({}));
        assert_eq!(injected(&home, "s"), chosen, "{operation}");
    }
}

#[test]
fn other_agents_skills_are_offered_and_removing_one_takes_only_the_record_and_our_link() {
    let home = furnished();
    home.skill(".config/opencode/skill/tide", "tide", "Another tide");
    home.call("/contexts/toggle", json!({ "sessionId": "_default", "slug": "flat" }));
    let start = users_files(&home);
    assert_eq!(column(&home.call("/skills/discover", json!({}))["sources"], "agent"), ["claude-code", "opencode"]);
    assert_eq!(register(&home, ".claude/skills/review/SKILL.md")["results"], json!([{ "name": "review", "ok": true }]));
    assert_eq!(register(&home, ".config/opencode/skill/tide")["results"][0]["name"], "tide-2");
    assert_eq!(injected(&home, "s"), json!(["review", "shared", "tide", "tide-2", "weekly-report"]));
    assert_eq!(home.call("/skills/scan", json!({ "dir": " \"~/.claude\" " }))["items"][0]["knownAs"], "review");
    on(&home, "/skills/delete", "review");
    on(&home, "/skills/unregister", "tide-2");
    assert_eq!(users_files(&home), start);
}

#[test]
fn a_registration_whose_folder_is_gone_is_reported_and_can_be_removed() {
    let home = furnished();
    register(&home, ".claude/skills/review");
    fs_err::remove_dir_all(home.path(".claude")).unwrap();
    assert_eq!(home.call("/skills/refresh", json!({}))["results"][0]["ok"], false);
    on(&home, "/skills/unregister", "review");
    assert_eq!(home.call("/skills", json!({}))["problems"], json!([]));
}

#[test]
fn a_deleted_skill_comes_back_from_the_trash_with_its_links() {
    let home = furnished();
    home.call("/skills/migrate", json!({ "slugs": ["tide", "shared"] }));
    let (before, listed) = (users_files(&home), states(&home));
    let deleted = home.call("/skills/delete", json!({ "slugs": ["tide", "shared", "flat"] }));
    assert_eq!(deleted["plan"]["items"][1]["warnings"][0]["code"], "shared");
    assert_eq!(states(&home), ["weekly-report native on"]);
    let trash = home.call("/trash", json!({}));
    home.call("/trash/restore", json!({ "ids": column(&trash["items"], "id") }));
    assert_eq!((users_files(&home), states(&home)), (before, listed));
    on(&home, "/skills/unmigrate", "shared");
    assert_eq!(home.read(".agents/skills/shared/notes"), "notes");

    on(&home, "/skills/delete", "tide");
    for request in [json!({ "dryRun": true }), json!({ "ids": [] }), json!({})] {
        assert_eq!(column(&home.call("/trash", json!({}))["items"], "slug"), ["tide"]);
        home.call("/trash/empty", request);
    }
    assert_eq!(home.call("/trash", json!({}))["items"], json!([]));
    assert_eq!(home.ask("/history/undo", json!({}))["code"], "missing");
}

#[test]
fn an_installed_skills_original_is_erased_with_its_last_version() {
    let home = Home::new();
    let originals = || home.path(".dsh/S-M-C/originals").read_dir().unwrap().count();
    home.skill("source/tide", "tide", "First");
    home.call("/skills/install", json!({ "source": home.path("source/tide") }));
    home.skill("source/tide", "tide", "Second");
    assert!(on(&home, "/skills/update", "tide")["change"].is_string());
    home.call("/trash/empty", json!({}));
    assert_eq!(originals(), 1);
    on(&home, "/skills/delete", "tide");
    home.call("/trash/empty", json!({}));
    assert_eq!(originals(), 0);
}

#[test]
fn repair_mends_our_links_and_only_shows_the_others() {
    let home = furnished();
    home.call("/skills/remigrate", json!({}));
    links::remove(&home.path(".dsh/skills/tide")).unwrap();
    fs_err::remove_file(home.path(".dsh/S-M-C/skills/flat.md")).unwrap();
    links::remove(&home.path(".agents/skills/shared")).unwrap();
    home.write(".agents/skills/shared/mine", "mine");
    link(&home, ".dsh/skills/theirs", ".claude/skills/review");
    link(&home, ".dsh/skills/void", "nowhere");
    let audit = || home.call("/skills/links", json!({}))["items"].clone();
    assert_eq!(column(&audit(), "state"), ["dangling", "replaced", "missing", "untracked", "dangling"]);
    assert_eq!(on(&home, "/skills/verify", "tide")["links"][0]["state"], "missing");
    let repaired = home.call("/skills/repair", json!({}));
    assert_eq!(column(&repaired["plan"]["items"], "action"), ["unlink", "forget", "link"]);
    assert_eq!(column(&audit(), "state"), ["untracked", "dangling"]);
    for name in ["theirs", "void"] {
        home.call("/skills/delete-link", json!({ "path": home.path(".dsh/skills").join(name) }));
    }
    assert_eq!(audit(), json!([]));
    assert!(home.path(".claude/skills/review/SKILL.md").exists() && home.path(".agents/skills/shared/mine").exists());
}

#[test]
fn bad_requests_are_refused_with_the_reason_and_change_nothing() {
    let home = furnished();
    link(&home, ".dsh/skills/theirs", ".claude/skills/review");
    link(&home, "elsewhere/link", ".claude");
    home.skill(".", "home", "A skill that holds the store");
    let before = files(&home);
    for (operation, request, code) in [
        ("/skills/delete", json!({ "slug": "../../.claude" }), "unknown-skill"),
        ("/skills/delete", json!({ "path": home.path(".claude") }), "unknown-skill"),
        ("/skills/delete", json!({}), "bad-request"),
        ("/skills/migrate", json!({ "slug": "review" }), "lives-elsewhere"),
        ("/skills/unmigrate", json!({ "slug": "tide" }), "not-stored"),
        ("/skills/unregister", json!({ "slug": "tide" }), "not-registered"),
        ("/skills/delete-link", json!({ "path": home.path(".dsh/skills/tide") }), "unknown-link"),
        ("/skills/delete-link", json!({ "path": home.path("elsewhere/link") }), "unknown-link"),
        ("/skills/scan", json!({ "dir": "~/nowhere" }), "missing"),
        ("/trash/restore", json!({ "id": "../skills" }), "not-in-trash"),
        ("/trash/empty", json!({ "id": ".." }), "not-in-trash"),
        ("/history/undo", json!({ "id": "../skills" }), "unknown-change"),
        ("/sets/save", json!({ "name": " ", "slugs": [] }), "bad-name"),
        ("/sets/apply", json!({ "name": "nope", "sessionId": "s" }), "unknown-set"),
    ] {
        assert_eq!(home.ask(operation, request.clone())["code"], code, "{operation} {request}");
    }
    for (source, code) in [(".", "overlap"), (".dsh/skills/tide", "overlap"), (".claude", "not-a-skill")] {
        assert_eq!(register(&home, source)["plan"]["refused"][0]["problem"]["code"], code, "{source}");
    }
    assert_eq!(files(&home), before);
}

#[test]
fn a_broken_record_stops_a_change_and_is_left_alone() {
    for record in ["skills/index.json", "skills-links.json"] {
        let home = furnished();
        home.write(&format!(".dsh/S-M-C/{record}"), "{\n  \"entries\": [oops]\n}");
        let before = files(&home);
        let answer = home.ask("/skills/remigrate", json!({}));
        assert_eq!((&answer["problem"]["line"], files(&home)), (&json!(2), before), "{answer}");
    }
}

#[test]
fn a_set_is_applied_to_a_conversation_or_made_the_default() {
    let home = furnished();
    let all = injected(&home, "other");
    home.call("/sets/save", json!({ "name": "Sea", "slugs": ["tide", "flat"] }));
    home.call("/sets/apply", json!({ "name": "Sea", "sessionId": "s" }));
    assert_eq!((injected(&home, "s"), injected(&home, "other")), (json!(["flat", "tide"]), all.clone()));

    let change = &home.call("/sets/apply", json!({ "name": "Sea", "sessionId": "_default" }))["change"];
    home.skill(".dsh/skills/later", "later", "Not in the set");
    assert_eq!(injected(&home, "other"), json!(["flat", "tide"]));
    home.call("/contexts/toggle", json!({ "sessionId": "s", "slug": "flat" }));
    home.call("/history/undo", json!({ "id": change }));
    assert_eq!(injected(&home, "s"), json!(["later", "tide"]));

    on(&home, "/skills/delete", "flat");
    let sets = home.call("/sets", json!({}));
    assert_eq!(sets["sets"], json!([{ "name": "Sea", "slugs": ["tide"], "missing": ["flat"] }]));
    home.call("/sets/delete", json!({ "name": "Sea" }));
    assert_eq!(home.call("/sets", json!({}))["sets"], json!([]));
}
