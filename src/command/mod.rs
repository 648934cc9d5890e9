//! The `dsh-smc` command.

mod bridge;
mod launch;

use clap::{Parser, Subcommand};

use crate::store::layout::Environment;

/// Skills, MCP servers and CLIs for DeepSeek Harness.
#[derive(Parser)]
#[command(name = "dsh-smc", version, no_binary_name = true, bin_name = "dsh-smc")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(bridge::Serve),
    Setup(bridge::Setup),
}

/// Returns the exit code.
pub fn run(env: Environment, mut arguments: Vec<String>) -> i32 {
    // Its arguments are another program's, so none of them may be read as an option of ours.
    if arguments.first().is_some_and(|first| first == "launch") {
        return launch::run(&env, arguments.split_off(1));
    }
    match Arguments::try_parse_from(arguments).map(|arguments| arguments.command) {
        Ok(Command::Serve(arguments)) => bridge::serve(&env, arguments),
        Ok(Command::Setup(arguments)) => bridge::setup(&env, arguments),
        Err(usage) => {
            usage.print().ok();
            usage.exit_code()
        }
    }
}
