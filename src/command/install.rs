//! Installing, updating and creating skills.

use clap::{Args, Subcommand, ValueEnum};

use super::terminal::{Terminal, word};
use super::{Context, DryRun, Exit, plans};
use crate::api::install::{self, CreateSkill, InstalledSkills, SourceChoice, SourcePreview, Updated};
use crate::api::operation::Nothing;
use crate::api::skills::Slugs;
use crate::app::install::update::{FileChange, Side};
use crate::error::{Error, Result};
use crate::sources::stage::Origin;

const SHORT_COMMIT: usize = 10;

#[derive(Subcommand)]
pub enum Command {
    /// Install skills from a git repository, a folder or an archive
    #[command(visible_alias = "install")]
    Add(Add),
    /// Update installed skills, keeping your edits
    Update(Update),
    /// List where installed skills came from
    Sources,
    /// Create a skill
    New {
        name: String,
        /// What it does and when to use it; the model chooses skills by this
        #[arg(long, short)]
        description: String,
        #[command(flatten)]
        mode: DryRun,
    },
}

#[derive(Args)]
pub struct Add {
    /// A git URL, owner/repo, a GitHub or GitLab page, a folder, a zip or tar archive, or a Markdown file
    source: String,
    /// A skill to take, by name or folder, where the source has several
    #[arg(long = "skill", short, value_name = "SKILL", num_args = 1..)]
    skills: Vec<String>,
    /// Take every skill in the source
    #[arg(long, conflicts_with = "skills")]
    all: bool,
    /// List the source's skills, and install none
    #[arg(long, short, conflicts_with_all = ["skills", "all", "slug"])]
    list: bool,
    /// A branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Look only in this subfolder
    #[arg(long)]
    folder: Option<String>,
    /// Install it under this slug
    #[arg(long = "as", value_name = "SLUG")]
    slug: Option<String>,
    #[command(flatten)]
    mode: DryRun,
}

#[derive(Args)]
pub struct Update {
    /// Without any, every installed skill
    skills: Vec<String>,
    /// Show what the source changed in each file
    #[arg(long)]
    diff: bool,
    /// Which file wins a conflict. With `theirs`, yours goes to the trash
    #[arg(long)]
    keep: Option<Keep>,
    /// Move one skill to another branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Update one skill from another source
    #[arg(long = "from", value_name = "SOURCE")]
    source: Option<String>,
    /// Only check for updates
    #[arg(long, short = 'n', visible_alias = "check")]
    dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Keep {
    Mine,
    Theirs,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Add(add) => add.run(context),
            Self::Update(update) => update.run(context),
            Self::Sources => context.show(&install::sources(context.app, Nothing {})?, sources),
            Self::New { name, description, mode } => {
                let request = CreateSkill { name, description, body: None, mode: mode.into() };
                context.show(&install::create(context.app, request)?, plans::describe)
            }
        }
    }
}

impl Add {
    fn run(self, context: &Context) -> Result<Exit> {
        let Self { source, skills, all, list, reference, folder, slug, mode } = self;
        let source = SourceChoice { source: Some(source), upload: None, reference, folder };
        if list {
            return context.show(&install::preview(context.app, source)?, preview);
        }
        let request = install::Install { source, skills, all, slug, commit: None, mode: mode.into() };
        let answer = install::install(context.app, request).map_err(|error| match error.code {
            "choose-skills" => Error { message: error.message + "\nUse --skill NAME, --all or --list.", ..error },
            _ => error,
        })?;
        context.show(&answer, |terminal, answer| {
            terminal.line(format!("from {}", origin(&answer.origin)));
            plans::describe(terminal, &answer.outcome);
        })
    }
}

impl Update {
    fn run(self, context: &Context) -> Result<Exit> {
        let request = install::Update {
            skills: Slugs::typed(self.skills),
            source: SourceChoice { source: self.source, reference: self.reference, ..SourceChoice::default() },
            keep: self.keep.map(|keep| match keep {
                Keep::Mine => Side::Mine,
                Keep::Theirs => Side::Theirs,
            }),
            mode: DryRun { dry_run: self.dry_run }.into(),
            ..install::Update::default()
        };
        context.show(&install::update(context.app, request)?, |terminal, answer| updates(terminal, answer, self.diff))
    }
}

fn origin(Origin { location, reference, commit, folder, .. }: &Origin) -> String {
    let reference = reference.as_ref().map(|reference| format!("#{reference}")).unwrap_or_default();
    let commit = commit.as_ref().map(|commit| format!("at {commit:.SHORT_COMMIT$}")).unwrap_or_default();
    let parts = [format!("{location}{reference}"), folder.clone(), commit];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn preview(terminal: &mut Terminal, SourcePreview { items, problems, .. }: &SourcePreview) {
    let rows = items.iter().map(|item| {
        [&*item.name, &item.folder, if item.known_as.is_some() { "installed" } else { "" }, &item.description]
    });
    terminal.table(&rows.collect::<Vec<_>>());
    problems.iter().for_each(|problem| terminal.remark(problem.to_string()));
}

fn sources(terminal: &mut Terminal, InstalledSkills { items }: &InstalledSkills) {
    let origins: Vec<String> = items.iter().map(|item| origin(&item.origin)).collect();
    terminal.table(&items.iter().zip(&origins).map(|(item, origin)| [&*item.slug, origin]).collect::<Vec<_>>());
}

fn updates(terminal: &mut Terminal, Updated { items, outcome }: &Updated, with_diffs: bool) {
    for item in items {
        let news = if item.files.is_empty() { "up to date".to_owned() } else { origin(&item.latest) };
        terminal.line(format!("{}: {news}", item.slug));
        for file in &item.files {
            terminal.line(format!("  {:<8}  {}", word(file.change), file.path));
            let is_conflict = file.change == FileChange::Conflict;
            if with_diffs || is_conflict {
                terminal.block(file.diff.as_deref().unwrap_or_default());
            }
        }
        if item.files.iter().any(|file| file.change == FileChange::Conflict) {
            let choice = format!("dsh-smc update {} --keep mine (or theirs)", item.slug);
            terminal.remark(format!("Files in conflict stay as you have them. To settle them: {choice}"));
            terminal.exit = Exit::Attention;
        }
    }
    plans::conclude(terminal, outcome);
}
