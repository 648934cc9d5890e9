//! Looking at processes that are not our children.

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// One process. A later one that gets the same id has another start time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub pid: u32,
    started: u64,
}

impl Identity {
    pub fn of(pid: u32) -> Option<Self> {
        look(pid, |process| Self { pid, started: process.start_time() })
    }

    pub fn is_running(self) -> bool {
        Self::of(self.pid) == Some(self)
    }

    /// Kills it if it is still this process and has `arguments` in a row on its command line.
    pub fn kill_if_running(self, arguments: &[&str]) -> bool {
        let kill = |process: &Process| {
            let has_arguments = process.cmd().windows(arguments.len()).any(|window| window == arguments);
            process.start_time() == self.started && has_arguments && process.kill()
        };
        look(self.pid, kill).unwrap_or(false)
    }
}

/// Resident bytes; none for a process that is gone.
pub fn memory(pid: u32) -> u64 {
    look(pid, Process::memory).unwrap_or(0)
}

fn look<T>(pid: u32, at: impl FnOnce(&Process) -> T) -> Option<T> {
    let (pid, mut system) = (Pid::from_u32(pid), System::new());
    let details = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, details);
    system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie).map(at)
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::Stdio;

    use super::*;

    #[test]
    #[cfg_attr(windows, ignore = "Wine does not tell another process's command line")]
    fn kills_only_the_very_process_with_the_very_arguments() {
        let mut command = crate::sys::testing::node("console.log(); process.stdin.resume()");
        command.arg("ours").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = crate::sys::process::spawn(command).unwrap();
        let mut stdout = child.take_stdout().unwrap();
        stdout.read_exact(&mut [0]).unwrap();
        let identity = Identity::of(child.id()).unwrap();

        assert!(!Identity { started: identity.started - 1, ..identity }.kill_if_running(&["ours"]));
        assert!(!identity.kill_if_running(&["theirs"]));
        assert!(identity.is_running());
        assert!(identity.kill_if_running(&["ours"]));
        assert_eq!(stdout.read(&mut [0]).unwrap(), 0);
    }
}
