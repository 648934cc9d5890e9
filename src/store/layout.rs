//! Where everything lives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::sys::{links, names, spelling};

pub const DEFAULT_STORE_NAME: &str = "S-M-C";
/// Set for a DSH that the bridge starts. It moves no store, and starts no server of the user's in the workspace.
pub const BRIDGED_VARIABLE: &str = "DSH_SMC_BRIDGED";

/// What the process knows about its surroundings. Nothing below the binding asks the OS for these.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Environment {
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub vars: BTreeMap<String, String>,
    /// The folder of this npm package.
    #[serde(default)]
    pub package: PathBuf,
    #[serde(default)]
    pub runtime: crate::runtime::Runtime,
}

impl Environment {
    /// A path as a user types it: `~` is the home folder, and a relative path starts at the working directory.
    /// It gets the disk's spelling, so that one folder has one name in our records.
    pub fn resolve(&self, typed: &str) -> PathBuf {
        let path = Path::new(typed);
        let full = path.strip_prefix("~").map_or_else(|_| self.cwd.join(path), |rest| self.home.join(rest));
        spelling::on_disk(&full)
    }

    /// The folder that a variable names, unless it is blank.
    pub fn folder(&self, variable: &str) -> Option<PathBuf> {
        names::variable(&self.vars, variable).filter(|value| !value.trim().is_empty()).map(|value| self.resolve(value))
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub dsh_home: PathBuf,
    pub agents_home: PathBuf,
    pub store: PathBuf,
}

impl Layout {
    /// With the store that `DSH_STORE_ROOT` names, or else the one that DSH last used.
    pub fn new(env: &Environment) -> Self {
        let dsh_home = env.folder("DSH_HOME").unwrap_or_else(|| env.resolve("~/.dsh"));
        let agents_home = env.folder("DSH_AGENTS_HOME").unwrap_or_else(|| env.resolve("~/.agents"));
        let layout = Self { dsh_home, agents_home, store: PathBuf::new() };
        Self { store: env.folder("DSH_STORE_ROOT").unwrap_or_else(|| layout.last_store()), ..layout }
    }

    /// A link to the store, while that is not in its default place.
    pub fn store_pointer(&self) -> PathBuf {
        self.dsh_home.join(".smc-store")
    }

    /// The store that DSH last used.
    pub fn last_store(&self) -> PathBuf {
        spelling::on_disk(
            &links::target(&self.store_pointer()).unwrap_or_else(|| self.dsh_home.join(DEFAULT_STORE_NAME)),
        )
    }

    /// Whether the store is there, or is known to have been.
    pub fn has_had_store(&self) -> bool {
        self.store.exists() || links::points_to(&self.store_pointer(), &self.store)
    }

    /// DSH's user root, where our links go.
    pub fn user_skills(&self) -> PathBuf {
        self.dsh_home.join("skills")
    }

    pub fn agents_skills(&self) -> PathBuf {
        self.agents_home.join("skills")
    }

    pub fn stored_skills(&self) -> PathBuf {
        self.store.join("skills")
    }
}

/// As in DSH: the nearest ancestor with `.git`, else the working directory itself.
pub fn project_of(cwd: &Path) -> &Path {
    cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(cwd)
}
