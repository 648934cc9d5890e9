//! MCP servers in words.

use crate::api::connections::{ServerList, ServerRow, Tested, ToolRow};
use crate::app::connections::{Health, Status};
use crate::command::Exit;
use crate::command::terminal::{Terminal, count, word};
use crate::mcp::{Definition, Transport};

pub fn list(terminal: &mut Terminal, ServerList { servers, problems }: &ServerList) {
    let texts: Vec<_> = servers
        .iter()
        .map(|row| [state(row), word(row.level), cost(row.tools.as_deref()), address(&row.definition)])
        .collect();
    let rows = servers
        .iter()
        .zip(&texts)
        .map(|(row, [state, level, cost, address])| [&*row.definition.name, state, level, cost, address]);
    terminal.table(&rows.collect::<Vec<_>>());
    problems.iter().for_each(|problem| terminal.remark(problem.to_string()));
    if let Some(failed) = servers.iter().find(|row| row.health.status == Status::Failed) {
        terminal.remark(format!("`dsh-smc mcp show {}` says why it failed.", failed.definition.name));
    }
    if servers.is_empty() && problems.is_empty() {
        terminal.remark("No servers yet. `dsh-smc mcp add` defines one, and `dsh-smc mcp import` finds other agents'.");
    }
}

pub fn show(terminal: &mut Terminal, row: &ServerRow) {
    definition(terminal, &row.definition);
    terminal.line(format!("{}; {}", state(row), cost(row.tools.as_deref())));
    failure(terminal, &row.health);
    tools(terminal, row.tools.as_deref().unwrap_or_default());
}

pub fn connected(terminal: &mut Terminal, Tested { test }: &Tested) {
    if test.ok {
        terminal.line(format!("Connected: {}", cost(Some(&test.tools))));
        tools(terminal, &test.tools);
    } else {
        failure(terminal, &test.health);
        terminal.exit = Exit::Attention;
    }
}

pub fn definition(terminal: &mut Terminal, definition: &Definition) {
    terminal.block(&format!("{:#}", serde_json::Value::from(definition.to_row())));
}

pub fn address(definition: &Definition) -> String {
    match definition.transport {
        Transport::Stdio => [std::slice::from_ref(&definition.command), &definition.args].concat().join(" "),
        Transport::StreamableHttp => definition.url.clone(),
    }
}

fn state(row: &ServerRow) -> String {
    let state = match row {
        ServerRow { archived: true, .. } => "archived",
        ServerRow { trusted: false, .. } => "untrusted",
        ServerRow { shadowed: true, .. } => "shadowed",
        _ if row.definition.pinned => "pinned",
        _ => "active",
    };
    match row.health.status {
        Status::Idle => state.to_owned(),
        status => format!("{state}, {}", word(status)),
    }
}

fn cost(tools: Option<&[ToolRow]>) -> String {
    let Some(tools) = tools else { return "tools not yet known".to_owned() };
    let tokens = tools.iter().filter(|tool| tool.enabled).map(|tool| tool.tokens).sum();
    format!("{}, {}", count(tools.len(), "tool"), count(tokens, "token"))
}

fn failure(terminal: &mut Terminal, Health { error, stderr, .. }: &Health) {
    if let Some(error) = error {
        terminal.line(format!("Not connected: {error}"));
    }
    if let Some(stderr) = stderr {
        terminal.line("The last that it printed:");
        stderr.lines().for_each(|line| terminal.line(format!("  {line}")));
    }
}

fn tools(terminal: &mut Terminal, tools: &[ToolRow]) {
    let cost = |tool: &ToolRow| if tool.enabled { count(tool.tokens, "token") } else { "disabled".into() };
    let costs: Vec<String> = tools.iter().map(cost).collect();
    let rows = tools.iter().zip(&costs).map(|(tool, cost)| [&*tool.name, cost, &tool.description]);
    terminal.table(&rows.collect::<Vec<_>>());
}
