//! Definitions as entries of DSH's own MCP client, and back.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Map, Value, json};

use super::references::{Piece, Surroundings, pieces};
use super::{Definition, pattern};
use crate::error::{Error, Result};
use crate::formats::edit::yaml::{EXPRESSION, OPAQUE, expression};

pub const CLIENT: &str = "@deepseek-ai/dsh-mcp-client";

pub struct Native {
    pub config: Map<String, Value>,
    /// Why stock DSH must not run it.
    pub obstacle: Option<Error>,
    /// Those without a default. While one is unset the entry is off.
    variables: BTreeSet<String>,
}

impl Native {
    /// Variables stay references, as `!!js`. Everything else is filled in.
    pub fn new(definition: &Definition, surroundings: &Surroundings) -> Self {
        let restricted = "stock DSH cannot disable single tools, so it goes there disabled";
        let obstacle = (!definition.disabled_tools.is_empty()).then(|| Error::conflict("stock-disabled", restricted));
        let mut config = definition.client_config();
        if let Some(Value::String(cwd)) =
            config.get_mut("cwd").filter(|_| std::path::Path::new(&definition.cwd).starts_with("~"))
        {
            cwd.replace_range(..1, "${userHome}");
        }
        let mut native = Self { config: Map::new(), obstacle, variables: BTreeSet::new() };
        config.values_mut().for_each(|value| native.fill(value, definition, surroundings));
        Self { config, ..native }
    }

    fn fill(&mut self, value: &mut Value, definition: &Definition, surroundings: &Surroundings) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.fill(item, definition, surroundings)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.fill(field, definition, surroundings)),
            Value::String(text) => match self.text(text, definition, surroundings) {
                Ok(filled) => *value = filled,
                Err(error) => {
                    let message = format!("it goes to stock DSH disabled: {}", error.message);
                    self.obstacle.get_or_insert(Error::conflict("stock-disabled", message));
                }
            },
            _ => {}
        }
    }

    fn text(&mut self, text: &str, definition: &Definition, surroundings: &Surroundings) -> Result<Value> {
        let pieces = pieces(text);
        let value = |piece: &Piece| surroundings.value(*piece, &definition.inputs);
        if !pieces.iter().any(|piece| matches!(piece, Piece::Env { .. })) {
            return Ok(pieces.iter().map(value).collect::<Result<String>>()?.into());
        }
        let code = |piece: &Piece| match *piece {
            Piece::Env { name, default: Some(default) } => Ok(format!("({} || {})", variable(name), json!(default))),
            Piece::Env { name, default: None } => {
                self.variables.insert(name.to_owned());
                Ok(variable(name))
            }
            _ => value(piece).map(|text| json!(text).to_string()),
        };
        Ok(json!({ EXPRESSION: pieces.iter().map(code).collect::<Result<Vec<_>>>()?.join(" + ") }))
    }

    /// Code that is true while a variable is unset.
    pub fn lacks_variables(&self) -> Vec<String> {
        self.variables.iter().map(|name| format!("{} === undefined", variable(name))).collect()
    }

    /// An entry to insert into a profile.
    pub fn entry(&self, id: &str, enabled: bool) -> Value {
        let mut entry = json!({ "id": id, "name": CLIENT });
        if !enabled || self.obstacle.is_some() {
            entry["disabled"] = true.into();
        } else if !self.variables.is_empty() {
            entry["disabled"] = json!({ EXPRESSION: self.lacks_variables().join(" || ") });
        }
        entry["config"] = self.config.clone().into();
        entry
    }
}

fn variable(name: &str) -> String {
    let is_plain = !name.contains(['(', ')']) && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_plain { format!("process.env.{name}") } else { format!("process.env[{}]", json!(name)) }
}

pub fn cannot_carry(why: impl std::fmt::Display) -> Error {
    Error::conflict("cannot-carry", format!("it stays a native entry: {why}"))
}

