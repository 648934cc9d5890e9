//! Changes to the library, each of them planned, journalled and undoable.

pub mod adopt;
pub mod audit;
mod desktop;
pub mod discover;
pub mod draft;
pub mod eject;
pub mod give_back;
mod older;
pub mod outcome;
mod outside;
pub mod register;
pub mod relocate;
pub mod remove;
mod run;
pub mod sets;
pub mod switch;
#[cfg(test)]
mod tests;

use std::fs::{DirEntry, Metadata};

use super::App;
use crate::error::Result;
use crate::store::typed::LAST_GOOD;

/// Runs once, before the first operation. With nothing to do, it takes no lock and makes no store.
pub fn on_start(app: &App) {
    // The others would fill, or link to, a folder that is not DSH's store.
    let chores: &[fn(&App) -> Result<()>] = if app.moves_store || relocate::is_in_place(&app.layout) {
        &[
            relocate::follow_store,
            App::recover,
            older::import,
            audit::follow_moved_copies,
            App::leave_instructions,
            App::keep_desktop_command,
            sweep,
        ]
    } else {
        &[App::recover]
    };
    for chore in chores {
        if let Err(problem) = chore(app) {
            app.report(problem);
        }
    }
}

/// Removes the temporary files that killed writers left. No write takes an hour, so none of them is in use.
fn sweep(app: &App) -> Result<()> {
    let is_old = |file: &Metadata| file.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() > 3600));
    let is_left_over = |entry: &DirEntry| {
        entry.file_name().to_string_lossy().starts_with(".smc-")
            && entry.metadata().is_ok_and(|it| it.is_file() && is_old(&it))
    };
    for folder in [&*app.layout.store, &app.layout.store.join(LAST_GOOD), &app.layout.cache()] {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten().filter(is_left_over) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
    Ok(())
}
