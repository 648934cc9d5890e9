//! What a skill declares that it needs.
