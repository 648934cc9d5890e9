//! `dsh-smc launch`, which is not for people and is left out of the help.

use crate::store::layout::Environment;

/// `arguments` are those after `launch`, untouched. Returns the exit code.
pub fn run(_env: &Environment, _arguments: Vec<String>) -> i32 {
    eprintln!("dsh-smc: this version cannot launch");
    2
}
