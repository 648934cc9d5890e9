//! Every operation, declared once. Routes, agent tools, the shim and the command all call these.

pub mod clients;
pub mod clis;
pub mod connections;
pub mod contexts;
pub mod cost;
pub mod doctor;
pub mod host;
pub mod install;
mod invocations;
pub mod manage;
pub mod operation;
pub mod page;
pub mod pool;
pub mod search;
pub mod servers;
pub mod settings;
pub mod skills;
pub mod tools;

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use self::operation::{Access, Operation};
use crate::app::App;
use crate::app::events::Event;
use crate::error::{self, Error, Kind, Result};

static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let families = [
        skills::operations,
        search::operations,
        contexts::operations,
        settings::operations,
        cost::operations,
        manage::operations,
        install::operations,
        servers::operations,
        connections::operations,
        clis::operations,
        clients::operations,
        doctor::operations,
        page::operations,
        tools::operations,
        host::operations,
        invocations::operations,
        pool::operations,
    ];
    families.into_iter().flat_map(|family| family()).collect()
});

pub struct Answer {
    pub status: u16,
    /// `{ok: true, …}` or `{ok: false, error, code, …}`.
    pub body: String,
}

/// Runs an operation on JSON. Never panics.
pub fn call(app: &App, name: &str, input: &str) -> Answer {
    match try_call(app, name, input) {
        Ok(body) => Answer { status: 200, body },
        Err(error) => {
            let status = match error.kind {
                Kind::Invalid => 400,
                Kind::NotFound => 404,
                Kind::Conflict => 409,
                Kind::Failed => 500,
            };
            Answer { status, body: failure(&error).to_string() }
        }
    }
}

/// The same, with a failure as an error.
pub fn try_call(app: &App, name: &str, input: &str) -> Result<String> {
    let operation = OPERATIONS.iter().find(|operation| operation.name == name);
    let operation = operation.ok_or_else(|| Error::not_found("unknown-operation", format!("there is no {name}")))?;
    let answer = error::catch_panic(|| {
        app.start();
        operation.run(app, input)
    });
    if matches!(operation.access, Access::Post | Access::Upload) {
        app.nudge();
    }
    answer.inspect_err(|error| {
        if error.code == "panic" {
            app.report(error.clone());
        }
    })
}

pub fn failure(error: &Error) -> Value {
    json!({ "ok": false, "error": error.to_string(), "code": error.code, "problem": error })
}

pub fn routes() -> Vec<host::Route> {
    let route = |operation: &Operation| Some(host::Route { path: operation.name, method: operation.access.method()? });
    OPERATIONS.iter().filter_map(route).collect()
}

/// The routes, and the JSON Schema from which the TypeScript wire types are generated.
pub fn describe() -> Value {
    let mut inputs = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    let mut outputs = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let object = |properties: Map<String, Value>| {
        let required: Vec<&String> = properties.keys().collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    };
    let pair = |input, output| object(Map::from_iter([("input".to_owned(), input), ("output".to_owned(), output)]));
    let mut properties = Map::new();
    for operation in OPERATIONS.iter() {
        let (input, output) = ((operation.input)(&mut inputs), (operation.output)(&mut outputs));
        properties.insert(operation.name.to_owned(), pair(input.into(), output.into()));
    }
    properties.insert("/events".to_owned(), pair(object(Map::new()), outputs.subschema_for::<Event>().into()));
    let mut schema = object(properties);
    schema["$defs"] = inputs.take_definitions(true).into_iter().chain(outputs.take_definitions(true)).collect();
    json!({ "routes": routes(), "schema": schema })
}

#[cfg(test)]
mod tests;
