//! Ranked search over names, descriptions and bodies, in English and Chinese. docs/search.md explains the ranking.

mod builder;
mod emphasis;
mod exclusions;
mod glossary;
mod index;
mod names;
mod opening;
mod query;
mod rank;
mod segment;
mod spelling;
mod suggest;
mod tally;
mod text;
mod topics;

pub use glossary::warm_up;
pub use index::Index;
pub use topics::topics;

/// A skill, a tool or a command, as search sees it.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The slug or tool id.
    pub name: String,
    /// Other exact names: the name as written, a tool's own name.
    pub aliases: Vec<String>,
    pub description: String,
    pub body: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Where the document's id stands in the `ids` that made the index.
    pub position: usize,
    pub score: f32,
    /// False when the document shares too little with the query to be called a match. It does not decide the order.
    pub strong: bool,
}

#[derive(Debug, PartialEq)]
pub struct Ranking {
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many match, whatever the limit.
    pub total: usize,
    /// Whether any of the first few is strong.
    pub is_good: bool,
}

#[cfg(test)]
mod tests;
