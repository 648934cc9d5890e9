//! Having something done when this process is killed.

use std::ffi::OsStr;
use std::io;
use std::process::{Command, Stdio};

use super::process::{self, Process};

/// Runs `command`, with stdin at its end, once this process has died. Dropping the result calls it off.
/// `None` on Windows, where a Job Object ends our children with us.
pub fn run_after_death(command: &[impl AsRef<OsStr>]) -> io::Result<Option<Process>> {
    if cfg!(windows) {
        return Ok(None);
    }
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"read _; "$@""#, "dsh-smc-watchdog"]).args(command);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    process::spawn(shell).map(Some)
}
