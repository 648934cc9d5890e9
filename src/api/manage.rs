//! Operations that change the library.

use super::operation::Operation;

pub fn operations() -> Vec<Operation> {
    Vec::new()
}
