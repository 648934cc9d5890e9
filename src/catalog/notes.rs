//! What the model must know of the MCP tools that it has, beyond their definitions.

use super::message::{Line, Message, Part, Source};
use super::text;
use super::told::Told;

const INSTRUCTIONS: &str = "instructions:";
const TOOL: &str = "tool:";

pub fn instructions(server: &str, text: &str) -> Line {
    Line { id: format!("{INSTRUCTIONS}{server}"), description: text.to_owned(), written_name: None }
}

/// For a preset whose system prompt does not have the tools for resources.
pub fn resources(server: &str) -> Line {
    let calls = "`tools.list_mcp_resources({server})` and `tools.read_mcp_resource({server, uri})`";
    instructions(&format!("{server} resources"), &format!("The server {server} has resources: {calls}."))
}

/// For a preset whose system prompt does not have this tool.
pub fn tool(id: &str, description: &str, arguments: &serde_json::Value) -> Line {
    Line {
        id: format!("{TOOL}{id}"),
        description: format!("{} Arguments: {arguments}", text::one_line(description)),
        written_name: None,
    }
}

/// The notes of `wanted` that the model has not seen, and the tools that it was told of and no longer has.
pub fn since(told: &Told, mut wanted: Vec<Line>, has_tool: impl Fn(&str) -> bool) -> Option<Message> {
    wanted.retain(|line| told.listed.get(&line.id) != Some(&line.description));
    let (mut body, mut tools) = (String::new(), String::new());
    for Line { id, description, .. } in &wanted {
        match id.strip_prefix(TOOL) {
            Some(name) => tools += &text::escape(&format!("- `{name}`: {description}\n")),
            None => body += &(text::escape(description) + "\n"),
        }
    }
    if !tools.is_empty() {
        body +=
            &format!("Loaded MCP tools. Call them from code like any other, as `tools.<name>(arguments)`:\n{tools}");
    }
    let gone: Vec<&str> =
        told.listed.keys().filter_map(|id| id.strip_prefix(TOOL)).filter(|id| !has_tool(id)).collect();
    if !gone.is_empty() {
        body += &format!("No longer available: {}.\n", text::some_names(&gone));
    }
    let removed = gone.into_iter().map(|name| format!("{TOOL}{name}")).collect();
    let source = Source { part: Part::Notes, entries: wanted, removed, ..Source::default() };
    (!body.is_empty()).then(|| Message::new(&body, source))
}
