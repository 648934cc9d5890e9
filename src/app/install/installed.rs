//! What the store remembers of an installed skill: its source in the index, and its files as they came.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::error::{Error, Result};
use crate::skills::ledger::{Index, IndexRow, Ledger};
use crate::skills::slug;
use crate::sources::address::{Address, Remote};
use crate::sources::stage::{Kind, Origin};
use crate::sources::tree::Tree;
use crate::store::journal::Step;

const ORIGIN_FIELD: &str = "installedFrom";

#[derive(Clone)]
pub struct Installed {
    pub row: IndexRow,
    pub origin: Origin,
}

/// What tells the user's edits from the source's.
#[derive(Default, Serialize, Deserialize)]
pub struct Original {
    /// A git URL with its credentials, which the index never holds.
    pub url: Option<String>,
    pub tree: Tree,
}

impl Installed {
    pub fn all(store: &Path) -> Result<Vec<Self>> {
        let installed =
            |row: IndexRow| Some(Self { origin: Origin::deserialize(row.rest.get(ORIGIN_FIELD)?).ok()?, row });
        let is_there = |row: &IndexRow| slug::is_valid(&row.slug) && store.join("skills").join(&row.slug).is_dir();
        Ok(Index::read(store)?.entries.into_iter().filter(is_there).filter_map(installed).collect())
    }

    /// Where it is lost, every difference from the source counts as an edit of the user's, so none is overwritten.
    pub fn original(&self, store: &Path) -> Original {
        let bytes = std::fs::read(original_path(store, &self.row)).unwrap_or_default();
        postcard::from_bytes(&bytes).unwrap_or_default()
    }

    pub fn record(&self, draft: &mut Draft, original: &Original) -> Result<()> {
        let contents = postcard::to_stdvec(original).map_err(|error| Error::failed("io", error.to_string()))?;
        draft.plan.push(Step::Write { path: original_path(draft.store, &self.row), contents });
        let mut row = self.row.clone();
        row.rest.insert(ORIGIN_FIELD.to_owned(), json!(self.origin));
        Index::put(&mut draft.plan, draft.store, &row)
    }

    /// Where to look for a newer version, on another ref if one is given.
    pub fn address(&self, app: &App, other_reference: Option<&str>) -> Result<Address> {
        let Origin { kind, location, reference, .. } = self.origin.clone();
        match kind {
            Kind::Git => {
                let url = self.original(&app.layout.store).url.unwrap_or(location);
                let reference = other_reference.map(str::to_owned).or(reference);
                Ok(Address::Git(Remote { url, reference, ..Remote::default() }))
            }
            _ if other_reference.is_some() => Err(Error::invalid("bad-ref", "it did not come from a git repository")),
            Kind::Folder => Ok(Address::Folder(location.into())),
            Kind::File => Ok(Address::File(location.into())),
            Kind::Upload => Err(Error::conflict("uploaded", "it was uploaded; give the new archive to update it")),
        }
    }
}

/// By slug, the name of the repository, folder or archive that a skill was installed from.
pub fn packs(store: &Path) -> HashMap<String, String> {
    let pack = |row: IndexRow| {
        let location = row.rest.get(ORIGIN_FIELD)?["location"].as_str()?;
        let name = location.trim_end_matches(['/', '\\']).rsplit(['/', '\\', ':']).next()?;
        let name = [".git", ".zip", ".gz", ".tgz", ".tar"].iter().fold(name, |name, end| name.trim_end_matches(end));
        Some((row.slug.clone(), name.to_owned()))
    };
    // A damaged record is reported elsewhere.
    Index::read(store).unwrap_or_default().entries.into_iter().filter_map(pack).collect()
}

/// The time keeps it apart from that of an earlier skill of this slug, which may come back from the trash.
pub fn original_path(store: &Path, row: &IndexRow) -> PathBuf {
    store.join("originals").join(slug::suffixed(&slug::from_name(&row.slug), &row.adopted_at))
}
