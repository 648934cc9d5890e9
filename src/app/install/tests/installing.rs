use std::path::Path;

use super::*;
use crate::sys::links;

fn with_two_skills() -> Home {
    let home = Home::new();
    home.skill("upstream/skills/tide", "tide", "Tides");
    home.skill("upstream/.claude/skills/tide", "tide", "Tides");
    home.skill("upstream/skills/.curated/moon", "Moon Phases", "The moon");
    home.write("upstream/skills/tide/run.sh", "#!/bin/sh");
    modes::set(&home.path("upstream/skills/tide/run.sh"), 0o755).unwrap();
    home
}

#[test]
fn a_chosen_skill_is_stored_linked_and_in_the_default_until_undone() {
    let home = with_two_skills();
    let head = commit(&home);
    home.write(".dsh/S-M-C/contexts.json", "{\n  \"default\": {\n    \"selected\": [\n      \"x\"\n    ]\n  }\n}\n");
    let preview = home.call("/sources/preview", json!({ "source": url(&home) }));
    assert_eq!(column(&preview["items"], "folder"), ["skills/tide", "skills/.curated/moon"]);
    assert_eq!(refused(&home, "/skills/install", json!({ "source": url(&home) }))["code"], "choose-skills");

    let before = files(&home);
    home.call("/skills/install", json!({ "source": url(&home), "all": true, "dryRun": true }));
    assert_eq!(files(&home), before);
    home.call("/skills/install", json!({ "source": url(&home), "skills": ["tide"], "commit": head }));
    let row = &home.call("/skills", json!({}))["items"][0];
    assert_eq!([&row["group"], &row["linked"], &row["inDefault"]], [&json!("stored"), &json!(true), &json!(true)]);
    assert_eq!(mode(&home, ".dsh/skills/tide/run.sh"), kept(0o755));
    let origin = json!({ "kind": "git", "location": url(&home), "commit": head, "folder": "skills/tide" });
    assert_eq!(home.call("/skills/sources", json!({}))["items"], json!([{ "slug": "tide", "origin": origin }]));

    home.call("/history/undo", json!({}));
    assert_eq!(files(&home), before);
}

#[test]
fn a_ref_is_a_branch_a_tag_or_a_commit() {
    let home = with_two_skills();
    let first = commit(&home);
    git(&home, &["tag", "--annotate", "--message=One", "v1"]);
    git(&home, &["branch", "fix/x"]);
    home.skill("upstream/skills/later", "later", "Later");
    commit(&home);
    for reference in ["v1", "fix/x", &first, &first[..8]] {
        let preview = home.call("/sources/preview", json!({ "source": format!("{}#{reference}", url(&home)) }));
        assert_eq!(preview["origin"]["commit"], first, "{reference}");
    }
    let stale = json!({ "source": url(&home), "all": true, "commit": first });
    assert_eq!(refused(&home, "/skills/install", stale)["code"], "source-changed");
}

/// git is told to read the local repository wherever it is given this host.
fn behind_a_web_address(home: &mut Home, address: &str) {
    let setting = [("COUNT", "1"), ("KEY_0", &format!("url.{}.insteadOf", url(home))), ("VALUE_0", address)];
    home.env.vars.extend(setting.map(|(name, value)| (format!("GIT_CONFIG_{name}"), value.to_owned())));
    home.restart();
}

#[test]
fn a_web_page_names_the_ref_and_the_folder() {
    let mut home = with_two_skills();
    commit(&home);
    git(&home, &["branch", "fix/x"]);
    behind_a_web_address(&mut home, "https://forge.invalid/o/r");
    let answer = home.call("/skills/install", json!({ "source": "https://forge.invalid/o/r/tree/fix/x/skills/tide" }));
    assert_eq!([&answer["origin"]["ref"], &answer["origin"]["folder"]], ["fix/x", "skills/tide"]);
    assert_eq!(slugs(&home), ["tide"]);
}

