//! One entry of another client's, field by field.

use serde_json::{Map, Value, json};

use super::{Dialect, Fate, FieldAccount, Found, syntax};
use crate::error::{Error, Result};
use crate::mcp::clients::{Kind, starts_bridge};
use crate::mcp::definition::{NAME_LENGTH, is_name_character};
use crate::mcp::{Definition, Place, Transport};

struct Conversion {
    dialect: Dialect,
    row: Map<String, Value>,
    /// Fields that the source spreads over several, to be added to `env` and `headers`.
    extras: Vec<(&'static str, String, String)>,
    declared: Option<String>,
    archived: bool,
    accounts: Vec<FieldAccount>,
}

pub fn convert(name: &str, entry: &Value, dialect: Dialect, switched_off: bool) -> Found {
    let mut conversion = Conversion {
        dialect,
        row: Map::new(),
        extras: Vec::new(),
        declared: None,
        archived: switched_off,
        accounts: Vec::new(),
    };
    for (field, value) in entry.as_object().into_iter().flatten() {
        let (fate, note) = conversion.take(field, value);
        conversion.accounts.push(FieldAccount { field: field.clone(), fate, note });
    }
    let definition = conversion.finish(name);
    Found { name: name.to_owned(), definition, fields: conversion.accounts }
}

type Taken = (Fate, Option<String>);

fn converted(note: &str) -> Taken {
    (Fate::Converted, Some(note.to_owned()))
}

fn dropped(note: &str) -> Taken {
    (Fate::Dropped, Some(note.to_owned()))
}

impl Conversion {
    fn take(&mut self, field: &str, value: &Value) -> Taken {
        let in_milliseconds = matches!(self.dialect, Dialect::Client(Kind::Gemini | Kind::ClaudeCode));
        match (field, value) {
            (_, Value::Null) => dropped("it is empty"),
            ("name" | "serverName", _) => (Fate::Kept, None),
            ("type" | "transport" | "transportType", Value::String(kind)) => {
                self.declared = Some(kind.to_ascii_lowercase());
                (Fate::Kept, None)
            }
            ("command", Value::Array(words)) => {
                self.put(field, "command", words.first().cloned().unwrap_or_default());
                self.put(field, "args", words.iter().skip(1).cloned().collect());
                converted("split into command and args")
            }
            ("command", Value::Object(parts)) => {
                for (part, ours) in [("path", "command"), ("args", "args"), ("env", "env")] {
                    parts.get(part).map(|value| self.put(field, ours, value.clone()));
                }
                converted("split into command, args and env")
            }
            ("command" | "args" | "env" | "cwd" | "url" | "headers" | "description" | "pinned", _) => {
                self.put(field, field, value.clone())
            }
            ("httpUrl" | "serverUrl", _) => self.put(field, "url", value.clone()),
            ("environment", _) => self.put(field, "env", value.clone()),
            ("http_headers", _) => self.put(field, "headers", value.clone()),
            ("disabledTools" | "disabled_tools" | "excludeTools", _) => self.put(field, "disabledTools", value.clone()),
            ("enabled" | "disabled", Value::Bool(flag)) if *flag == (field == "enabled") => (Fate::Kept, None),
            ("enabled" | "disabled", _) => self.archive(Fate::Converted, "it is switched off"),
            ("timeout", Value::Number(_)) if in_milliseconds => self.put(field, "toolCallTimeoutMs", value.clone()),
            ("timeout", _) => dropped("its meaning differs between programs; set toolCallTimeoutMs if calls take long"),
            ("tool_timeout_sec", Value::Number(seconds)) => {
                self.put(field, "toolCallTimeoutMs", json!(seconds.as_f64().map(|seconds| (seconds * 1000.0) as u64)))
            }
            ("bearer_token", Value::String(token)) => {
                self.add("headers", [("Authorization", format!("Bearer {token}"))])
            }
            ("bearer_token_env_var", Value::String(name)) => {
                self.add("headers", [("Authorization", format!("Bearer ${{env:{name}}}"))])
            }
            ("env_http_headers", Value::Object(headers)) => {
                let reference = |name: &Value| Some(format!("${{env:{}}}", name.as_str()?));
                self.add(
                    "headers",
                    headers.iter().filter_map(|(header, name)| Some((header.as_str(), reference(name)?))),
                )
            }
            ("env_vars", Value::Array(names)) => {
                let names = names.iter().filter_map(|name| name.as_str().or(name["name"].as_str()));
                self.add("env", names.map(|name| (name, format!("${{env:{name}:-}}"))))
            }
            _ if self.dialect == Dialect::Dsh || Definition::is_client_field(field) => {
                self.put(field, field, value.clone())
            }
            ("enabled_tools" | "includeTools" | "allowedTools", _) => {
                self.archive(Fate::Dropped, "only these tools were allowed; disable the others, then activate it")
            }
            ("envFile" | "headersHelper", _) => self.archive(Fate::Dropped, "DSH cannot read this; add its values"),
            ("oauth" | "auth" | "authProviderType" | "scopes", _) => {
                dropped("DSH has no OAuth; a token can go in a header")
            }
            ("alwaysAllow" | "autoApprove" | "trust", _) => dropped("DSH has its own approvals"),
            _ => dropped("DSH has no such setting"),
        }
    }

