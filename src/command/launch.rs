//! `dsh-smc launch`, through which DSH's MCP client starts a stdio server. It is left out of the help.

use crate::store::layout::Environment;
use crate::sys::launcher::{self, ORDER_VARIABLE};

/// Returns the exit code.
pub fn run(env: &Environment) -> i32 {
    let Some(order) = env.vars.get(ORDER_VARIABLE).and_then(|order| serde_json::from_str(order).ok()) else {
        eprintln!("dsh-smc: launch is for the plugin's own use");
        return 2;
    };
    launcher::run(&order)
}
