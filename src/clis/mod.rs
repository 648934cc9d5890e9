//! Command-line tools: finding them, and asking them what they are.
