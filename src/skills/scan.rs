//! Finds the skills under a folder. Bad input is data: it comes back as a problem beside the results.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use super::saved::Saved;
use crate::error::{Error, Result};
use crate::limits;
use crate::sys::files::{self, Stamp};
use crate::sys::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SkillKind")]
pub enum Kind {
    /// A folder with `SKILL.md`.
    Bundle,
    /// A flat `.md` file.
    File,
    /// A folder with `DESCRIPTION.md`, which may hold other skills.
    Container,
}

/// One skill on disk.
#[derive(Debug, PartialEq)]
pub struct Found {
    pub manifest: Manifest,
    pub kind: Kind,
    /// Its folder, or the flat file, by the path that reached it.
    pub entry: PathBuf,
    /// The same with every link followed. Equal for two ways to one skill.
    pub real: PathBuf,
    /// Whether it lies deeper than stock DSH looks.
    pub nested: bool,
    /// `None` for a skill that another plugin provides.
    pub stamp: Option<Stamp>,
}

impl Found {
    /// The Markdown file that holds its instructions.
    pub fn file(&self) -> PathBuf {
        file_of(&self.entry, self.kind)
    }

    /// Where its relative paths start.
    pub fn folder(&self) -> &Path {
        if self.kind == Kind::File { self.entry.parent().unwrap_or(&self.entry) } else { &self.entry }
    }

    pub fn stock_loads(&self) -> bool {
        self.manifest.stock_accepts && !self.nested && self.kind != Kind::Container
    }
}

fn file_of(entry: &Path, kind: Kind) -> PathBuf {
    match kind {
        Kind::Bundle => join(entry, "SKILL.md"),
        Kind::Container => join(entry, "DESCRIPTION.md"),
        Kind::File => entry.to_owned(),
    }
}

/// `Path::join` allocates twice, which shows in a scan.
fn join(folder: &Path, name: impl AsRef<OsStr>) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.as_ref().len());
    path.extend([folder, Path::new(&name)]);
    path
}

/// All that lies at or below one path.
#[derive(Debug, Default, PartialEq)]
pub struct Scan {
    pub skills: Vec<Arc<Found>>,
    pub problems: Vec<Error>,
    /// The real folders in which a change would change this result.
    pub folders: Vec<PathBuf>,
}

/// Reads the skill at `path`, or the skills below it. A skill's own subfolders are not walked.
pub fn scan(path: &Path) -> Scan {
    rescan(&Place { path: path.to_owned(), real: None }, None, &Saved::default())
}

/// A path to read, with its real path where that is known without asking.
pub struct Place {
    pub path: PathBuf,
    pub real: Option<PathBuf>,
}

/// What a folder holds, in name order. A folder that is not there holds nothing.
pub fn list(folder: &Path) -> Result<Vec<Place>> {
    let entries = match fs_err::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|error| Error::from(error).at(folder))?,
    };
    let real_folder = dunce::canonicalize(folder)?;
    let mut places = Vec::new();
    for entry in entries {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        let is_ours_or_dshs = name == ".system" || name.as_encoded_bytes().starts_with(b".smc-");
        if !is_ours_or_dshs && (!kind.is_file() || is_markdown(Path::new(&name))) {
            places.push(Place {
                path: join(folder, &name),
                real: (!kind.is_symlink()).then(|| join(&real_folder, &name)),
            });
        }
    }
    places.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(places)
}

fn is_markdown(path: &Path) -> bool {
    path.extension() == Some(OsStr::new("md"))
}

/// Scans of several places, each of which is read again only when it may have changed.
#[derive(Default)]
pub struct Shelf {
    scans: Vec<(PathBuf, Arc<Scan>)>,
}

impl Shelf {
    pub fn scans(&self) -> impl ExactSizeIterator<Item = (&Path, &Scan)> {
        self.scans.iter().map(|(path, scan)| (path.as_path(), &**scan))
    }

    /// Holds exactly `places` afterwards, and tells whether anything differs.
    pub fn update(
        &mut self,
        places: Vec<Place>,
        saved: &Saved,
        is_stale: impl Fn(&Place, &Scan) -> bool + Sync,
    ) -> bool {
        let old: HashMap<&OsStr, &Arc<Scan>> = self.scans.iter().map(|(path, scan)| (path.as_os_str(), scan)).collect();
        let read = |place: Place| {
            let scan = match old.get(place.path.as_os_str()) {
                Some(&old) if old.problems.is_empty() && !is_stale(&place, old) => old.clone(),
                Some(&old) => {
                    Some(rescan(&place, Some(old), saved)).filter(|new| *new != **old).map_or(old.clone(), Arc::new)
                }
                None => Arc::new(rescan(&place, None, saved)),
            };
            (place.path, scan)
        };
        let scans: Vec<_> = places.into_par_iter().with_min_len(64).map(read).collect();
        let changed = !scans.iter().map(|(_, s)| Arc::as_ptr(s)).eq(self.scans.iter().map(|(_, s)| Arc::as_ptr(s)));
        self.scans = scans;
        changed
    }
}

