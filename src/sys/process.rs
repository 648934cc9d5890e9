//! Child processes that are bounded in time and output, and leave nothing running.
