//! Every problem, with its fix.

use super::operation::Operation;

pub fn operations() -> Vec<Operation> {
    Vec::new()
}
