//! What the model is offered: the default, a conversation's choices, pins, sets and the settings.

use clap::{Args, Subcommand};

use super::terminal::{Terminal, count};
use super::{Context, DryRun, Exit, plans};
use crate::api::contexts::{self, Target, Toggle};
use crate::api::manage::sets::{self, ApplySet, DeleteSet, SaveSet, SetList};
use crate::api::operation::Nothing;
use crate::api::settings::{self, SaveSettings, SettingsAnswer, SettingsChange};
use crate::api::skills::{self, Pin, Slugs};
use crate::error::Result;
use crate::store::contexts::DEFAULT_ID;

#[derive(Subcommand)]
pub enum Command {
    /// Add skills to the default, or to one conversation
    Select(Choice),
    /// Take skills out of the default, or out of one conversation
    Deselect(Choice),
    /// Have skills always listed in full to the model
    Pin(Pins),
    /// Let the budget decide again whether skills are listed
    Unpin(Pins),
    /// List, save and apply named sets of skills
    Sets {
        #[command(subcommand)]
        command: Option<Sets>,
    },
    /// Show or change the settings
    Settings(Settings),
}

#[derive(Args)]
pub struct Conversation {
    /// A conversation's id, in place of the default
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
}

#[derive(Args)]
pub struct Choice {
    #[arg(required = true)]
    skills: Vec<String>,
    #[command(flatten)]
    conversation: Conversation,
}

#[derive(Args)]
pub struct Pins {
    #[arg(required = true)]
    skills: Vec<String>,
}

#[derive(Subcommand)]
pub enum Sets {
    /// List the sets
    List,
    /// Save these skills as a set, or else those that are on now
    Save {
        name: String,
        skills: Vec<String>,
        #[command(flatten)]
        conversation: Conversation,
        #[command(flatten)]
        mode: DryRun,
    },
    /// Make a set the default, or a conversation's skills
    Apply {
        name: String,
        /// Leave on what is on
        #[arg(long)]
        add: bool,
        #[command(flatten)]
        conversation: Conversation,
        #[command(flatten)]
        mode: DryRun,
    },
    /// Delete a set, and none of its skills
    Delete {
        name: String,
        #[command(flatten)]
        mode: DryRun,
    },
}

#[derive(Args, Default, PartialEq)]
pub struct Settings {
    /// With false, DSH behaves as without the plugin
    #[arg(long)]
    enabled: Option<bool>,
    /// Tell the model that it can search and select
    #[arg(long)]
    announce_to_agent: Option<bool>,
    /// What the catalog may cost
    #[arg(long, value_name = "TOKENS")]
    catalog_budget: Option<u32>,
    /// Append strong matches to each user message
    #[arg(long)]
    suggest: Option<bool>,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Select(choice) => choice.set(context, true),
            Self::Deselect(choice) => choice.set(context, false),
            Self::Pin(pins) => pins.set(context, true),
            Self::Unpin(pins) => pins.set(context, false),
            Self::Sets { command } => command.unwrap_or(Sets::List).run(context),
            Self::Settings(change) => change.run(context),
        }
    }
}

impl Conversation {
    fn target(self, context: &Context) -> Target {
        Target { session_id: self.session.unwrap_or(DEFAULT_ID.to_owned()), cwd: context.cwd() }
    }
}

impl Choice {
    fn set(self, context: &Context, selected: bool) -> Result<Exit> {
        let (target, skills) = (self.conversation.target(context), Slugs::typed(self.skills));
        let answer = contexts::toggle(context.app, Toggle { target, skills, selected: Some(selected) })?;
        context.show(&answer, |terminal, answer| {
            terminal.line(format!("{} on", count(answer.selection.selected.len(), "skill")));
        })
    }
}

impl Pins {
    fn set(self, context: &Context, pinned: bool) -> Result<Exit> {
        let request = Pin { skills: Slugs::typed(self.skills), pinned, viewer: context.viewer(None) };
        context.show(&skills::pin(context.app, request)?, |terminal, answer| {
            terminal.line(format!("{} {}", if pinned { "pinned" } else { "unpinned" }, answer.slugs.join(" ")));
        })
    }
}

impl Sets {
    fn run(self, context: &Context) -> Result<Exit> {
        let app = context.app;
        let outcome = match self {
            Self::List => return context.show(&sets::list(app, context.viewer(None))?, set_list),
            Self::Save { name, skills, conversation, mode } => {
                let (slugs, viewer) =
                    (Some(skills).filter(|all| !all.is_empty()), context.viewer(conversation.session));
                sets::save(app, SaveSet { name, slugs, viewer, mode: mode.into() })
            }
            Self::Apply { name, add, conversation, mode } => {
                sets::apply(app, ApplySet { name, target: conversation.target(context), add, mode: mode.into() })
            }
            Self::Delete { name, mode } => sets::delete(app, DeleteSet { name, mode: mode.into() }),
        };
        context.show(&outcome?, plans::describe)
    }
}

fn set_list(terminal: &mut Terminal, SetList { sets }: &SetList) {
    for set in sets {
        let missing = set.missing.iter().map(|slug| format!("{slug} (missing)"));
        terminal.line(format!(
            "{}: {}",
            set.name,
            set.slugs.iter().cloned().chain(missing).collect::<Vec<_>>().join(", ")
        ));
    }
    if sets.is_empty() {
        terminal.remark("No sets yet. `dsh-smc sets save NAME` saves what is on now.");
    }
}

impl Settings {
    fn run(self, context: &Context) -> Result<Exit> {
        let Self { enabled, announce_to_agent, catalog_budget, suggest } = self;
        let answer = if self == Self::default() {
            settings::get(context.app, Nothing {})
        } else {
            let settings = SettingsChange { enabled, announce_to_agent, catalog_budget, suggest };
            settings::save(context.app, SaveSettings { settings })
        };
        context.show(&answer?, |terminal, SettingsAnswer { settings, problems, .. }| {
            terminal.table(&[
                ["enabled", &settings.enabled.to_string()],
                ["announce-to-agent", &settings.announce_to_agent.to_string()],
                ["catalog-budget", &settings.catalog_budget.to_string()],
                ["suggest", &settings.suggest.to_string()],
            ]);
            problems.iter().for_each(|problem| terminal.remark(problem.to_string()));
        })
    }
}
