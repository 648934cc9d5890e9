//! A definition as a person sends it.

use super::Definition;
use crate::error::Result;

impl Definition {
    /// Ready to save or to test. `saved` is the server that the form was made from.
    pub fn into_meant(self, saved: Option<&Self>) -> Result<Self> {
        let mut meant = self.without_listed_fields().unmasked(saved)?.checked()?;
        if saved.is_none_or(|saved| saved.command != meant.command) {
            meant.split_command();
        }
        Ok(meant)
    }

    /// A row of the list of servers may be sent back as a form, with what the list added to it.
    pub fn without_listed_fields(mut self) -> Self {
        const LISTED: [&str; 11] = [
            "status", "error", "archived", "trusted", "shadowed", "digest", "project", "level", "tools", "tokens",
            "stderr",
        ];
        self.rest.retain(|field, _| !LISTED.contains(&field.as_str()));
        self
    }

    /// `"command": "npx -y demo"`. A path with a space in it stays whole.
    pub(super) fn split_command(&mut self) -> bool {
        let first = self.command.split_once(' ').map(|(first, _)| first);
        let is_line = first.is_some_and(|first| !first.contains(['/', '\\', '$'])) && !self.command.contains('\\');
        let words = shlex::split(&self.command).filter(|_| is_line).unwrap_or_default();
        let [command, args @ ..] = words.as_slice() else { return false };
        self.command = command.clone();
        self.args.splice(0..0, args.iter().cloned());
        true
    }
}
