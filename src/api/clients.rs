//! Registering the bridge with other agents.

use super::operation::Operation;

pub fn operations() -> Vec<Operation> {
    Vec::new()
}
