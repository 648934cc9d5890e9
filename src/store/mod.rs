//! The store: its layout, its JSON records, the lock that its writers share, and the journal.

pub mod journal;
pub mod layout;
