//! What goes into one conversation's catalog, and into the index skill.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::App;
use super::equipment::{Equipment, READY_TOKENS};
use super::install::installed;
use super::offer::Offer;
use super::toolbox::Served;
use crate::bridge::command_script;
use crate::catalog::listing::{self, Map, Opening};
use crate::catalog::message::Line;
use crate::catalog::{Contents, Entry, Kind, index, plan};
use crate::runtime;
use crate::search;
use crate::skills::skill::Skill;

/// They say where things are, and DSH keeps them from the agent's shell.
const WITHHELD_PLACES: [&str; 2] = ["DSH_AGENTS_HOME", "DSH_STORE_ROOT"];

impl Offer {
    /// The skills and CLIs, and of the servers those that are `listed`.
    pub fn entries(&self, listed: impl Fn(&Served) -> bool) -> impl Iterator<Item = Entry<'_>> {
        let clis = self.toolbox.clis.iter().map(|cli| Entry {
            kind: Kind::Cli,
            name: &cli.command,
            description: &cli.purpose,
            ..Entry::default()
        });
        let servers = self.toolbox.servers.iter().filter(move |served| listed(served) && !self.is_server_off(served));
        self.allowed().map(|skill| self.entry(skill)).chain(clis).chain(servers.map(|served| self.server_entry(served)))
    }

    fn server_entry<'a>(&'a self, served: &'a Served) -> Entry<'a> {
        let tools = self.toolbox.tools_of(served).iter().filter(|tool| !self.is_tool_off(tool));
        Entry {
            kind: Kind::Server,
            name: served.name(),
            description: served.target.definition.description.as_deref().unwrap_or_default(),
            tools: served.knowledge.as_ref().map(|_| tools.map(|tool| &*tool.known.own_name).collect()),
            ..Entry::default()
        }
    }

    /// The catalog gives way to tools that arrive ready, so that a first request has one bound with or without them.
    pub fn contents(&self, equipment: &Equipment) -> Contents<'_> {
        let unpinned = self.toolbox.servers.iter().filter(|served| !served.is_pinned() && !equipment.is_late(served));
        let up_front: usize = unpinned.map(|served| self.server_tokens(served)).sum();
        let ready = self.late_tokens(equipment, |tool| self.ready.contains(&tool.id));
        let spent = up_front + ready.min(READY_TOKENS).min(self.budget() / 2);
        Contents { spent, ..self.contents_with(|served| equipment.is_late(served)) }
    }

    /// What a new conversation's catalog shows of it.
    pub fn line_of(&self, skill: &Skill) -> Option<Line> {
        plan::plan(&self.contents(&self.equipment())).lines.into_iter().flatten().find(|line| *line.id == *skill.slug)
    }

    pub fn contents_with(&self, listed: impl Fn(&Served) -> bool) -> Contents<'_> {
        let withheld = || self.snapshot.skills.iter().filter(|skill| !self.allows(skill));
        Contents {
            entries: self.entries(listed).collect(),
            withheld: withheld().map(|skill| &*skill.slug).collect(),
            on_request: withheld().filter(|skill| self.is_on_request(skill)).count(),
            budget: self.budget(),
            spent: 0,
        }
    }
}

impl App {
    /// The catalog of a new conversation. With nothing to list, there is none.
    pub fn opening(&self, contents: &Contents) -> Option<Opening> {
        let has_any = !contents.entries.is_empty() || contents.on_request > 0;
        has_any.then(|| listing::opening(contents, &|skills, count| self.map(skills, count)))
    }

    fn map(&self, skills: &[&Entry], count: usize) -> Map {
        let pack_of = installed::packs(&self.layout.store);
        let mut sizes: BTreeMap<&String, usize> = BTreeMap::new();
        skills.iter().filter_map(|skill| pack_of.get(skill.name)).for_each(|pack| *sizes.entry(pack).or_default() += 1);
        let mut packs: Vec<_> =
            sizes.into_iter().filter(|(_, size)| *size > 1).map(|(pack, size)| (pack.clone(), size)).collect();
        packs.sort_by_key(|(_, size)| Reverse(*size));
        Map { packs, subjects: search::topics(skills.iter().map(|skill| (skill.name, skill.description)), count) }
    }

    /// The body of the index skill.
    pub fn index_text(&self, offer: &Offer) -> String {
        let section = |belongs: &dyn Fn(&Skill) -> bool| {
            let skills = offer.snapshot.skills.iter().filter(|skill| skill.is_findable() && belongs(skill));
            skills.map(|skill| offer.entry(skill)).collect()
        };
        let sections = [
            ("Enabled in this conversation", section(&|skill| offer.allows(skill))),
            ("On request (`skill_select` enables one)", section(&|skill| offer.is_on_request(skill))),
            ("Off (only the user can turn one on)", section(&|skill| offer.is_skill_off(skill))),
        ];
        let assignment = |name: &&str| Some(format!("{name}={}", quoted(&self.env.folder(name)?.to_string_lossy())));
        let variables: Vec<String> = WITHHELD_PLACES.iter().filter_map(assignment).collect();
        index::managing(&self.command_line(), &variables) + &index::list(&sections, &|skills, n| self.map(skills, n))
    }

    /// What starts `dsh-smc` in the agent's shell, on whose PATH it need not be.
    fn command_line(&self) -> String {
        let runtime::Runtime { kind, executable } = &self.env.runtime;
        let node = if *kind == runtime::Kind::Node { executable.clone() } else { "node".into() };
        let words = self.desktop_command().map_or_else(|| vec![node, command_script(&self.env)], |script| vec![script]);
        let words: Vec<String> = words.iter().map(|word| quoted(&word.to_string_lossy())).collect();
        format!("{}{}", if is_powershell() { "& " } else { "" }, words.join(" "))
    }
}

fn is_powershell() -> bool {
    std::env::consts::OS == "windows"
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', if is_powershell() { "''" } else { r"'\''" }))
}
