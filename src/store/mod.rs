//! The store: its layout, its JSON records, the lock that its writers share, and the journal.

pub mod cache;
pub mod contexts;
pub mod journal;
pub mod layout;
pub mod lock;
pub mod marks;
pub mod old_contexts;
pub mod record;
pub mod settings;
pub mod typed;
