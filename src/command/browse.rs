//! Listing, searching and reading.

use std::thread;

use clap::{Subcommand, ValueEnum};

use super::terminal::{Terminal, count, word};
use super::{Context, Exit};
use crate::api::search::{self, Family, Matches, Search};
use crate::api::skills::{self, ReadSkill, SkillList, SkillRead, SkillRow};
use crate::error::Result;
use crate::skills::skill::{Group, Level};

#[derive(Subcommand)]
pub enum Command {
    /// List the skills, this project's included
    #[command(visible_alias = "ls")]
    List,
    /// Find skills, MCP tools and CLIs by what they do
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[arg(long)]
        kind: Option<Kind>,
        /// How many to show
        #[arg(long, default_value_t = 10)]
        limit: usize,
    },
    /// Show a skill's state and its instructions
    Show { skill: String },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    Skill,
    Mcp,
    Cli,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (app, viewer) = (context.app, context.viewer(None));
        match self {
            Self::List => context.show(&skills::list(app, viewer)?, list),
            Self::Search { words, kind, limit } => {
                let kind = kind.map(|kind| match kind {
                    Kind::Skill => Family::Skill,
                    Kind::Mcp => Family::Mcp,
                    Kind::Cli => Family::Cli,
                });
                let request = Search { query: words.join(" "), kind, limit: Some(limit), viewer };
                let found = thread::scope(|scope| {
                    scope.spawn(|| app.finder.warm_up());
                    search::search(app, request)
                });
                context.show(&found?, matches)
            }
            Self::Show { skill } => {
                context.show(&skills::read(app, ReadSkill { path: None, slug: Some(skill), viewer })?, show)
            }
        }
    }
}

fn state(row: &SkillRow) -> &'static str {
    match row {
        SkillRow { linked: false, .. } => "unlinked",
        SkillRow { in_default: false, .. } => "off",
        SkillRow { pinned: true, .. } => "pinned",
        _ => "on",
    }
}

fn place(row: &SkillRow) -> &'static str {
    match row.group {
        _ if row.level == Level::Project => "project",
        Group::Native => "native",
        Group::Stored => "stored",
        Group::Registered => "registered",
        Group::Provided => "provided",
    }
}

fn list(terminal: &mut Terminal, SkillList { items, problems, .. }: &SkillList) {
    terminal.table(&items.iter().map(|row| [&row.slug, state(row), place(row), &row.description]).collect::<Vec<_>>());
    if items.is_empty() {
        terminal.remark("No skills yet. `dsh-smc add` installs some, and `dsh-smc discover` finds other agents'.");
    }
    if !problems.is_empty() {
        terminal.remark(format!("{}; `dsh-smc doctor` explains.", count(problems.len(), "problem")));
    }
}

fn matches(terminal: &mut Terminal, Matches { items, strong, .. }: &Matches) {
    let kinds: Vec<String> = items.iter().map(|item| word(item.kind)).collect();
    terminal
        .table(&items.iter().zip(&kinds).map(|(item, kind)| [&*item.id, kind, &item.description]).collect::<Vec<_>>());
    if items.is_empty() {
        terminal.remark("Nothing matches.");
    } else if !strong {
        terminal.remark("None of these is a close match.");
    }
}

fn show(terminal: &mut Terminal, SkillRead { skill }: &SkillRead) {
    let row = &skill.row;
    terminal.line(format!("{}: {}", row.slug, row.description));
    terminal.line(format!("{}, {}, loaded {}", state(row), place(row), count(row.loads as usize, "time")));
    terminal.line(terminal.path(&row.path));
    for note in &row.notes {
        terminal.line(format!("note: {}", terminal.problem(note)));
    }
    terminal.line("");
    terminal.block(&skill.content);
}
