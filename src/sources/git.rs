//! Fetches one commit with the user's own git, so that their keys, credential helpers and proxies apply.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use super::address::Remote;
use super::stage::scratch_folder;
use super::unpacked::Unpacked;
use super::{archive, secrets};
use crate::error::{Error, Result};
use crate::limits::{GIT_OUTPUT_BYTES, GIT_SECONDS, SOURCE_BYTES, SOURCE_ENTRIES};
use crate::store::layout::Environment;
use crate::sys::process::{self, Ending, Limits};
use crate::sys::watchdog::Watchdog;

const LIMITS: Limits = Limits { time: Duration::from_secs(GIT_SECONDS), output_bytes: GIT_OUTPUT_BYTES };
/// Inside a git hook these name the user's own repository.
const REPOSITORY_VARIABLES: [&str; 4] = ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

pub struct Checkout {
    pub commit: String,
    pub reference: Option<String>,
    pub folder: String,
    pub files: Unpacked,
}

pub fn check_out(env: &Environment, remote: &Remote) -> Result<Checkout> {
    let scratch = scratch_folder()?;
    // A fetch is the one wait in which people press Ctrl-C, and it may have brought much by then.
    let watchdog = Watchdog::start(&["rm".as_ref(), "-rf".as_ref(), scratch.path().as_ref()])?;
    let git = Git { env, url: &remote.url, scratch, watchdog };
    git.run(&["init", "--quiet", "--bare", "--template="])?;
    let (reference, folder) = match &remote.reference_and_folder {
        Some(both) => git.split(both).map(|(reference, folder)| (Some(reference), folder))?,
        None => (None, remote.folder.clone()),
    };
    let reference = remote.reference.clone().or(reference);
    let commit = git.fetch(reference.as_deref().unwrap_or("HEAD"))?;
    git.check_size(&commit)?;
    Ok(Checkout { files: git.files(&commit)?, commit, reference, folder })
}

struct Git<'a> {
    env: &'a Environment,
    url: &'a str,
    scratch: TempDir,
    /// Comes last, so that it is called off only once the folder is gone.
    watchdog: Watchdog,
}

impl Git<'_> {
    /// The longest branch or tag that starts the path, or else its first part; and the rest.
    fn split(&self, both: &str) -> Result<(String, String)> {
        let listing = self.run(&["ls-remote", "--heads", "--tags", "--", self.url])?;
        let names = listing.lines().filter_map(|line| line.splitn(3, '/').nth(2));
        let known = names.filter(|name| Path::new(both).starts_with(name)).max_by_key(|name| name.len());
        let reference = known.or(both.split('/').next()).unwrap_or(both);
        Ok((reference.to_owned(), both.get(reference.len() + 1..).unwrap_or_default().to_owned()))
    }

    fn fetch(&self, reference: &str) -> Result<String> {
        if reference.is_empty() || reference.starts_with(['-', '+', '^']) || reference.contains([':', '*', '\0']) {
            return Err(Error::invalid("bad-ref", format!("{reference:?} is not a branch, a tag or a commit")));
        }
        let mut wanted = "FETCH_HEAD";
        if let Err(error) = self.run(&["fetch", "--quiet", "--no-tags", "--depth=1", "--", self.url, reference]) {
            // A server hands out a commit by its full id at best, so a short one needs the history.
            if !reference.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Err(error);
            }
            self.run(&["fetch", "--quiet", "--", self.url, "+refs/heads/*:refs/fetched/*"])?;
            wanted = reference;
        }
        let commit = self.run(&["rev-parse", "--verify", &format!("{wanted}^{{commit}}")]);
        commit.map_err(|_| Error::not_found("unknown-ref", format!("the repository has no commit {reference}")))
    }

    /// A small repository can name one file a million times.
    fn check_size(&self, commit: &str) -> Result<()> {
        let listing = self.run(&["ls-tree", "-r", "--long", commit])?;
        let sizes = listing.lines().filter_map(|line| line.split_whitespace().nth(3)?.parse::<u64>().ok());
        if sizes.sum::<u64>() > SOURCE_BYTES || listing.lines().count() > SOURCE_ENTRIES {
            let limit = format!("{} MiB or {SOURCE_ENTRIES} files", SOURCE_BYTES >> 20);
            return Err(Error::invalid(
                "too-large",
                format!("the commit has over {limit}; install from a clone of it"),
            ));
        }
        Ok(())
    }

    /// By way of an archive, because a real checkout fails on any name in the commit that this system forbids.
    fn files(&self, commit: &str) -> Result<Unpacked> {
        let info = self.scratch.path().join("git/info");
        fs_err::create_dir_all(&info)?;
        // These would make the archive differ from a checkout.
        fs_err::write(info.join("attributes"), "* -export-ignore -export-subst\n")?;
        // That guard refuses those names too, although none is written.
        self.run(&["-c", "core.protectNTFS=false", "archive", "--format=tar", "--output=commit.tar", commit])?;
        archive::unpack(fs_err::File::open(self.scratch.path().join("commit.tar"))?)
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new("git");
        command.envs(&self.env.vars).env("GIT_DIR", self.scratch.path().join("git")).current_dir(&self.scratch);
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
        command.env("GIT_LFS_SKIP_SMUDGE", "1");
        // The same bytes on every machine, and none of the user's hooks.
        for setting in [
            "core.autocrlf=false",
            "core.hooksPath=/dev/null",
            "core.fsmonitor=false",
            "core.longpaths=true",
            "gc.auto=0",
        ] {
            command.args(["-c", setting]);
        }
        command.args(arguments);
        let output = process::run_watched(command, LIMITS, &self.watchdog).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::failed("no-git", "git is not on the PATH; install it, or use an archive"),
            _ => error.into(),
        })?;
        let cause = match output.ending {
            _ if output.succeeded() => return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
            Ending::Exited(_) => process::text(&output.stderr).trim().chars().take(2000).collect(),
            Ending::TimedOut => format!("git did not finish in {GIT_SECONDS} seconds"),
            Ending::TooMuchOutput => "git printed too much".to_owned(),
        };
        let is_locked_out = cause.contains("terminal prompts disabled");
        let hint =
            if is_locked_out { "\nThe repository does not exist, or git has no credentials for it." } else { "" };
        Err(Error::failed("git", secrets::redact(&format!("cannot fetch {} ({cause}){hint}", self.url))))
    }
}
