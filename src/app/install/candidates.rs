//! The skills in a source, and the user's choice among them.

use std::path::Path;

use foldhash::HashSet;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};
use crate::skills::manifest::Manifest;
use crate::skills::slug;
use crate::sources::stage::Staged;

const NAMES_IN_A_MESSAGE: usize = 30;

#[derive(Clone)]
pub struct Candidate {
    /// Within the source.
    pub folder: String,
    pub manifest: Manifest,
}

pub struct Candidates {
    pub items: Vec<Candidate>,
    pub problems: Vec<Error>,
}

impl Candidates {
    /// Repositories often hold the same skill once for each agent. It is offered once.
    pub fn of(staged: &Staged) -> Result<Self> {
        let read: Vec<_> = staged.skill_folders()?.into_par_iter().map(|f| Candidate::read(staged, f)).collect();
        let (mut items, mut problems, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        for candidate in read {
            match candidate {
                Ok(candidate) if seen.insert(candidate.manifest.digest) => items.push(candidate),
                Ok(_) => {}
                Err(problem) => problems.push(problem),
            }
        }
        if items.is_empty() {
            let none =
                Error::not_found("no-skills", "there is no SKILL.md in it").at(staged.label(&staged.origin.folder));
            return Err(problems.into_iter().next().unwrap_or(none));
        }
        Ok(Self { items, problems })
    }

    /// Each of `wanted` is a folder or a name. With none, the source must hold just one skill.
    pub fn choose(&self, wanted: &[String]) -> Result<Vec<Candidate>> {
        if wanted.is_empty() && self.items.len() > 1 {
            let message = format!("choose among its {} skills, or take all: {}", self.items.len(), self.names());
            return Err(Error::invalid("choose-skills", message));
        }
        let mut chosen = wanted.iter().map(|wanted| self.find(wanted)).collect::<Result<Vec<_>>>()?;
        chosen.extend(self.items.first().filter(|_| wanted.is_empty()));
        let mut seen = HashSet::default();
        Ok(chosen.into_iter().filter(|candidate| seen.insert(&candidate.folder)).cloned().collect())
    }

    fn find(&self, wanted: &str) -> Result<&Candidate> {
        if let Some(candidate) = self.items.iter().find(|item| is_same(&item.folder, wanted)) {
            return Ok(candidate);
        }
        let as_slug = slug::from_name(wanted);
        let is_named = |item: &&Candidate| {
            item.slug() == as_slug || item.folder.rsplit('/').take(1).any(|name| is_same(name, wanted))
        };
        match self.items.iter().filter(is_named).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => {
                let message = format!("the source has no skill {wanted:?}; it has {}", self.names());
                let file = Path::new(wanted).join("SKILL.md");
                let is_its = |problem: &&Error| problem.path.as_ref().is_some_and(|path| path.ends_with(&file));
                Err(self.problems.iter().find(is_its).cloned().unwrap_or(Error::not_found("unknown-skill", message)))
            }
            ref several => {
                let folders = listed(several.iter().map(|item| item.folder.clone()));
                Err(Error::invalid("choose-skills", format!("several are called {wanted}; name a folder: {folders}")))
            }
        }
    }

    fn names(&self) -> String {
        listed(self.items.iter().map(Candidate::slug))
    }
}

impl Candidate {
    pub fn read(staged: &Staged, folder: String) -> Result<Self> {
        let label = format!("{}/SKILL.md", staged.label(&folder));
        let text = staged.skill_text(&folder)?;
        let mut manifest = Manifest::parse(&text, &staged.fallback_name(&folder)).map_err(|error| error.at(&label))?;
        manifest.notes.iter_mut().for_each(|note| note.path = Some(label.clone().into()));
        Ok(Self { folder, manifest })
    }

    pub fn slug(&self) -> String {
        slug::from_name(&self.manifest.name)
    }
}

/// However each stores its accents.
fn is_same(folder: &str, typed: &str) -> bool {
    folder.nfc().eq(typed.trim_end_matches('/').nfc())
}

fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = if names.len() > NAMES_IN_A_MESSAGE { ", …" } else { "" };
    names.take(NAMES_IN_A_MESSAGE).collect::<Vec<_>>().join(", ") + more
}
