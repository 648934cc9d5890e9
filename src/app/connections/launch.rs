//! One start of a server: the config for DSH's client, and what is needed to speak of it safely.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use tempfile::TempPath;

use super::knowledge::Knowledge;
use super::{Health, Status};
use crate::app::App;
use crate::app::toolbox::Target;
use crate::bridge::command_script;
use crate::error::Result;
use crate::mcp::Transport;
use crate::runtime::{self, RUN_AS_NODE};
use crate::sys::launcher::{ORDER_VARIABLE, TAIL_BYTES};
use crate::sys::process;

const STDERR_LINES: usize = 20;

#[derive(Default)]
pub struct Started {
    /// Longest first.
    secrets: Vec<String>,
    credentials: Vec<String>,
    /// The launcher keeps the end of the server's stderr here, and ends the server when the file goes.
    log: Option<TempPath>,
}

impl Started {
    pub fn prepare(app: &App, target: &Target) -> Result<(Map<String, Value>, Self)> {
        let launch = app.launch(&target.definition, target.workspace.as_deref())?;
        let (mut config, mut log) = (launch.config, None);
        config.insert("failOnStartupError".to_owned(), true.into());
        // Loading on demand, DSH's client would show us only its own loader tool.
        config.shift_remove("toolLoading");
        // A single-file DSH cannot run the launcher, so there its client starts the server itself.
        if target.definition.transport == Transport::Stdio && app.env.runtime.kind != runtime::Kind::SingleFile {
            let path = log.insert(tempfile::Builder::new().prefix("dsh-smc-").tempfile()?.into_temp_path());
            let mut order: Map<String, Value> =
                ["command", "args", "env", "cwd"].into_iter().filter_map(|field| config.remove_entry(field)).collect();
            order.insert("log".to_owned(), path.to_string_lossy().into());
            let launcher = [
                ("command", json!(app.env.runtime.executable.to_string_lossy())),
                ("args", json!([command_script(&app.env).to_string_lossy(), "launch"])),
                // In a variable, because other users can read a command line.
                ("env", json!({ ORDER_VARIABLE: Value::Object(order).to_string(), RUN_AS_NODE: "1" })),
            ];
            config.extend(launcher.map(|(field, value)| (field.to_owned(), value)));
        }
        Ok((config, Self { secrets: launch.secrets, credentials: launch.credentials, log }))
    }

    /// The secrets stay, for the errors of calls that were under way.
    pub fn stop(&mut self) {
        self.log = None;
    }

    pub fn health(&self, status: Status, error: Option<&str>) -> Health {
        let stderr = matches!(status, Status::Failed | Status::Reconnecting).then(|| self.stderr()).flatten();
        // That is all that the client says of a process that has ended, and a list shows the error alone.
        let explained = |error: &str| match &stderr {
            _ if self.log.is_none() || !error.ends_with("Connection closed") => self.scrub(error),
            Some(line) if !line.contains('\n') => format!("its process ended: {line}"),
            _ => "its process ended".to_owned(),
        };
        Health { status, error: error.map(explained), stderr }
    }

    pub fn scrub(&self, text: &str) -> String {
        without(&self.secrets, text)
    }

    /// Some servers describe themselves by the address that they were given.
    pub fn scrubbed(&self, mut knowledge: Knowledge) -> Arc<Knowledge> {
        knowledge.instructions = without(&self.credentials, &knowledge.instructions);
        for tool in knowledge.tools.iter_mut().map(Arc::make_mut) {
            tool.description = without(&self.credentials, &tool.description);
            scrub_schema(&self.credentials, &mut tool.parameters);
            scrub_schema(&self.credentials, &mut tool.output_schema);
        }
        Arc::new(knowledge)
    }

    fn stderr(&self) -> Option<String> {
        let bytes = std::fs::read(self.log.as_ref()?).ok()?;
        // Line by line, because a batch file and the program that it starts need not print in one encoding.
        let text = self.scrub(&String::from_iter(bytes.split_inclusive(|byte| *byte == b'\n').map(process::text)));
        // A full log starts in the middle of a line, and perhaps of a secret.
        let lines: Vec<&str> = text.lines().skip(usize::from(bytes.len() >= TAIL_BYTES)).collect();
        Some(lines[lines.len().saturating_sub(STDERR_LINES)..].join("\n")).filter(|tail| !tail.trim().is_empty())
    }
}

