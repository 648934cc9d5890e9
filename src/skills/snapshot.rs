//! An immutable view of the library, in which every skill has a slug of its own.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use super::ledger::Registry;
use super::scan::{Found, Shelf};
use super::skill::{Group, Level, Skill, Source};
use super::slug;
use crate::INDEX_SKILL;
use crate::error::Error;
use crate::sys::spelling::PathMap;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Differs between any two snapshots of this process.
    pub revision: u64,
    /// In slug order.
    pub skills: Vec<Skill>,
    /// What could not be used, and why.
    pub problems: Vec<Error>,
}

/// A skill that has yet to get its slug.
struct Claim {
    wanted: Arc<str>,
    skill: Skill,
}

impl Claim {
    fn new(found: &Arc<Found>, source: Source, recorded_slug: Option<&str>) -> Self {
        let group = match source {
            Source::Store => Group::Stored,
            Source::Registry => Group::Registered,
            Source::Custom | Source::Plugin => Group::Provided,
            _ => Group::Native,
        };
        let name = recorded_slug.unwrap_or(&found.manifest.name);
        let (wanted, aliases) = if slug::is_valid(name) {
            (name.into(), Vec::new())
        } else {
            (slug::from_name(name).into(), vec![recorded_slug.map_or_else(|| slug::legacy(name), str::to_owned)])
        };
        let skill = Skill {
            slug: Arc::default(),
            key: Arc::default(),
            aliases,
            found: found.clone(),
            group,
            source,
            links: Vec::new(),
            linked: false,
            shadowed_by: None,
            duplicate: false,
        };
        Self { wanted, skill }
    }

    /// A recorded slug is kept. Then, so that repairs take nothing away, what stock DSH loads goes first.
    fn precedence(&self) -> (bool, bool, Source) {
        let Skill { group, found, source, .. } = &self.skill;
        (!matches!(group, Group::Stored | Group::Registered) || found.nested, !found.stock_loads(), *source)
    }
}

/// Gathers claims, one for each real skill however many links lead to it.
#[derive(Default)]
struct Claims<'a> {
    all: Vec<Claim>,
    by_real: HashMap<&'a OsStr, usize>,
    problems: Vec<Error>,
}

impl<'a> Claims<'a> {
    fn add_shelf(&mut self, shelf: &'a Shelf, source: Source, recorded_slug: impl Fn(&'a Found) -> Option<&'a str>) {
        self.all.reserve(shelf.scans().len());
        self.by_real.reserve(shelf.scans().len());
        for (_, scan) in shelf.scans() {
            self.problems.extend_from_slice(&scan.problems);
            for found in &scan.skills {
                let position = *self.by_real.entry(found.real.as_os_str()).or_insert(self.all.len());
                match self.all.get_mut(position) {
                    None => self.all.push(Claim::new(found, source, recorded_slug(found))),
                    Some(Claim { skill, .. }) if source < Source::Store => {
                        skill.source = skill.source.min(source);
                        skill.links.push(found.entry.clone());
                    }
                    Some(_) => {}
                }
            }
        }
    }
}

/// The user's own skills, wherever they live.
pub struct UserShelves<'a> {
    pub stored: &'a Shelf,
    pub registered: &'a Shelf,
    pub user_dsh: &'a Shelf,
    pub user_agents: &'a Shelf,
}

impl Snapshot {
    /// `off` holds the keys that the user switched off.
    pub fn of_user(shelves: &UserShelves, registry: &Registry, off: &BTreeSet<String>) -> Self {
        let recorded: PathMap<&str> = registry.entries.iter().map(|row| (&*row.path, &*row.slug)).collect();
        let recorded_slug = |found: &Found| {
            let by_path = || recorded.get(&found.entry).or_else(|| recorded.get(&found.file())).copied();
            if recorded.is_empty() { None } else { by_path() }
        };
        let mut claims = Claims::default();
        claims.add_shelf(shelves.stored, Source::Store, |found| {
            let own_name =
                if found.entry == found.folder() { found.entry.file_name() } else { found.entry.file_stem() };
            own_name.filter(|_| !found.nested)?.to_str()
        });
        claims.add_shelf(shelves.registered, Source::Registry, recorded_slug);
        claims.add_shelf(shelves.user_dsh, Source::UserDsh, |_| None);
        claims.add_shelf(shelves.user_agents, Source::UserAgents, |_| None);
        for Claim { skill, .. } in claims.all.iter_mut().filter(|claim| claim.skill.group == Group::Native) {
            skill.aliases.extend(recorded_slug(&skill.found).map(str::to_owned));
        }
        Self::default().joined(claims, "", off)
    }

    /// This snapshot as one workspace sees it.
    pub fn with_project(&self, project: &Path, dsh: &Shelf, agents: &Shelf, off: &BTreeSet<String>) -> Self {
        let mut claims = Claims::default();
        claims.add_shelf(dsh, Source::ProjectDsh, |_| None);
        claims.add_shelf(agents, Source::ProjectAgents, |_| None);
        self.clone().joined(claims, &project.to_string_lossy(), off)
    }

    /// This snapshot with the skills that DSH and other plugins provide.
    pub fn with_provided(&self, provided: &[(Source, Arc<Found>)], off: &BTreeSet<String>) -> Self {
        let all = provided.iter().map(|(source, found)| Claim::new(found, *source, None)).collect();
        self.clone().joined(Claims { all, ..Claims::default() }, "provided", off)
    }

