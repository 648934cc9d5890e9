//! Changes to the library, each of them planned, journalled and undoable.

use super::App;

/// Runs once, before the first operation.
pub fn on_start(_app: &App) {}
