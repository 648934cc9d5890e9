//! Fails the journal's writes on this thread, as a test asks.

#![allow(clippy::missing_const_for_thread_local, reason = "for MinGW it flags even those that are const")]

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::path::Path;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// That one write fails.
    Once(ErrorKind),
    /// No write happens from there on, which is all that the disk sees of a killed process.
    Crash,
}

thread_local! {
    static ARMED: Cell<Option<(usize, Fault)>> = const { Cell::new(None) };
    static WRITES: Cell<usize> = const { Cell::new(0) };
    /// Makes every folder a file system of its own.
    pub static SEPARATE_DEVICES: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with a fault at its write number `at`. Also says whether it got that far.
pub fn with<T>(at: usize, fault: Fault, work: impl FnOnce() -> T) -> (T, bool) {
    WRITES.set(0);
    ARMED.set(Some((at, fault)));
    let result = work();
    ARMED.set(None);
    (result, WRITES.get() > at)
}

pub fn point() -> io::Result<()> {
    let write = WRITES.replace(WRITES.get() + 1);
    match ARMED.get() {
        Some((at, Fault::Once(kind))) if write == at => Err(kind.into()),
        Some((at, Fault::Crash)) if write >= at => Err(io::Error::other("crashed")),
        _ => Ok(()),
    }
}

pub fn crossing(from: &Path, to: &Path) -> io::Result<()> {
    if SEPARATE_DEVICES.get() && from.parent() != to.parent() { Err(ErrorKind::CrossesDevices.into()) } else { Ok(()) }
}
