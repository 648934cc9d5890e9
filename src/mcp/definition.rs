//! How one server is reached.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::formats::edit::yaml::EXPRESSION;
use crate::formats::json;

/// DSH's limit.
pub const NAME_LENGTH: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    #[default]
    Stdio,
    #[serde(alias = "http")]
    StreamableHttp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ServerDefinition")]
pub struct Definition {
    pub name: String,
    pub transport: Transport,
    /// Absent means true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub command: String,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "list_of_text")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "map_of_text")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cwd: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub url: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "map_of_text")]
    pub headers: BTreeMap<String, String>,
    /// The value of each `${input:name}`. Never written to a project's file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "map_of_text")]
    pub inputs: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// By the tools' own names.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub disabled_tools: BTreeSet<String>,
    /// Kept, and passed to DSH's client, which knows `toolCallTimeoutMs`, `reconnect` and a few more.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// Where in a definition a text stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place<'a> {
    Command,
    Argument {
        previous: &'a str,
        /// The command, or else the nearest plain word before it: whose flags these are.
        program: &'a str,
        /// Some argument names a user.
        has_user: bool,
    },
    Env(&'a str),
    Cwd,
    Url,
    Header(&'a str),
    Input(&'a str),
    /// Anywhere below an unknown field, by its dotted path.
    Other(&'a str),
}

impl Place<'_> {
    pub fn field(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Argument { .. } => "args",
            Self::Env(_) => "env",
            Self::Cwd => "cwd",
            Self::Url => "url",
            Self::Header(_) => "headers",
            Self::Input(_) => "inputs",
            Self::Other(_) => "other",
        }
    }
}

impl Definition {
    /// A row of a file or a request. A field that is `null` counts as absent.
    pub fn from_row(row: &Value) -> Result<Self> {
        let fields = row.as_object().ok_or_else(|| invalid("a server must be an object"))?;
        let fields =
            fields.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.clone(), value.clone()));
        if row["transport"] == "sse" || row["type"] == "sse" {
            return Err(Self::lacks_transport("SSE"));
        }
        serde_path_to_error::deserialize::<_, Self>(Value::Object(fields.collect()))
            .map_err(|error| invalid(format!("{}: {}", error.path(), json::cause(error.inner()))))?
            .checked()
    }

    pub fn to_row(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(row)) => row,
            _ => unreachable!("a definition is an object of JSON values"),
        }
    }

    pub fn lacks_transport(transport: &str) -> Error {
        let message =
            format!("DSH lacks the {transport} transport; use the server's streamable HTTP address, often /mcp");
        Error::invalid("unsupported-transport", message)
    }

    /// Tidied, and refused if DSH could not use it.
    pub fn checked(mut self) -> Result<Self> {
        for text in [&mut self.name, &mut self.command, &mut self.url] {
            *text = text.trim().to_owned();
        }
        // As other clients write it.
        if self.rest.shift_remove("disabled") == Some(Value::Bool(true)) {
            self.enabled.get_or_insert(false);
        }
        self.description.take_if(|description| description.trim().is_empty());
        if self.command.is_empty() && !self.url.is_empty() {
            self.transport = Transport::StreamableHttp;
        }
        if !(1..=NAME_LENGTH).contains(&self.name.len()) || !self.name.chars().all(is_name_character) {
            let message = format!("a server's name has 1 to {NAME_LENGTH} letters, digits, hyphens or underscores");
            return Err(Error::invalid("bad-server-name", message));
        }
        self.fault().map_or(Ok(self), |fault| Err(invalid(fault)))
    }

    fn fault(&self) -> Option<String> {
        let url = self.url.to_ascii_lowercase();
        let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let is_code = || Value::Object(self.to_row()).to_string().contains(&format!("\"{EXPRESSION}\":"));
        let fault = match self.transport {
            _ if is_code() => "no field can be named __jsExpr, because DSH would run its value",
            Transport::Stdio if self.command.is_empty() => "it needs a command or a url",
            Transport::Stdio if self.env.keys().any(|name| name.is_empty() || name.contains(['=', '\0'])) => {
                "env: a variable's name cannot be empty or contain ="
            }
            Transport::Stdio => "",
            _ if !["http://", "https://", "${"].iter().any(|start| url.starts_with(start)) => {
                "url: it must start with http:// or https://"
            }
            _ if self.headers.keys().any(|name| name.is_empty() || !name.chars().all(is_token)) => {
                "headers: a name cannot be empty or contain a space or a colon"
            }
            _ if self.headers.values().any(|value| value.trim().contains(['\r', '\n'])) => {
                "headers: a value cannot contain a line break"
            }
            Transport::StreamableHttp => "",
        };
        let has_wrong_type = |(field, has_type): &(&str, HasType)| !self.rest.get(*field).is_none_or(has_type);
        match CLIENT_FIELDS.iter().find(|field| has_wrong_type(field)) {
            Some((field, _)) => Some(format!("{field}: DSH's client does not accept this value")),
            None => (!fault.is_empty()).then(|| fault.to_owned()),
        }
    }

    /// Whether DSH's client is known to read this field of `rest`.
    pub fn is_client_field(field: &str) -> bool {
        CLIENT_FIELDS.iter().any(|(known, _)| *known == field)
    }

    /// Only what decides the connection.
    pub fn connection(&self) -> Self {
        let all = self.clone();
        let common =
            Self { name: all.name, transport: all.transport, inputs: all.inputs, rest: all.rest, ..Self::default() };
        match self.transport {
            Transport::Stdio => Self { command: all.command, args: all.args, env: all.env, cwd: all.cwd, ..common },
            Transport::StreamableHttp => Self { url: all.url, headers: all.headers, ..common },
        }
    }

    /// In the shape that DSH's client takes. References stay as they are.
    pub fn client_config(&self) -> Map<String, Value> {
        let mut fields = self.connection().to_row();
        fields.retain(|field, _| !["name", "inputs", "serverName"].contains(&field.as_str()));
        [("serverName".to_owned(), self.name.clone().into())].into_iter().chain(fields).collect()
    }

    /// Hands out every text that may hold a reference or a secret, always in the same order.
    pub fn edit_texts(&mut self, mut edit: impl FnMut(Place, &mut String)) {
        let (mut program, mut previous) = (self.command.clone(), String::new());
        edit(Place::Command, &mut self.command);
        let has_user = self.args.iter().any(|argument| argument.starts_with("-u") || argument.starts_with("--user="));
        for argument in &mut self.args {
            let unedited = argument.clone();
            edit(Place::Argument { previous: &previous, program: &program, has_user }, argument);
            if !unedited.starts_with('-') && previous != "-p" {
                program.clone_from(&unedited);
            }
            previous = unedited;
        }
        self.env.iter_mut().for_each(|(name, value)| edit(Place::Env(name), value));
        edit(Place::Cwd, &mut self.cwd);
        edit(Place::Url, &mut self.url);
        self.headers.iter_mut().for_each(|(name, value)| edit(Place::Header(name), value));
        self.inputs.iter_mut().for_each(|(name, value)| edit(Place::Input(name), value));
        self.rest.iter_mut().for_each(|(field, value)| edit_nested(field, value, &mut edit));
    }
}

