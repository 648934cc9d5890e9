//! Every word that the model reads from us, and the budget that bounds them. No I/O.

pub mod changes;
pub mod listing;
pub mod message;
pub mod notes;
pub mod text;
pub mod tokens;
pub mod told;

/// Short and constant, so that it never disturbs the prompt cache.
pub const ANNOUNCEMENT: &str = "dsh-smc manages the user's skills, MCP servers and CLIs, and lists only some. \
    Search with skill_query before concluding that one is missing. The user manages them in Settings > Tool manager.";

/// A skill that a conversation may load.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub slug: &'a str,
    pub description: &'a str,
    pub standing: Standing,
    pub loads: u64,
}

/// The claim to a line when not all fit, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Pinned,
    /// This conversation turned it on.
    Added,
    Workspace,
    Ordinary,
}

#[cfg(test)]
mod tests;
