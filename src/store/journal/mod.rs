//! Every change to files is planned, journalled, then applied, and can be undone.