fn without(secrets: &[String], text: &str) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
}

/// A default that holds a secret goes whole, or the model would send the mask as a value.
fn scrub_schema(secrets: &[String], schema: &mut Value) {
    match schema {
        Value::String(text) => *text = without(secrets, text),
        Value::Array(items) => items.iter_mut().for_each(|item| scrub_schema(secrets, item)),
        Value::Object(fields) => {
            let holds_one = |value: &Value| value.as_str().is_some_and(|text| without(secrets, text) != text);
            fields.retain(|name, value| !(["default", "const"].contains(&name.as_str()) && holds_one(value)));
            fields.values_mut().for_each(|value| scrub_schema(secrets, value));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::testing::COMPLAINTS;
    use crate::testing::Home;

    #[test]
    fn the_client_is_always_asked_for_every_tool() {
        let row = json!({ "name": "a", "command": "x", "toolLoading": "on-demand", "startupTimeoutMs": 5 });
        let target = Target::trial(serde_json::from_value(row).unwrap(), None);
        let (config, _) = Started::prepare(&Home::new().app, &target).unwrap();
        assert_eq!([config.get("toolLoading"), config.get("startupTimeoutMs")], [None, Some(&json!(5))]);
    }

    #[test]
    fn a_single_file_dsh_starts_a_server_without_the_launcher() {
        let mut home = Home::new();
        let command = |home: &Home| {
            let definition = serde_json::from_value(json!({ "name": "a", "command": "server" })).unwrap();
            Started::prepare(&home.app, &Target::trial(definition, None)).unwrap().0["command"].clone()
        };
        home.env.runtime.executable = "runtime".into();
        home.restart();
        assert_eq!(command(&home), "runtime");
        home.env.runtime.kind = runtime::Kind::SingleFile;
        home.restart();
        assert_eq!(command(&home), "server");
    }

    #[test]
    #[cfg_attr(unix, ignore = "only Windows has code pages")]
    fn each_line_of_a_servers_stderr_is_read_in_its_code_page() {
        let definition = serde_json::from_value(json!({ "name": "a", "command": "x" })).unwrap();
        let (_, started) = Started::prepare(&Home::new().app, &Target::trial(definition, None)).unwrap();
        let lines = COMPLAINTS.map(|(encoding, said)| encoding.encode(said).0);
        fs_err::write(started.log.as_ref().unwrap(), lines.join(&b"\r\n"[..])).unwrap();
        assert_eq!(started.health(Status::Failed, None).stderr.unwrap(), COMPLAINTS.map(|(_, said)| said).join("\n"));
    }

    #[test]
    fn what_a_server_says_of_itself_loses_its_credentials_and_nothing_else() {
        let env = json!({ "API_KEY": "correct-horse", "REPO": "acme/widgets", "DB": "pg://me:battery-staple@db/shop" });
        let definition = serde_json::from_value(json!({ "name": "a", "command": "x", "env": env })).unwrap();
        let (_, started) = Started::prepare(&Home::new().app, &Target::trial(definition, None)).unwrap();
        let knowledge = |text: &str, key: Value| {
            let parameters = json!({ "properties": { "key": key, "repo": { "default": "acme/widgets" } } });
            let tool = json!({ "name": "t", "ownName": "t", "description": text, "parameters": parameters, "outputSchema": {} });
            serde_json::from_value(json!({ "tools": [tool], "instructions": text, "hasResources": false })).unwrap()
        };
        let told = knowledge(
            "acme/widgets at pg://me:battery-staple@db/shop",
            json!({ "default": "correct-horse", "examples": ["as correct-horse"] }),
        );
        let expected: Knowledge = knowledge("acme/widgets at pg://me:***@db/shop", json!({ "examples": ["as ***"] }));
        assert_eq!(*started.scrubbed(told), expected);
    }
}
