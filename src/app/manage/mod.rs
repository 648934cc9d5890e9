//! Changes to the library, each of them planned, journalled and undoable.

pub mod adopt;
pub mod audit;
pub mod discover;
pub mod draft;
pub mod eject;
pub mod give_back;
mod older;
pub mod outcome;
mod outside;
pub mod register;
mod relocate;
pub mod remove;
mod run;
pub mod sets;
pub mod switch;
#[cfg(all(test, unix))]
mod tests;

use super::App;
use crate::error::Result;

/// Runs once, before the first operation. With nothing to do, it takes no lock and makes no store.
pub fn on_start(app: &App) {
    // The others would fill, or link to, a folder that is not DSH's store.
    let chores: &[fn(&App) -> Result<()>] = if app.moves_store || relocate::is_in_place(&app.layout) {
        &[relocate::follow_store, App::recover, older::import, audit::follow_moved_copies, App::leave_instructions]
    } else {
        &[App::recover]
    };
    for chore in chores {
        if let Err(problem) = chore(app) {
            app.report(problem);
        }
    }
}
