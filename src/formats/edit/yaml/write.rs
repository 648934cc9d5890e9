//! JSON values as YAML. Text is always quoted, so that it stays text.

use serde_json::Value;

use super::expression;
use crate::formats::edit::quoted;

/// A list's item, from its dash to its last line break.
pub fn item(value: &Value, indent: &str) -> String {
    match block(value, &format!("{indent}  ")) {
        Some(lines) => format!("{indent}- {}", lines.trim_start()),
        None => format!("{indent}- {}\n", flow(value)),
    }
}

/// `None` for what fits on one line.
fn block(value: &Value, indent: &str) -> Option<String> {
    let field = |(name, value): (&String, &Value)| match block(value, &format!("{indent}  ")) {
        Some(lines) => format!("{indent}{}:\n{lines}", key(name)),
        None => format!("{indent}{}: {}\n", key(name), flow(value)),
    };
    match value {
        Value::Object(fields) if !fields.is_empty() && expression(value).is_none() => {
            Some(fields.iter().map(field).collect())
        }
        Value::Array(items) if !items.is_empty() => Some(items.iter().map(|value| item(value, indent)).collect()),
        _ => None,
    }
}

pub fn flow(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match (expression(value), value) {
        (Some(code), _) => format!("!!js {}", quoted(code)),
        (_, Value::String(text)) => quoted(text),
        (_, Value::Array(items)) => format!("[{}]", joined(items.iter().map(flow).collect())),
        (_, Value::Object(fields)) => {
            format!(
                "{{{}}}",
                joined(fields.iter().map(|(name, value)| format!("{}: {}", key(name), flow(value))).collect())
            )
        }
        _ => value.to_string(),
    }
}

fn key(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        && !["true", "false", "null"].contains(&name.to_ascii_lowercase().as_str());
    if is_word { name.to_owned() } else { quoted(name) }
}
