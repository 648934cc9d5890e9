//! Listing, registering and probing CLIs.

use super::operation::Operation;

pub fn operations() -> Vec<Operation> {
    Vec::new()
}
