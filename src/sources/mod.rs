//! Where skills come from: git, folders and archives.