    /// Adds the claimants. Skills that are already here keep their keys, even where they lose their slugs.
    fn joined(mut self, claims: Claims, owner: &str, off: &BTreeSet<String>) -> Self {
        let Claims { all: mut claims, problems, .. } = claims;
        claims.sort_by_cached_key(Claim::precedence);
        self.skills.reserve_exact(claims.len());
        let inherited = self.skills.len();
        let mut holders: HashMap<Arc<str>, usize> = self.skills.iter().map(|s| s.slug.clone()).zip(0..).collect();
        holders.reserve(claims.len());
        let owned_key = |skill: &Skill| Arc::from(format!("{}@{}", skill.slug, slug::suffixed("in", owner)));
        let mut losers = Vec::new();
        for Claim { wanted, mut skill } in claims {
            let position = self.skills.len();
            skill.slug = wanted;
            match holders.get(&skill.slug).copied() {
                None if &*skill.slug != INDEX_SKILL => {
                    skill.key = if skill.level() == Level::Project { owned_key(&skill) } else { skill.slug.clone() };
                    holders.insert(skill.slug.clone(), position);
                }
                Some(holder) if takes_slug(&skill, &self.skills[holder], holder < inherited, off) => {
                    skill.key = owned_key(&skill);
                    holders.insert(skill.slug.clone(), position);
                    losers.push(holder);
                }
                _ => losers.push(position),
            }
            self.skills.push(skill);
        }
        for position in losers {
            self.rename_loser(position, &mut holders, off);
        }
        for skill in &mut self.skills[inherited..] {
            skill.aliases.retain(|alias| !holders.contains_key(alias.as_str()));
            skill.linked = skill.in_roots() && !skill.is_in(off);
        }
        self.skills.sort_by(|a, b| a.slug.cmp(&b.slug));
        self.problems.extend(problems);
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        Self { revision: REVISIONS.fetch_add(1, Ordering::Relaxed), ..self }
    }

    fn rename_loser(&mut self, position: usize, holders: &mut HashMap<Arc<str>, usize>, off: &BTreeSet<String>) {
        let loser = &self.skills[position];
        let winner = holders.get(&loser.slug).map(|&winner| &self.skills[winner]);
        let duplicate = winner.is_some_and(|winner| {
            winner.manifest().digest == loser.manifest().digest && (winner.in_roots() || winner.is_in(off))
        });
        // The end of the path tells namesakes apart, and survives a move of the home folder.
        let tail: Vec<_> = loser.found.entry.iter().rev().take(3).map(OsStr::to_string_lossy).collect();
        let mut renamed = slug::suffixed(&loser.slug, &tail.join("/"));
        while holders.contains_key(renamed.as_str()) {
            renamed = slug::suffixed(&loser.slug, &renamed);
        }
        let loser = &mut self.skills[position];
        loser.shadowed_by = Some(std::mem::replace(&mut loser.slug, renamed.into()));
        loser.duplicate = duplicate;
        if loser.key.is_empty() {
            loser.key = loser.slug.clone();
        }
        holders.insert(loser.slug.clone(), position);
    }

    pub fn get(&self, slug: &str) -> Option<&Skill> {
        self.skills.binary_search_by(|skill| (*skill.slug).cmp(slug)).ok().map(|position| &self.skills[position])
    }

    /// By slug, or else by anything that a record, a user or the model may call it.
    pub fn find(&self, id: &str) -> Option<&Skill> {
        self.get(id)
            .or_else(|| self.skills.iter().find(|skill| skill.ids().any(|known| known == id)))
            .or_else(|| self.skills.iter().find(|skill| skill.manifest().name == id))
    }

    /// The same, or else by a name in another case or punctuation.
    pub fn find_in_any_case(&self, name: &str) -> Option<&Skill> {
        self.find(name).or_else(|| self.get(&slug::from_name(name)))
    }

    /// A copy is on or off with the skill that is offered in its place.
    pub fn in_place_of<'a>(&'a self, skill: &'a Skill) -> &'a Skill {
        skill.shadowed_by.as_ref().filter(|_| skill.duplicate).and_then(|slug| self.get(slug)).unwrap_or(skill)
    }

    /// What was repaired in a skill, and which namesake wins over it.
    pub fn notes(&self, skill: &Skill) -> Vec<Error> {
        let shadowed = skill.shadowed_by.as_ref().map(|slug| {
            let winner = self.get(slug).filter(|winner| winner.group != Group::Provided);
            let winner = winner.map_or_else(|| "a plugin's skill".into(), |w| w.found.file().display().to_string());
            let note = if skill.duplicate {
                Error::conflict("duplicate", format!("{winner} has the same text, and is offered in its place"))
            } else {
                Error::conflict("shadowed", format!("{winner} wins the name {slug}, so this one is {}", skill.slug))
            };
            note.at(skill.found.file())
        });
        skill.manifest().notes.iter().cloned().chain(shadowed).collect()
    }

    /// The skill whose folder or file this is, by any of the paths that lead to it.
    pub fn find_path(&self, path: &Path) -> Option<&Skill> {
        self.skills.iter().filter(|skill| skill.group != Group::Provided).find(|skill| {
            let Found { entry, real, .. } = &*skill.found;
            [entry, real].into_iter().chain(&skill.links).any(|entry| {
                entry == path || (path.parent() == Some(entry) && path.file_name() == skill.found.file().file_name())
            })
        })
    }
}

/// Claims come in order of precedence, so a holder from the same batch yields only when it has lost its link:
/// another installer may have put a newer skill of that name in the link's place.
fn takes_slug(claimant: &Skill, holder: &Skill, is_inherited: bool, off: &BTreeSet<String>) -> bool {
    let standing = |skill: &Skill| (!skill.in_roots() || !skill.found.stock_loads(), skill.source);
    let has_lost_link =
        || !holder.in_roots() && !holder.is_in(off) && holder.manifest().digest != claimant.manifest().digest;
    standing(claimant) < standing(holder) && (is_inherited || (claimant.in_roots() && has_lost_link()))
}
