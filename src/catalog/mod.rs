//! What the model is told of the library, and the budget that bounds it. No I/O.

pub mod body;
pub mod changes;
pub mod index;
pub mod listing;
pub mod message;
pub mod notes;
pub mod plan;
pub mod suggestions;
pub mod text;
pub mod tokens;
pub mod told;

use std::cmp::Reverse;

/// Short and constant, so that it never disturbs the prompt cache.
pub const ANNOUNCEMENT: &str = "dsh-smc manages the user's skills, MCP servers and CLIs (Settings > Tool manager). \
    To install or change one, load the skill smc-skill-index.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Cli,
    Server,
    #[default]
    Skill,
    /// Has a line of its own only in suggestions.
    Tool,
}

impl Kind {
    /// A saved conversation holds only the ids of lines, so an id tells its kind.
    pub fn id(self, name: &str) -> String {
        match self {
            Self::Cli => format!("cli:{name}"),
            Self::Server => format!("mcp:{name}"),
            Self::Skill | Self::Tool => name.to_owned(),
        }
    }

    /// The kind and the name in an id. A note has neither.
    pub fn of(id: &str) -> Option<(Self, &str)> {
        match id.split_once(':') {
            Some(("cli", name)) => Some((Self::Cli, name)),
            Some(("mcp", name)) => Some((Self::Server, name)),
            Some(_) => None,
            None if id.starts_with("mcp__") => Some((Self::Tool, id)),
            None => Some((Self::Skill, id)),
        }
    }
}

/// Something that a conversation may use.
#[derive(Clone, Debug, Default)]
pub struct Entry<'a> {
    pub kind: Kind,
    pub name: &'a str,
    /// Of a skill whose slug cannot hold it, such as one in Chinese.
    pub written_name: Option<&'a str>,
    pub description: &'a str,
    /// The own names of a server's tools, once they are known.
    pub tools: Option<Vec<&'a str>>,
    pub claim: Claim,
}

/// Decides which entries come first when not all fit. The smaller is the stronger, field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub standing: Standing,
    /// When it was last loaded, or else recently installed or edited, in hours since 1970.
    pub hour: Reverse<u64>,
    /// The less text it has, the worse search is at finding it.
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Pinned,
    /// This conversation turned it on.
    Added,
    Project,
    Used,
    /// It is meant for tasks on any subject, so no message will match it.
    General,
    #[default]
    Ordinary,
}

impl Entry<'_> {
    pub fn is_pinned(&self) -> bool {
        self.claim.standing == Standing::Pinned
    }
}

/// All that a catalog is made from.
#[derive(Default)]
pub struct Contents<'a> {
    /// In a fixed order, so that the same library always gives the same bytes.
    pub entries: Vec<Entry<'a>>,
    /// The skills that the conversation may not use.
    pub withheld: Vec<&'a str>,
    /// How many of those the model may select.
    pub on_request: usize,
    pub budget: usize,
    /// What MCP tools that are ready to call take of the budget.
    pub spent: usize,
}

#[cfg(test)]
mod tests;
