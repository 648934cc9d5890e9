//! The `dsh-smc` command.

use crate::store::layout::Environment;

/// Returns the exit code.
pub fn run(_env: Environment, _arguments: Vec<String>) -> i32 {
    eprintln!("dsh-smc: this version has no commands");
    2
}
