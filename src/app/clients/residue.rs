//! What removing our entry would leave behind: a section or a file that we had to make, or respaced braces.
//! The file cannot show whether those were the user's, so the store remembers.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::error::Result;
use crate::store::journal::RecordFile;
use crate::store::record;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Residue {
    /// Of the text that a removal leaves, as long as no one else changes the file.
    digest: String,
    start: usize,
    end: usize,
    /// What stood between those offsets. `None` if there was no file.
    was: Option<String>,
}

#[derive(Deserialize)]
struct Residues {
    #[serde(default)]
    files: BTreeMap<String, Residue>,
}

fn file(app: &App) -> RecordFile {
    RecordFile { path: app.layout.store.join("clients.json"), blank: json!({ "version": 1 }) }
}

fn digest(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

impl Residue {
    pub fn between(original: Option<&str>, left: &str) -> Option<Self> {
        let before = original.unwrap_or_default();
        let width = |(c, _): (char, char)| c.len_utf8();
        let start: usize = before.chars().zip(left.chars()).take_while(|(a, b)| a == b).map(width).sum();
        let backwards = before[start..].chars().rev().zip(left[start..].chars().rev());
        let tail: usize = backwards.take_while(|(a, b)| a == b).map(width).sum();
        let was = original.map(|text| text[start..text.len() - tail].to_owned());
        (original != Some(left)).then(|| Self { digest: digest(left), start, end: left.len() - tail, was })
    }

    /// The file as it was before we came, which may be no file. One that has changed since stays as `left`.
    pub fn clear(self, left: String) -> Option<String> {
        match (left.get(..self.start), left.get(self.end..)) {
            (Some(head), Some(tail)) if digest(&left) == self.digest => self.was.map(|was| [head, &was, tail].concat()),
            _ => Some(left),
        }
    }

    pub fn remember(draft: &mut Draft, config: &Path, residue: Option<Self>) {
        let file = file(draft.app);
        if residue.is_some() || file.path.exists() {
            draft.plan.set_field(&file, &["files"], &config.to_string_lossy(), residue.map(|residue| json!(residue)));
        }
    }

    pub fn recall(app: &App, config: &Path) -> Result<Option<Self>> {
        let path = file(app).path;
        let all = path.exists().then(|| record::read::<Residues>(&path)).transpose()?;
        Ok(all.and_then(|(mut all, _)| all.files.remove(&*config.to_string_lossy())))
    }
}
