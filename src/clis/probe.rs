//! Asks a command for its version and help, and tells working, slow, silent and broken apart.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::scripts::Report;
use super::shell::Shell;
use super::{help, known};
use crate::limits::{HELP_BYTES, PROBE_OUTPUT_BYTES};
use crate::sys::files::Stamp;
use crate::sys::process::{self, Ending, Limits, Output};

pub const TIME_LIMIT: Duration = Duration::from_secs(10);
/// What a command says when it works, and does not know the flag.
const REFUSALS: &[&str] = &[
    "usage:",
    "用法",
    "unknown option",
    "unknown flag",
    "unknown command",
    "unrecognized option",
    "invalid option",
    "illegal option",
    "not an option",
];

/// `cli-probes.json`: the last answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Probes {
    pub commands: BTreeMap<PathBuf, Probe>,
    /// By the real folder of the skill.
    pub reports: BTreeMap<PathBuf, Report>,
}

impl Probes {
    /// The last probe of `path`, unless the file has changed since.
    pub fn current(&self, path: &Path) -> Option<&Probe> {
        self.commands.get(path).filter(|probe| probe.identity == identity(path))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Probe {
    pub identity: String,
    pub slow: bool,
    pub fault: Option<Fault>,
    pub version: Option<String>,
    pub help: String,
    pub subcommands: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub code: FaultCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "CliFaultCode")]
pub enum FaultCode {
    CannotStart,
    NoAnswer,
    TooMuchOutput,
    BinaryOutput,
    Failed,
}

impl Fault {
    pub fn new(code: FaultCode, message: impl AsRef<str>) -> Self {
        Self { code, message: help::one_line(message.as_ref()) }
    }
}

fn identity(path: &Path) -> String {
    let mut hasher = Xxh3::new();
    Stamp::of(path).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

pub struct Prober<'a> {
    pub shell: &'a Shell<'a>,
    /// Not a workspace: many tools run code that the files of their working directory name.
    pub folder: PathBuf,
    /// A command that takes half of this is slow.
    pub time_limit: Duration,
}

/// What a command printed before it exited by itself.
pub struct Printed {
    pub status: std::process::ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Prober<'_> {
    pub fn probe(&self, path: &Path) -> Probe {
        let (identity, known, started) = (identity(path), known::about(path), Instant::now());
        let (version, help) = std::thread::scope(|scope| {
            let help = scope.spawn(|| self.ask(path, known.help));
            (self.ask(path, known.version), help.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let slow = started.elapsed() > self.time_limit / 2;
        if let (Err(fault), Err(_)) = (&version, &help) {
            return Probe { identity, fault: Some(fault.clone()), ..Probe::default() };
        }
        let version = version.ok().filter(|printed| printed.status.success() && !printed.is_refusal());
        let mut help = help.map(Printed::longer_stream).unwrap_or_default();
        let program = path.file_stem().unwrap_or_default().to_string_lossy();
        let subcommands = help::subcommands(&help, &program);
        help.truncate((0..=HELP_BYTES).rfind(|end| help.is_char_boundary(*end)).unwrap_or(0));
        let version = version.and_then(|said| help::version(&said.stdout).or_else(|| help::version(&said.stderr)));
        Probe { identity, slow, fault: None, version, help, subcommands }
    }

    fn ask(&self, path: &Path, arguments: &[&str]) -> Result<Printed, Fault> {
        let mut command = Command::new(path);
        command.args(arguments);
        let printed = self.run(command)?;
        if printed.status.success() || printed.is_refusal() {
            return Ok(printed);
        }
        // Some tools, npm among them, exit with an error after their help.
        let is_help =
            printed.status.code().is_some() && printed.stderr.is_empty() && printed.stdout.lines().count() > 5;
        if is_help { Ok(printed) } else { Err(printed.fault()) }
    }

    /// Runs anything as the agent's shell would, within the limits.
    pub fn run(&self, mut command: Command) -> Result<Printed, Fault> {
        self.shell.prepare(command.current_dir(&self.folder));
        let limits = Limits { time: self.time_limit, output_bytes: PROBE_OUTPUT_BYTES };
        let Output { ending, stdout, stderr } = process::run(command, limits).map_err(|error| {
            let hint = if error.kind() == std::io::ErrorKind::NotFound { "; its interpreter may be gone" } else { "" };
            Fault::new(FaultCode::CannotStart, format!("{error}{hint}"))
        })?;
        match ending {
            _ if stdout.contains(&0) || stderr.contains(&0) => {
                Err(Fault::new(FaultCode::BinaryOutput, "it printed binary data, not text"))
            }
            Ending::TimedOut => {
                Err(Fault::new(FaultCode::NoAnswer, format!("it did not finish in {:?} and was ended", limits.time)))
            }
            Ending::TooMuchOutput => {
                let message = format!("it printed more than {} MiB and was ended", PROBE_OUTPUT_BYTES >> 20);
                Err(Fault::new(FaultCode::TooMuchOutput, message))
            }
            Ending::Exited(status) => Ok(Printed { status, stdout: help::text(&stdout), stderr: help::text(&stderr) }),
        }
    }
}

impl Printed {
    fn is_refusal(&self) -> bool {
        let said = [&self.stdout, &self.stderr].map(|text| text.to_lowercase());
        REFUSALS.iter().any(|phrase| said.iter().any(|text| text.contains(phrase)))
    }

    fn longer_stream(self) -> String {
        if self.stderr.len() > self.stdout.len() { self.stderr } else { self.stdout }
    }

    pub fn fault(&self) -> Fault {
        let lines = || self.stderr.lines().chain(self.stdout.lines()).filter(|line| !line.trim().is_empty());
        let said = lines().find(|line| line.to_lowercase().contains("error")).or_else(|| lines().next());
        Fault::new(FaultCode::Failed, format!("{} ({})", said.unwrap_or("it printed nothing"), self.status))
    }
}
