//! Having something done when this process is killed. On Windows nothing is: a Job Object ends our children with us.

use std::ffi::OsStr;
use std::io::{self, PipeWriter, Write};
use std::process::{Command, Stdio};

use super::process::{self, Process};

/// Each line of its input names the process group to kill, or none. The input ends when we die.
const SCRIPT: &str = r#"group=; while read line; do group=$line; done; [ -z "$group" ] || kill -9 "-$group"; "$@""#;

/// Dropping it calls it off, because the shell is killed before its input closes.
#[derive(Default)]
pub struct Watchdog(Option<(Process, PipeWriter)>);

impl Watchdog {
    /// Once this process has died, it kills what it was watching, and then runs `command` with stdin at its end.
    pub fn start(command: &[&OsStr]) -> io::Result<Self> {
        if cfg!(windows) {
            return Ok(Self(None));
        }
        let (output, input) = io::pipe()?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "dsh-smc-watchdog"]).args(command);
        shell.stdin(output).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self(Some((process::spawn(shell)?, input))))
    }

    /// The child tells its own id, before it becomes the program. Until then it also keeps the watchdog's input open,
    /// so there is no moment at which our death would leave it running.
    pub(super) fn watch(&self, _command: &mut Command) -> io::Result<()> {
        #[cfg(unix)]
        if let Some((_, input)) = &self.0 {
            let mut input = input.try_clone()?;
            let tell = move || {
                let mut line = io::Cursor::new([0; 16]);
                writeln!(line, "{}", std::process::id())?;
                input.write_all(&line.get_ref()[..line.position() as usize])
            };
            // SAFETY: between fork and exec this allocates nothing and takes no lock.
            unsafe { std::os::unix::process::CommandExt::pre_exec(_command, tell) };
        }
        Ok(())
    }

    /// For when the group is dead, and its id may become another's.
    pub(super) fn forget(&self) {
        if let Some((_, input)) = &self.0 {
            let _ = { input }.write_all(b"\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(windows, ignore = "Windows has no watchdog")]
    fn a_death_at_the_very_start_of_a_child_kills_it_before_the_last_command() {
        let folder = tempfile::tempdir().unwrap();
        let mark = folder.path().join("done");
        let watchdog = Watchdog::start(&["touch".as_ref(), mark.as_ref()]).unwrap();
        let mut command = Command::new("sleep");
        command.arg("60");
        watchdog.watch(&mut command).unwrap();
        let (mut shell, input) = watchdog.0.unwrap();
        // All that the watchdog sees of our death, and here it comes before the child has even started.
        drop(input);
        let mut child = process::spawn(command).unwrap();
        let wait =
            |process: &mut Process| std::iter::repeat_with(|| process.try_wait().unwrap()).flatten().next().unwrap();
        assert_eq!(wait(&mut child).code(), None);
        assert!(wait(&mut shell).success() && mark.exists());
    }
}
