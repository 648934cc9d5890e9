//! The places where early dsh-s-m-c-center versions kept things. Each is copied in once, and stays where it is.

use std::collections::BTreeSet;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::draft::{Draft, slug_of};
use super::outcome::{Item, Verb};
use crate::app::App;
use crate::error::{Error, Result};
use crate::limits;
use crate::skills::scan;
use crate::store::journal::Step;
use crate::store::record::{self, Record};
use crate::sys::spelling::within;
use crate::sys::{files, links};

const SETTINGS_BLOCK: &str = "dsh-s-m-c-center";

type Import = fn(&mut Draft, &Path, &Path) -> Result<()>;

/// From DSH's home, to the store.
const IMPORTS: [(&str, &str, Import); 6] = [
    ("skills-store", "skills", copy_skills),
    ("mcp.json", "mcp.json", copy_record),
    ("mcp-archive.json", "mcp-archive.json", copy_record),
    ("cli.json", "cli.json", copy_record),
    ("settings.yaml", "settings.json", copy_settings),
    ("settings.yaml.imported", "settings.json", copy_settings),
];

/// `store.json`: what the store knows of its own past. An undo leaves `imported` alone, so nothing comes back.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Past {
    imported: BTreeSet<String>,
    /// Former places of the store, where we left a link to it.
    pub forwards: BTreeSet<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Past {
    pub fn record(store: &Path) -> Record<Self> {
        Record::new(store.join("store.json"))
    }
}

pub fn import(app: &App) -> Result<()> {
    let past = Past::record(&app.layout.store);
    for (old, new, plan_import) in IMPORTS {
        let (from, to) = (app.layout.dsh_home.join(old), app.layout.store.join(new));
        if !holds_ours(&from) || past.strict()?.imported.contains(old) {
            continue;
        }
        let imported = app.change("import", false, |draft| {
            if !links::occupied(&to) {
                plan_import(draft, &from, &to)?;
                draft.add(Item::new(old, Verb::Copy).from(&from).to(&to));
            }
            Ok(())
        });
        match imported {
            Ok(_) => drop(past.update(&app.lock()?, |past| Ok(past.imported.insert(old.to_owned())))?),
            Err(problem) => app.report(problem),
        }
    }
    Ok(())
}

/// Nearly every home has a `settings.yaml`, and few have our block in it.
fn holds_ours(path: &Path) -> bool {
    let is_yaml = path.file_name().is_some_and(|name| name.to_string_lossy().contains(".yaml"));
    let has_block = || files::read_text(path, limits::RECORD_BYTES).is_ok_and(|text| text.contains(SETTINGS_BLOCK));
    path.exists() && (!is_yaml || has_block())
}

fn copy_skills(draft: &mut Draft, from: &Path, to: &Path) -> Result<()> {
    draft.plan.push(Step::Copy { from: from.to_owned(), to: to.to_owned() });
    for root in [draft.app.layout.user_skills(), draft.app.layout.agents_skills()] {
        for scan::Place { path, .. } in scan::list(&root)? {
            let Some(target) = links::target(&path) else { continue };
            if let Some(name) = within(&links::normalize(&root.join(&target)), from) {
                draft.plan.push(Step::Unlink { path: path.clone(), target });
                draft.put_link(&slug_of(&from.join(name)), &path, &to.join(name))?;
            }
        }
    }
    Ok(())
}

fn copy_record(draft: &mut Draft, from: &Path, to: &Path) -> Result<()> {
    let (IgnoredAny, text) = record::read(from)?;
    draft.plan.push(Step::Write { path: to.to_owned(), contents: text.into_bytes() });
    Ok(())
}

#[derive(Deserialize)]
struct HostSettings {
    #[serde(rename = "dsh-s-m-c-center")]
    ours: Option<Switches>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Switches {
    enabled: Option<Switch>,
    announce_to_agent: Option<Switch>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Switch {
    Flag(bool),
    Other(IgnoredAny),
}

fn copy_settings(draft: &mut Draft, from: &Path, to: &Path) -> Result<()> {
    let settings: HostSettings =
        serde_yaml::from_str(&files::read_text(from, limits::RECORD_BYTES)?).map_err(|error| {
            let problem = Error::conflict("broken-record", "this is not valid YAML, so its settings were not imported");
            problem.at(from).on_line(error.location().map_or(1, |location| location.line()))
        })?;
    if let Some(Switches { enabled, announce_to_agent }) = settings.ours {
        let is_on = |switch| !matches!(switch, Some(Switch::Flag(false)));
        let settings = json!({ "enabled": is_on(enabled), "announceToAgent": is_on(announce_to_agent) });
        draft.plan.push(Step::Write { path: to.to_owned(), contents: format!("{settings:#}\n").into_bytes() });
    }
    Ok(())
}
