//! Defining MCP servers.

use super::operation::Operation;

pub fn operations() -> Vec<Operation> {
    Vec::new()
}
