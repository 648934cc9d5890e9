//! Stands between DSH's MCP client and a stdio server. The client ends only the process that it started, and
//! keeps none of its stderr; this ends all that the server started, and keeps the end of what it printed.
//! Stdin and stdout are handed straight to the server, so a call pays nothing.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::{names, process};

pub const ORDER_VARIABLE: &str = "DSH_SMC_LAUNCH";
pub const TAIL_BYTES: usize = 8 << 10;
const POLL: Duration = Duration::from_millis(50);
/// For a server to leave by itself once its stdin has closed, and again once it has been asked to.
const GRACE: Duration = Duration::from_millis(700);

#[derive(Deserialize)]
pub struct Order {
    command: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    cwd: PathBuf,
    /// The server runs only while this file exists.
    log: PathBuf,
}

/// Returns the server's exit code.
pub fn run(order: &Order) -> i32 {
    supervise(order).unwrap_or_else(|error| {
        write_log(&order.log, error.to_string().as_bytes());
        127
    })
}

fn supervise(order: &Order) -> io::Result<i32> {
    let guard = platform::Guard::install();
    let mut server = process::spawn(command(order)?)?;
    let (stderr, log) = (server.take_stderr(), order.log.clone());
    let tail = std::thread::spawn(move || stderr.map(|stderr| keep_tail(stderr, &log)));
    let mut deadline = None;
    let status = loop {
        if let Some(status) = server.try_wait()? {
            break status;
        }
        let must_stop = guard.must_stop() || !order.log.exists();
        if must_stop && Instant::now() > *deadline.get_or_insert(Instant::now() + GRACE) {
            break server.end(GRACE)?;
        }
        std::thread::sleep(POLL);
    };
    guard.end_strays();
    let deadline = Instant::now() + GRACE;
    while !tail.is_finished() && Instant::now() < deadline {
        std::thread::sleep(POLL / 10);
    }
    if guard.is_orphaned() {
        let _ = std::fs::remove_file(&order.log);
    }
    Ok(status.code().unwrap_or(1))
}

fn command(order: &Order) -> io::Result<Command> {
    let cwd = std::env::current_dir()?.join(&order.cwd);
    fs_err::metadata(&cwd)?;
    let path = names::variable(&order.env, "PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
    let program = names::find_program(&order.command, path.unwrap_or_default(), &cwd)
        .ok_or_else(|| io::Error::other(format!("{} is not an executable file, nor on the PATH", order.command)))?;
    let mut command = Command::new(program);
    command.args(&order.args).current_dir(cwd).env_remove(ORDER_VARIABLE).env_remove("ELECTRON_RUN_AS_NODE");
    command.envs(&order.env).stdin(platform::stdin()?).stdout(io::stdout()).stderr(Stdio::piped());
    Ok(command)
}

fn keep_tail(mut stderr: impl Read, log: &Path) {
    let (mut tail, mut chunk) = (Vec::new(), vec![0; 64 << 10]);
    while let Ok(count @ 1..) = stderr.read(&mut chunk) {
        tail.extend_from_slice(&chunk[..count]);
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
        write_log(log, &tail);
    }
}

/// Never creates the file, whose absence is the order to stop.
fn write_log(log: &Path, bytes: &[u8]) {
    let _ = std::fs::OpenOptions::new().write(true).open(log).and_then(|mut file| {
        file.write_all(bytes)?;
        let end = file.stream_position()?;
        file.set_len(end)
    });
}

#[cfg(unix)]
mod platform {
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::process::parent_id;
    use std::sync::atomic::{AtomicBool, Ordering};

    static SIGNALLED: AtomicBool = AtomicBool::new(false);

    extern "C" fn note_signal(_: libc::c_int) {
        SIGNALLED.store(true, Ordering::Relaxed);
    }

    /// Node marks its own stdin close-on-exec, so the server gets a copy.
    pub fn stdin() -> io::Result<OwnedFd> {
        io::stdin().as_fd().try_clone_to_owned()
    }

    pub struct Guard {
        parent: u32,
    }

    impl Guard {
        /// Has this process outlive whatever ends DSH, for long enough to clean up.
        pub fn install() -> Self {
            // SAFETY: these calls take no memory of ours, and the handler only stores to an atomic.
            unsafe {
                libc::setsid();
                for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
                    libc::signal(signal, note_signal as *const () as libc::sighandler_t);
                }
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            }
            Self { parent: parent_id() }
        }

        pub fn is_orphaned(&self) -> bool {
            parent_id() != self.parent
        }

        pub fn must_stop(&self) -> bool {
            SIGNALLED.load(Ordering::Relaxed) || self.is_orphaned()
        }

        /// A descendant that left the server's group, as a browser does, has become our own child on Linux.
        pub fn end_strays(&self) {
            let children = || {
                let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
                let own_child = |entry: std::fs::DirEntry| {
                    let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
                    let parent: u32 = stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
                    entry.file_name().to_str()?.parse::<libc::pid_t>().ok().filter(|_| parent == std::process::id())
                };
                processes.filter_map(own_child).collect::<Vec<_>>()
            };
            // SAFETY: a child's id cannot pass to another process before we have waited for it.
            let end = |child: &libc::pid_t| unsafe {
                libc::kill(*child, libc::SIGKILL) == 0 && libc::waitpid(*child, std::ptr::null_mut(), 0) > 0
            };
            while children().into_iter().filter(end).count() > 0 {}
        }
    }
}

/// The server's Job Object ends all that it started when this process ends, however it does.
#[cfg(windows)]
mod platform {
    use std::io;
    use std::process::Stdio;

    pub fn stdin() -> io::Result<Stdio> {
        Ok(Stdio::inherit())
    }

    pub struct Guard;

    impl Guard {
        pub fn install() -> Self {
            Self
        }

        pub fn is_orphaned(&self) -> bool {
            false
        }

        pub fn must_stop(&self) -> bool {
            false
        }

        pub fn end_strays(&self) {}
    }
}