    fn put(&mut self, field: &str, ours: &str, value: Value) -> Taken {
        // Gemini CLI prefers `httpUrl` to `url`.
        if self.row.contains_key(ours) && field != "httpUrl" {
            return dropped(&format!("another field gives {ours}"));
        }
        self.row.insert(ours.to_owned(), value);
        if field == ours { (Fate::Kept, None) } else { converted(&format!("now {ours}")) }
    }

    fn add<'a>(&mut self, ours: &'static str, values: impl IntoIterator<Item = (&'a str, String)>) -> Taken {
        self.extras.extend(values.into_iter().map(|(name, value)| (ours, name.to_owned(), value)));
        converted(&format!("now in {ours}"))
    }

    /// For whatever would otherwise run with more reach, or less of its setup, than it had.
    fn archive(&mut self, fate: Fate, why: &str) -> Taken {
        self.archived = true;
        (fate, Some(format!("arrives archived: {why}")))
    }

    fn revise(&mut self, field: &str, (fate, note): Taken) {
        self.accounts.retain(|account| account.field != field || account.fate != Fate::Kept);
        let account = FieldAccount { field: field.to_owned(), fate, note };
        if !self.accounts.contains(&account) {
            self.accounts.push(account);
        }
    }

    fn finish(&mut self, name: &str) -> Result<Definition> {
        let transport = self.transport()?;
        let valid_name = valid_name(name, &self.row);
        if valid_name != name {
            self.revise("name", converted(&format!("now {valid_name}")));
        }
        let mut row = std::mem::take(&mut self.row);
        row.extend([("name".to_owned(), valid_name.into()), ("transport".to_owned(), json!(transport))]);
        let unused: &[&str] =
            if transport == Transport::Stdio { &["url", "headers"] } else { &["command", "args", "env", "cwd"] };
        for field in unused.iter().filter(|&&field| row.shift_remove(field).is_some()).collect::<Vec<_>>() {
            self.revise(field, dropped("this transport does not use it"));
        }
        // A URL may be all one reference, in a spelling that only becomes ours here.
        if let Some(Value::String(url)) = row.get_mut("url") {
            self.translate(Place::Url, url);
        }
        let mut definition = Definition::from_row(&row.into())?;
        definition.edit_texts(|place, text| self.translate(place, text));
        for (field, name, value) in self.extras.drain(..) {
            let map = if field == "env" { &mut definition.env } else { &mut definition.headers };
            map.entry(name).or_insert(value);
        }
        if definition.split_command() {
            self.revise("command", converted("split into command and args"));
        }
        if self.dialect != Dialect::Dsh && syntax::unwrap_cmd(&mut definition) {
            self.revise("command", converted("DSH needs no cmd /c"));
        }
        if starts_bridge(&definition.to_row().into()) {
            // Through it, DSH's agent could start another DSH and approve that one's requests itself.
            return Err(Error::invalid("bad-server", "this is dsh-smc's own bridge, which is for other agents"));
        }
        Definition { enabled: Some(!self.archived), ..definition }.checked()
    }

    fn transport(&self) -> Result<Transport> {
        let url = self.row.get("url").and_then(Value::as_str);
        let is_sse = url
            .and_then(|url| url.split(['?', '#']).next())
            .is_some_and(|url| url.trim_end_matches('/').ends_with("/sse"));
        let is_http = self.accounts.iter().any(|account| account.field == "httpUrl");
        match self.declared.as_deref() {
            Some("stdio" | "local") => Ok(Transport::Stdio),
            Some(declared) if declared.contains("http") => Ok(Transport::StreamableHttp),
            Some("sse") => Err(Definition::lacks_transport("SSE")),
            Some("ws" | "websocket") => Err(Definition::lacks_transport("WebSocket")),
            Some(declared) if declared != "remote" => {
                Err(Error::invalid("unsupported-transport", "DSH lacks this transport"))
            }
            _ if url.is_none() || self.row.get("command").is_some_and(|command| command != "") => Ok(Transport::Stdio),
            _ if is_sse && !is_http => Err(Definition::lacks_transport("SSE")),
            _ => Ok(Transport::StreamableHttp),
        }
    }

    fn translate(&mut self, place: Place, text: &mut String) {
        // In a script of unknown origin, `${NAME}` is the shell's.
        let is_script = matches!(place, Place::Argument { previous: "-c", .. }) && self.dialect == Dialect::Unknown;
        let translated = if is_script { text.clone() } else { syntax::translate(text, self.dialect) };
        if std::mem::replace(text, translated) != *text {
            self.revise(place.field(), converted("variables are now ${env:NAME}"));
        }
        if let Some(kind) = syntax::foreign_reference(text).filter(|_| self.dialect != Dialect::Dsh) {
            let taken =
                self.archive(Fate::Converted, &format!("replace its {kind}: reference, which DSH cannot resolve"));
            self.revise(place.field(), taken);
        }
    }
}

/// DSH's rules for a name. An entry that has none is named after its command.
fn valid_name(name: &str, row: &Map<String, Value>) -> String {
    let command = row
        .get("command")
        .and_then(Value::as_str)
        .and_then(|command| command.split(' ').next()?.rsplit(['/', '\\']).next());
    let words = if name.is_empty() { command.unwrap_or_default() } else { name }.split(|c| !is_name_character(c));
    let mut valid = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    valid.truncate(NAME_LENGTH);
    if valid.is_empty() { "server".to_owned() } else { valid }
}
