//! Other agents' config files, and the bridge's entry in them.
