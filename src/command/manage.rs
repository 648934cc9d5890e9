//! Switching skills on and off, and deciding where they live.

use clap::{Args, Subcommand};

use super::terminal::{Terminal, count, word};
use super::{Context, DryRun, Exit, plans};
use crate::api::manage::Mode;
use crate::api::manage::links::{self, DeleteLink, LinkList, Repair};
use crate::api::manage::register::{self, Discovered, Register, ScanFolder, SkillPlace};
use crate::api::manage::skills::{self, SkillChange, SkillChanged};
use crate::api::manage::store::{self, Results};
use crate::api::operation::Nothing;
use crate::api::skills::Slugs;
use crate::app::App;
use crate::error::{Error, Result};

#[derive(Subcommand)]
pub enum Command {
    /// Switch skills on
    Link(Named),
    /// Switch skills off everywhere, without deleting them
    Unlink(Named),
    /// Move skills to the trash. A registered one is only forgotten
    #[command(visible_alias = "rm")]
    Remove(Named),
    /// Move skills into the store, and leave a link where each was
    Adopt(NamedOrAll),
    /// Return stored skills to where they came from
    GiveBack(NamedOrAll),
    /// Use the skills in folders of yours, where they are
    Register {
        /// A skill's folder, or a folder of skills
        #[arg(required = true)]
        folders: Vec<String>,
        /// Leave them switched off
        #[arg(long)]
        no_link: bool,
        #[command(flatten)]
        mode: DryRun,
    },
    /// List the skills that other agents have on this machine
    Discover,
    /// Check or repair the links in DSH's skill folders
    Links {
        #[command(subcommand)]
        command: Option<Links>,
    },
    /// Hand everything back to stock DSH, so that the plugin can be removed
    Eject(Confirmed),
}

#[derive(Args)]
pub struct Named {
    #[arg(required = true)]
    skills: Vec<String>,
    #[command(flatten)]
    mode: DryRun,
}

#[derive(Args)]
pub struct NamedOrAll {
    #[arg(required_unless_present = "all")]
    skills: Vec<String>,
    /// Every skill that it applies to
    #[arg(long, conflicts_with = "skills")]
    all: bool,
    #[command(flatten)]
    mode: DryRun,
}

#[derive(Args)]
pub struct Confirmed {
    /// Go ahead. Without this, only the plan is shown
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    mode: DryRun,
}

#[derive(Subcommand)]
pub enum Links {
    /// Mend the links that dsh-smc made
    Repair(DryRun),
    /// Delete one link, never what it leads to
    Delete {
        path: String,
        #[command(flatten)]
        mode: DryRun,
    },
}

type Change = fn(&App, SkillChange) -> Result<SkillChanged>;

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let app = context.app;
        match self {
            Self::Link(named) => named.change(context, skills::link),
            Self::Unlink(named) => named.change(context, skills::unlink),
            Self::Remove(named) => named.change(context, skills::delete),
            Self::Adopt(named) => named.change(context, skills::migrate, store::adopt_all),
            Self::GiveBack(named) => named.change(context, skills::unmigrate, store::give_all_back),
            Self::Register { folders, no_link, mode } => {
                let request = Register { items: skills_in(app, folders)?, link: Some(!no_link), mode: mode.into() };
                context.show(&register::register(app, request)?, results)
            }
            Self::Discover => context.show(&register::discover(app, Nothing {})?, discovered),
            Self::Links { command: None } => context.show(&links::list(app, Nothing {})?, link_list),
            Self::Links { command: Some(Links::Repair(mode)) } => {
                context.show(&links::repair(app, Repair { mode: mode.into(), ..Repair::default() })?, plans::describe)
            }
            Self::Links { command: Some(Links::Delete { path, mode }) } => {
                let answer = links::delete_link(app, DeleteLink { path, mode: mode.into() })?;
                context.show(&answer, |terminal, answer| plans::describe(terminal, &answer.outcome))
            }
            Self::Eject(confirmed) => context.show(&store::eject(app, confirmed.into())?, |terminal, answer| {
                plans::describe_unconfirmed(terminal, &answer.outcome);
            }),
        }
    }
}

impl Slugs {
    /// One skill's refusal is an error; among several, the others go ahead.
    pub fn typed(mut slugs: Vec<String>) -> Self {
        Self { slug: if slugs.len() == 1 { slugs.pop() } else { None }, slugs }
    }
}

impl Named {
    fn change(self, context: &Context, operation: Change) -> Result<Exit> {
        let (skills, viewer, mode) = (Slugs::typed(self.skills), context.viewer(None), self.mode.into());
        let answer = operation(context.app, SkillChange { skills, path: None, viewer, mode })?;
        context.show(&answer, |terminal, answer| plans::describe(terminal, &answer.outcome))
    }
}

impl NamedOrAll {
    fn change(self, context: &Context, some: Change, all: fn(&App, Mode) -> Result<Results>) -> Result<Exit> {
        if self.all {
            return context.show(&all(context.app, self.mode.into())?, results);
        }
        Named { skills: self.skills, mode: self.mode }.change(context, some)
    }
}

impl From<Confirmed> for Mode {
    fn from(Confirmed { yes, mode }: Confirmed) -> Self {
        Self { dry_run: mode.dry_run || !yes }
    }
}

/// Those that cannot be read are asked for too, so that each is refused with its reason.
fn skills_in(app: &App, folders: Vec<String>) -> Result<Vec<SkillPlace>> {
    let mut paths = Vec::new();
    for dir in folders {
        let none = Error::not_found("no-skills", "there is no SKILL.md in it").at(&dir);
        let found = register::scan(app, ScanFolder { dir })?;
        if found.items.is_empty() {
            return Err(found.problems.into_iter().next().unwrap_or(none));
        }
        paths.extend(found.items.into_iter().map(|item| item.source_path));
        paths.extend(found.problems.into_iter().filter_map(|problem| problem.path));
    }
    Ok(paths.iter().map(|path| SkillPlace { source_path: path.to_string_lossy().into_owned() }).collect())
}

fn results(terminal: &mut Terminal, answer: &Results) {
    plans::describe(terminal, &answer.outcome);
}

fn discovered(terminal: &mut Terminal, Discovered { sources }: &Discovered) {
    for source in sources {
        terminal.line(format!("{} ({})", terminal.path(&source.dir), source.agent));
        let rows = (source.found.items.iter())
            .map(|item| [" ", &item.name, if item.known_as.is_some() { "known" } else { "new" }, &item.description]);
        terminal.table(&rows.collect::<Vec<_>>());
        source.found.problems.iter().for_each(|problem| terminal.remark(problem.to_string()));
    }
    terminal.remark(if sources.is_empty() {
        "No other agent has skills here."
    } else {
        "To use them: dsh-smc register FOLDER"
    });
}

fn link_list(terminal: &mut Terminal, LinkList { sound, items }: &LinkList) {
    for link in items {
        let (path, target) = (terminal.path(&link.path), terminal.path(&link.target));
        terminal.line(format!("{:<9}  {path} -> {target}", word(link.state)));
    }
    terminal.remark(format!("{} of dsh-smc's in order.", count(*sound, "link")));
}
