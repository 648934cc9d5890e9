//! Gives each offer its search index, derived from the last one so that only what changed is read.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::App;
use super::clis::Announced;
use super::offer::Offer;
use super::toolbox::{Served, Tool, Toolbox};
use crate::search::{self, Document, Index};
use crate::skills::manifest;
use crate::skills::skill::Skill;
use crate::skills::snapshot::Snapshot;
use crate::store::cache::Cached;
use crate::store::contexts::DEFAULT_ID;
use crate::store::layout::Layout;
use crate::sys::mapped;

/// Fewer new documents than this are read again at the next start sooner than the index is saved.
const WORTH_SAVING: usize = 50;
const INDEXES_KEPT: usize = 16;

/// One index ranks all three. Its positions are the skills', then the tools', then the CLIs'.
#[derive(Clone, Copy)]
pub enum Findable<'a> {
    Skill(&'a Skill),
    Tool(&'a Tool, &'a Served),
    Cli(&'a Announced),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Skill,
    Mcp,
    Cli,
}

impl<'a> Findable<'a> {
    pub fn description(self) -> &'a str {
        match self {
            Self::Skill(skill) => &skill.manifest().description,
            Self::Tool(tool, _) => &tool.known.description,
            Self::Cli(cli) => &cli.purpose,
        }
    }

    /// Changes whenever its document does.
    fn version(self) -> u64 {
        let content = match self {
            Self::Skill(skill) => xxh3_64_with_seed(skill.slug.as_bytes(), skill.manifest().digest),
            Self::Tool(tool, _) => tool.digest,
            Self::Cli(cli) => xxh3_64([&*cli.name, &cli.purpose, &cli.help].join("\n").as_bytes()),
        };
        content ^ const { crate::source_digest!["finder.rs", "../skills/manifest.rs", "../formats/frontmatter.rs"] }
    }

    fn document(self) -> Document {
        let mut description = self.description().to_owned();
        let (name, alias, body) = match self {
            Self::Skill(skill) => {
                description.extend(skill.manifest().when_to_use.iter().flat_map(|when| ["\n", when]));
                // A file that has just become unreadable is still found by its name; the next scan reports it.
                let body = skill.found.stamp.and_then(|_| manifest::read_body(&skill.found.file()).ok());
                (&*skill.slug, &*skill.manifest().name, body.unwrap_or_default())
            }
            Self::Tool(tool, served) => {
                let about_server = served.target.definition.description.as_deref().unwrap_or(served.instructions());
                let mut body = about_server.chars().take(600).collect();
                describe_arguments(&tool.known.parameters, &mut body);
                (&*tool.id, &*tool.known.own_name, body)
            }
            Self::Cli(cli) => (&*cli.name, &*cli.name, cli.help.clone()),
        };
        let aliases = (alias != name).then(|| alias.to_owned()).into_iter().collect();
        Document { name: name.to_owned(), aliases, description, body }
    }
}

impl Offer {
    /// The part of this offer's search index that holds a family, or all of it.
    pub fn positions(&self, family: Option<Family>) -> Range<usize> {
        let tools = self.snapshot.skills.len();
        let clis = tools + self.toolbox.tools.len();
        let end = clis + self.toolbox.clis.len();
        match family {
            None => 0..end,
            Some(Family::Skill) => 0..tools,
            Some(Family::Mcp) => tools..clis,
            Some(Family::Cli) => clis..end,
        }
    }

    /// What a position stands for.
    pub fn at(&self, position: usize) -> Findable<'_> {
        let Self { snapshot, toolbox, .. } = self;
        let Some(position) = position.checked_sub(snapshot.skills.len()) else {
            return Findable::Skill(&snapshot.skills[position]);
        };
        match toolbox.tools.get(position) {
            Some(tool) => Findable::Tool(tool, &toolbox.servers[tool.server]),
            None => Findable::Cli(&toolbox.clis[position - toolbox.tools.len()]),
        }
    }
}

impl Toolbox {
    /// Of its tools alone, which is small enough to make on Node's thread. Its positions are those of `tools`.
    pub fn index(&self) -> &Index {
        let found = |position: usize| Findable::Tool(&self.tools[position], self.server_of(&self.tools[position]));
        let digests = || self.tools.iter().map(|tool| tool.digest).collect::<Vec<_>>();
        self.index.get_or_init(|| Index::default().with(&digests(), |position| found(position).document()))
    }
}

fn describe_arguments(schema: &Value, text: &mut String) {
    for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
        text.extend(["\n", name, " ", argument["description"].as_str().unwrap_or_default()]);
    }
}

struct Kept {
    snapshot: Weak<Snapshot>,
    toolbox: u64,
    index: Index,
}

pub struct Finder {
    file: Cached,
    /// The newest comes last.
    kept: Mutex<Vec<Kept>>,
}

impl Finder {
    pub fn new(layout: &Layout) -> Self {
        Self { file: layout.cache().join("search.bin"), kept: Mutex::default() }
    }

    /// `Offer::at` says what its positions are.
    pub fn index(&self, offer: &Offer) -> Index {
        self.find_or_build(&mut self.kept.lock(), offer)
    }

    /// `None` if another thread is still building after `patience`.
    pub fn index_within(&self, offer: &Offer, patience: Duration) -> Option<Index> {
        Some(self.find_or_build(&mut *self.kept.try_lock_for(patience)?, offer))
    }

    /// Reads what a search needs besides the library, for a command that has the library still to read.
    pub fn warm_up(&self) {
        newest(&mut self.kept.lock(), || mapped::read(&self.file));
        search::warm_up();
    }

    fn find_or_build(&self, kept: &mut Vec<Kept>, offer: &Offer) -> Index {
        let Offer { snapshot, toolbox, .. } = offer;
        let is_same = |kept: &&Kept| kept.snapshot.as_ptr() == Arc::as_ptr(snapshot) && kept.toolbox == toolbox.digest;
        if let Some(same) = kept.iter().find(is_same) {
            return same.index.clone();
        }
        let versions: Vec<u64> = offer.positions(None).map(|position| offer.at(position).version()).collect();
        let base = newest(kept, || std::fs::read(&self.file).map(Bytes::from));
        let read = AtomicUsize::new(0);
        let index = base.with(&versions, |position| {
            read.fetch_add(1, Ordering::Relaxed);
            offer.at(position).document()
        });
        if read.into_inner() >= WORTH_SAVING {
            // With a read-only store it is built at every start.
            let _ = self.file.write(&index.to_bytes());
        }
        kept.retain(|kept| kept.snapshot.strong_count() > 0);
        kept.drain(..kept.len().saturating_sub(INDEXES_KEPT));
        kept.push(Kept { snapshot: Arc::downgrade(snapshot), toolbox: toolbox.digest, index: index.clone() });
        index
    }
}

fn newest(kept: &mut Vec<Kept>, read_saved: impl FnOnce() -> io::Result<Bytes>) -> Index {
    if kept.is_empty() {
        let index = read_saved().ok().and_then(|bytes| Index::from_bytes(&bytes)).unwrap_or_default();
        kept.push(Kept { snapshot: Weak::new(), toolbox: 0, index });
    }
    kept[kept.len() - 1].index.clone()
}

impl App {
    /// Builds ahead of need, so that no prompt waits for it. A workspace's index is then a small addition.
    pub fn prepare_search(&self) {
        self.live_toolboxes().iter().for_each(|toolbox| _ = toolbox.index());
        self.finder.index(&self.offer(DEFAULT_ID, None));
    }
}
