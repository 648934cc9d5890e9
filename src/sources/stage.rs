//! Brings a source to where its files can be read, and finds the skills among them.

use std::io::{Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::address::Address;
use super::tree::{self, SKILL_FILE, Tree};
use super::unpacked::{Entry, Unpacked, joined};
use super::{archive, git, secrets};
use crate::error::{Error, Result};
use crate::limits::{SKILL_FILE_BYTES, SOURCE_ENTRIES};
use crate::store::layout::Environment;
use crate::sys::{files, modes};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "OriginKind")]
pub enum Kind {
    Git,
    Folder,
    File,
    Upload,
}

/// Where a skill came from. It holds no credentials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    pub kind: Kind,
    /// A URL, a path, or the name of an uploaded file.
    pub location: String,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Within the source. Empty for its top.
    pub folder: String,
}

pub struct Staged {
    pub origin: Origin,
    /// A git URL with its credentials.
    pub url: Option<String>,
    files: Files,
}

enum Files {
    /// The real path of a folder of the user's. It often holds links to skills, so they are followed.
    Folder(PathBuf),
    Unpacked(Unpacked),
}

impl Staged {
    pub fn fetch(env: &Environment, address: &Address) -> Result<Self> {
        match address {
            Address::Git(remote) => {
                let git::Checkout { commit, reference, folder, files } = git::check_out(env, remote)?;
                let origin = Origin::new(Kind::Git, secrets::redact(&remote.url));
                let origin = Origin { commit: Some(commit), reference, ..origin };
                Self { origin, url: Some(remote.url.clone()), files: Files::Unpacked(files) }.narrowed(&folder)
            }
            Address::Folder(path) => {
                let origin = Origin::new(Kind::Folder, path.to_string_lossy().into_owned());
                let real = dunce::simplified(&fs_err::canonicalize(path)?).to_owned();
                Ok(Self { origin, url: None, files: Files::Folder(real) })
            }
            Address::File(path) if fs_err::metadata(path)?.is_file() => {
                Self::unpack(Kind::File, &path.to_string_lossy(), fs_err::File::open(path)?)
            }
            Address::File(path) => Err(Error::invalid("not-a-file", "this is not a regular file").at(path)),
        }
    }

    pub fn upload(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::unpack(Kind::Upload, name, Cursor::new(bytes))
    }

    fn unpack(kind: Kind, name: &str, file: impl Read + Seek) -> Result<Self> {
        let files = if name.to_lowercase().ends_with(".md") { lone_skill(file) } else { archive::unpack(file) };
        let files = Files::Unpacked(files.map_err(|error| error.at(name))?);
        Ok(Self { origin: Origin::new(kind, name.to_owned()), url: None, files })
    }

    /// The real path of a source that is a folder.
    pub fn real_folder(&self) -> Option<&Path> {
        if let Files::Folder(root) = &self.files { Some(root) } else { None }
    }

    /// Looks no further than this subfolder.
    pub fn narrowed(mut self, folder: &str) -> Result<Self> {
        let path = tree::inside(&self.origin.folder)?.join(tree::inside(folder)?);
        self.origin.folder = tree::name_within(Path::new(""), &path);
        let is_there = match &self.files {
            Files::Folder(root) => root.join(path).is_dir(),
            Files::Unpacked(files) => files.is_folder(&self.origin.folder),
        };
        if !is_there {
            let place = self.label(&self.origin.folder);
            return Err(Error::not_found("unknown-folder", "the source has no such folder").at(place));
        }
        Ok(self)
    }

    /// The folders with a SKILL.md, the shallowest first. Hidden ones count: repositories keep skills in them.
    pub fn skill_folders(&self) -> Result<Vec<String>> {
        let mut folders = match &self.files {
            Files::Folder(root) => self.skill_folders_on_disk(root)?,
            Files::Unpacked(files) => files.skill_folders(&self.origin.folder),
        };
        folders.sort_by_cached_key(|folder| (folder.starts_with('.'), folder.matches('/').count(), folder.clone()));
        Ok(folders)
    }

