//! Files, links, processes and watching: the only code with platform conditions.

pub mod files;
pub mod in_use;
pub mod inspect;
pub mod launcher;
pub mod links;
pub mod mapped;
pub mod memory;
pub mod modes;
pub mod names;
pub mod process;
pub mod spelling;
#[cfg(test)]
pub mod testing;
pub mod watch;
pub mod watchdog;
