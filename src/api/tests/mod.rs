//! The product through its operations, in real temporary homes.

mod library;
mod pool;
mod selection;
mod sight;
mod store;

use serde_json::{Value, json};

use crate::testing::Home;

/// An agent tool's answer, in the conversation `s1` at the home's workspace.
fn tool(home: &Home, name: &str, args: Value) -> Value {
    home.ask(name, json!({ "sessionId": "s1", "cwd": home.env.cwd, "args": args }))
}

fn skills(home: &Home) -> Value {
    home.call("/skills", json!({ "cwd": home.env.cwd }))
}
