//! The CLIs that are known, and whether skills have what they need.

use crate::error::Error;
use crate::store::layout::Layout;

pub struct State {}

impl State {
    pub fn new(_layout: &Layout) -> Self {
        Self {}
    }

    pub fn broken_records(&self) -> Vec<Error> {
        Vec::new()
    }
}
