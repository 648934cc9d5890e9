//! Taking secrets out of what DSH says: the keys that DSH itself can read, and whatever has the shape of one.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json::Value;

use crate::limits::CREDENTIALS_FILE_BYTES;
use crate::store::layout::Environment;
use crate::sys::files;

const MASK: &str = "[redacted]";
const SECRET_NAMES: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASSW", "CREDENTIAL"];

/// No pattern takes a character that a shell acts on, so a mask cannot hide part of a command that awaits approval.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|AIza|AKIA)(?<token>[\w-]{16,})",
        r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+",
        r"(?<pem>PRIVATE KEY-----)(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+",
        r"(?<user>://[\w.%-]*:)[\w%.~+-]+(?<at>@)",
        r#"(?i)(?<name>bearer |(?:api[_-]?key|secret|token|password|passwd)\w{0,12}["']? ?[:=] ?["']?)(?<value>[\w+/=-]{8,})"#,
    ];
    Regex::new(&shapes.join("|")).expect("the patterns are constant")
});

pub struct Redactor {
    /// Longest first, because one may contain another.
    known: Vec<String>,
}

impl Redactor {
    pub fn new(env: &Environment, dsh_home: &Path, cwd: &Path) -> Self {
        let is_secret = |name: &str| SECRET_NAMES.iter().any(|part| name.to_uppercase().contains(part));
        let variables = variables(env, &[dsh_home, cwd]).into_iter();
        let mut known: Vec<String> = variables.filter(|(name, _)| is_secret(name)).map(|(_, value)| value).collect();
        each_text(&mut stored_credentials(dsh_home), &mut |text| known.push(text.clone()));
        known.retain(|value| could_be_secret(value));
        known.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self { known }
    }

    pub fn text(&self, text: &str) -> String {
        let text = self.known.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
        let mask = |found: &Captures| {
            let part = |name| found.name(name).map_or("", |part| part.as_str());
            // Without a digit it is far more likely a name in code than a key.
            let is_word = |value: &str| !value.is_empty() && !value.contains(|c: char| c.is_ascii_digit());
            if is_word(part("value")) || is_word(part("token")) {
                return found[0].to_owned();
            }
            [part("pem"), part("user"), part("name"), MASK, part("at")].concat()
        };
        SHAPES.replace_all(&text, mask).into_owned()
    }

    pub fn json(&self, mut value: Value) -> Value {
        each_text(&mut value, &mut |text| *text = self.text(text));
        value
    }
}

/// What DSH sees: the environment, and the `.env` file of each folder.
pub fn variables(env: &Environment, folders: &[&Path]) -> Vec<(String, String)> {
    let dotenv: String = folders.iter().map(|folder| read(&folder.join(".env")) + "\n").collect();
    let assigned = dotenv.lines().filter_map(|line| line.split_once('='));
    let assigned = assigned.map(|(name, value)| (name.trim().into(), value.trim().trim_matches(['"', '\'']).into()));
    env.vars.clone().into_iter().chain(assigned).collect()
}

pub fn stored_credentials(dsh_home: &Path) -> Value {
    serde_yaml::from_str(&read(&dsh_home.join(".credentials.yaml"))).unwrap_or_default()
}

fn read(path: &Path) -> String {
    files::read_text(path, CREDENTIALS_FILE_BYTES).unwrap_or_default()
}

/// A short word is a placeholder and a path names a key's file. Masking either would garble ordinary text.
fn could_be_secret(value: &str) -> bool {
    let is_word = value.len() < 12 && value.chars().all(|c| c.is_ascii_lowercase());
    value.len() >= 8 && !is_word && !(Path::new(value).is_absolute() && Path::new(value).exists())
}

fn each_text(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, visit)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_secrets_and_leaves_code() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join(".credentials.yaml"), "refs:\n  A: stored-in-dsh\n").unwrap();
        std::fs::write(home.path().join(".env"), "export DB_PASSWORD=\"from dotenv\"\nMODE=production\n").unwrap();
        let vars = [("MY_TOKEN", "from-the-shell"), ("OLLAMA_KEY", "anything")].map(|(k, v)| (k.into(), v.into()));
        let redactor =
            Redactor::new(&Environment { vars: vars.into(), ..Default::default() }, home.path(), home.path());
        for (text, expected) in [
            ("stored-in-dsh, from dotenv, from-the-shell", "[redacted], [redacted], [redacted]"),
            ("use sk-0123456789abcdef0123.", "use [redacted]."),
            ("postgres://me:hunter2@db/x", "postgres://me:[redacted]@db/x"),
            ("Authorization: Bearer abc123def456", "Authorization: Bearer [redacted]"),
            (r#"{"apiKey": "abc123def456"}"#, r#"{"apiKey": "[redacted]"}"#),
            ("PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG\n-----END", "PRIVATE KEY-----[redacted]\n-----END"),
        ] {
            assert_eq!(redactor.text(text), expected);
        }
        let code = "const token = readFromHeader(x); anything in production; npm_config_user_agent_name";
        assert_eq!(redactor.text(code), code);
    }
}
