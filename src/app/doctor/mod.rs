//! Every problem, with its fix.