    fn skill_folders_on_disk(&self, root: &Path) -> Result<Vec<String>> {
        let walk = walkdir::WalkDir::new(root.join(tree::inside(&self.origin.folder)?)).follow_links(true);
        let mut walk = walk.into_iter().filter_entry(|entry| {
            entry.depth() == 0
                || (entry.file_type().is_dir() && tree::may_hold_skills(&entry.file_name().to_string_lossy()))
        });
        let (mut folders, mut seen) = (Vec::new(), 0);
        while let Some(entry) = walk.next() {
            seen += 1;
            if seen > SOURCE_ENTRIES {
                let message = format!("it has more than {SOURCE_ENTRIES} folders; name a subfolder");
                return Err(Error::invalid("too-large", message).at(&self.origin.location));
            }
            if let Some(entry) = entry.ok().filter(|entry| entry.path().join(SKILL_FILE).is_file()) {
                folders.push(tree::name_within(root, entry.path()));
                walk.skip_current_dir();
            }
        }
        Ok(folders)
    }

    pub fn has_skill(&self, folder: &str) -> bool {
        match &self.files {
            Files::Folder(root) => tree::inside(folder).is_ok_and(|path| root.join(path).join(SKILL_FILE).is_file()),
            Files::Unpacked(files) => files.file(&joined(folder, SKILL_FILE)).is_some(),
        }
    }

    /// The text of a skill's SKILL.md. A link out of the source is refused before any of what it leads to is shown.
    pub fn skill_text(&self, folder: &str) -> Result<String> {
        let label = self.label(&joined(folder, SKILL_FILE));
        let text = match &self.files {
            Files::Folder(root) => {
                let file = root.join(tree::inside(folder)?).join(SKILL_FILE);
                if file.is_symlink() {
                    self.tree(folder)?;
                }
                files::read_text(&file, SKILL_FILE_BYTES)
            }
            Files::Unpacked(unpacked) => {
                let no_file = || Error::invalid("bad-link", "this link leads to no file of the source").at(&label);
                let contents = unpacked.file(&joined(folder, SKILL_FILE)).ok_or_else(no_file)?;
                files::check_size(label.as_ref(), contents.size, SKILL_FILE_BYTES)?;
                files::text_of(label.as_ref(), &unpacked.read(contents)?.bytes)
            }
        };
        text.map_err(|error| error.at(label))
    }

    pub fn tree(&self, folder: &str) -> Result<Tree> {
        let tree = match &self.files {
            Files::Folder(root) => Tree::read(&root.join(tree::inside(folder)?), root),
            Files::Unpacked(files) => files.tree(folder),
        };
        tree.map_err(|error| error.at(self.label(folder)))
    }

    /// A place in the source, for messages.
    pub fn label(&self, within: &str) -> String {
        format!("{}/{within}", self.origin.location).trim_end_matches('/').to_owned()
    }

    /// What to call a skill whose file does not name it.
    pub fn fallback_name(&self, folder: &str) -> String {
        let label = self.label(folder);
        let name = label.rsplit(['/', '\\', ':']).next().unwrap_or_default();
        name.split('.').find(|part| !part.is_empty()).unwrap_or(name).to_owned()
    }
}

/// A source that is one Markdown file.
fn lone_skill(file: impl Read) -> Result<Unpacked> {
    let mut files = Unpacked::new()?;
    let contents = files.keep(file.take(SKILL_FILE_BYTES + 1), false)?;
    if contents.size > SKILL_FILE_BYTES {
        return Err(Error::invalid("too-large", format!("the file has more than {SKILL_FILE_BYTES} bytes")));
    }
    files.insert(&[SKILL_FILE], Entry::File(contents));
    Ok(files)
}

impl Origin {
    fn new(kind: Kind, location: String) -> Self {
        Self { kind, location, reference: None, commit: None, folder: String::new() }
    }
}

/// Removed when dropped, and for the owner alone until then.
pub fn scratch_folder() -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("dsh-smc-").tempdir()?;
    modes::set(folder.path(), modes::PRIVATE_FOLDER)?;
    Ok(folder)
}
