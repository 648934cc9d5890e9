//! What the agent's shell sees. DSH runs `bash -c`, which reads no profile, with its own environment less the secrets.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::limits::STARTUP_FILE_BYTES;
use crate::store::layout::Environment;
use crate::sys::{files, names};

const SECRET_WORDS: [&str; 4] = ["KEY", "PASSWORD", "SECRET", "TOKEN"];
const OVERRIDES: [(&str, &str); 4] = [("NO_COLOR", "1"), ("TERM", "dumb"), ("PAGER", "cat"), ("GIT_PAGER", "cat")];

/// Where installers and version managers put commands, below the home folder. `*` is a version.
const INSTALL_FOLDERS: &[&str] = &[
    ".local/bin",
    "bin",
    ".cargo/bin",
    "go/bin",
    ".bun/bin",
    ".deno/bin",
    ".volta/bin",
    ".npm-global/bin",
    ".local/share/pnpm",
    "Library/pnpm",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".pyenv/shims",
    ".rbenv/shims",
    ".nvm/versions/node/*/bin",
    ".local/share/fnm/aliases/default/bin",
    ".sdkman/candidates/*/current/bin",
    "miniconda3/bin",
    "miniforge3/bin",
    "AppData/Roaming/npm",
    "AppData/Local/Microsoft/WinGet/Links",
    "scoop/shims",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/usr/local/bin",
    "/usr/local/go/bin",
    "/snap/bin",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    /// The command works as it is typed.
    Reachable(PathBuf),
    /// Installed, but only its full path works.
    OffPath(PathBuf),
    /// Not on the PATH either, but the skill that brings it knows where it is.
    Kept(PathBuf),
    Missing,
}

impl Location {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Reachable(path) | Self::OffPath(path) | Self::Kept(path) => Some(path),
            Self::Missing => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variable {
    Set,
    /// DSH has it, and keeps it from the shell.
    Withheld,
    Unset,
}

/// Remembers what it has read, so make a new one for each operation.
pub struct Shell<'a> {
    env: &'a Environment,
    path: OsString,
    elsewhere: OnceLock<OsString>,
    startup_file: OnceLock<String>,
}

impl<'a> Shell<'a> {
    pub fn new(env: &'a Environment) -> Self {
        let path = joined(names::path_folders(&env.vars));
        Self { env, path, elsewhere: OnceLock::new(), startup_file: OnceLock::new() }
    }

    /// Looks for a name or an absolute path. Runs nothing.
    pub fn locate(&self, command: &str) -> Location {
        let found_in = |folders: &OsString| names::find_program(command, folders, &self.env.home);
        if Path::new(command).is_absolute() {
            return found_in(&self.path).map_or(Location::Missing, Location::Reachable);
        }
        if command.contains(['/', '\\']) {
            return Location::Missing;
        }
        let off_path = || found_in(self.elsewhere.get_or_init(|| self.install_folders())).map(Location::OffPath);
        found_in(&self.path).map(Location::Reachable).or_else(off_path).unwrap_or(Location::Missing)
    }

    fn install_folders(&self) -> OsString {
        let expand = |pattern: &&str| match pattern.split_once("/*/") {
            None => vec![self.env.home.join(pattern)],
            Some((parent, rest)) => {
                let versions = std::fs::read_dir(self.env.home.join(parent)).into_iter().flatten().flatten();
                versions.map(|version| version.path().join(rest)).collect()
            }
        };
        joined(INSTALL_FOLDERS.iter().flat_map(expand).filter(|folder| folder.is_dir()))
    }

    pub fn variable(&self, name: &str) -> Variable {
        match names::variable(&self.env.vars, name).filter(|value| !value.is_empty()) {
            Some(_) if !is_withheld(name) => Variable::Set,
            _ if self.set_at_startup(name) => Variable::Set,
            Some(_) => Variable::Withheld,
            None => Variable::Unset,
        }
    }

    /// `BASH_ENV` names the one file that `bash -c` does read.
    fn set_at_startup(&self, name: &str) -> bool {
        let read = || files::read_text(&self.env.folder("BASH_ENV")?, STARTUP_FILE_BYTES).ok();
        let text = self.startup_file.get_or_init(|| read().unwrap_or_default());
        let assigned = text.lines().filter_map(|line| line.trim_start().strip_prefix("export ")?.split_once('='));
        assigned.map(|(variable, _)| variable.trim()).any(|variable| variable == name)
    }

    /// Gives `command` the variables that the agent's own commands get, and no others.
    pub fn prepare(&self, command: &mut Command) {
        let passed = self.env.vars.iter().filter(|(name, _)| !is_withheld(name));
        command.env_clear().envs(passed).envs(OVERRIDES);
    }
}

/// Whether DSH keeps a variable of this name from the shell.
pub fn is_withheld(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name.starts_with("DSH_") || SECRET_WORDS.iter().any(|word| name.contains(word))
}

fn joined(folders: impl Iterator<Item = PathBuf>) -> OsString {
    std::env::join_paths(folders).unwrap_or_default()
}
