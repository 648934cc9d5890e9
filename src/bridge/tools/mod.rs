//! The bridge's tools. The doc comments on their arguments are what the calling model reads.

mod conversations;
mod turns;

use std::pin::Pin;
use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::server::Caller;
use super::{Bridge, ToolDefinition};
use crate::error::{Error, Result};

type Run = dyn Fn(Arc<Bridge>, Caller, Value) -> Pin<Box<dyn Future<Output = Result<Value>> + Send>> + Send + Sync;

pub struct Tool {
    pub definition: ToolDefinition,
    pub is_read_only: bool,
    pub run: Box<Run>,
}

pub fn all() -> Vec<Tool> {
    use {conversations as c, turns as t};
    vec![
        tool("dsh_start", "Begin a lasting conversation with DeepSeek Harness (DSH), a coding agent.", c::start),
        tool("dsh_send", "Give DSH a task or a reply. For long work, pass wait: false.", t::send),
        tool("dsh_interject", "Cancel the running turn and send this instead. Work done so far stays.", t::interject),
        tool("dsh_get", "A turn's status and answer.", t::get).read_only(),
        tool("dsh_read", "What DSH has said and done since a cursor.", t::read).read_only(),
        tool(
            "dsh_approve",
            "Answer DSH's request to leave its sandbox once. Allow only if the user agrees.",
            t::approve,
        ),
        tool("dsh_status", "A conversation's state, pending approvals and lock holder.", c::status).read_only(),
        tool("dsh_list", "The conversations, newest first.", c::list).read_only(),
        tool("dsh_release", "Free a conversation's process and lock. The next call resumes it.", c::release),
        tool("dsh_takeover", "Take a conversation from another client's bridge.", c::takeover),
        tool("dsh_doctor", "Check DSH, its model route and this server's settings.", c::doctor).read_only(),
    ]
}

fn tool<Arguments, Answer>(
    name: &'static str,
    description: &'static str,
    handler: fn(Arc<Bridge>, Caller, Arguments) -> Answer,
) -> Tool
where
    Arguments: DeserializeOwned + JsonSchema + Send + 'static,
    Answer: Future<Output = Result<Value>> + Send + 'static,
{
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<Arguments>();
    schema.ensure_object().retain(|key, _| key != "$schema" && key != "title");
    let properties = schema.ensure_object().entry("properties").or_insert_with(|| Value::Object(Default::default()));
    properties.as_object_mut().into_iter().flat_map(|all| all.values_mut()).for_each(plain);
    let run: Box<Run> = Box::new(move |bridge, caller, arguments| {
        Box::pin(async move {
            let arguments = serde_path_to_error::deserialize(arguments);
            handler(bridge, caller, arguments.map_err(|error| Error::invalid("bad-request", error.to_string()))?).await
        })
    });
    Tool { definition: ToolDefinition { name, description, parameters: schema.to_value() }, is_read_only: false, run }
}

/// Some clients refuse a list of types, or a format that they do not know.
fn plain(property: &mut Value) {
    if let Some(first) = property["type"].get(0).cloned() {
        property["type"] = first;
    }
    if let Some(Value::Array(choices)) = property.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(fields) = property.as_object_mut() {
        fields.retain(|key, value| key != "format" && !value.is_null());
    }
}

impl Tool {
    fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }
}