/// The definition that behaves as this entry does.
pub fn definition_of(entry: &Value) -> Result<Definition> {
    static LACKS_VARIABLES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:process\.env\.\w+ === undefined(?: \|\| |$))+$"));
    let mut fields = entry.as_object().into_iter().flatten().map(|(field, _)| field.as_str());
    if let Some(field) = fields.find(|field| !["id", "name", "config", "disabled"].contains(field)) {
        return Err(cannot_carry(format!("it has the loader option `{field}`")));
    }
    let enabled = match &entry["disabled"] {
        Value::Null => true,
        Value::Bool(disabled) => !disabled,
        other if expression(other).is_some_and(|code| LACKS_VARIABLES.is_match(code)) => true,
        _ => return Err(cannot_carry("`disabled` is computed")),
    };
    if !entry["config"]["oauth"].is_null() || entry["config"]["expandTemplates"] == true {
        return Err(cannot_carry("it uses a sign-in or credentials that DSH keeps"));
    }
    let mut row = as_references(&entry["config"], "config", enabled)?;
    let fields = row.as_object_mut().ok_or_else(|| cannot_carry("it has no config of its own"))?;
    let name = fields.shift_remove("serverName").unwrap_or_default();
    fields.extend([("name".to_owned(), name), ("enabled".to_owned(), enabled.into())]);
    Definition::from_row(&row).map_err(|error| cannot_carry(error.message))
}

fn as_references(value: &Value, path: &str, enabled: bool) -> Result<Value> {
    let computed = || cannot_carry(format!("`{path}` is computed by code other than text and process.env"));
    Ok(match (expression(value), value) {
        (Some(code), _) => from_code(code).ok_or_else(computed)?.into(),
        (_, Value::Object(fields)) if fields.contains_key(OPAQUE) || fields.contains_key("<<") => {
            return Err(cannot_carry(format!("`{path}` uses a YAML alias or tag")));
        }
        (_, Value::Object(fields)) => {
            let field = |(name, value): (&String, _)| {
                Ok((name.clone(), as_references(value, &format!("{path}.{name}"), enabled)?))
            };
            fields.iter().map(field).collect::<Result<Map<_, _>>>()?.into()
        }
        (_, Value::Array(items)) => {
            items.iter().map(|item| as_references(item, path, enabled)).collect::<Result<_>>()?
        }
        (_, Value::String(text)) if enabled && !is_only_text(text) => {
            return Err(cannot_carry(format!("`{path}` holds text that would become a reference")));
        }
        _ => value.clone(),
    })
}

fn is_only_text(text: &str) -> bool {
    pieces(text).iter().all(|piece| matches!(piece, Piece::Text(_)))
}

/// Reads sums of strings, templates and variables, and nothing else. Nothing is ever run.
fn from_code(code: &str) -> Option<String> {
    const STRING: &str = r#""(?:[^"\\]|\\.)*"|'[^'\\]*'"#;
    static TERM: LazyLock<Regex> = LazyLock::new(|| {
        let variable = r#"process\.env(?:\.\w+|\[["'][\w()]+["']\])"#;
        let default = format!(r"\s*(?:\|\||\?\?)\s*({STRING})");
        let term = format!(r"({STRING})|`([^`\\]*)`|\(\s*({variable}){default}\s*\)|({variable})(?:{default}\s*$)?");
        pattern(&format!(r"^\s*(?:{term})\s*(\+|$)"))
    });
    let string = |literal: &str| match literal.strip_prefix('\'') {
        Some(rest) => rest.strip_suffix('\'').map(str::to_owned),
        None => serde_json::from_str(literal).ok(),
    };
    let (mut text, mut rest) = (String::new(), code);
    loop {
        let term = TERM.captures(rest)?;
        let group = |index: usize| term.get(index).map(|group| group.as_str());
        // Without brackets, a default applies to the whole sum.
        if group(6).is_some() && rest != code {
            return None;
        }
        text += &match (group(1), group(2), group(3).or(group(5))) {
            (Some(literal), ..) => string(literal).filter(|text| is_only_text(text))?,
            (_, Some(template), _) => from_template(template)?,
            (.., variable) => {
                let name = variable?.strip_prefix("process.env")?.trim_matches(['.', '[', ']', '"', '\'']);
                match group(4).or(group(6)) {
                    Some(default) => {
                        format!("${{env:{name}:-{}}}", string(default).filter(|text| !text.contains('}'))?)
                    }
                    None => format!("${{env:{name}}}"),
                }
            }
        };
        rest = &rest[term[0].len()..];
        if group(7) != Some("+") {
            return Some(text);
        }
    }
}

fn from_template(template: &str) -> Option<String> {
    let mut parts = template.split("${");
    let start = parts.next()?.to_owned();
    parts.try_fold(start, |text, part| {
        let (code, after) = part.split_once('}')?;
        Some(text + &from_code(code)? + after)
    })
}
