//! Installing and updating skills.
