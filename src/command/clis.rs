//! `dsh-smc cli`: the command-line tools that the model may be told about.

use clap::Subcommand;

use super::terminal::{Terminal, word};
use super::{Context, Exit};
use crate::api::clis::{
    self, AnnounceCli, CliDetail, CliList, CliScripts, CliStatus, ListClis, NamedCli, ProbeClis, SaveCli, SavedCli,
    TrustCli,
};
use crate::app::clis::Registration;
use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    /// List the known CLIs. Runs none of them
    List,
    /// Show what the last probe found
    Show { name: String },
    /// Ask CLIs for their version and help
    Probe {
        /// Without any, all that are known and trusted
        names: Vec<String>,
        /// Ask again, although the file has not changed
        #[arg(long)]
        refresh: bool,
    },
    /// Register a CLI and announce it to the model, or edit one
    Add {
        name: String,
        /// A name on the PATH, or an absolute path, where that is not its name
        #[arg(long)]
        command: Option<String>,
        /// One line on what it is for
        #[arg(long)]
        purpose: Option<String>,
    },
    /// Forget a CLI. The program stays
    #[command(visible_alias = "rm")]
    Remove { name: String },
    /// Tell the model about a CLI
    Announce { name: String },
    /// Stop telling the model about it
    Hide { name: String },
    /// Review the scripts that a project's skill brings, and allow probes to run them
    Trust {
        name: String,
        /// Trust them. Without this, they are only shown
        #[arg(long, short)]
        yes: bool,
    },
    /// Take that trust back
    Distrust { name: String },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (app, cwd) = (context.app, context.cwd());
        let answer = match self {
            Self::List => return context.show(&clis::list(app, ListClis { cwd })?, list),
            Self::Show { name } => return context.show(&clis::detail(app, NamedCli { name, cwd })?, detail),
            Self::Probe { names, refresh } => {
                let names = Some(names).filter(|names| !names.is_empty());
                return context.show(&clis::probe_all(app, ProbeClis { names, cwd, refresh })?, probed);
            }
            Self::Trust { name, yes } => return trust(context, name, yes),
            Self::Distrust { name } => return set_trust(context, name, None),
            Self::Remove { name } => {
                let answer = clis::delete(app, NamedCli { name, cwd })?;
                return context.show(&answer, |terminal, answer| terminal.line(format!("removed {}", answer.name)));
            }
            Self::Add { name, command, purpose } => {
                let entry = Registration { name, command, purpose, enabled: None };
                clis::save(app, SaveCli { entry, previous_name: None, create: false, cwd })
            }
            Self::Announce { name } => clis::set_enabled(app, AnnounceCli { name, enabled: true, cwd }),
            Self::Hide { name } => clis::set_enabled(app, AnnounceCli { name, enabled: false, cwd }),
        };
        context.show(&answer?, |terminal, SavedCli { name, entry }| {
            terminal.line(format!("{name} is {}", if entry.enabled == Some(true) { "announced" } else { "hidden" }));
        })
    }
}

fn trust(context: &Context, name: String, yes: bool) -> Result<Exit> {
    let scripts = clis::scripts(context.app, NamedCli { name: name.clone(), cwd: context.cwd() })?;
    if yes {
        return set_trust(context, name, Some(scripts.digest));
    }
    context.show(&scripts, |terminal, CliScripts { folder, files, script, .. }| {
        terminal.line(format!("{}: {}", terminal.path(folder), files.join(", ")));
        terminal.block(script.as_deref().unwrap_or_default());
        terminal.remark("Add --yes to trust these files as they are now.");
    })
}

fn set_trust(context: &Context, name: String, digest: Option<String>) -> Result<Exit> {
    context.show(&clis::trust(context.app, TrustCli { name, cwd: context.cwd(), digest })?, |terminal, answer| {
        terminal.line(if answer.trusted { "trusted" } else { "not trusted" });
    })
}

fn list(terminal: &mut Terminal, CliList { items, problems }: &CliList) {
    let statuses: Vec<String> = items.iter().map(|row| word(row.state.status)).collect();
    let rows = items.iter().zip(&statuses).map(|(row, status)| {
        let (announced, version) = (if row.enabled { "announced" } else { "" }, row.state.version.as_deref());
        [&*row.name, status, version.unwrap_or_default(), announced, row.state.error.as_ref().unwrap_or(&row.purpose)]
    });
    terminal.table(&rows.collect::<Vec<_>>());
    problems.iter().for_each(|problem| terminal.remark(problem.to_string()));
}

fn probed(terminal: &mut Terminal, answer: &CliList) {
    list(terminal, answer);
    if answer.items.iter().any(|row| !matches!(row.state.status, CliStatus::Ok | CliStatus::Slow)) {
        terminal.exit = Exit::Attention;
    }
}

fn detail(terminal: &mut Terminal, CliDetail { cli, help }: &CliDetail) {
    let state = &cli.state;
    let (status, required_by, subcommands) =
        (word(state.status), cli.required_by.join(", "), help.subcommands.join(", "));
    let facts = [
        ["name", &*cli.name],
        ["purpose", &cli.purpose],
        ["status", &status],
        ["error", state.error.as_deref().unwrap_or_default()],
        ["path", state.path.as_deref().unwrap_or_default()],
        ["version", state.version.as_deref().unwrap_or_default()],
        ["update", if state.need_update == Some(true) { "needed" } else { "" }],
        [
            "API key",
            state.api_key.as_ref().and_then(|key| key.present).map_or("", |has| if has { "set" } else { "not set" }),
        ],
        ["announced", if cli.enabled { "yes" } else { "no" }],
        ["required by", &required_by],
        ["subcommands", &subcommands],
    ];
    terminal.table(&facts.into_iter().filter(|[_, value]| !value.is_empty()).collect::<Vec<_>>());
    if !help.help.is_empty() {
        terminal.block(&format!("\n{}", help.help));
    }
}
