//! Names that some file systems take for one, and names that Windows forbids. Each test holds on every system.

use proptest::prelude::*;
use tar::EntryType::{Regular, Symlink};

use super::archives::{SKILL, tar, upload, zip};
use super::*;
use crate::store::journal::tests::faults::{self, Fault};
use crate::testing::{seeded, stride};

const MINE: &str = ".dsh/S-M-C/skills/tide";
const RENAMES: [(&str, &str); 4] = [
    ("Notes.md", "notes.md"),
    ("Docs/Deep/a.md", "docs/deep/a.md"),
    ("Data", "data/a.md"),
    ("\u{e9}.md", "e\u{301}.md"),
];

fn version(files: &[(&str, &str)]) -> Value {
    let mut input = upload("tide.zip", &zip(&[&[("SKILL.md", SKILL)], files].concat()));
    input["slug"] = json!("tide");
    input
}

fn installed(files: &[(&str, &str)]) -> Home {
    let home = Home::new();
    home.call("/skills/install", version(files));
    home
}

/// `name=text` for each file but SKILL.md, as the disk spells it.
fn stored(home: &Home) -> Vec<String> {
    let files = tree(&home.path(MINE)).into_iter().filter(|(_, (_, text))| text != "folder" && text != SKILL);
    files.map(|(path, (_, text))| format!("{}={text}", path.display()).replace(MAIN_SEPARATOR, "/")).collect()
}

#[test]
fn a_name_that_changes_only_in_spelling_is_updated_undone_and_redone() {
    for ((old, new), text) in RENAMES.into_iter().flat_map(|rename| [(rename, "old"), (rename, "new")]) {
        let home = installed(&[(old, "old")]);
        let before = files(&home);
        home.call("/skills/update", version(&[(new, text)]));
        assert_eq!(stored(&home), [format!("{new}={text}")]);
        assert_eq!(home.call("/skills/update", version(&[(new, text)]))["change"], Value::Null);

        let undo = home.call("/history/undo", json!({}));
        assert_eq!(files(&home), before);
        home.call("/history/undo", json!({ "id": undo["change"] }));
        assert_eq!(stored(&home), [format!("{new}={text}")]);
    }
}

#[test]
fn such_an_update_that_crashes_is_reverted() {
    for (old, new) in RENAMES {
        let mut home = installed(&[(old, "old")]);
        let before = files(&home);
        for write in 0.. {
            if faults::with(write, Fault::Crash, || home.ask("/skills/update", version(&[(new, "new")]))).0["ok"]
                == true
            {
                break;
            }
            home.restart();
            home.app.start();
            assert_eq!((files(&home), home.app.problems()), (before.clone(), vec![]), "{old} at {write}");
        }
        assert_eq!(stored(&home), [format!("{new}=new")]);
    }
}

#[test]
fn the_old_spelling_comes_out_of_the_trash_only_where_it_replaces_nothing() {
    let home = installed(&[("Notes.md", "old")]);
    home.call("/skills/update", version(&[("notes.md", "new")]));
    let answer = home.ask("/trash/restore", json!({ "id": home.call("/trash", json!({}))["items"][0]["id"] }));
    if home.ignores_case() {
        assert_eq!((&answer["code"], stored(&home)), (&json!("in-the-way"), vec!["notes.md=new".to_owned()]));
    } else {
        assert_eq!(stored(&home), ["Notes.md=old", "notes.md=new"]);
    }
}

#[test]
fn an_edited_file_that_is_renamed_stays_until_a_side_is_chosen() {
    let home = installed(&[("Notes.md", "old")]);
    home.write(&format!("{MINE}/Notes.md"), "mine");
    let mut update = version(&[("notes.md", "old")]);
    for _ in 0..2 {
        assert_eq!(home.call("/skills/update", update.clone())["items"][0]["files"][0]["change"], "conflict");
        assert_eq!(stored(&home)[0], "Notes.md=mine");
    }
    update["keep"] = json!("theirs");
    home.call("/skills/update", update);
    assert_eq!(stored(&home), ["notes.md=old"]);
    assert!(files(&home).values().any(|(_, text)| text == "mine"));
}

#[test]
fn a_renamed_folder_keeps_the_users_files() {
    let home = installed(&[("Docs/a.md", "a")]);
    home.write(&format!("{MINE}/Docs/mine.md"), "mine");
    home.call("/skills/update", version(&[("docs/a.md", "a")]));
    assert_eq!([home.read(&format!("{MINE}/Docs/mine.md")), home.read(&format!("{MINE}/docs/a.md"))], ["mine", "a"]);
}

