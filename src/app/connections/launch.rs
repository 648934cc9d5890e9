//! One start of a server: the config for DSH's client, and what is needed to speak of it safely.

use serde_json::{Map, Value, json};
use tempfile::TempPath;

use crate::app::App;
use crate::app::toolbox::Target;
use crate::error::Result;
use crate::mcp::Transport;
use crate::sys::launcher::{ORDER_VARIABLE, TAIL_BYTES};

const STDERR_LINES: usize = 20;

pub struct Started {
    secrets: Vec<String>,
    /// The launcher keeps the end of the server's stderr here, and ends the server when the file goes.
    log: Option<TempPath>,
}

impl Started {
    /// `launcher` is the command line of `dsh-smc launch`.
    pub fn prepare(app: &App, target: &Target, launcher: &[String]) -> Result<(Map<String, Value>, Self)> {
        let launch = app.launch(&target.definition, target.workspace.as_deref())?;
        let (mut config, mut log) = (launch.config, None);
        config.insert("failOnStartupError".to_owned(), true.into());
        if let (Transport::Stdio, [node, arguments @ ..]) = (target.definition.transport, launcher) {
            let path = log.insert(tempfile::Builder::new().prefix("dsh-smc-").tempfile()?.into_temp_path());
            let mut order: Map<String, Value> =
                ["command", "args", "env", "cwd"].into_iter().filter_map(|field| config.remove_entry(field)).collect();
            order.insert("log".to_owned(), path.to_string_lossy().into());
            // In a variable, because other users can read a command line.
            let env = json!({ ORDER_VARIABLE: Value::Object(order).to_string(), "ELECTRON_RUN_AS_NODE": "1" });
            config.extend(
                [("command", json!(node)), ("args", json!(arguments)), ("env", env)].map(|(k, v)| (k.into(), v)),
            );
        }
        Ok((config, Self { secrets: launch.secrets, log }))
    }

    pub fn scrub(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }

    pub fn stderr(&self) -> Option<String> {
        let bytes = std::fs::read(self.log.as_ref()?).ok()?;
        let text = self.scrub(&String::from_utf8_lossy(&bytes));
        // A full log starts in the middle of a line, and perhaps of a secret.
        let lines: Vec<&str> = text.lines().skip(usize::from(bytes.len() >= TAIL_BYTES)).collect();
        Some(lines[lines.len().saturating_sub(STDERR_LINES)..].join("\n")).filter(|tail| !tail.trim().is_empty())
    }
}