type HasType = fn(&Value) -> bool;

/// A value of another type makes DSH's client throw, which on 0.1.5 stops DSH from starting.
const CLIENT_FIELDS: [(&str, HasType); 4] = [
    ("toolCallTimeoutMs", |value| value.as_f64().is_some_and(|milliseconds| milliseconds > 0.0)),
    ("failOnStartupError", Value::is_boolean),
    ("maxInstructionBytes", |value| value.as_u64().is_some_and(|bytes| bytes > 0)),
    ("reconnect", is_reconnect_policy),
];

fn is_reconnect_policy(policy: &Value) -> bool {
    const DELAYS: std::ops::RangeInclusive<f64> = 1.0..=i32::MAX as f64;
    let is_valid = |(field, value): (&String, &Value)| match field.as_str() {
        "enabled" => value.is_boolean(),
        "initialDelayMs" | "maxDelayMs" => value.as_f64().is_some_and(|delay| DELAYS.contains(&delay)),
        "maxAttempts" => value.as_u64().is_some_and(|attempts| (1..1 << 53).contains(&attempts)),
        _ => false,
    };
    let delay = |field: &str, default: f64| policy[field].as_f64().unwrap_or(default);
    policy.as_object().is_some_and(|fields| fields.iter().all(is_valid))
        && delay("initialDelayMs", 500.0) <= delay("maxDelayMs", 30_000.0)
}

fn edit_nested(path: &str, value: &mut Value, edit: &mut impl FnMut(Place, &mut String)) {
    match value {
        Value::String(text) => edit(Place::Other(path), text),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_nested(path, item, edit)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(field, value)| edit_nested(&format!("{path}.{field}"), value, edit));
        }
        _ => {}
    }
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

fn invalid(message: impl Into<String>) -> Error {
    Error::invalid("bad-server", message)
}

/// People write ports and flags without quotes.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            value @ (Value::Number(_) | Value::Bool(_)) => Ok(Self(value.to_string())),
            _ => Err(D::Error::custom("expected text")),
        }
    }
}

fn list_of_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<Text>::deserialize(deserializer)?.into_iter().map(|Text(text)| text).collect())
}

fn map_of_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    let map = BTreeMap::<String, Option<Text>>::deserialize(deserializer)?;
    Ok(map.into_iter().filter_map(|(name, text)| Some((name, text?.0))).collect())
}
