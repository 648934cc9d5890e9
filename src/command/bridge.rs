//! `dsh-smc serve` and `dsh-smc setup`. Each returns the exit code.

use clap::Args;

use crate::store::layout::Environment;

/// Offer the library to other agents, as an MCP server
#[derive(Args)]
pub struct Serve {}

/// Add that server to another agent's configuration
#[derive(Args)]
pub struct Setup {}

pub fn serve(_env: &Environment, _arguments: Serve) -> i32 {
    eprintln!("dsh-smc: this version cannot serve");
    2
}

pub fn setup(_env: &Environment, _arguments: Setup) -> i32 {
    eprintln!("dsh-smc: this version cannot set up other agents");
    2
}
