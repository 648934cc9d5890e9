//! The CLI that a skill brings in its `scripts/`: `run-cli` names the command, and `cli-state` reports on it.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::help;
use super::probe::{Fault, FaultCode, Prober};
use super::registry::{boolean, is_valid_name};
use crate::error::{Error, Result};
use crate::limits::{SCRIPT_BYTES, TRUSTED_BYTES, TRUSTED_FILES};
use crate::sys::{files, process};

#[derive(Clone, Debug, PartialEq)]
pub struct Scripts {
    /// The skill's real folder.
    pub folder: PathBuf,
    /// Where `run-cli` names one.
    pub command: Option<String>,
    pub state_script: Option<PathBuf>,
}

impl Scripts {
    pub fn of(folder: &Path) -> Option<Self> {
        let scripts = Some(folder.join("scripts")).filter(|scripts| scripts.is_dir())?;
        let script = |name| Some(scripts.join(name).with_extension(process::SCRIPT_EXTENSION)).filter(|p| p.is_file());
        let (run_script, state_script) = (script("run-cli"), script("cli-state"));
        run_script.as_ref().or(state_script.as_ref())?;
        let command = run_script.and_then(|script| assigned_command(&files::read_text(&script, SCRIPT_BYTES).ok()?));
        Some(Self { folder: folder.to_owned(), command, state_script })
    }

    pub fn holds(&self, path: &Path) -> bool {
        dunce::canonicalize(path).is_ok_and(|real| real.starts_with(&self.folder))
    }

    /// Runs `cli-state`, where there is one.
    pub fn report(&self, prober: &Prober) -> Option<Report> {
        let answer = prober.run(process::script(self.state_script.as_ref()?)).and_then(|printed| {
            // Its exit code says nothing, and a banner may come first.
            let starts = printed.stdout.match_indices('{').take(20).map(|(start, _)| &printed.stdout[start..]);
            let mut objects =
                starts.filter_map(|text| serde_json::Deserializer::from_str(text).into_iter().next()?.ok());
            objects.find(|state: &Value| state.get("cliExists").is_some()).ok_or_else(|| {
                Fault::new(FaultCode::Failed, format!("cli-state printed no state: {}", printed.fault().message))
            })
        });
        Some(answer.map_or_else(|fault| Report { fault: Some(fault), ..Report::default() }, |s| Report::from_state(&s)))
    }

    /// Covers the whole skill, because a script may read any file beside it.
    pub fn content(&self) -> Result<Content> {
        let refused = |code, message: &str, path: &Path| Err(Error::conflict(code, message).at(path));
        let (mut hasher, mut files, mut bytes) = (Sha256::new(), Vec::new(), 0);
        let walk = walkdir::WalkDir::new(&self.folder).min_depth(1).sort_by_file_name().into_iter();
        for entry in walk.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir())) {
            let entry = entry.map_err(std::io::Error::from)?;
            let path = entry.path();
            bytes += entry.metadata().map_or(0, |metadata| metadata.len());
            if files.len() == TRUSTED_FILES || bytes > TRUSTED_BYTES {
                let message = format!("a trusted skill may hold {TRUSTED_FILES} files and {} MiB", TRUSTED_BYTES >> 20);
                return refused("too-large", &message, &self.folder);
            }
            let content = if entry.file_type().is_file() {
                fs_err::read(path)?
            } else if self.holds(path) {
                fs_err::read_link(path)?.into_os_string().into_encoded_bytes()
            } else {
                return refused("outside-skill", "this leads out of the skill, so it cannot be trusted with it", path);
            };
            let name = path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy().into_owned();
            hasher.update(format!("{name}\0{}\0{}\0", entry.path_is_symlink(), content.len()));
            hasher.update(content);
            files.push(name);
        }
        Ok(Content { digest: hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect(), files })
    }

    /// The text of `cli-state`. Call `content` first, which refuses a link to someone else's file.
    pub fn state_text(&self) -> Result<Option<String>> {
        self.state_script.as_ref().map(|script| files::read_text(script, SCRIPT_BYTES)).transpose()
    }
}

pub struct Content {
    pub digest: String,
    pub files: Vec<String>,
}

fn assigned_command(script: &str) -> Option<String> {
    script.lines().filter(|line| !line.trim_start().starts_with('#')).find_map(|line| {
        let (variable, value) = line.split_once('=')?;
        let value = value.trim_start().trim_start_matches(['"', '\'']).split(['"', '\'', ' ', '\t', ';']).next()?;
        (variable.trim_end().ends_with("CliCommandName") && is_valid_name(value)).then(|| value.to_owned())
    })
}

/// What `cli-state` said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    /// Where the skill keeps the command, which need not be on the PATH.
    pub path: Option<PathBuf>,
    pub need_update: Option<bool>,
    pub api_key: Option<ApiKey>,
    pub fault: Option<Fault>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ApiKey {
    pub status: Option<String>,
    pub present: Option<bool>,
    pub error: Option<String>,
}

impl Report {
    /// Takes the known fields only: a script may print the key itself beside them.
    fn from_state(state: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(help::one_line).filter(|text| !text.is_empty());
        let path = state["platform"]["cliPath"].as_str().map(PathBuf::from);
        let key = &state["apiKey"];
        Self {
            path: path.filter(|path| path.is_absolute() && boolean(&state["cliExists"]) == Some(true)),
            need_update: boolean(&state["update"]["needUpdate"]),
            api_key: key.is_object().then(|| ApiKey {
                status: text(&key["status"]),
                present: boolean(&key["present"]),
                error: text(&key["error"]),
            }),
            fault: None,
        }
    }
}
