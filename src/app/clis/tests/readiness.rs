use super::*;

/// Each missing thing of a skill that requires `requires`, as `code name`.
fn missing(home: &Home, requires: &str) -> Vec<String> {
    requiring(home, ".dsh/skills/sail", requires);
    let snapshot = home.app.library.snapshot(Some(&home.env.cwd));
    let missing = home.app.readiness(Some(&home.env.cwd)).missing(snapshot.get("sail").unwrap());
    missing.iter().map(|missing| format!("{} {}", missing.code, missing.name)).collect()
}

#[test]
fn commands_count_only_on_the_agents_path() {
    let home = home_with(&[]);
    tide(&home, "tools/tide", "1.0.0");
    tide(&home, ".cargo/bin/wind", "1.0.0");
    assert_eq!(missing(&home, "{bins: [tide, wind, swell]}"), ["bin-off-path wind", "bin-missing swell"]);
    assert_eq!(missing(&home, "{anyBins: [swell, surf]}"), ["bin-missing swell | surf"]);
    assert!(missing(&home, "{anyBins: [swell, tide]}").is_empty());
    tide(&home, "tools/swell", "1.0.0");
    assert!(missing(&home, "{bins: [swell]}").is_empty());
    assert_eq!(runs(&home), 0);
}

#[test]
fn variables_count_only_where_the_agents_shell_gets_them() {
    let home = home_with(&[("PORT", "Brest"), ("EMPTY", ""), ("TIDE_KEY", "hunter2"), ("BASH_ENV", "~/agent.sh")]);
    let requires = "{env: [PORT, EMPTY, TIDE_KEY, WIND_TOKEN]}";
    assert_eq!(missing(&home, requires), ["env-unset EMPTY", "env-withheld TIDE_KEY", "env-secret-unset WIND_TOKEN"]);
    home.write("agent.sh", "export TIDE_KEY=hunter2\n# export WIND_TOKEN=x\nexport EMPTY=full\n");
    assert_eq!(missing(&home, requires), ["env-secret-unset WIND_TOKEN"]);
}

#[test]
fn servers_count_only_while_active() {
    let home = home_with(&[]);
    let holding =
        |name: &str| json!({ "servers": [{ "name": name, "transport": "stdio", "command": "x" }] }).to_string();
    home.write(".dsh/S-M-C/mcp.json", holding("Charts"));
    home.write(".dsh/S-M-C/mcp-archive.json", holding("linear"));
    home.write("work/.dsh/mcp.json", holding("local"));
    let native = "- insert:\n  - {id: a, name: '@deepseek-ai/dsh-mcp-client', config: {serverName: stock}}\n";
    home.write(".dsh/cordis.patch.yml", native);
    let expected = ["mcp-archived linear", "mcp-untrusted local", "mcp-undefined rube"];
    assert_eq!(missing(&home, "{mcp: [charts, linear, local, rube, stock]}"), expected);
    let snapshot = home.app.library.snapshot(None);
    assert_eq!(home.app.readiness(None).servers_for(snapshot.get("sail").unwrap()), ["Charts"]);
}
