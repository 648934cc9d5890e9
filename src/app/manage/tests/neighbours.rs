//! What a change to one skill means for the files beside it, and for its namesakes.

use serde_json::json;

use super::*;
use crate::testing::column;

#[test]
fn a_skill_that_uses_files_outside_itself_is_not_adopted() {
    let home = Home::new();
    home.write(".agents/skills/common/ref.txt", "ref");
    home.write(".agents/skills/table.csv", "1");
    home.write(".agents/skills/box/DESCRIPTION.md", "---\nname: box\ndescription: Holds one\n---\n");
    for (file, name, body) in [
        ("a/SKILL.md", "a", "Read ../common/ref.txt."),
        ("b/SKILL.md", "b", "Run `cat \"$SKILL_DIR/../common/ref.txt\"`"),
        ("c.md", "c", "See [the table](table.csv#top)"),
        ("d/SKILL.md", "d", "cd .. or ../ and read ../missing.txt, ../d/SKILL.md and table.csv..."),
        ("e.md", "e", "A common word, e.md and https://example.com/table.csv"),
        ("box/f/SKILL.md", "f", "Read ../../table.csv"),
    ] {
        home.write(&format!(".agents/skills/{file}"), format!("---\nname: {name}\ndescription: Does\n---\n{body}"));
    }
    let plan = &home.call("/skills/remigrate", json!({}))["plan"];
    assert_eq!(column(&plan["items"], "slug"), ["d", "e"]);
    assert_eq!(column(&plan["refused"], "slug"), ["a", "b", "box", "c", "f"]);
    let problem = &plan["refused"][0]["problem"];
    assert_eq!((&problem["code"], &problem["line"]), (&json!("reaches-outside"), &json!(5)));
    assert_eq!(home.read(".agents/skills/a/../common/ref.txt"), "ref");
}

#[test]
fn a_change_shows_at_once_through_a_linked_root_and_through_links_of_the_users() {
    let home = Home::new();
    home.skill("dotfiles/skills/a", "a", "A");
    home.write("dotfiles/skills/box/DESCRIPTION.md", "Holds one");
    home.skill("dotfiles/skills/box/deep/b", "b", "B");
    link(&home, ".dsh/skills", "dotfiles/skills");
    link(&home, ".agents/skills/a", "dotfiles/skills/a");
    link(&home, ".agents/skills/b", "dotfiles/skills/box/deep/b");
    for (operation, slug) in [("/skills/migrate", "a"), ("/skills/delete", "box"), ("/history/undo", "")] {
        on(&home, operation, slug);
        let shown = home.call("/skills", json!({}));
        home.app.library.suspect_everything();
        assert_eq!(shown, home.call("/skills", json!({})), "{operation}");
    }
}

#[test]
fn a_deleted_skill_takes_its_marks_along_and_brings_them_back() {
    let home = Home::new();
    home.skill(".dsh/skills/t", "t", "Old");
    home.write(".dsh/S-M-C/skills-marks.json", r#"{"off": ["t"], "pinned": ["t"]}"#);
    let marks = || {
        let marks = home.app.library.marks.get();
        (marks.off.len(), marks.pinned.len())
    };
    on(&home, "/skills/delete", "t");
    assert_eq!(marks(), (0, 0));
    home.call("/history/undo", json!({}));
    assert_eq!(marks(), (1, 1));
    on(&home, "/skills/delete", "t");
    home.call("/trash/restore", json!({ "id": home.call("/trash", json!({}))["items"][0]["id"] }));
    assert_eq!(marks(), (1, 1));
    on(&home, "/skills/delete", "t");
    home.skill(".dsh/skills/t", "t", "New");
    assert_eq!(states(&home), ["t native on"]);

    home.skill(".agents/skills/t", "t", "New");
    on(&home, "/skills/unlink", "t");
    on(&home, "/skills/delete", "t");
    assert_eq!(states(&home), ["t native off"]);

    home.skill("mine/r", "r", "Registered");
    register(&home, "mine/r");
    on(&home, "/skills/unlink", "r");
    on(&home, "/skills/delete", "r");
    home.skill(".dsh/skills/r", "r", "New");
    assert_eq!(states(&home)[0], "r native on");
}

#[test]
fn an_off_mark_stays_with_its_skill_when_a_namesake_comes_and_goes() {
    let home = Home::new();
    let on_ones = || {
        let items = home.call("/skills", json!({}))["items"].as_array().unwrap().clone();
        items.iter().filter(|row| row["linked"] == true).map(|row| row["description"].clone()).collect::<Value>()
    };
    home.skill(".agents/skills/t", "t", "Old");
    on(&home, "/skills/unlink", "t");
    home.skill(".dsh/skills/t", "t", "New");
    assert_eq!((on_ones(), injected(&home, "s")), (json!(["New"]), json!(["t"])));
    on(&home, "/skills/unlink", "t");
    assert_eq!(on_ones(), json!([]));
    on(&home, "/skills/link", "t");
    assert_eq!(on_ones(), json!(["New"]));
    on(&home, "/skills/delete", "t");
    assert_eq!(states(&home), ["t native off"]);
    on(&home, "/skills/link", "t");
    assert_eq!(on_ones(), json!(["Old"]));

    on(&home, "/skills/unlink", "t");
    home.skill(".dsh/skills/t", "t", "Old");
    assert_eq!(states(&home)[0], "t native off");
}

#[test]
fn adopting_namesakes_leaves_each_on_or_off() {
    for adopted in [&[".dsh/skills/t"][..], &[".agents/skills/t"], &[".agents/skills/t", ".dsh/skills/t"]] {
        let home = Home::new();
        home.skill(".agents/skills/t", "t", "Old");
        on(&home, "/skills/unlink", "t");
        home.skill(".dsh/skills/t", "t", "New");
        for path in adopted {
            home.call("/skills/migrate", json!({ "path": home.path(path) }));
            let snapshot = home.app.snapshot(None);
            let on = snapshot.skills.iter().filter(|skill| skill.linked).map(|skill| &skill.manifest().description);
            assert_eq!(on.collect::<Vec<_>>(), ["New"], "{adopted:?}");
        }
    }
}

#[test]
fn a_projects_skill_is_switched_copied_and_kept_in_sets_apart_from_its_namesakes() {
    let home = Home::new();
    home.write("other/.git/HEAD", "");
    home.skill("work/.dsh/skills/local", "local", "This project's");
    home.skill("other/.dsh/skills/local", "local", "That project's");
    let (work, other) = (home.path("work"), home.path("other"));
    let linked = |cwd: &Path| home.call("/skills", json!({ "cwd": cwd }))["items"][0]["linked"] == true;
    let local = json!({ "slug": "local", "cwd": work });
    home.call("/skills/unlink", local.clone());
    assert_eq!((linked(&work), linked(&other)), (false, true));
    home.call("/skills/link", local.clone());
    assert!(linked(&work));

    home.call("/sets/save", json!({ "name": "mine", "slugs": ["local"], "cwd": work }));
    let members = |cwd: &Path| home.call("/sets", json!({ "cwd": cwd }))["sets"][0]["slugs"].clone();
    assert_eq!((members(&work), members(&other)), (json!(["local"]), json!([])));
    assert_eq!(home.ask("/sets/apply", json!({ "name": "mine", "sessionId": "" }))["code"], "bad-session");

    home.call("/skills/migrate", local);
    assert_eq!(states(&home), ["local stored off"]);
    assert!(!home.path("work/.dsh/skills/local").is_symlink());
}
