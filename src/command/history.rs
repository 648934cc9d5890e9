//! The trash, the history and undo.

use clap::Subcommand;

use super::manage::Confirmed;
use super::terminal::{Terminal, first_few};
use super::{Context, DryRun, Exit, plans};
use crate::api::manage::history::{self, History, TrashChoice, TrashList, Undo};
use crate::api::operation::Nothing;
use crate::app::App;
use crate::error::Result;
use crate::store::journal::Change;

#[derive(Subcommand)]
pub enum Command {
    /// List, restore or erase what was removed
    Trash {
        #[command(subcommand)]
        command: Option<Trash>,
    },
    /// List the changes that were made, newest first
    History,
    /// Take back the last change, or an earlier one
    Undo {
        /// From `dsh-smc history`. The id of an undo redoes
        id: Option<String>,
        #[command(flatten)]
        mode: DryRun,
    },
}

#[derive(Subcommand)]
pub enum Trash {
    /// List what is in the trash
    List,
    /// Put items back where they were
    Restore {
        /// An id, or a slug for the newest of that name
        #[arg(required = true)]
        items: Vec<String>,
        #[command(flatten)]
        mode: DryRun,
    },
    /// Erase these items, or else all. This cannot be undone
    Empty {
        /// An id, or a slug for the newest of that name
        items: Vec<String>,
        #[command(flatten)]
        confirmed: Confirmed,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Trash { command } => command.unwrap_or(Trash::List).run(context),
            Self::History => context.show(&history::history(context.app, Nothing {})?, changes),
            Self::Undo { id, mode } => {
                context.show(&history::undo(context.app, Undo { id, mode: mode.into() })?, |terminal, answer| {
                    terminal.line(format!("undo {}", summary(&answer.undid)));
                    plans::conclude(terminal, &answer.outcome);
                })
            }
        }
    }
}

impl Trash {
    fn run(self, context: &Context) -> Result<Exit> {
        let app = context.app;
        match self {
            Self::List => context.show(&history::trash(app, Nothing {})?, trash_list),
            Self::Restore { items, mode } => {
                let request = TrashChoice { mode: mode.into(), ..choice(app, items)? };
                context.show(&history::restore(app, request)?, plans::describe)
            }
            Self::Empty { items, confirmed } => {
                let request = TrashChoice { mode: confirmed.into(), ..choice(app, items)? };
                context.show(&history::empty(app, request)?, plans::describe_unconfirmed)
            }
        }
    }
}

fn choice(app: &App, typed: Vec<String>) -> Result<TrashChoice> {
    let trash = history::trash(app, Nothing {})?.items;
    let id_of = |typed: String| trash.iter().find(|item| item.slug == typed).map_or(typed, |item| item.id.clone());
    let mut ids: Vec<String> = typed.into_iter().map(id_of).collect();
    let id = if ids.len() == 1 { ids.pop() } else { None };
    Ok(TrashChoice { id, ids: Some(ids).filter(|ids| !ids.is_empty()), ..TrashChoice::default() })
}

fn trash_list(terminal: &mut Terminal, TrashList { items }: &TrashList) {
    let times: Vec<String> = items.iter().map(|item| to_the_minute(&item.deleted_at)).collect();
    let rows = items.iter().zip(&times).map(|(item, time)| [&*item.id, time, &item.slug, &item.description]);
    terminal.table(&rows.collect::<Vec<_>>());
    if items.is_empty() {
        terminal.remark("The trash is empty.");
    }
}

fn changes(terminal: &mut Terminal, History { changes }: &History) {
    for change in changes {
        let (time, state) = (to_the_minute(&change.at.to_string()), if change.undone { " (undone)" } else { "" });
        terminal.line(format!("{}  {time}  {}{state}", change.id, summary(change)));
    }
    if changes.is_empty() {
        terminal.remark("Nothing has been changed yet.");
    }
}

fn summary(change: &Change) -> String {
    format!("{} {}", change.action, first_few(&change.subjects, change.count))
}

fn to_the_minute(timestamp: &str) -> String {
    format!("{timestamp:.16} UTC").replacen('T', " ", 1)
}
