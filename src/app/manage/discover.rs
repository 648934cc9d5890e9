//! Finding skills outside the library: in any folder, and in those of other agents.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
pub use crate::skills::ledger::entry_of;
use crate::skills::scan::{self, Scan};
use crate::store::layout::Environment;

/// Each agent's own folders of user-level skills. `~/.agents/skills`, which they share, is a root of DSH's.
pub fn agent_folders(env: &Environment) -> Vec<(&'static str, PathBuf)> {
    let folder = |variable: &str, default: &str| env.folder(variable).unwrap_or_else(|| env.home.join(default));
    let gemini = folder("GEMINI_CLI_HOME", "").join(".gemini");
    let opencode = folder("XDG_CONFIG_HOME", ".config").join("opencode");
    vec![
        ("claude-code", folder("CLAUDE_CONFIG_DIR", ".claude").join("skills")),
        ("codex", folder("CODEX_HOME", ".codex").join("skills")),
        ("cursor", env.home.join(".cursor").join("skills")),
        ("gemini-cli", gemini.join("skills")),
        ("opencode", opencode.join("skills")),
        ("opencode", opencode.join("skill")),
    ]
}

/// The skill at `path`, or the skills in and below it.
pub fn scan_folder(path: &Path) -> Result<Scan> {
    if !path.exists() {
        return Err(Error::not_found("missing", "there is no such folder").at(path));
    }
    if path.is_file() || ["SKILL.md", "DESCRIPTION.md"].iter().any(|name| path.join(name).exists()) {
        return Ok(scan::scan(entry_of(path)));
    }
    let mut all = Scan::default();
    for place in scan::list(path)? {
        let found = scan::scan(&place.path);
        all.skills.extend(found.skills);
        all.problems.extend(found.problems);
    }
    Ok(all)
}
