//! Folder links: symlinks, and junctions on Windows.
