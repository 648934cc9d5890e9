//! Copying chosen skills from a staged source into the store.

use std::path::Path;

use foldhash::HashMap;

use super::candidates::Candidate;
use super::installed::{Installed, Original};
use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::limits::{SLUG_BYTES, SOURCE_BYTES};
use crate::skills::ledger::IndexRow;
use crate::skills::slug;
use crate::sources::stage::{Origin, Staged};
use crate::sources::tree::Tree;
use crate::store::journal::Step;
use crate::sys::names;

/// Recognises the skills that the library has already.
pub struct Known {
    /// By location, folder and name: two uploads may share a file name and nothing else.
    by_source: HashMap<[String; 3], String>,
    by_text: HashMap<u64, String>,
}

impl Known {
    pub fn new(app: &App) -> Result<Self> {
        let source = |Installed { row, origin }| ([origin.location, origin.folder, row.name], row.slug);
        let snapshot = app.snapshot(None);
        Ok(Self {
            by_source: Installed::all(&app.layout.store)?.into_iter().map(source).collect(),
            by_text: snapshot.skills.iter().map(|skill| (skill.manifest().digest, skill.slug.to_string())).collect(),
        })
    }

    pub fn slug_of(&self, origin: &Origin, candidate: &Candidate) -> Option<&String> {
        let source = [&origin.location, &candidate.folder, &candidate.manifest.name].map(String::clone);
        self.by_source.get(&source).or_else(|| self.by_text.get(&candidate.manifest.digest))
    }
}

pub struct Installer<'a> {
    pub staged: &'a Staged,
    /// An empty folder that outlives the change.
    pub scratch: &'a Path,
    /// For a single skill, in place of its name.
    pub slug: Option<&'a str>,
}

impl Installer<'_> {
    pub fn install(&self, draft: &mut Draft, chosen: &[Candidate]) -> Result<()> {
        let (known, mut bytes) = (Known::new(draft.app)?, 0);
        let progress = draft.app.progress("prepare");
        for (done, candidate) in chosen.iter().enumerate() {
            draft.attempt(&candidate.slug(), |draft| {
                if let Some(slug) = known.slug_of(&self.staged.origin, candidate).filter(|_| self.slug.is_none()) {
                    let message = "the library has it already; update it, or install it under another slug";
                    return Ok(Item::new(slug, Verb::Keep).warn([Error::conflict("already-installed", message)]));
                }
                let tree = self.staged.tree(&candidate.folder)?;
                bytes += tree.bytes();
                self.install_one(draft, candidate, tree)
            });
            progress(done + 1, chosen.len());
            if bytes > SOURCE_BYTES {
                let message = format!("these skills have more than {} MiB; choose fewer", SOURCE_BYTES >> 20);
                return Err(Error::invalid("too-large", message));
            }
        }
        Ok(())
    }

    fn install_one(&self, draft: &mut Draft, candidate: &Candidate, tree: Tree) -> Result<Item> {
        let wanted = candidate.slug();
        let slug = match self.slug {
            Some(slug) => exact_slug(draft, slug)?,
            None => draft.free_slug(check_slug(&wanted)?),
        };
        let renamed = (self.slug.is_none() && slug != wanted)
            .then(|| Error::conflict("renamed", format!("another skill is called {wanted}, so this one is {slug}")));
        let (item, row) = place(draft, &slug, &candidate.manifest.name, &tree, self.scratch)?;
        let item = item.warn(renamed).warn(candidate.manifest.notes.clone()).warn(tree.placeholders());
        let origin = Origin { folder: candidate.folder.clone(), ..self.staged.origin.clone() };
        Installed { row, origin }.record(draft, &Original { url: self.staged.url.clone(), tree })?;
        Ok(item)
    }
}

/// Stores a new skill, links it, and has it join the default. The caller records the row.
pub fn place(draft: &mut Draft, slug: &str, name: &str, tree: &Tree, scratch: &Path) -> Result<(Item, IndexRow)> {
    let (files, copy) = (scratch.join(slug), draft.app.layout.stored_skills().join(slug));
    names::check(&copy)?;
    tree.check_names(&copy)?;
    tree.write(&files)?;
    draft.plan.push(Step::Copy { from: files, to: copy.clone() });
    draft.put_link(slug, &draft.app.layout.user_skills().join(slug), &copy)?;
    draft.join_default(slug)?;
    let (slug, name) = (slug.to_owned(), name.to_owned());
    let row = IndexRow { slug, name, adopted_at: draft.now.clone(), ..IndexRow::default() };
    Ok((Item::new(&row.slug, Verb::Install).to(&copy), row))
}

/// A slug that the user chose is taken as it is, or refused.
pub fn exact_slug(draft: &mut Draft, slug: &str) -> Result<String> {
    let taken =
        || Error::conflict("slug-taken", format!("there is a skill called {slug} already; choose another name"));
    Some(draft.free_slug(check_slug(slug)?)).filter(|free| free == slug).ok_or_else(taken)
}

pub fn check_slug(slug: &str) -> Result<&str> {
    let message = format!("a slug is lower-case letters and digits joined by hyphens, {SLUG_BYTES} at most");
    if slug::is_valid(slug) && slug.len() <= SLUG_BYTES { Ok(slug) } else { Err(Error::invalid("bad-slug", message)) }
}
