//! What only the page asks for.

use super::operation::Operation;

pub fn operations() -> Vec<Operation> {
    Vec::new()
}
