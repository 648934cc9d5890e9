use proptest::prelude::*;

use super::*;
use crate::sys::links;
use crate::testing::seeded;

const MINE: &str = ".dsh/skills/tide";

fn text(first: &str, last: &str) -> String {
    format!("---\nname: tide\ndescription: Tides\n---\n{first}\ntwo\nthree\nfour\n{last}\n")
}

fn installed() -> Home {
    let home = Home::new();
    home.write("upstream/tide/SKILL.md", text("one", "five"));
    home.write("upstream/tide/table.md", "old\n");
    home.write("upstream/tide/old/gone.md", "gone\n");
    commit(&home);
    home.call("/skills/install", json!({ "source": url(&home) }));
    home
}

fn changes(answer: &Value) -> Vec<(&str, &str)> {
    let files = &answer["items"][0]["files"];
    column(files, "path").into_iter().zip(column(files, "change")).collect()
}

#[test]
fn edits_additions_and_modes_stay_and_a_conflict_is_shown() {
    let home = installed();
    assert_eq!(home.call("/skills/update", json!({}))["change"], Value::Null);
    home.write(&format!("{MINE}/SKILL.md"), text("mine", "five"));
    home.write(&format!("{MINE}/table.md"), "mine\n");
    home.write(&format!("{MINE}/mine.sh"), "#!/bin/sh");
    modes::set(&home.path(&format!("{MINE}/mine.sh")), 0o755).unwrap();
    modes::set(&home.path(&format!("{MINE}/SKILL.md")), 0o600).unwrap();
    home.write("upstream/tide/SKILL.md", text("one", "theirs"));
    home.write("upstream/tide/table.md", "theirs\n");
    home.write("upstream/tide/new.md", "new\n");
    fs_err::remove_dir_all(home.path("upstream/tide/old")).unwrap();
    let head = commit(&home);

    let before = files(&home);
    let check = home.call("/skills/update", json!({ "dryRun": true }));
    let expected = [("old/gone.md", "removed"), ("SKILL.md", "merged"), ("new.md", "added"), ("table.md", "conflict")];
    assert_eq!((changes(&check), files(&home)), (expected.to_vec(), before.clone()));
    assert_eq!(check["items"][0]["files"][3]["diff"], "@@ -1 +1 @@\n-old\n+theirs\n");

    home.call("/skills/update", json!({ "commits": { "tide": head } }));
    assert_eq!(home.read(&format!("{MINE}/SKILL.md")), text("mine", "theirs"));
    assert_eq!(home.read(&format!("{MINE}/table.md")), "mine\n");
    assert_eq!(["SKILL.md", "mine.sh"].map(|name| mode(&home, &format!("{MINE}/{name}"))), [0o600, kept(0o755)]);
    assert!(!home.path(&format!("{MINE}/old")).exists());
    assert_eq!(home.call("/skills/sources", json!({}))["items"][0]["origin"]["commit"], head);
    assert_eq!(changes(&home.call("/skills/update", json!({}))), [("table.md", "conflict")]);

    home.call("/history/undo", json!({}));
    assert_eq!(files(&home), before);
}

#[test]
fn a_conflict_is_settled_for_either_side() {
    for (keep, content) in [("mine", "mine\n"), ("theirs", "theirs\n")] {
        let home = installed();
        home.write(&format!("{MINE}/table.md"), "mine\n");
        home.write("upstream/tide/table.md", "theirs\n");
        commit(&home);
        home.call("/skills/update", json!({ "slug": "tide", "keep": keep }));
        assert_eq!(home.read(&format!("{MINE}/table.md")), content);
        assert_eq!(changes(&home.call("/skills/update", json!({}))), []);
        assert!(files(&home).values().any(|(_, text)| text == "mine\n"));
    }
}

#[test]
fn nothing_is_written_through_a_link_of_the_users() {
    let home = installed();
    home.write("notes/gone.md", "gone\n");
    fs_err::remove_dir_all(home.path(&format!("{MINE}/old"))).unwrap();
    links::create(&home.path(&format!("{MINE}/old")), &home.path("notes")).unwrap();
    home.write("upstream/tide/old/gone.md", "theirs\n");
    commit(&home);
    assert_eq!(changes(&home.call("/skills/update", json!({ "keep": "theirs" }))), [("old/gone.md", "conflict")]);
    assert_eq!(home.read("notes/gone.md"), "gone\n");
}

#[test]
fn a_skill_is_followed_when_it_moves_and_kept_when_it_goes() {
    let home = installed();
    home.call("/skills/delete", json!({ "slug": "tide" }));
    home.call("/trash/restore", json!({ "id": home.call("/trash", json!({}))["items"][0]["id"] }));
    git(&home, &["mv", "tide", "moved"]);
    home.write("upstream/moved/table.md", "new\n");
    commit(&home);
    assert_eq!(changes(&home.call("/skills/update", json!({}))), [("table.md", "changed")]);
    git(&home, &["rm", "-r", "moved"]);
    home.skill("upstream/other", "other", "Another");
    commit(&home);
    assert_eq!(refused(&home, "/skills/update", json!({ "slug": "tide" }))["code"], "unknown-skill");
}

/// Files whose names collide with each other's folders. The ones that cannot be written are left out.
fn lay_out(home: &Home, folder: &str, files: &[(String, u8)], mark: &str) {
    for (name, number) in files {
        let path = home.path(&format!("{folder}/{name}"));
        let _ = fs_err::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs_err::write(path, format!("{mark}{number}\n")));
    }
}

fn some_files() -> impl Strategy<Value = Vec<(String, u8)>> {
    prop::collection::vec(("[ab](/[ab]){0,2}", 0..2u8), 0..4)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn an_update_keeps_the_users_files_and_can_be_undone(old in some_files(), mine in some_files(), new in some_files()) {
        let home = Home::new();
        home.skill("upstream", "tide", "Tides");
        lay_out(&home, "upstream", &old, "");
        home.call("/skills/install", json!({ "source": "~/upstream" }));
        lay_out(&home, MINE, &mine, "mine");
        fs_err::remove_dir_all(home.path("upstream")).unwrap();
        home.skill("upstream", "tide", "Newer");
        lay_out(&home, "upstream", &new, "");

        let stored = || tree(&home.path(&format!("{STORED}/tide")));
        let own = |tree: Tree| tree.into_iter().filter(|(_, (_, text))| text.starts_with("mine")).collect::<Tree>();
        let (before, own_before) = (files(&home), own(stored()));
        home.call("/skills/update", json!({ "slug": "tide" }));
        prop_assert_eq!(own(stored()), own_before.clone());
        if own_before.is_empty() {
            prop_assert!(stored().keys().eq(tree(&home.path("upstream")).keys()));
        }
        home.call("/history/undo", json!({}));
        prop_assert_eq!(files(&home), before);
    }
}
