//! Text formats. No I/O.

pub mod edit;
pub mod frontmatter;
pub mod json;
pub mod requires;
