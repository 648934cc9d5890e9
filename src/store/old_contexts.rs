//! The per-workspace selection files of early dsh-s-m-c-center versions. They are read once and left in place.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::contexts::{Contexts, DEFAULT_ID};
use super::record;
use crate::error::Result;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OldFile {
    session_id: Option<String>,
    selected: BTreeSet<String>,
    overrides: Option<Overrides>,
    updated_at: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Overrides {
    on: BTreeSet<String>,
    off: BTreeSet<String>,
}

fn folder(workspace: &Path) -> PathBuf {
    workspace.join(".dsh").join("S-M-C").join("contexts")
}

pub fn is_pending(contexts: &Contexts, workspace: &Path) -> bool {
    contexts.folded_workspaces.as_ref().is_some_and(|done| !done.contains(workspace)) && folder(workspace).is_dir()
}

/// Folds a workspace's files in; where two say something about one id, the newer wins. A broken file is
/// returned as the error, after the others are in, and leaves the workspace to be read again.
/// A default reaches every conversation, so it is taken only if `is_users` says so of its path and slugs.
pub fn fold(
    contexts: &mut Contexts,
    workspace: &Path,
    is_users: impl Fn(&Path, &BTreeSet<String>) -> bool,
) -> Result<()> {
    let mut outcome = Ok(());
    let mut files = Vec::new();
    for entry in fs_err::read_dir(folder(workspace))? {
        let path = entry?.path();
        let Some(stem) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json")) else { continue };
        match record::read::<OldFile>(&path) {
            Ok((file, _)) if stem == DEFAULT_ID && !is_users(&path, &file.selected) => {}
            Ok((mut file, _)) => {
                let id = file.session_id.take().filter(|_| stem != DEFAULT_ID).unwrap_or_else(|| stem.to_owned());
                files.push((id, file));
            }
            Err(error) => outcome = Err(error),
        }
    }
    // The default goes first, because a file without overrides is measured against it.
    files.sort_by_key(|(id, _)| id != DEFAULT_ID);
    for (id, file) in files {
        fold_file(contexts, &id, file);
    }
    if outcome.is_ok() {
        contexts.folded_workspaces.get_or_insert_default().insert(workspace.to_owned());
    }
    outcome
}

fn fold_file(contexts: &mut Contexts, id: &str, file: OldFile) {
    let is_newer = |than: Option<&String>| than.is_none_or(|than| file.updated_at > *than);
    if id == DEFAULT_ID {
        if is_newer(contexts.default.updated_at.as_ref()) {
            contexts.default.selected = file.selected;
            contexts.default.updated_at = Some(file.updated_at);
        }
    } else if is_newer(contexts.sessions.get(id).and_then(|session| session.updated_at.as_ref())) {
        let default = &contexts.default.selected;
        let Overrides { on, off } =
            file.overrides.unwrap_or_else(|| Overrides { on: &file.selected - default, off: default - &file.selected });
        let session = contexts.session_mut(id, &file.updated_at);
        (session.on, session.off) = (on, off);
    }
}
