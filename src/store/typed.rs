//! A JSON file of the store, as its user may have typed it.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::formats::json;
use crate::limits;
use crate::sys::files;

pub const LAST_GOOD: &str = ".last-good";

/// Where a record's last good text is kept, which serves while the record is broken.
pub fn last_good(path: &Path) -> PathBuf {
    path.with_file_name(LAST_GOOD).join(path.file_name().unwrap_or_default())
}

/// A file without JSON holds no entries. But one that used to hold some may be what a full disk left of an editor's save.
pub fn read(path: &Path) -> Result<String> {
    let text = files::read_text(path, limits::RECORD_BYTES)?;
    let had_text = || files::read_text(&last_good(path), limits::RECORD_BYTES).is_ok_and(|old| !json::is_blank(&old));
    if json::is_blank(&text) && had_text() {
        let copy = last_good(path);
        let message = format!("the file holds no JSON; copy {} back, or delete it to start afresh", copy.display());
        return Err(Error::conflict("broken-record", message).at(path));
    }
    Ok(text)
}

/// What `parse` makes of `text` or, failing that, of it without comments and trailing commas, which is left in `plain`.
pub fn parse<'a, T>(
    path: &Path,
    text: &'a str,
    plain: &'a mut Option<String>,
    parse: impl Fn(&'a str) -> serde_json::Result<T>,
) -> Result<T> {
    // Few files have comments, and looking for them takes as long as parsing.
    parse(text).or_else(|_| parse(plain.insert(json::plain(text)))).map_err(|error| broken(path, &error))
}

pub fn broken(path: &Path, error: &serde_json::Error) -> Error {
    let what = if error.is_data() { "a value is wrong or missing" } else { "this is not valid JSON" };
    let message = format!("{what}: {}. The file is left as it is; mend it or move it away", json::cause(error));
    Error::conflict("broken-record", message).at(path).on_line(error.line())
}
