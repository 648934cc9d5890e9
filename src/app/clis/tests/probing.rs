use std::time::Duration;

use super::*;
use crate::clis::probe::{FaultCode, Prober};
use crate::clis::shell::Shell;

#[test]
fn listing_runs_nothing_and_a_probe_is_kept_until_the_file_changes() {
    let mut home = home_with(&[]);
    tide(&home, "tools/tide", "1.2.3");
    register(&home, "tide");
    assert_eq!((&row(&home, "tide")["status"], runs(&home)), (&json!("found"), 0));

    let answer = probe(&home, "tide");
    assert_eq!(answer["state"]["version"], "1.2.3");
    assert_eq!(answer["subcommands"]["subcommands"], json!(["high", "low"]));
    home.restart();
    assert_eq!((probe(&home, "tide"), runs(&home)), (answer, 2));
    assert_eq!(row(&home, "tide")["purpose"], "Predict the tides at a port.");

    tide(&home, "tools/tide", "1.10.0");
    assert_eq!(row(&home, "tide")["version"], Value::Null);
    assert_eq!(probe(&home, "tide")["state"]["version"], "1.10.0");
    home.call("/cli/probe", json!({ "name": "tide", "refresh": true }));
    assert_eq!(runs(&home), 6);
    assert!(home.read("runs").lines().all(|argument| ["--version", "--help"].contains(&argument)));
}

#[test]
fn each_kind_of_bad_command_gets_its_own_state() {
    let home = home_with(&[]);
    let cases = [
        ("binary", r"console.log('ELF\0\x01')", "broken", json!("binary-output")),
        ("crash", "process.kill(process.pid, 'SIGKILL')", "broken", json!("failed")),
        ("flood", "for (;;) require('fs').writeSync(1, 'y'.repeat(4096))", "broken", json!("too-much-output")),
        ("picky", "console.error('unknown option since 2.0'); process.exitCode = 2", "ok", Value::Null),
        ("prompt", "require('fs').readFileSync('/dev/tty')", "broken", json!("failed")),
        (
            "trace",
            r"console.log('line\n'.repeat(20)); console.error('ImportError: no module tide'); process.exitCode = 1",
            "broken",
            json!("failed"),
        ),
    ];
    for (name, script, ..) in &cases {
        program(&home, &format!("tools/{name}"), script);
        register(&home, name);
    }
    let rows = home.call("/cli/probe-all", json!({ "names": cases.each_ref().map(|case| case.0) }));
    for (position, (name, _, status, fault)) in cases.into_iter().enumerate() {
        let row = &rows["items"][position];
        assert_eq!([&row["status"], &row["fault"], &row["version"]], [&json!(status), &fault, &Value::Null], "{name}");
    }
    assert!(row(&home, "trace")["error"].as_str().unwrap().contains("ImportError"));
    assert_eq!(home.ask("/cli/probe", json!({ "name": "reboot" }))["code"], "unknown-cli");
}

#[test]
fn a_command_that_never_answers_is_ended() {
    let home = home_with(&[]);
    program(&home, "tools/hang", "setTimeout(() => {}, 600_000)");
    let prober = Prober { shell: &Shell::new(&home.env), folder: home.path(""), time_limit: Duration::from_millis(50) };
    assert_eq!(prober.probe(&program_file(&home.path("tools/hang"))).fault.unwrap().code, FaultCode::NoAnswer);
}

#[test]
fn a_probe_gets_no_secrets_and_stays_out_of_the_workspace() {
    let home = home_with(&[("PORT_NAME", "Brest"), ("TIDE_API_KEY", "hunter2")]);
    program(&home, "tools/show", "console.log(process.env, process.cwd())");
    register(&home, "show");
    let help = probe(&home, "show")["subcommands"]["help"].as_str().unwrap().replace('\\', "/");
    assert!(help.contains("Brest") && !help.contains("hunter2") && !help.contains("/work"), "{help}");
}

#[test]
fn a_command_under_a_version_manager_is_off_the_path_and_not_missing() {
    let home = home_with(&[]);
    tide(&home, ".nvm/versions/node/v22.1.0/bin/tide", "1.2.3");
    register(&home, "tide");
    register(&home, "absent");
    let state = &probe(&home, "tide")["state"];
    assert_eq!([&state["status"], &state["version"]], ["off-path", "1.2.3"]);
    assert_eq!(probe(&home, "absent")["state"]["status"], "missing");
}

#[test]
#[cfg_attr(windows, ignore = "it runs a skill's script, which on Windows takes PowerShell, and Wine has none")]
fn a_skill_reports_on_the_cli_that_it_brings() {
    let home = home_with(&[]);
    tide(&home, "kept/tide-cli", "3.0.1");
    home.skill(".dsh/skills/tides", "tides", "Read tide tables");
    home.write(
        ".dsh/skills/tides/scripts/run-cli.sh",
        "# OldCliCommandName=old\r\n_tideCliCommandName=\"tide-cli\"\r\n",
    );
    let state = json!({
        "cliExists": "true",
        "platform": { "cliPath": home.path("kept/tide-cli") },
        "update": { "needUpdate": "true" },
        "apiKey": { "status": "configured", "present": true, "value": "hunter2" },
    });
    home.write(".dsh/skills/tides/scripts/cli-state.sh", format!("echo 'Checking {{…}}'; echo '{state}'; exit 1"));
    let listed = row(&home, "tide-cli");
    assert_eq!([&listed["source"], &listed["skill"], &listed["status"]], ["skill", "tides", "missing"]);

    let state = &probe(&home, "tide-cli")["state"];
    assert_eq!([&state["status"], &state["version"]], ["ok", "3.0.1"]);
    assert_eq!(state["needUpdate"], true);
    assert_eq!(state["apiKey"], json!({ "status": "configured", "present": true, "error": null }));
    home.call("/cli/enabled", json!({ "name": "tide-cli", "enabled": true }));
    let announced = &home.app.announced_clis(None, Library::snapshot)[0];
    assert_eq!(
        (home.path("kept/tide-cli"), "Read tide tables"),
        (announced.command.clone().into(), &*announced.purpose)
    );
}

#[test]
#[cfg_attr(unix, ignore = "only Windows has code pages")]
fn what_a_command_says_is_read_in_its_code_page() {
    let home = home_with(&[]);
    for (encoding, said) in crate::sys::testing::COMPLAINTS {
        let bytes = encoding.encode(said).0;
        program(&home, "tools/sad", &format!("process.stderr.write(Buffer.from({bytes:?})); process.exitCode = 1"));
        register(&home, "sad");
        probe(&home, "sad");
        let error = row(&home, "sad")["error"].to_string();
        assert!(error.contains(said), "{}: {error}", encoding.name());
    }
}