fn rescan(place: &Place, old: Option<&Scan>, saved: &Saved) -> Scan {
    let known = old.iter().flat_map(|old| &old.skills).map(|found| (found.entry.as_os_str(), found)).collect();
    let scan = Scan { skills: Vec::with_capacity(1), problems: Vec::new(), folders: Vec::with_capacity(1) };
    let mut walk = Walk { known, saved, seen: HashSet::default(), scan };
    walk.visit(place, 1);
    if walk.seen.len() > limits::FOLDERS_PER_ENTRY {
        let message = format!("it holds more than {} folders; the rest were not read", limits::FOLDERS_PER_ENTRY);
        walk.scan.problems.push(Error::conflict("too-many-folders", message).at(&place.path));
    }
    walk.scan
}

struct Walk<'a> {
    known: HashMap<&'a OsStr, &'a Arc<Found>>,
    saved: &'a Saved,
    seen: HashSet<PathBuf>,
    scan: Scan,
}

impl Walk<'_> {
    fn visit(&mut self, place: &Place, depth: usize) {
        if let Err(error) = self.try_visit(place, depth) {
            self.scan.problems.push(if error.path.is_some() { error } else { error.at(&place.path) });
        }
    }

    fn try_visit(&mut self, place: &Place, depth: usize) -> Result<()> {
        let path = &place.path;
        let real = place.real.as_deref().map_or_else(|| follow(path).map(Cow::Owned), |real| Ok(real.into()))?;
        if self.read(path, &real, Kind::Bundle, depth)? {
            return Ok(());
        }
        if !real.is_dir() {
            // What has a reserved name seems not to be there.
            names::check(path)?;
            if depth == 1 && is_markdown(path) {
                self.read(path, &real, Kind::File, depth)?;
            }
            return Ok(());
        }
        let name = path.file_name().unwrap_or_default();
        let is_tooling = name.as_encoded_bytes().starts_with(b".") || name == "node_modules";
        if is_tooling || self.seen.len() > limits::FOLDERS_PER_ENTRY || !self.seen.insert(real.to_path_buf()) {
            return Ok(());
        }
        if depth < limits::SKILL_DEPTH {
            list(path)?.iter().for_each(|child| self.visit(child, depth + 1));
        }
        if !self.read(path, &real, Kind::Container, depth)? {
            self.scan.folders.push(real.into_owned());
        }
        Ok(())
    }

    /// Tells whether `entry` has the file that makes it a skill of this kind.
    fn read(&mut self, entry: &Path, real: &Path, kind: Kind, depth: usize) -> Result<bool> {
        let file = file_of(entry, kind);
        let mut metadata = match std::fs::symlink_metadata(&file) {
            Err(e) if matches!(e.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => return Ok(false),
            metadata => metadata.map_err(|error| Error::from(error).at(&file))?,
        };
        let mut real_file = file_of(real, kind);
        self.scan.folders.extend(real_file.parent().map(Path::to_owned));
        if metadata.is_symlink() {
            real_file = follow(&file)?;
            metadata = fs_err::metadata(&real_file)?;
            self.scan.folders.extend(real_file.parent().map(Path::to_owned));
        }
        let stamp = Some(Stamp::from(&metadata));
        if let Some(&known) = self.known.get(entry.as_os_str()).filter(|k| k.stamp == stamp && k.real == real) {
            self.scan.skills.push(known.clone());
            return Ok(true);
        }
        let read = || read_manifest(entry, &file, &real_file, kind).transpose();
        if let Some(manifest) = self.saved.get(entry, &file, stamp).map(Ok).or_else(read).transpose()? {
            let found = Found { manifest, kind, entry: entry.into(), real: real.into(), nested: depth > 1, stamp };
            self.scan.skills.push(Arc::new(found));
        }
        Ok(true)
    }
}

fn follow(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).map_err(|error| match std::fs::read_link(path) {
        Ok(target) => {
            let message = format!("this link leads to {}, which cannot be reached: {error}", target.display());
            Error::conflict("dangling-link", message).at(path)
        }
        Err(_) => Error::not_found("missing", error.to_string()).at(path),
    })
}

/// `None` for a root's own README.
fn read_manifest(entry: &Path, file: &Path, real_file: &Path, kind: Kind) -> Result<Option<Manifest>> {
    if file.to_str().is_none() {
        return Err(Error::conflict("not-unicode", "the path is not Unicode; rename it").at(file));
    }
    let own_name = if kind == Kind::File { entry.file_stem() } else { entry.file_name() };
    let own_name = own_name.unwrap_or_default().to_string_lossy();
    let text = files::read_text(file, limits::SKILL_FILE_BYTES)?;
    let mut manifest = Manifest::parse(&text, &own_name).map_err(|error| error.at(file))?;
    // Without frontmatter only its name says that a file is a skill. A link in a cloned repository could
    // otherwise put any private file into the catalog.
    if !manifest.has_frontmatter && (kind == Kind::File || real_file.file_name() != file.file_name()) {
        if own_name.eq_ignore_ascii_case("readme") {
            return Ok(None);
        }
        let message = "there is no frontmatter; start the file with ---, a name, a description and ---";
        return Err(Error::conflict("not-a-skill", message).at(file).on_line(1));
    }
    if kind == Kind::Container {
        manifest.notes.retain(|note| !matches!(note.code, "no-frontmatter" | "no-name" | "no-description"));
    }
    manifest.notes.iter_mut().for_each(|note| note.path = Some(file.to_owned()));
    Ok(Some(manifest))
}
