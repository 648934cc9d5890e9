//! The audit file and the log: what happened to which conversation, and never what was said.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::Bridge;
use super::settings::Log;
use crate::error::Result;
use crate::limits::AUDIT_LOG_BYTES;
use crate::sys::files;

impl Bridge {
    /// `details` may hold ids, decisions and counts.
    pub(super) fn audit(&self, event: &str, conversation_id: &str, details: Value) {
        let line =
            json!({ "at": super::now(), "event": event, "conversation_id": conversation_id, "details": details });
        if self.settings.log == Log::Info {
            super::log(&line.to_string());
        }
        if let Some(path) = &self.settings.audit_file {
            append(path, &format!("{line}\n")).unwrap_or_else(super::report);
        }
    }
}

fn append(path: &Path, line: &str) -> Result<()> {
    path.parent().map(files::create_private_dir).transpose()?;
    let mut file = files::open_private(path)?;
    // Several bridges may share the file.
    file.lock()?;
    let size = file.seek(SeekFrom::End(0))?;
    file.write_all(line.as_bytes())?;
    if size > AUDIT_LOG_BYTES && path.metadata().is_ok_and(|now| now.len() > AUDIT_LOG_BYTES) {
        files::rename(path, format!("{}.1", path.display()).as_ref())?;
    }
    Ok(())
}
