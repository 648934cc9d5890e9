//! Every CLI that is registered, named by a skill, or well known and installed. Listing runs nothing.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;
use crate::clis::probe::Probes;
use crate::clis::registry::is_valid_name;
use crate::clis::scripts::{Report, Scripts};
use crate::clis::shell::{Location, Shell};
use crate::clis::{help, known};
use crate::error::{Error, Result};
use crate::skills::library::Look;
use crate::skills::scan::Kind;
use crate::skills::skill::{Level, Skill};
use crate::skills::snapshot::Snapshot;

/// No snapshot changes with a skill's scripts, so they are looked for each time; in a large library, every few seconds.
const LARGE_LIBRARY: usize = 200;
const REST: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CliSource {
    /// A skill brings or requires it.
    Skill,
    Registry,
    /// A well-known tool.
    System,
}

#[derive(Clone, Debug)]
pub struct Cli {
    pub name: String,
    pub command: String,
    pub source: CliSource,
    pub location: Location,
    pub registered: bool,
    pub enabled: bool,
    /// As the user wrote it.
    pub own_purpose: String,
    /// The skill that brings it, with its scripts.
    pub brought_by: Option<(Skill, Scripts)>,
    pub required_by: Vec<Arc<str>>,
    /// Only a workspace's skills name it, so it runs only when it is asked for by name.
    pub from_workspace: bool,
}

impl Cli {
    fn new(name: &str, source: CliSource) -> Self {
        Self {
            name: name.to_owned(),
            command: name.to_owned(),
            source,
            location: Location::Missing,
            registered: false,
            enabled: false,
            own_purpose: String::new(),
            brought_by: None,
            required_by: Vec::new(),
            from_workspace: source == CliSource::Skill,
        }
    }

    pub fn scripts(&self) -> Option<&Scripts> {
        self.brought_by.as_ref().map(|(_, scripts)| scripts)
    }

    /// The scripts, where they came with a workspace and so need the user's trust.
    pub fn guarded_scripts(&self) -> Option<&Scripts> {
        self.brought_by.as_ref().filter(|(skill, _)| skill.level() == Level::Project).map(|(_, scripts)| scripts)
    }

    pub fn report<'a>(&self, probes: &'a Probes) -> Option<&'a Report> {
        probes.reports.get(&self.scripts()?.folder)
    }

    /// On the PATH, or else where its skill last said that it keeps it.
    pub(super) fn locate(&self, shell: &Shell, report: Option<&Report>) -> Location {
        let found = shell.locate(&self.command);
        let kept = report.and_then(|report| report.path.clone()).filter(|path| path.is_file());
        kept.filter(|_| !matches!(found, Location::Reachable(_))).map_or(found, Location::Kept)
    }

    /// The user's words, or else ours, its skill's or its own.
    pub fn purpose(&self, probes: &Probes) -> String {
        let findable = self.brought_by.as_ref().filter(|(skill, _)| skill.manifest().model_invocable);
        let of_skill = findable.map_or("", |(skill, _)| &skill.manifest().description);
        let written = [&self.own_purpose, known::about(Path::new(&self.command)).purpose, of_skill];
        let from_help = || help::summary(&probes.commands.get(self.location.path()?)?.help);
        written.into_iter().find(|text| !text.is_empty()).map(help::one_line).or_else(from_help).unwrap_or_default()
    }
}

/// The skills of one snapshot that bring a CLI.
pub struct Brought {
    revision: u64,
    expires: Instant,
    scripts: Vec<(Skill, Scripts)>,
}

impl App {
    /// In name order.
    pub fn all_clis(&self, project: Option<&Path>) -> Vec<Cli> {
        let snapshot = self.library.snapshot(project);
        let mut clis = self.located(self.named_clis(self.brought(&snapshot), &snapshot.skills).into_values());
        clis.retain(|cli| cli.source != CliSource::System || cli.registered || cli.location != Location::Missing);
        clis
    }

    /// Each of them once, in name order.
    pub fn clis_named(&self, project: Option<&Path>, names: &[String]) -> Result<Vec<Cli>> {
        let snapshot = self.library.snapshot(project);
        let clis = self.named_clis(self.brought(&snapshot), &snapshot.skills);
        match names.iter().find(|name| !clis.contains_key(*name)) {
            Some(name) => Err(unknown(name)),
            None => Ok(self.located(clis.into_values().filter(|cli| names.contains(&cli.name)))),
        }
    }