#[test]
fn credentials_serve_updates_and_are_never_shown() {
    let mut home = with_two_skills();
    commit(&home);
    let source = "https://me:hunter2@forge.invalid/o/r";
    behind_a_web_address(&mut home, source);
    let answers = [
        home.call("/skills/install", json!({ "source": source, "skills": ["tide"] })),
        home.call("/skills/update", json!({ "slug": "tide" })),
        home.call("/skills/sources", json!({})),
        refused(&home, "/skills/install", json!({ "source": source, "ref": "missing" })),
        refused(&home, "/skills/install", json!({ "source": source, "folder": "missing" })),
        refused(&home, "/skills/install", json!({ "source": "me:hunter2@forge.invalid/o/r" })),
        json!(home.read(&format!("{STORED}/index.json"))),
    ];
    assert!(!json!(answers).to_string().contains("hunter2"), "{answers:?}");
}

#[test]
#[cfg_attr(unix, ignore = "only Windows has code pages")]
fn what_git_passes_on_is_read_in_its_code_page() {
    let (mut home, said) = (Home::new(), "不知道这样的主机。");
    let escaped: String = encoding_rs::GBK.encode(said).0.iter().map(|byte| format!("\\{byte:o}")).collect();
    // It stands in for ssh, so no host is asked.
    home.env.vars.insert("GIT_SSH_COMMAND".to_owned(), format!("printf '{escaped}\\n' >&2; false"));
    home.restart();
    let answer = refused(&home, "/skills/install", json!({ "source": "ssh://forge.invalid/o/r" }));
    assert!(answer["error"].as_str().unwrap().contains(said), "{answer}");
}

#[test]
fn nothing_is_installed_twice_or_over_a_namesake() {
    let home = with_two_skills();
    home.skill(".dsh/skills/tide", "tide", "The user's own");
    let install = || home.call("/skills/install", json!({ "source": "~/upstream/skills/tide/SKILL.md" }));
    assert_eq!(column(&install()["plan"]["items"][0]["warnings"], "code"), ["renamed"]);
    assert_eq!(column(&install()["plan"]["items"][0]["warnings"], "code"), ["already-installed"]);
    assert_eq!(slugs(&home), ["tide", "tide-2"]);
    assert!(home.read(".dsh/skills/tide/SKILL.md").contains("The user's own"));
}

#[test]
fn a_link_within_the_source_is_copied_and_one_out_of_it_is_refused() {
    for is_repository in [true, false] {
        let home = with_two_skills();
        home.write("upstream/shared/a.md", "shared");
        home.write("private.md", "---\nname: private\ndescription: Private\n---\n");
        home.skill("upstream/skills/nosy", "nosy", "Nosy");
        fs_err::create_dir_all(home.path("upstream/skills/alias")).unwrap();
        let private = home.path("private.md").display().to_string();
        let links = [
            ("skills/tide/shared.md", "../../shared/a.md"),
            ("skills/tide/shared", "../../shared"),
            ("skills/nosy/notes.md", &private),
            ("skills/alias/SKILL.md", "../../../private.md"),
        ];
        let source = if is_repository {
            commit(&home);
            commit_entries(&home, &links.map(|(link, target)| ("120000", link, target)));
            url(&home)
        } else {
            for (link, target) in links {
                links::create(&home.path(&format!("upstream/{link}")), Path::new(target)).unwrap();
            }
            "~/upstream".to_owned()
        };
        let answer = home.call("/skills/install", json!({ "source": source, "all": true }));
        let refusals = answer["plan"]["refused"].as_array().unwrap();
        assert_eq!(refusals.iter().map(|r| &r["problem"]["code"]).collect::<Vec<_>>(), ["bad-link", "bad-link"]);
        assert_eq!(slugs(&home), ["moon-phases", "tide"]);
        assert_eq!(
            ["shared.md", "shared/a.md"].map(|name| home.read(&format!(".dsh/skills/tide/{name}"))),
            ["shared"; 2]
        );
    }
}

