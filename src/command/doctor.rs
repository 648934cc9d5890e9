//! `dsh-smc doctor`.

use clap::Args;

use super::selection::Conversation;
use super::terminal::{Terminal, count, first_few, word};
use super::{Context, Exit};
use crate::api::doctor::{self, Examination, Examine, FindingRow, SkillVerdict};
use crate::app::doctor::Severity;
use crate::app::doctor::skill::Reach;
use crate::error::Result;

/// Explain every problem with its fix, or why the model does not see one skill
#[derive(Args)]
pub struct Doctor {
    skill: Option<String>,
    #[command(flatten)]
    conversation: Conversation,
}

impl Doctor {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let request = Examine { slug: self.skill, viewer: context.viewer(self.conversation.session) };
        context.show(&doctor::examine(context.app, request)?, describe)
    }
}

fn describe(terminal: &mut Terminal, Examination { skill, findings }: &Examination) {
    if let Some(SkillVerdict { slug, reach }) = skill {
        terminal.line(match reach {
            Reach::Listed => format!("The model sees {slug} in its catalog."),
            Reach::Searchable => format!("The model can load {slug}, and finds it by searching or by a suggestion."),
            Reach::Blocked => format!("The model cannot load {slug}."),
            Reach::Absent => format!("The library has no usable skill {slug}."),
        });
    }
    // The gravest come last, where a long list leaves them in sight.
    for FindingRow { severity, slug, others, problem, fix } in findings.iter().rev() {
        let slugs: Vec<String> = slug.iter().chain(others).cloned().collect();
        let subject = if slugs.is_empty() { String::new() } else { format!("{}: ", first_few(&slugs, slugs.len())) };
        terminal.line(format!("{}: {subject}{}", word(severity), terminal.problem(problem)));
        if *severity == Severity::Note && fix.code == "edit-file" {
            continue;
        }
        let typed = shlex::try_join(fix.command.iter().map(String::as_str)).ok().filter(|typed| !typed.is_empty());
        terminal.line(format!("  {}{}", fix.text, typed.map_or(".".to_owned(), |typed| format!(": dsh-smc {typed}"))));
    }
    let of = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    if skill.is_none() {
        let counts =
            [Severity::Error, Severity::Warning, Severity::Note].map(|severity| count(of(severity), &word(severity)));
        terminal.line(if findings.is_empty() { "No problems found.".to_owned() } else { counts.join(", ") });
        if of(Severity::Note) > 0 {
            terminal.remark("A skill with a note loads all the same.");
        }
    }
    if of(Severity::Error) > 0 {
        terminal.exit = Exit::Attention;
    }
}