    pub fn cli(&self, project: Option<&Path>, name: &str) -> Result<Cli> {
        self.clis_named(project, &[name.to_owned()])?.pop().ok_or_else(|| unknown(name))
    }

    /// Serves every step of every conversation, so it looks only into the skills whose scripts have reported.
    pub(super) fn enabled_clis(&self, project: Option<&Path>, look: Look) -> Vec<Cli> {
        if !self.clis.registry.get().clis().any(|entry| entry.enabled) {
            return Vec::new();
        }
        let (snapshot, probes) = (look(&self.library, project), self.clis.probes.get());
        let reported = snapshot.skills.iter().filter(|skill| probes.reports.contains_key(&skill.found.real));
        let clis = self.named_clis(reported.filter_map(scripts_of).collect(), &[]);
        self.located(clis.into_values().filter(|cli| cli.enabled))
    }

    fn located(&self, clis: impl IntoIterator<Item = Cli>) -> Vec<Cli> {
        let (shell, probes) = (Shell::new(&self.env), self.clis.probes.get());
        clis.into_iter().map(|cli| Cli { location: cli.locate(&shell, cli.report(&probes)), ..cli }).collect()
    }

    fn named_clis(&self, brought: Vec<(Skill, Scripts)>, requiring: &[Skill]) -> BTreeMap<String, Cli> {
        let mut clis = BTreeMap::new();
        for (skill, scripts) in brought {
            let own_name = Some(&skill.manifest().name).filter(|name| is_valid_name(name));
            let name = scripts.command.as_ref().or(own_name).map_or(&*skill.slug, String::as_str);
            let cli = named_by(&skill, name, &mut clis);
            // A workspace cannot put its scripts in the place of the user's own.
            if cli.brought_by.is_none() || (cli.guarded_scripts().is_some() && skill.level() == Level::User) {
                cli.brought_by = Some((skill, scripts));
            }
        }
        for skill in requiring.iter().filter(|skill| !skill.duplicate) {
            let requires = &skill.manifest().requires;
            for name in requires.bins.iter().chain(&requires.any_bins) {
                named_by(skill, name, &mut clis).required_by.push(skill.slug.clone());
            }
        }
        for known in known::ALL {
            let cli = clis.entry(known.name.to_owned()).or_insert_with(|| Cli::new(known.name, CliSource::System));
            cli.from_workspace = false;
        }
        for entry in self.clis.registry.get().clis() {
            let cli = clis.entry(entry.name.clone()).or_insert_with(|| Cli::new(&entry.name, CliSource::Registry));
            (cli.command, cli.own_purpose) = (entry.command().to_owned(), entry.purpose.clone());
            (cli.registered, cli.enabled, cli.from_workspace) = (true, entry.enabled, false);
        }
        clis
    }

    fn brought(&self, snapshot: &Snapshot) -> Vec<(Skill, Scripts)> {
        let mut kept = self.clis.brought.lock();
        kept.retain(|brought| brought.expires > Instant::now());
        if let Some(brought) = kept.iter().find(|brought| brought.revision == snapshot.revision) {
            return brought.scripts.clone();
        }
        let skills = snapshot.skills.par_iter().with_min_len(LARGE_LIBRARY);
        let scripts: Vec<_> = skills.filter_map(scripts_of).collect();
        if snapshot.skills.len() > LARGE_LIBRARY {
            kept.push(Brought {
                revision: snapshot.revision,
                expires: Instant::now() + REST,
                scripts: scripts.clone(),
            });
        }
        scripts
    }
}

fn scripts_of(skill: &Skill) -> Option<(Skill, Scripts)> {
    let has_folder = skill.found.kind != Kind::File && skill.found.stamp.is_some();
    has_folder.then(|| Scripts::of(&skill.found.real))?.map(|scripts| (skill.clone(), scripts))
}

fn named_by<'a>(skill: &Skill, name: &str, clis: &'a mut BTreeMap<String, Cli>) -> &'a mut Cli {
    let cli = clis.entry(name.to_owned()).or_insert_with(|| Cli::new(name, CliSource::Skill));
    cli.from_workspace &= skill.level() == Level::Project;
    cli
}

pub(super) fn unknown(name: &str) -> Error {
    Error::not_found("unknown-cli", format!("there is no CLI {name:?}; register it first"))
}
