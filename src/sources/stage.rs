//! Brings a source to where its files can be read, and finds the skills among them.

use std::io::{Cursor, Read, Seek};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::address::Address;
use super::tree::{self, Tree};
use super::{archive, git, secrets};
use crate::error::{Error, Result};
use crate::limits::{SKILL_FILE_BYTES, SOURCE_ENTRIES};
use crate::store::layout::Environment;
use crate::sys::modes;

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
    pub root: PathBuf,
    _scratch: Option<TempDir>,
}

impl Staged {
    pub fn fetch(env: &Environment, address: &Address) -> Result<Self> {
        match address {
            Address::Git(remote) => {
                let mut staged = Self::empty(Kind::Git, secrets::redact(&remote.url))?;
                let scratch = staged.root.parent().unwrap_or(&staged.root);
                let git::Checkout { commit, reference, folder } = git::check_out(env, remote, scratch, &staged.root)?;
                staged.origin = Origin { commit: Some(commit), reference, ..staged.origin };
                staged.url = Some(remote.url.clone());
                staged.narrowed(&folder)
            }
            Address::Folder(path) => {
                let origin = Origin::new(Kind::Folder, path.to_string_lossy().into_owned());
                Ok(Self {
                    origin,
                    url: None,
                    root: dunce::simplified(&fs_err::canonicalize(path)?).to_owned(),
                    _scratch: None,
                })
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
        let staged = Self::empty(kind, name.to_owned())?;
        if name.to_lowercase().ends_with(".md") {
            let mut copy = tree::create_file(&staged.root.join("SKILL.md"), false)?;
            if std::io::copy(&mut file.take(SKILL_FILE_BYTES + 1), &mut copy)? > SKILL_FILE_BYTES {
                let message = format!("the file has more than {SKILL_FILE_BYTES} bytes");
                return Err(Error::invalid("too-large", message).at(name));
            }
        } else {
            archive::unpack(file, &staged.root).map_err(|error| error.at(name))?;
        }
        Ok(staged)
    }

    fn empty(kind: Kind, location: String) -> Result<Self> {
        let scratch = scratch_folder()?;
        let root = dunce::canonicalize(scratch.path())?.join("files");
        fs_err::create_dir(&root)?;
        Ok(Self { origin: Origin::new(kind, location), url: None, root, _scratch: Some(scratch) })
    }

    /// Looks no further than this subfolder.
    pub fn narrowed(mut self, folder: &str) -> Result<Self> {
        let path = self.path_of(&self.origin.folder)?.join(tree::inside(folder)?);
        self.origin.folder = tree::name_within(&self.root, &path);
        self.path_of(&self.origin.folder)?;
        Ok(self)
    }

    /// The folders with a SKILL.md, the shallowest first. Hidden ones count: repositories keep skills in them.
    pub fn skill_folders(&self) -> Result<Vec<String>> {
        let walk = walkdir::WalkDir::new(self.path_of(&self.origin.folder)?).follow_links(self.trusts_links());
        let mut walk = walk.into_iter().filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || (entry.file_type().is_dir() && !tree::is_litter(&name) && name != "node_modules")
        });
        let (mut folders, mut seen) = (Vec::new(), 0);
        while let Some(entry) = walk.next() {
            seen += 1;
            if seen > SOURCE_ENTRIES {
                let message = format!("it has more than {SOURCE_ENTRIES} folders; name a subfolder");
                return Err(Error::invalid("too-large", message).at(&self.origin.location));
            }
            if let Some(entry) = entry.ok().filter(|entry| entry.path().join("SKILL.md").is_file()) {
                folders.push(tree::name_within(&self.root, entry.path()));
                walk.skip_current_dir();
            }
        }
        folders.sort_by_cached_key(|folder| (folder.starts_with('.'), folder.matches('/').count(), folder.clone()));
        Ok(folders)
    }

    pub fn has_skill(&self, folder: &str) -> bool {
        self.path_of(folder).is_ok_and(|path| path.join("SKILL.md").is_file())
    }

    pub fn tree(&self, folder: &str) -> Result<Tree> {
        Tree::read(&self.path_of(folder)?, &self.root).map_err(|error| error.at(self.label(folder)))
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

    fn path_of(&self, folder: &str) -> Result<PathBuf> {
        let path = self.root.join(tree::inside(folder)?);
        match dunce::canonicalize(&path) {
            Ok(real) if real.is_dir() && (self.trusts_links() || real.starts_with(&self.root)) => Ok(path),
            _ => Err(Error::not_found("unknown-folder", "the source has no such folder").at(self.label(folder))),
        }
    }

    /// A folder of the user's often holds links to skills. In what was fetched, a link could lead anywhere.
    fn trusts_links(&self) -> bool {
        self.origin.kind == Kind::Folder
    }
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
