//! Relative paths by which a skill's text reaches files that would not move with it.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};
use crate::limits;
use crate::skills::scan::{Found, Kind};
use crate::sys::{files, links};

/// Refuses a skill whose text names something that exists outside `moving`, the real path that is to be moved.
pub fn check(found: &Found, moving: &Path) -> Result<()> {
    let text = files::read_text(&found.file(), limits::SKILL_FILE_BYTES)?;
    let is_flat = found.kind == Kind::File;
    let folder = found.real.parent().filter(|_| is_flat).unwrap_or(&found.real);
    let is_left_behind = |path: &PathBuf| {
        let reached = links::normalize(&folder.join(path));
        !reached.starts_with(moving) && reached.exists()
    };
    for (index, line) in text.lines().enumerate().filter(|(_, line)| is_flat || line.contains("..")) {
        if let Some(path) = paths_in(line).find(is_left_behind) {
            let message = format!(
                "it uses {}, which is outside the skill and would be out of reach in the store",
                path.display()
            );
            return Err(Error::conflict("reaches-outside", message).at(found.file()).on_line(index + 1));
        }
    }
    Ok(())
}

/// The words that look like a path, each as a relative one.
fn paths_in(line: &str) -> impl Iterator<Item = PathBuf> {
    line.split(|c: char| !c.is_alphanumeric() && !"./\\_-@+%".contains(c)).filter_map(|word| {
        let word = percent_decode_str(word.trim_end_matches('.')).decode_utf8_lossy().replace('\\', "/");
        // What comes before stands for the skill's folder, as in `$SKILL_DIR/../shared` or `{baseDir}/notes.txt`.
        let path = word[word.find("../").unwrap_or(0)..].trim_start_matches('/');
        (word.contains(['.', '/']) && path.contains(char::is_alphanumeric)).then(|| PathBuf::from(path))
    })
}
