//! The other programs that use MCP servers: where each keeps them, and in what shape.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::error::Result;
use crate::formats::edit::{jsonc, toml};
use crate::store::layout::Environment;

const CLAUDE_PACKAGE_SETTINGS: &str = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    Windsurf,
    Zed,
    Gemini,
    Opencode,
    VsCode,
}

#[derive(Debug)]
pub struct Client {
    pub kind: Kind,
    pub id: &'static str,
    pub label: &'static str,
    /// The field of its file that holds the servers, by name.
    pub holder: &'static str,
    project_files: &'static [&'static str],
}

const fn client(
    kind: Kind,
    id: &'static str,
    label: &'static str,
    holder: &'static str,
    project_files: &'static [&'static str],
) -> Client {
    Client { kind, id, label, holder, project_files }
}

pub static CLIENTS: [Client; 9] = [
    client(Kind::ClaudeCode, "claude-code", "Claude Code", "mcpServers", &[".mcp.json"]),
    client(Kind::ClaudeDesktop, "claude-desktop", "Claude Desktop", "mcpServers", &[]),
    client(Kind::Codex, "codex", "Codex", "mcp_servers", &[".codex/config.toml"]),
    client(Kind::Cursor, "cursor", "Cursor", "mcpServers", &[".cursor/mcp.json"]),
    client(
        Kind::Windsurf,
        "windsurf",
        "Windsurf",
        "mcpServers",
        &[".devin/mcp_config.json", ".devin/mcp_config.local.json"],
    ),
    client(Kind::Zed, "zed", "Zed", "context_servers", &[".zed/settings.json"]),
    client(Kind::Gemini, "gemini", "Gemini CLI", "mcpServers", &[".gemini/settings.json"]),
    client(
        Kind::Opencode,
        "opencode",
        "opencode",
        "mcp",
        &["opencode.jsonc", "opencode.json", ".opencode/opencode.jsonc", ".opencode/opencode.json"],
    ),
    client(Kind::VsCode, "vscode", "VS Code", "servers", &[".vscode/mcp.json"]),
];

impl Client {
    /// Its own files. Write to the first that exists, or else make the last. `os` is `std::env::consts::OS`.
    pub fn user_files(&self, env: &Environment, os: &str) -> Vec<PathBuf> {
        let folder = |variable: &str, default: &str| env.folder(variable).unwrap_or_else(|| env.home.join(default));
        let xdg = folder("XDG_CONFIG_HOME", ".config");
        let settings = match os {
            "windows" => folder("APPDATA", "AppData/Roaming"),
            "macos" => env.home.join("Library/Application Support"),
            _ => xdg.clone(),
        };
        let files = match (self.kind, os) {
            (Kind::ClaudeCode, _) => vec![folder("CLAUDE_CONFIG_DIR", "").join(".claude.json")],
            (Kind::ClaudeDesktop, _) => {
                // Windows gives an app that was installed as a package a settings folder of its own.
                let packaged = folder("LOCALAPPDATA", "AppData/Local").join(CLAUDE_PACKAGE_SETTINGS);
                let folders = (os == "windows").then_some(packaged).into_iter().chain([settings]);
                folders.map(|folder| folder.join("Claude/claude_desktop_config.json")).collect()
            }
            (Kind::Codex, _) => vec![folder("CODEX_HOME", ".codex").join("config.toml")],
            (Kind::Cursor, _) => vec![env.home.join(".cursor/mcp.json")],
            // Its newer versions are called Devin.
            (Kind::Windsurf, _) => vec![
                if os == "windows" { settings } else { xdg }.join("devin/mcp_config.json"),
                env.home.join(".codeium/windsurf/mcp_config.json"),
            ],
            (Kind::Zed, "windows") => vec![settings.join("Zed/settings.json")],
            (Kind::Zed, "macos") => vec![env.home.join(".config/zed/settings.json")],
            (Kind::Zed, _) => vec![xdg.join("zed/settings.json")],
            (Kind::Gemini, _) => vec![folder("GEMINI_CLI_HOME", "").join(".gemini/settings.json")],
            (Kind::Opencode, _) => vec![xdg.join("opencode/opencode.jsonc"), xdg.join("opencode/opencode.json")],
            (Kind::VsCode, _) => vec![settings.join("Code/User/mcp.json")],
        };
        files.iter().map(|file| file.components().collect()).collect()
    }

    pub fn project_files(&self, project: &Path) -> Vec<PathBuf> {
        self.project_files.iter().map(|file| project.join(file).components().collect()).collect()
    }

    pub fn parse(&self, text: &str) -> Result<Value> {
        if self.kind == Kind::Codex { toml::parse(text) } else { jsonc::parse(text) }
    }

    pub fn read_entry(&self, text: &str, name: &str) -> Result<Option<Value>> {
        Ok(self.parse(text)?[self.holder].get(name).cloned())
    }

    /// The text of its file with one entry set, or with `None` removed. Every other byte stays.
    pub fn set_entry(&self, text: &str, name: &str, entry: Option<&Value>) -> Result<String> {
        let set = if self.kind == Kind::Codex { toml::set } else { jsonc::set };
        set(text, &[self.holder, name], entry)
    }

    /// A local server, as this client wants it written.
    pub fn stdio_entry(&self, command: &str, args: &[String], env: &BTreeMap<String, String>) -> Value {
        let (mut entry, env_field) = match self.kind {
            Kind::Opencode => {
                let words: Vec<&str> = std::iter::once(command).chain(args.iter().map(String::as_str)).collect();
                (json!({ "type": "local", "command": words, "enabled": true }), "environment")
            }
            Kind::ClaudeCode | Kind::VsCode => (json!({ "type": "stdio", "command": command, "args": args }), "env"),
            _ => (json!({ "command": command, "args": args }), "env"),
        };
        if !env.is_empty() {
            entry[env_field] = json!(env);
        }
        entry
    }
}

/// Whether a client's entry runs `dsh-smc serve`.
pub fn starts_bridge(entry: &Value) -> bool {
    let words = |field: &str| entry[field].as_array().cloned().unwrap_or_else(|| vec![entry[field].clone()]);
    let words = [words("command"), words("args")].concat();
    let is_command = |word: &Value| {
        let stem = word.as_str().and_then(|word| Path::new(word).file_stem()?.to_str());
        stem.and_then(|stem| stem.split('@').next()) == Some("dsh-smc")
    };
    words.windows(2).any(|pair| is_command(&pair[0]) && pair[1] == "serve")
}
