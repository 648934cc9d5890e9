//! A typed function behind a name, with JSON on both sides.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::{Error, Result};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// A route that changes nothing and runs nothing. Its input is the query string.
    Get,
    /// The same with a body, for input that is too long or too structured for that.
    Query,
    Post,
    /// A route whose body may be a whole archive.
    Upload,
    /// No route: only the shim and the command call it.
    Internal,
}

impl Access {
    pub fn method(self) -> Option<&'static str> {
        match self {
            Self::Get => Some("GET"),
            Self::Query | Self::Post | Self::Upload => Some("POST"),
            Self::Internal => None,
        }
    }
}

type Run = dyn Fn(&App, &str) -> Result<String> + Send + Sync;

pub struct Operation {
    pub name: &'static str,
    pub access: Access,
    pub input: fn(&mut SchemaGenerator) -> Schema,
    pub output: fn(&mut SchemaGenerator) -> Schema,
    run: Box<Run>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Serialize)]
struct Success<T> {
    ok: bool,
    #[serde(flatten)]
    fields: T,
}

impl Operation {
    pub fn new<I, O>(access: Access, name: &'static str, handler: fn(&App, I) -> Result<O>) -> Self
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema + 'static,
    {
        let run = move |app: &App, input: &str| {
            let mut json = serde_json::Deserializer::from_str(if input.trim().is_empty() { "{}" } else { input });
            let input = serde_path_to_error::deserialize(&mut json).map_err(bad_request)?;
            let answer = Success { ok: true, fields: handler(app, input)? };
            serde_json::to_string(&answer).map_err(|error| Error::failed("io", error.to_string()))
        };
        let (input, output) = (SchemaGenerator::subschema_for::<I>, SchemaGenerator::subschema_for::<O>);
        Self { name, access, input, output, run: Box::new(run) }
    }

    pub fn run(&self, app: &App, input: &str) -> Result<String> {
        if matches!(self.access, Access::Query | Access::Post) && input.len() > limits::REQUEST_BYTES {
            return Err(Error::invalid("too-large", format!("a request may have {} bytes", limits::REQUEST_BYTES)));
        }
        (self.run)(app, input)
    }
}

fn bad_request(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let field = error.path().iter().next().map(|_| format!("{}: ", error.path())).unwrap_or_default();
    Error::invalid("bad-request", format!("{field}{}", crate::formats::json::cause(error.inner())))
}
