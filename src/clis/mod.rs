//! Command-line tools: where they are, what skills bring, and what they answer when asked.

pub mod help;
pub mod known;
pub mod probe;
pub mod registry;
pub mod scripts;
pub mod shell;
