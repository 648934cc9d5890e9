//! Installing and updating skills.

use super::operation::Operation;

pub fn operations() -> Vec<Operation> {
    Vec::new()
}
