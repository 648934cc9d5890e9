//! DSH's profiles, and the fallback that we keep in them.

use std::fs::FileTimes;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::Server;
use crate::app::App;
use crate::error::{Error, Result};
use crate::formats::edit::yaml;
use crate::limits;
use crate::mcp::fallback;
use crate::store::record;
use crate::sys::files::{self, Stamp};
use crate::sys::modes;

pub const PATCH_FILE: &str = "cordis.patch.yml";
/// In a store that has made a fallback.
const MARK_FILE: &str = ".fallback";
const AT_REST: Duration = Duration::from_millis(150);

#[derive(Clone, PartialEq)]
pub struct Profile {
    pub name: String,
    pub patch_file: PathBuf,
    pub fallback_file: PathBuf,
    folder: PathBuf,
}

impl Profile {
    pub fn has_plugin(&self) -> bool {
        self.has_bundle(env!("CARGO_PKG_NAME"))
    }

    /// As `web`, `desktop` and the user's copies of them do.
    pub fn has_web_ui(&self) -> bool {
        self.has_bundle("@deepseek-ai/dsh-web-app")
    }

    fn has_bundle(&self, name: &str) -> bool {
        let lists_it = |bundles: &Vec<Value>| bundles.iter().any(|bundle| bundle == name);
        record::read::<Value>(&self.folder.join("package.json"))
            .is_ok_and(|(manifest, _)| manifest["dsh"]["profile"]["bundles"].as_array().is_some_and(lists_it))
    }

    /// Whether our servers run in it, by the plugin or by what it left.
    pub fn is_served(&self) -> bool {
        self.fallback_file.exists() || self.has_plugin()
    }
}

/// A patch file's exact text, and what it says. One that is missing is an empty list.
pub fn read_patches(path: &Path) -> Result<(String, Value)> {
    let text = match path.exists() {
        true => files::read_text(path, limits::CONFIG_BYTES).and_then(|_| Ok(fs_err::read_to_string(path)?))?,
        false => String::new(),
    };
    let patches = yaml::parse(&text).map_err(|error| error.at(path))?;
    Ok((text, patches))
}

/// What the fallback was last made from.
#[derive(Default, PartialEq)]
pub struct Seen {
    servers: Arc<Vec<Server>>,
    files: Vec<[Option<Stamp>; 3]>,
}

impl App {
    pub(super) fn profiles(&self) -> Vec<Profile> {
        let entries = std::fs::read_dir(self.layout.dsh_home.join("profiles")).into_iter().flatten().flatten();
        let profile = |entry: std::fs::DirEntry| Profile {
            name: entry.file_name().to_string_lossy().into_owned(),
            patch_file: entry.path().join(PATCH_FILE),
            fallback_file: entry.path().join(fallback::FILE),
            folder: entry.path(),
        };
        let mut profiles: Vec<_> =
            entries.map(profile).filter(|profile| profile.folder.join("package.json").is_file()).collect();
        profiles.sort_by(|a, b| a.name.cmp(&b.name));
        profiles
    }

    /// Catches up with hand edits and with other processes. Costs a few `stat`s while nothing changes.
    pub fn follow_fallback(&self) {
        let stamps = |profile: &Profile| {
            [&profile.patch_file, &profile.fallback_file, &profile.folder.join("package.json")]
                .map(|path| Stamp::of(path))
        };
        let profiles = self.profiles();
        self.remind_dsh(&profiles);
        let now = Seen { servers: self.servers(None), files: profiles.iter().map(stamps).collect() };
        let mut seen = self.servers.fallback_seen.lock();
        if *seen != now && self.is_fallback_ours(&now.servers) {
            match self.lock() {
                Ok(_held) => self.keep_fallback(),
                Err(problem) => self.report(problem),
            }
            self.events.changed("fallback");
        }
        *seen = now;
    }

    /// DSH's watcher drops a change that comes within 50 ms of another, such as a write after a `chmod` or after an
    /// editor's truncation. So once a changed patch is at rest, its time is rounded down to the millisecond.
    /// DSH takes that for a change, and another DSH that does the same finds nothing left to round.
    fn remind_dsh(&self, profiles: &[Profile]) {
        let mut reminded = self.servers.patches_reminded.lock();
        for profile in profiles {
            let patch_file = &profile.patch_file;
            let Ok(modified) = patch_file.metadata().and_then(|metadata| metadata.modified()) else { continue };
            let known = reminded.entry(patch_file.clone()).or_insert(modified);
            let is_at_rest = modified + AT_REST < SystemTime::now();
            if is_at_rest && std::mem::replace(known, modified) != modified && profile.is_served() {
                let nanoseconds = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().subsec_nanos();
                *known -= Duration::from_nanos(u64::from(nanoseconds % 1_000_000));
                let times = FileTimes::new().set_modified(*known).set_accessed(*known);
                let _ = std::fs::OpenOptions::new().write(true).open(patch_file).and_then(|file| file.set_times(times));
            }
        }
    }

    /// A store that never had a server, as when the command lacks `DSH_STORE_ROOT`, leaves another's fallback alone.
    fn is_fallback_ours(&self, servers: &[Server]) -> bool {
        servers.iter().any(Server::is_active) || self.layout.store.join(MARK_FILE).exists()
    }

    /// Derived from the store, like a cache, so it is not journalled. The caller holds the lock.
    pub fn keep_fallback(&self) {
        // While the file is broken, the fallback stays as it was.
        let servers = self.servers(None);
        if self.servers.active.strict().is_err() || !self.is_fallback_ours(&servers) {
            return;
        }
        let active = || servers.iter().filter(|server| server.is_active()).map(|server| &server.definition);
        let entries = active().next().map(|_| fallback::entries(active(), &self.surroundings(None)));
        for profile in self
            .profiles()
            .iter()
            .filter(|profile| profile.fallback_file.exists() || entries.is_some() && profile.has_plugin())
        {
            let marked = files::open_private(&self.layout.store.join(MARK_FILE)).map_err(Error::from);
            if let Err(problem) = marked.and_then(|_| keep(profile, entries.as_deref())) {
                let message = format!("{}. Until then, MCP servers stop if dsh-smc does", problem.message);
                self.report(Error { message, ..problem });
            }
        }
    }
}

fn keep(profile: &Profile, entries: Option<&str>) -> Result<()> {
    let Profile { patch_file, fallback_file, .. } = profile;
    match entries {
        Some(entries) if std::fs::read(fallback_file).is_ok_and(|kept| kept == entries.as_bytes()) => {}
        Some(entries) => files::write_atomic(fallback_file, entries.as_bytes())?,
        None => files::write_atomic(fallback_file, b"[]\n")?,
    }
    let (text, _) = read_patches(patch_file)?;
    // DSH refuses an empty file, so an editor is halfway through saving it, and a write now would lose that.
    if text.is_empty() && patch_file.exists() {
        return Ok(());
    }
    let patched = fallback::patched(&text, entries.is_some()).map_err(|error| error.at(patch_file))?;
    if patched != text {
        let mode = fs_err::metadata(patch_file).ok().as_ref().map(modes::of);
        files::write_atomic(patch_file, patched.as_bytes())?;
        mode.map(|mode| modes::set(patch_file, mode)).transpose()?;
    }
    if entries.is_none() {
        fs_err::remove_file(fallback_file)?;
    }
    Ok(())
}
