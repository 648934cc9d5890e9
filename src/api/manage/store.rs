//! The store as a whole: its state, taking everything in, and giving everything back.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Mode;
use crate::api::operation::{Access, Nothing, Operation};
use crate::app::App;
use crate::app::manage::give_back::{Stored, give_back};
use crate::app::manage::outcome::Outcome;
use crate::app::manage::{adopt, eject};
use crate::error::{Error, Result};
use crate::skills::ledger::{Failure, Index, Ledger};
use crate::skills::skill::Group;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Access::Get, "/skills/store", state),
        Operation::new(Access::Post, "/skills/remigrate", adopt_all),
        Operation::new(Access::Post, "/skills/rollback", give_all_back),
        Operation::new(Access::Post, "/eject", eject),
    ]
}

#[derive(Serialize, JsonSchema)]
pub struct StoreState {
    pub root: PathBuf,
    /// Of stored skills.
    pub count: usize,
    pub linked: usize,
    pub failures: Vec<Failure>,
}

#[derive(Serialize, JsonSchema)]
pub struct StoreAnswer {
    pub store: StoreState,
}

pub fn state(app: &App, _: Nothing) -> Result<StoreAnswer> {
    let (root, snapshot) = (app.layout.store.clone(), app.snapshot(None));
    let stored = || snapshot.skills.iter().filter(|skill| skill.group == Group::Stored);
    let failures = Index::read(&root).map_or_else(|broken| vec![Failure::new("", &broken)], |index| index.failures);
    let (count, linked) = (stored().count(), stored().filter(|skill| skill.linked).count());
    Ok(StoreAnswer { store: StoreState { root, count, linked, failures } })
}

#[derive(Serialize, JsonSchema)]
pub struct ItemResult {
    /// The slug; for a folder that could not be registered, its path.
    pub name: String,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl ItemResult {
    pub fn new(name: &str, problem: Option<&Error>) -> Self {
        Self { name: name.to_owned(), ok: problem.is_none(), reason: problem.map(Error::to_string) }
    }
}

/// An outcome, and the same in the fields that clients of dsh-s-m-c-center read.
#[derive(Serialize, JsonSchema)]
pub struct Results {
    pub results: Vec<ItemResult>,
    pub failures: Vec<Failure>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl From<Outcome> for Results {
    fn from(outcome: Outcome) -> Self {
        let done = outcome.plan.items.iter().map(|item| ItemResult::new(&item.slug, None));
        let refused = || outcome.plan.refused.iter();
        Self {
            results: done
                .chain(refused().map(|refusal| ItemResult::new(&refusal.slug, Some(&refusal.problem))))
                .collect(),
            failures: refused().map(|refusal| Failure::new(&refusal.slug, &refusal.problem)).collect(),
            outcome,
        }
    }
}

pub fn adopt_all(app: &App, mode: Mode) -> Result<Results> {
    let outcome = app.change("adopt", mode.dry_run, |draft| {
        let skills = adopt::adoptable(draft);
        adopt::adopt(draft, skills);
        Ok(())
    });
    outcome.map(Results::from)
}

pub fn give_all_back(app: &App, mode: Mode) -> Result<Results> {
    let outcome = app.change("give-back", mode.dry_run, |draft| {
        Stored::all(draft)?.iter().for_each(|stored| draft.attempt(stored.slug(), |draft| give_back(draft, stored)));
        Ok(())
    });
    outcome.map(Results::from)
}

#[derive(Serialize, JsonSchema)]
pub struct Ejected {
    /// Where the skills that are off go.
    pub folder: PathBuf,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn eject(app: &App, mode: Mode) -> Result<Ejected> {
    Ok(Ejected { folder: eject::plain_folder(&app.layout), outcome: app.change("eject", mode.dry_run, eject::eject)? })
}
