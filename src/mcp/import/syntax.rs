//! How other clients spell commands and references.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::Dialect;
use crate::mcp::clients::Kind;
use crate::mcp::{Definition, pattern};

/// `cmd /c npx …` only helps clients that cannot start a `.cmd` file, and DSH can. A script for `cmd` stays.
pub fn unwrap_cmd(definition: &mut Definition) -> bool {
    let is_cmd = ["cmd", "cmd.exe"].contains(&definition.command.to_ascii_lowercase().as_str());
    let [switch, command, args @ ..] = definition.args.as_slice() else { return false };
    let is_script =
        command.contains(' ') || definition.args.iter().any(|word| word.contains(['&', '|', '<', '>', '%', '^']));
    let unwraps = is_cmd && switch.eq_ignore_ascii_case("/c") && !is_script;
    if unwraps {
        (definition.command, definition.args) = (command.clone(), args.to_vec());
    }
    unwraps
}

/// With the variables that this client would fill in written as `${env:NAME}`.
pub fn translate(text: &str, dialect: Dialect) -> String {
    static BRACED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{([A-Za-z_]\w*)(:-[^}]*)?\}"));
    static CAPITALS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{([A-Z_][A-Z\d_]*)(:-[^}]*)?\}"));
    static BARE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$([A-Z_][A-Z\d_]*)\b"));
    static OPENCODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$?\{env:(\w+)\}"));
    let patterns: &[&Regex] = match dialect {
        Dialect::Client(Kind::ClaudeCode) => &[&BRACED],
        Dialect::Client(Kind::Gemini) => &[&BRACED, &BARE],
        Dialect::Client(Kind::Opencode) => &[&OPENCODE],
        Dialect::Unknown => &[&CAPITALS],
        _ => &[],
    };
    let ours = |found: &Captures| match &found[1] {
        "workspaceFolder" | "workspaceFolderBasename" | "userHome" | "pathSeparator" => found[0].to_owned(),
        name => format!("${{env:{name}{}}}", found.get(2).map_or("", |default| default.as_str())),
    };
    patterns.iter().fold(text.to_owned(), |text, pattern| pattern.replace_all(&text, ours).into_owned())
}

/// The kind of a reference that only the other client can resolve.
pub fn foreign_reference(text: &str) -> Option<&str> {
    static FOREIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{(file|config|command|workspaceFolder):"));
    Some(FOREIGN.captures(text)?.get(1)?.as_str())
}
