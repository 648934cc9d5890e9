//! Child processes that are bounded in time and output, and leave nothing running.

use std::io::{self, Read};
use std::path::Path;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::watchdog::Watchdog;

/// Of the scripts that this platform's shell runs.
pub const SCRIPT_EXTENSION: &str = if cfg!(windows) { "ps1" } else { "sh" };

const POLL: Duration = Duration::from_millis(10);
/// How long to wait for the pipes to close once the group is dead. Only a daemon that left the group holds them then.
const DRAIN: Duration = Duration::from_millis(250);

/// A process and all that it starts: a session on Unix, a Job Object on Windows. Dropping it kills them all.
#[derive(Debug)]
pub struct Process {
    group: Box<dyn ChildWrapper>,
    /// Set once the group is dead. Its id may then be another's, so it is never signalled again.
    status: Option<ExitStatus>,
}

/// Starts `command` with the stdio that it names, and with no terminal to prompt on.
pub fn spawn(command: Command) -> io::Result<Process> {
    let program = command.get_program().to_owned();
    let mut command = CommandWrap::from(command);
    platform::isolate(&mut command);
    match command.spawn() {
        Ok(group) => Ok(Process { group, status: None }),
        Err(error) => Err(io::Error::new(error.kind(), format!("cannot start {}: {error}", program.display()))),
    }
}

/// The command that runs a script, whether or not it is marked as executable.
pub fn script(path: &Path) -> Command {
    let mut command = Command::new(if cfg!(windows) { "powershell" } else { "bash" });
    if cfg!(windows) {
        command.args(["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"]);
    }
    command.arg(path);
    command
}

impl Process {
    pub fn id(&self) -> u32 {
        self.group.id()
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.group.stdin().take()
    }

    pub fn take_stdout(&mut self) -> Option<ChildStdout> {
        self.group.stdout().take()
    }

    pub fn take_stderr(&mut self) -> Option<ChildStderr> {
        self.group.stderr().take()
    }

    /// The status of the process itself, if it has exited. Whatever it left behind is then killed.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        match self.group.inner_mut().try_wait()? {
            Some(_) => self.kill().map(Some),
            None => Ok(None),
        }
    }

    /// Asks the whole group to stop, and kills what is left of it after `grace`.
    pub fn end(&mut self, grace: Duration) -> io::Result<ExitStatus> {
        if self.status.is_none() {
            platform::ask_to_stop(self.group.as_mut(), grace)?;
        }
        self.kill()
    }

    fn kill(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // This fails when the group is empty already.
        let _ = self.group.start_kill();
        Ok(*self.status.insert(self.group.inner_mut().wait()?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// For each of stdout and stderr.
    pub output_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    TooMuchOutput,
}

/// What was printed is kept however the process ended.
#[derive(Debug)]
pub struct Output {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        matches!(self.ending, Ending::Exited(status) if status.success())
    }
}

/// What a program printed, as text. On Windows that may be UTF-8, as from Node and git, or in the system's code page.
pub fn text(printed: &[u8]) -> String {
    #[cfg(windows)]
    return auto_encoder::auto_encode_bytes(printed);
    #[cfg(unix)]
    String::from_utf8_lossy(printed).into_owned()
}

/// Runs `command` with stdin closed until it exits or passes a limit. An error means that it could not be started.
pub fn run(command: Command, limits: Limits) -> io::Result<Output> {
    run_watched(command, limits, &Watchdog::start(&[]).unwrap_or_default())
}

/// The group is out of the terminal's reach, so without a watchdog a Ctrl-C would end us and leave it running.
pub fn run_watched(mut command: Command, limits: Limits, watchdog: &Watchdog) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    watchdog.watch(&mut command)?;
    let output = spawn(command).and_then(|process| collect(process, limits));
    watchdog.forget();
    output
}

fn collect(mut process: Process, limits: Limits) -> io::Result<Output> {
    let (sender, chunks) = mpsc::sync_channel(8);
    forward(process.take_stdout(), 0, sender.clone())?;
    forward(process.take_stderr(), 1, sender)?;

    let mut printed = [Vec::new(), Vec::new()];
    let mut deadline = Instant::now() + limits.time;
    let mut exited = None;
    let ending = loop {
        if exited.is_none()
            && let Some(status) = process.try_wait()?
        {
            exited = Some(Ending::Exited(status));
            deadline = Instant::now() + DRAIN;
        }
        let overdue = Instant::now() >= deadline;
        match (chunks.recv_timeout(POLL), exited) {
            (Ok((stream, chunk)), _) => {
                let printed = &mut printed[stream];
                printed.extend(chunk);
                if printed.len() > limits.output_bytes {
                    printed.truncate(limits.output_bytes);
                    break Ending::TooMuchOutput;
                }
            }
            (Err(RecvTimeoutError::Disconnected), Some(ending)) => break ending,
            // The pipes close just before the process exits.
            (Err(RecvTimeoutError::Disconnected), None) => thread::sleep(POLL / 10),
            (Err(RecvTimeoutError::Timeout), _) => {}
        }
        if overdue {
            break exited.unwrap_or(Ending::TimedOut);
        }
    };
    let [stdout, stderr] = printed;
    Ok(Output { ending, stdout, stderr })
}