#[test]
fn a_file_that_was_not_fetched_is_named() {
    let home = with_two_skills();
    home.write("upstream/skills/tide/chart.png", "version https://git-lfs.github.com/spec/v1\n");
    let answer = home.call("/skills/install", json!({ "source": "~/upstream/skills/tide" }));
    assert_eq!(column(&answer["plan"]["items"][0]["warnings"], "path"), ["chart.png"]);
}

#[test]
fn a_commit_that_is_too_large_is_not_checked_out() {
    let home = with_two_skills();
    home.write("upstream/zeros", vec![0; 1 << 20]);
    commit(&home);
    let blob = git(&home, &["rev-parse", "HEAD:zeros"]);
    let entries: Vec<String> = (0..1025).map(|number| format!("100644,{blob},{number}")).collect();
    // Windows limits a command line to 32 KiB.
    for entries in entries.chunks(300) {
        let arguments = entries.iter().flat_map(|entry| ["--cacheinfo", entry]);
        git(&home, &["update-index", "--add"].into_iter().chain(arguments).collect::<Vec<_>>());
    }
    git(&home, &["commit", "--quiet", "--message=Copies"]);
    assert_eq!(home.ask("/sources/preview", json!({ "source": url(&home) }))["code"], "too-large");
}

#[test]
fn bad_input_is_refused_and_nothing_changes() {
    let home = with_two_skills();
    home.write("upstream/skills/blank/SKILL.md", "");
    commit(&home);
    home.skill(".dsh/skills/native", "native", "Native");
    home.call("/skills/create", json!({ "name": "made", "description": "Made" }));
    links::create(&home.path("shortcut"), &home.path(STORED)).unwrap();
    for (input, code) in [
        (json!({ "source": "~" }), "overlap"),
        (json!({ "source": "~/.dsh/skills/native" }), "overlap"),
        (json!({ "source": "~/.dsh/skills/made" }), "overlap"),
        (json!({ "source": "~/shortcut/made" }), "overlap"),
        (json!({ "source": "--upload-pack=true" }), "bad-source"),
        (json!({ "source": " " }), "bad-source"),
        (json!({ "source": "~/work" }), "no-skills"),
        (json!({ "source": url(&home), "ref": "--force" }), "bad-ref"),
        (json!({ "source": url(&home), "folder": "../.." }), "escaping-path"),
        (json!({ "source": url(&home), "skills": ["blank"] }), "empty-skill"),
        (json!({ "source": url(&home), "skills": ["../tide/x"] }), "unknown-skill"),
        (json!({ "source": url(&home), "skills": ["tide"], "slug": "../tide" }), "bad-slug"),
        (json!({ "source": url(&home), "skills": ["tide"], "slug": "native" }), "slug-taken"),
        (json!({ "source": format!("{}-gone", url(&home)) }), "git"),
    ] {
        assert_eq!(refused(&home, "/skills/install", input.clone())["code"], code, "{input}");
    }
    for (name, code) in [("../x", "bad-slug"), ("", "bad-slug"), ("Native", "slug-taken")] {
        assert_eq!(refused(&home, "/skills/create", json!({ "name": name, "description": "X" }))["code"], code);
    }
}

#[test]
fn a_new_skills_description_stays_text() {
    let home = Home::new();
    let description = "Ship: \"staging\" first\n---\ndisable-model-invocation: true # 中文";
    home.call("/skills/create", json!({ "name": "Ship Builds", "description": description }));
    let row = &home.call("/skills", json!({}))["items"][0];
    assert_eq!([&row["slug"], &row["description"]], ["ship-builds", description]);
    assert_eq!([&row["modelInvocable"], &row["linked"], &row["notes"]], [&json!(true), &json!(true), &json!([])]);
}
