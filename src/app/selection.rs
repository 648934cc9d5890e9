//! Which skills a conversation may load: `default ∪ on \ off`, of those that are linked.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::App;
use crate::error::{Error, Result};
use crate::limits;
use crate::skills::skill::Skill;
use crate::store::contexts::{Contexts, DEFAULT_ID, DefaultSet, Session};
use crate::store::lock::Lock;
use crate::store::old_contexts;

pub struct Selection {
    pub contexts: Arc<Contexts>,
    /// `None` while the conversation follows the default.
    pub session: Option<Arc<Session>>,
}

impl Selection {
    pub fn in_default(&self, skill: &Skill) -> bool {
        in_default(&self.contexts.default, skill)
    }

    pub fn was_added(&self, skill: &Skill) -> bool {
        self.session.as_ref().is_some_and(|session| skill.is_in(&session.on))
    }

    /// Whatever the global switch says.
    pub fn chooses(&self, skill: &Skill) -> bool {
        let was_removed = self.session.as_ref().is_some_and(|session| skill.is_in(&session.off));
        (self.in_default(skill) || self.was_added(skill)) && !was_removed
    }

    /// What the user chose for it in this conversation, which the model may not reverse.
    pub fn users_choice(&self, skill: &Skill) -> Option<bool> {
        let session = self.session.as_ref().filter(|session| !skill.is_in(&session.by_model))?;
        (skill.is_in(&session.on) || skill.is_in(&session.off)).then(|| self.chooses(skill))
    }

    /// Whether this conversation treats it otherwise than a new one would.
    pub fn is_changed(&self, skill: &Skill) -> bool {
        self.chooses(skill) != self.in_default(skill) || self.users_choice(skill) == Some(false)
    }

    pub fn injects(&self, skill: &Skill) -> bool {
        skill.linked && self.chooses(skill)
    }
}

fn in_default(default: &DefaultSet, skill: &Skill) -> bool {
    (!default.is_list() || skill.is_local() || skill.is_in(&default.selected)) && !skill.is_in(&default.except)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Chooser {
    User,
    Model,
}

/// For the model, which has tried to reverse a choice of the user's, or to use what they turned off.
pub fn users_to_change(name: &str, is_on: bool) -> Error {
    let (state, advice) = if is_on { ("on", "") } else { ("off", " Go on without it, or ask them.") };
    let message =
        format!("the user turned {name:?} {state} in this conversation, and only they can change that.{advice}");
    Error::conflict("users-choice", message)
}

/// Turns one skill on or off, in the default or in one conversation.
pub fn choose(contexts: &mut Contexts, id: &str, skill: &Skill, selected: bool, by: Chooser, now: &str) {
    if id == DEFAULT_ID {
        let default = &mut contexts.default;
        let by_list = default.is_list() && !skill.is_local();
        if by_list {
            skill.set_in(&mut default.selected, selected);
            default.only = true;
        }
        skill.set_in(&mut default.except, !selected && !by_list);
        default.updated_at = Some(now.to_owned());
    } else {
        let differs = selected != in_default(&contexts.default, skill);
        let session = contexts.session_mut(id, now);
        skill.set_in(&mut session.on, differs && selected);
        // The user's "off" is kept even where the default agrees, because it binds the model.
        skill.set_in(&mut session.off, (differs || by == Chooser::User) && !selected);
        skill.set_in(&mut session.by_model, differs && by == Chooser::Model);
    }
}

pub fn check_session_id(id: &str) -> Result<()> {
    if id.is_empty() || id.len() > limits::SESSION_ID_BYTES {
        return Err(Error::invalid("bad-session", format!("sessionId takes 1 to {} bytes", limits::SESSION_ID_BYTES)));
    }
    Ok(())
}

impl App {
    pub fn selection(&self, id: &str) -> Selection {
        let contexts = self.contexts.get();
        let session = contexts.sessions.get(id).cloned().or_else(|| self.conversations.setting(id).inherited);
        Selection { session, contexts }
    }

    /// Changes `contexts.json` under the lock. `change` is given the time.
    pub fn change_contexts(&self, id: &str, change: impl FnOnce(&mut Contexts, &str)) -> Result<()> {
        check_session_id(id)?;
        self.contexts.update(&self.lock()?, |contexts| {
            change(contexts, &self.now());
            Ok(())
        })
    }

    /// Without `selected`, each skill is flipped.
    pub fn select(&self, id: &str, skills: &[Skill], selected: Option<bool>, by: Chooser) -> Result<()> {
        self.change_contexts(id, |contexts, now| {
            let before = self.selection(id);
            for skill in skills.iter().filter(|skill| by == Chooser::User || before.users_choice(skill).is_none()) {
                choose(contexts, id, skill, selected.unwrap_or(!before.chooses(skill)), by, now);
            }
        })
    }

    /// Has a conversation follow the default again, or the default be every linked skill again.
    pub fn reset_selection(&self, id: &str) -> Result<()> {
        self.change_contexts(id, |contexts, now| {
            if id == DEFAULT_ID {
                let rest = std::mem::take(&mut contexts.default.rest);
                contexts.default = DefaultSet { updated_at: Some(now.to_owned()), rest, ..DefaultSet::default() };
            } else if contexts.sessions.contains_key(id) {
                let session = contexts.session_mut(id, now);
                (session.on, session.off, session.by_model, session.mcp, session.mcp_by_model) = Default::default();
                // A child keeps its row, or it would take its parent's difference again.
                if *session == (Session { updated_at: session.updated_at.clone(), ..Session::default() }) {
                    contexts.sessions.remove(id);
                }
            }
        })
    }

    /// Starts a sub-agent or a fork from its parent's difference. One that the parent made after the child
    /// was created is not the child's.
    pub fn inherit(&self, id: &str, parent: &str, created_at: &str) -> Result<()> {
        let inheritance = |contexts: &Contexts| {
            let is_older = |row: &&Arc<Session>| row.updated_at.as_deref().is_none_or(|at| at <= created_at);
            contexts.sessions.get(parent).filter(is_older).filter(|_| !contexts.sessions.contains_key(id)).cloned()
        };
        let Some(inherited) = inheritance(&self.contexts.get()) else { return Ok(()) };
        self.conversations.get_or_open(id).setting.lock().inherited = Some(inherited);
        self.change_contexts(id, |contexts, now| {
            if let Some(row) = inheritance(contexts) {
                let (parent, updated_at) = (Some(parent.to_owned()), Some(now.to_owned()));
                *contexts.session_mut(id, now) = Session { parent, updated_at, ..Session::clone(&row) };
            }
        })
    }

    /// Folds in the selection files that early dsh-s-m-c-center versions kept in this workspace.
    pub fn fold_old_contexts(&self, workspace: &Path) {
        if self.contexts.strict().is_ok_and(|contexts| old_contexts::is_pending(&contexts, workspace)) {
            // One that arrived after our first write, or names no skill of the user's, came with a clone.
            let snapshot = self.library.snapshot(None);
            let is_users = |file: &Path, slugs: &BTreeSet<String>| {
                let written = fs_err::metadata(file).and_then(|file| file.modified());
                written.is_ok_and(|at| Lock::first_taken(&self.layout.store).is_none_or(|first| at <= first))
                    && slugs.iter().any(|slug| snapshot.find(slug).is_some())
            };
            let fold = |contexts: &mut Contexts| Ok(old_contexts::fold(contexts, workspace, is_users));
            if let Err(problem) = self.lock().and_then(|lock| self.contexts.update(&lock, fold)).flatten() {
                self.report(problem);
            }
        }
    }
}