/// The thread is never joined, because a daemon may hold the pipe open for ever.
fn forward(
    pipe: Option<impl Read + Send + 'static>,
    stream: usize,
    to: SyncSender<(usize, Vec<u8>)>,
) -> io::Result<()> {
    let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
    let copy = move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match pipe.read(&mut buffer) {
                Ok(count @ 1..) if to.send((stream, buffer[..count].to_vec())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    };
    thread::Builder::new().spawn(copy).map(drop)
}

#[cfg(unix)]
mod platform {
    use super::{ChildWrapper, CommandWrap, Duration, Instant, POLL, io, thread};

    pub fn isolate(command: &mut CommandWrap) {
        command.wrap(process_wrap::std::ProcessSession);
    }

    pub fn ask_to_stop(group: &mut dyn ChildWrapper, grace: Duration) -> io::Result<()> {
        let (was_asked, deadline) = (group.signal(libc::SIGTERM).is_ok(), Instant::now() + grace);
        while was_asked && Instant::now() < deadline && any_alive(group)? {
            thread::sleep(POLL);
        }
        Ok(())
    }

    fn any_alive(group: &mut dyn ChildWrapper) -> io::Result<bool> {
        // SAFETY: signal 0 only asks whether the group exists.
        Ok(group.inner_mut().try_wait()?.is_none() || unsafe { libc::killpg(group.id() as libc::pid_t, 0) } == 0)
    }
}

#[cfg(windows)]
mod platform {
    use process_wrap::std::{CreationFlags, JobObject, KillOnDrop};

    use super::{ChildWrapper, CommandWrap, Duration, io};

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    pub fn isolate(command: &mut CommandWrap) {
        command.wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(KillOnDrop).wrap(JobObject);
    }

    /// A process without a console cannot be asked.
    pub fn ask_to_stop(_: &mut dyn ChildWrapper, _: Duration) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};

    use super::*;
    use crate::sys::testing::node;

    const AMPLE: Limits = Limits { time: Duration::from_secs(60), output_bytes: 1 << 20 };
    const IDLE: &str = "setTimeout(() => {}, 600_000)";

    /// Node would end an attached child on Windows by itself. On Unix, a detached one would leave the group.
    fn with_grandchild(script: &str, rest: &str) -> String {
        let options = format!("{{ stdio: 'inherit', detached: {} }}", cfg!(windows));
        format!("child_process.spawn(process.execPath, ['--eval', {script:?}], {options}).unref(); {rest}")
    }

    /// Returns once `script` has printed a line. The pipe then reaches its end only when the whole group is dead.
    fn started(script: &str) -> (Process, impl Read + use<>) {
        let mut command = node(script);
        command.stdout(Stdio::piped());
        let mut process = spawn(command).unwrap();
        let mut stdout = BufReader::new(process.take_stdout().unwrap());
        assert_ne!(stdout.read_line(&mut String::new()).unwrap(), 0);
        (process, stdout)
    }

    #[test]
    fn keeps_both_streams_and_the_exit_code() {
        let script = "console.log(fs.readFileSync(0) + 'out'); console.error('err'); process.exitCode = 3";
        let output = run(node(script), AMPLE).unwrap();
        assert!(matches!(output.ending, Ending::Exited(status) if status.code() == Some(3)));
        assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"out\n"[..], &b"err\n"[..]));
    }

    #[test]
    fn a_grandchild_that_holds_the_pipes_does_not_hold_the_run() {
        assert!(run(node(&with_grandchild(IDLE, "")), AMPLE).unwrap().succeeded());
    }

    #[test]
    fn stops_at_each_limit() {
        let brief = Limits { time: Duration::from_millis(50), ..AMPLE };
        assert_eq!(run(node(IDLE), brief).unwrap().ending, Ending::TimedOut);
        let flood = run(node("for (;;) fs.writeSync(1, 'y'.repeat(4096))"), AMPLE).unwrap();
        assert_eq!((flood.ending, flood.stdout.len()), (Ending::TooMuchOutput, AMPLE.output_bytes));
    }

    #[test]
    #[cfg_attr(windows, ignore = "Node cannot close its own output on Windows")]
    fn closing_the_pipes_does_not_escape_the_time_limit() {
        let mut command = Command::new("sh");
        command.args(["-c", "exec >&- 2>&-; sleep 600"]);
        let brief = Limits { time: Duration::from_millis(50), ..AMPLE };
        assert_eq!(run(command, brief).unwrap().ending, Ending::TimedOut);
    }

    #[test]
    fn a_program_that_cannot_start_is_named() {
        let error = run(Command::new("/no/such/program"), AMPLE).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::NotFound);
        assert!(error.to_string().contains("/no/such/program"));
    }

    #[test]
    #[cfg_attr(windows, ignore = "Windows cannot ask a process without a console to stop")]
    fn ending_asks_first() {
        let (mut process, _stdout) =
            started(&format!("process.on('SIGTERM', () => process.exit(7)); console.log('ready'); {IDLE}"));
        assert_eq!(process.end(AMPLE.time).unwrap().code(), Some(7));
    }

    #[test]
    fn ending_and_dropping_kill_a_group_that_ignores_the_request() {
        let stubborn = format!("process.on('SIGTERM', () => {{}}); {IDLE}");
        let script = with_grandchild(&format!("{stubborn}; console.log('ready')"), &stubborn);
        for end in [|mut process: Process| drop(process.end(POLL)), drop] {
            let (process, stdout) = started(&script);
            end(process);
            assert_eq!(io::read_to_string(stdout).unwrap(), "");
        }
    }
}
