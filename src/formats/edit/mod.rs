//! Edits of other programs' files that keep every other byte.
