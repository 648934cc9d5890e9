//! The index skill: how to manage the library, and what is in it.

use super::listing::{self, Mapper};
use super::message::{self, Extent, Line};
use super::{Entry, text};

const LIST_TOKENS: usize = 8000;
const MAP_TOKENS: usize = 600;

/// `command` is what starts `dsh-smc` in the agent's shell, and `variables` what that shell must be given for it.
pub fn managing(command: &str, variables: &[String]) -> String {
    let variables = match variables {
        [] => String::new(),
        some => format!("Set these variables for it: {}\n", some.join(" ")),
    };
    text::contain(&format!(
        "To manage the library, run the dsh-smc command in the shell, as:\n{command}\n{variables}\
         - `add SOURCE` installs skills from owner/repo, a git URL, a folder or an archive. If the source has several, \
         it lists them; then add `--skill NAME` or `--all`.\n\
         - `new NAME -d DESCRIPTION` makes a skill and prints its file, which you then write.\n\
         - `update`, `remove SKILL` and `undo` do what they say. `doctor SKILL` says why a skill is not offered.\n\
         - `mcp add NAME -- COMMAND...` or `mcp add NAME --url URL` adds an MCP server. `help` has the rest.\n\
         Change only what the user asks for, and never turn on what they turned off. The command writes outside the \
         project, so a sandbox may need the user's approval. A change reaches this conversation within a step.\n\n"
    ))
}

/// Each section with descriptions while all fit, then by name, and else as a count.
pub fn list(sections: &[(&str, Vec<Entry>)], mapper: Mapper) -> String {
    let sections = || sections.iter().filter(|(_, entries)| !entries.is_empty());
    let listed = |extent: Extent| {
        let mut room = LIST_TOKENS * 10;
        let section = |(title, entries): &(&str, Vec<Entry>)| {
            let lines = message::take_fitting(entries.iter().map(|entry| Line::new(entry, extent)), &mut room);
            (lines.len() == entries.len()).then(|| format!("{title}:\n{}", message::render(&lines)))
        };
        sections().map(section).collect::<Option<Vec<String>>>()
    };
    match [Extent::FULL, Extent::default()].into_iter().find_map(listed) {
        Some(lists) if lists.is_empty() => "No skills are installed.".to_owned(),
        Some(lists) => lists.join("\n"),
        None => {
            let all: Vec<&Entry> = sections().flat_map(|(_, entries)| entries).collect();
            let counts: String = sections().map(|(title, entries)| format!("{title}: {}\n", entries.len())).collect();
            let map = listing::map(&all, mapper, MAP_TOKENS * 10);
            format!("{counts}{map}They are too many to list. Search with `skill_query`.")
        }
    }
}
