//! The agent's tools. The doc comments on their arguments are what the model reads, on every request.

pub mod mcp;
pub mod query;
pub mod skills;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::operation::{Access, Operation};
use crate::app::App;
use crate::app::offer::Offer;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Internal, "skill", skills::load),
        Operation::new(Access::Internal, "skill_query", query::query),
        Operation::new(Access::Internal, "skill_query.text", query::text),
        Operation::new(Access::Internal, "skill_select", skills::select),
        Operation::new(Access::Internal, "mcp_select", mcp::select),
        Operation::new(Access::Internal, "mcp.prepare", mcp::prepare),
        Operation::new(Access::Internal, "mcp.missed", mcp::missed),
        Operation::new(Access::Internal, "mcp.use", mcp::begin_use),
        Operation::new(Access::Internal, "mcp.used", mcp::end_use),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct ToolDefinition {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

/// Those that every conversation has.
pub fn definitions() -> Vec<ToolDefinition> {
    vec![
        define::<skills::Load>("skill", "Load a skill's instructions. Call it before acting on a task that one fits."),
        define::<query::Query>(
            "skill_query",
            "Search all skills, MCP tools and CLIs. Use it early, whenever one may cover the task's subject.",
        ),
        define::<skills::Select>("skill_select", "Enable or disable a skill for this conversation."),
    ]
}

/// Given only while there is a server to select.
pub fn mcp_select() -> ToolDefinition {
    define::<mcp::SelectTools>("mcp_select", "Load MCP tools, which you then call like any other.")
}

fn define<Arguments: JsonSchema>(name: &'static str, description: &'static str) -> ToolDefinition {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut parameters = settings.into_generator().into_root_schema_for::<Arguments>().to_value();
    let is_noise = |key: &str| matches!(key, "$schema" | "title" | "format" | "minimum" | "default");
    if let Some(schema) = parameters.as_object_mut() {
        schema.retain(|key, _| !is_noise(key));
    }
    let properties = parameters["properties"].as_object_mut().into_iter().flat_map(|all| all.values_mut());
    for property in properties.filter_map(Value::as_object_mut) {
        property.retain(|key, _| !is_noise(key));
        // An optional argument is left out, not null.
        if let Some(Value::Array(types)) = property.get("type") {
            property["type"] = types[0].clone();
        }
        if let Some(Value::Array(choices)) = property.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
    }
    ToolDefinition { name, description, parameters }
}

/// What `selected` is when the model leaves it out.
fn yes() -> bool {
    true
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "{Arguments}Call")]
pub struct Call<Arguments> {
    pub session_id: String,
    pub cwd: Option<String>,
    pub args: Arguments,
}

impl<Arguments> Call<Arguments> {
    pub fn offer(&self, app: &App) -> Offer {
        app.offer(&self.session_id, self.cwd.as_deref())
    }
}