#[test]
fn two_names_that_the_store_takes_for_one_are_refused() {
    for twins in [[("Notes.md", "1"), ("notes.md", "2")], [("Data", "1"), ("data/a.md", "2")]] {
        for (home, operation) in [(Home::new(), "/skills/install"), (installed(&[]), "/skills/update")] {
            if home.ignores_case() {
                let answer = refused(&home, operation, version(&twins));
                assert_eq!(answer["code"], "name-clash", "{answer}");
                assert!(answer["error"].as_str().unwrap().contains(twins[0].0), "{answer}");
            } else {
                home.call(operation, version(&twins));
                assert_eq!(stored(&home).len(), 2);
            }
        }
    }
}

const AWKWARD: [&str; 8] =
    ["docs/what?.md", "docs/a:b.md", "nul", "docs./x", "a|b/x", "docs/\"q\"", "docs/end ", "back\\slash"];

#[test]
fn nothing_outside_the_chosen_skill_keeps_it_from_installing() {
    let mut files = vec![("tide/SKILL.md", SKILL), ("AGENTS.md", "agents"), ("README.md", "1"), ("readme.md", "2")];
    files.extend(AWKWARD.map(|name| (name, "x")));
    let links =
        [("CLAUDE.md", "AGENTS.md"), ("SKILL.md", "nowhere"), ("out", "/etc"), ("tide/agents.md", "../CLAUDE.md")];
    let as_tar =
        files.iter().map(|&(name, text)| (name, Regular, text)).chain(links.map(|(name, to)| (name, Symlink, to)));
    let as_git =
        files.iter().map(|&(name, text)| ("100644", name, text)).chain(links.map(|(name, to)| ("120000", name, to)));

    let repository = Home::new();
    commit_entries(&repository, &as_git.collect::<Vec<_>>());
    for source in [
        json!({ "source": url(&repository) }),
        upload("a.tar", &tar(&as_tar.collect::<Vec<_>>())),
        upload("a.zip", &zip(&[&files[..], &[("tide/agents.md", "agents")]].concat())),
    ] {
        let home = Home::new();
        home.call("/skills/install", source);
        assert_eq!(stored(&home), ["agents.md=agents"]);
    }
}

#[test]
fn a_name_that_windows_forbids_inside_the_skill_is_named() {
    for name in AWKWARD {
        let (home, path) = (Home::new(), format!("tide/{name}"));
        let source = upload("a.tar", &tar(&[("tide/SKILL.md", Regular, SKILL), (&path, Regular, "x")]));
        if cfg!(windows) {
            let answer = refused(&home, "/skills/install", source);
            assert_eq!(answer["code"], "bad-file-name", "{answer}");
            assert!(answer["error"].as_str().unwrap().contains(name), "{answer}");
        } else {
            home.call("/skills/install", source);
            assert_eq!(stored(&home), [format!("{name}=x")]);
        }
    }
}

#[test]
fn a_commit_arrives_as_a_checkout_would_have_it() {
    let home = Home::new();
    let attributes = "*.bat eol=crlf\ntide export-ignore\n*.txt export-ignore export-subst\n";
    let files = [
        (".gitattributes", attributes),
        ("tide/SKILL.md", SKILL),
        ("tide/a.bat", "a\n"),
        ("tide/b.txt", "$Format:%H$"),
    ];
    commit_entries(&home, &files.map(|(name, text)| ("100644", name, text)));
    home.call("/skills/install", json!({ "source": url(&home) }));
    assert_eq!(stored(&home), ["a.bat=a\r\n", "b.txt=$Format:%H$"]);
}

proptest! {
    #![proptest_config(seeded(96 / stride().min(2) as u32))]

    #[test]
    fn an_update_between_any_spellings_has_every_file_or_changes_nothing(
        versions in prop::array::uniform2(prop::collection::btree_map("[aAb](/[aAb]){0,2}", "[12]", 0..4)),
    ) {
        let [old, new] = versions.each_ref().map(|files| files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
        let home = Home::new();
        if home.ask("/skills/install", version(&old))["ok"] == false {
            return Ok(());
        }
        let before = files(&home);
        let answer = home.ask("/skills/update", version(&new));
        if answer["ok"] == false {
            prop_assert!(answer["code"] == "name-clash" || answer["code"] == "unsafe-archive", "{}", answer);
        } else if answer["change"].is_string() {
            prop_assert_eq!(stored(&home).len(), new.len());
            for (name, text) in new {
                prop_assert_eq!(home.read(&format!("{MINE}/{name}")), text);
            }
            home.call("/history/undo", json!({}));
        }
        prop_assert_eq!(files(&home), before);
    }
}
