//! A test where there is no DSH to make the connection: js/host/mcp/probe.ts makes it, in a Node of its own.

use std::process::Command;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::knowledge::{Knowledge, KnownTool};
use super::launch::Started;
use super::{Outcome, Status, TEST_TIME, overdue};
use crate::app::App;
use crate::app::toolbox::Target;
use crate::clis::shell::is_withheld;
use crate::error::{Error, Result};
use crate::limits;
use crate::mcp::Transport;
use crate::sys::process::{self, Ending, Limits};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer {
    Tools(Vec<ListedTool>),
    Error(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedTool {
    name: String,
    #[serde(default)]
    description: String,
    input_schema: Value,
}

pub fn run(app: &App, target: &Target) -> Result<Outcome> {
    let (config, started) = Started::prepare(app, target)?;
    let script = app.env.package.join("lib").join("probe.cjs");
    let mut command = Command::new(&app.env.runtime.executable);
    // The server gets no variable that DSH would keep from it.
    command.arg(&script).env_clear().envs(app.env.vars.iter().filter(|(name, _)| !is_withheld(name)));
    command.env("DSH_SMC_PROBE", Value::Object(config).to_string()).envs(app.env.runtime.node_mode());
    if target.definition.transport == Transport::StreamableHttp {
        command.env("NODE_USE_ENV_PROXY", "1");
    }
    let output = process::run(command, Limits { time: TEST_TIME, output_bytes: limits::RECORD_BYTES as usize })?;
    let answer = match (serde_json::from_slice(&output.stdout), output.ending) {
        (Ok(answer), _) => answer,
        (_, Ending::TimedOut) => Answer::Error(overdue(TEST_TIME)),
        (_, Ending::TooMuchOutput) => Answer::Error("its list of tools is too long".to_owned()),
        (_, Ending::Exited(status)) => return Err(Error::failed("io", format!("it ended with {status}")).at(script)),
    };
    let known = |ListedTool { name, description, input_schema }| {
        Arc::new(KnownTool {
            name: format!("mcp__{}__{name}", target.definition.name),
            own_name: name,
            description,
            parameters: input_schema,
            output_schema: Value::Null,
        })
    };
    Ok(match answer {
        Answer::Error(error) => Outcome { health: started.health(Status::Failed, Some(&error)), knowledge: None },
        Answer::Tools(tools) => {
            let knowledge = Knowledge { tools: tools.into_iter().map(known).collect(), ..Knowledge::default() };
            Outcome { health: started.health(Status::Running, None), knowledge: Some(started.scrubbed(knowledge)) }
        }
    })
}
