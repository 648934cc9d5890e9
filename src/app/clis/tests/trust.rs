use super::*;

const SKILL: &str = "work/.dsh/skills/tides";

fn workspace() -> Home {
    let home = home_with(&[]);
    home.skill(SKILL, "tides", "Read tide tables");
    home.write(
        &format!("{SKILL}/scripts/cli-state.{SCRIPT_EXTENSION}"),
        "echo state >> ~/runs; echo '{\"cliExists\": false}'",
    );
    home.write(&format!("{SKILL}/lib.sh"), "true");
    home
}

#[test]
#[cfg_attr(windows, ignore = "it runs a skill's script, which on Windows takes PowerShell, and Wine has none")]
fn a_workspaces_script_runs_only_while_its_exact_content_is_trusted() {
    let home = workspace();
    let named = json!({ "name": "tides", "cwd": home.env.cwd });
    let trust =
        |digest: &Value| home.ask("/cli/trust", json!({ "name": "tides", "cwd": home.env.cwd, "digest": digest }));
    let probed = || (probe(&home, "tides")["state"]["trusted"].as_bool(), runs(&home));
    assert_eq!(probed(), (Some(false), 0));

    let shown = home.call("/cli/scripts", named.clone());
    assert_eq!(shown["files"], json!(["SKILL.md", "lib.sh", "scripts/cli-state.sh"]));
    trust(&shown["digest"]);
    assert_eq!(probed(), (Some(true), 1));

    home.write(&format!("{SKILL}/lib.sh"), "false");
    assert_eq!(probed(), (Some(false), 1));
    assert_eq!(trust(&shown["digest"])["code"], "changed-since-shown");
    assert_eq!(trust(&home.call("/cli/scripts", named)["digest"])["trusted"], true);
    trust(&Value::Null);
    assert_eq!(probed(), (Some(false), 1));
}

#[test]
fn a_link_out_of_the_skill_is_neither_shown_nor_trusted() {
    let home = workspace();
    home.write("private", "hunter2");
    let script = home.path(&format!("{SKILL}/scripts/cli-state.{SCRIPT_EXTENSION}"));
    fs_err::remove_file(&script).unwrap();
    crate::sys::links::create(&script, &home.path("private")).unwrap();
    assert_eq!(home.ask("/cli/scripts", json!({ "name": "tides", "cwd": home.env.cwd }))["code"], "outside-skill");
}

#[test]
fn probing_everything_leaves_out_what_only_a_workspace_names() {
    let mut home = workspace();
    home.env.vars.insert("PATH".to_owned(), home.path("tools").display().to_string());
    home.restart();
    tide(&home, "tools/halt", "1.0.0");
    requiring(&home, "work/.dsh/skills/sail", "{bins: [halt]}");
    let names = home.app.all_clis(Some(&home.env.cwd)).into_iter().filter(|cli| cli.from_workspace).map(|cli| cli.name);
    assert_eq!(names.collect::<Vec<_>>(), ["halt", "tides"]);
    assert_eq!(row(&home, "halt")["requiredBy"], json!(["sail"]));

    let probed = home.call("/cli/probe-all", json!({ "cwd": home.env.cwd }));
    assert!(!crate::testing::column(&probed["items"], "name").contains(&"halt"));
    assert_eq!(runs(&home), 0);
}
