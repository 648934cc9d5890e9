//! Installing skills into the store, updating them, and creating new ones.

pub mod add;
pub mod candidates;
pub mod create;
pub mod installed;
mod place;
#[cfg(test)]
mod tests;
pub mod update;

use super::App;
use super::events::Event;
use crate::error::Result;
use crate::sources::address::Address;
use crate::sources::stage::Staged;
use crate::store::journal::refusal;
use crate::sys::links;

impl App {
    /// Runs without the store's lock, because a fetch may take minutes.
    pub fn stage(&self, address: &Address) -> Result<Staged> {
        let staged = Staged::fetch(&self.env, address)?;
        if let (Address::Folder(path), Some(source)) = (address, staged.real_folder()) {
            for destination in [self.layout.store.clone(), self.layout.user_skills()] {
                let real = dunce::canonicalize(&destination).unwrap_or_else(|_| links::real_place(&destination));
                if real.starts_with(source) || source.starts_with(&real) {
                    return Err(refusal::overlap(path, &destination));
                }
            }
        }
        Ok(staged)
    }

    /// Unlike the journal's work, each fetch is slow enough to show.
    pub fn report_fetched(&self, done: usize, total: usize) {
        self.events.emit(Event::Progress { task: "fetch".to_owned(), done, total });
    }
}
