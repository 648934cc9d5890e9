//! The program that runs our JavaScript. It is not always Node, and there may be no Node on the PATH.

use std::path::PathBuf;

use serde::Deserialize;

/// Without it, Electron opens its app instead of running a script.
pub const RUN_AS_NODE: &str = "ELECTRON_RUN_AS_NODE";

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Node,
    /// DSH's desktop app.
    Electron,
    /// DSH as one executable, as PyPI has it. It runs no script but its own.
    SingleFile,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Runtime {
    pub kind: Kind,
    pub executable: PathBuf,
}

impl Runtime {
    /// The variable, if any, with which the executable runs a script as Node does.
    pub fn node_mode(&self) -> Option<(&'static str, &'static str)> {
        (self.kind == Kind::Electron).then_some((RUN_AS_NODE, "1"))
    }

    /// Where the desktop app keeps its own `dsh`: the first place on Windows, the second on macOS.
    pub fn desktop_commands(&self) -> Option<PathBuf> {
        let folder = self.executable.parent().filter(|_| self.kind == Kind::Electron)?;
        let resources = [folder.join("resources"), folder.with_file_name("Resources")];
        resources.into_iter().map(|found| found.join("runtime").join("cli").join("bin")).find(|bin| bin.is_dir())
    }
}
