//! Moving servers between DSH's patch files and the store.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::edit;
use super::entry::{Entry, Scope};
use super::profiles::{PATCH_FILE, Profile, read_patches};
use super::shelf::{Kind, Shelf};
use crate::app::App;
use crate::app::manage::draft::Draft;
use crate::app::manage::outcome::{Item, Verb};
use crate::error::{Error, Result};
use crate::formats::edit::yaml;
use crate::mcp::native::{self, CLIENT, Native};
use crate::mcp::{Definition, fallback};
use crate::store::journal::Step;

/// An entry of DSH's client in a patch file.
struct Found<'a> {
    entry: &'a Value,
    /// Its patch and its place in that patch's `insert`. `None` inside a group.
    place: Option<(usize, usize)>,
}

impl<'a> Found<'a> {
    fn name(&self) -> &'a str {
        self.entry["config"]["serverName"].as_str().or(self.entry["id"].as_str()).unwrap_or("unnamed")
    }
}

fn list(value: &Value) -> impl Iterator<Item = (usize, &Value)> {
    value.as_array().into_iter().flatten().enumerate()
}

/// Every entry that these patches insert, at any depth.
fn inserted(patches: &Value) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    for (index, patch) in list(patches) {
        let is_top = patch.as_object().is_some_and(|fields| fields.len() == 1);
        found.extend(list(&patch["insert"]).map(|(at, entry)| Found { entry, place: is_top.then_some((index, at)) }));
    }
    let mut next = 0;
    while let Some(&Found { entry, .. }) = found.get(next) {
        found.extend(list(&entry["config"]).map(|(_, entry)| Found { entry, place: None }));
        next += 1;
    }
    found
}

fn clients(patches: &Value) -> Vec<Found<'_>> {
    inserted(patches).into_iter().filter(|found| found.entry["name"] == CLIENT).collect()
}

/// The servers that the MCP manager of DSH 0.2.2 runs: those in its own config, and those with a row each.
fn managed(patches: &Value) -> Vec<&str> {
    const MANAGER: &str = "mcp-manager";
    const MANAGED: &str = "@deepseek-ai/dsh-mcp-manager/server";
    let rows = list(patches).map(|(_, patch)| patch).chain(inserted(patches).into_iter().map(|found| found.entry));
    let mut names = Vec::new();
    for row in rows.filter(|row| row["disabled"] != true) {
        let servers = row["config"]["servers"].as_object().filter(|_| row["id"] == MANAGER).into_iter().flatten();
        names.extend(servers.filter(|(_, server)| server["enabled"] != false).map(|(name, _)| name.as_str()));
        names.extend(row["config"]["serverName"].as_str().filter(|_| row["name"] == MANAGED));
    }
    names
}

/// Every server that these patches have DSH run.
fn running(patches: &Value) -> Vec<&str> {
    let enabled = clients(patches).into_iter().filter(|found| found.entry["disabled"] != true);
    enabled.map(|found| found.name()).chain(managed(patches)).collect()
}

impl App {
    /// The servers that DSH runs by itself beside the plugin. A file that cannot be read gives none.
    pub fn native_server_names(&self) -> Vec<String> {
        let own = self.profiles().into_iter().filter(Profile::has_plugin).map(|profile| profile.patch_file);
        let mut names = Vec::new();
        for (_, patches) in own.chain([self.layout.dsh_home.join(PATCH_FILE)]).flat_map(|path| read_patches(&path)) {
            names.extend(running(&patches).into_iter().map(str::to_owned));
        }
        names
    }
}

/// Takes over the entries of one profile, or of each that has the plugin.
pub fn take_over(draft: &mut Draft, profile: Option<&str>, names: Option<&[String]>) -> Result<()> {
    let app = draft.app;
    let mut profiles = app.profiles();
    profiles.retain(|known| known.has_plugin() && profile.is_none_or(|name| known.name == name));
    if let (Some(name), []) = (profile, profiles.as_slice()) {
        return Err(Error::not_found("unknown-profile", format!("no profile named {name:?} has dsh-smc in it")));
    }
    let (_, overrides) = read_patches(&app.layout.dsh_home.join(PATCH_FILE))?;
    let (mut taken, mut texts) = (Vec::new(), Vec::new());
    for profile in &profiles {
        let (before, patches) = read_patches(&profile.patch_file)?;
        let found = clients(&patches);
        let is_wanted = |known: &str| names.is_none_or(|names| names.iter().any(|name| name == known));
        for name in managed(&patches).into_iter().filter(|name| is_wanted(name)) {
            draft.attempt(name, |_| Err(native::cannot_carry("DSH's MCP manager runs it").at(&profile.patch_file)));
        }
        let wanted = found.iter().filter(|one| is_wanted(one.name()));
        let carried: Vec<_> = wanted.map(|one| (one, carry(one, &found, [&patches, &overrides]))).collect();
        let mut places: Vec<_> = carried.iter().filter_map(|(_, carried)| Some(carried.as_ref().ok()?.0)).collect();
        // Not so when an entry holds an anchor that is used elsewhere. Only then is each tried by itself.
        let can_all_go = without(&before, &std::mem::take(&mut places)).is_ok();
        for (one, carried) in carried {
            draft.attempt(one.name(), |draft| {
                let take = || {
                    let (place, definition) = carried?;
                    if !can_all_go && without(&before, &[place]).is_err() {
                        return Err(native::cannot_carry("the rest of the file depends on its text"));
                    }
                    store(draft, definition, &mut taken).map(|()| place)
                };
                places.push(take().map_err(|error| error.at(&profile.patch_file))?);
                Ok(Item::new(one.name(), Verb::Adopt).from(&profile.patch_file))
            });
        }
        if !places.is_empty() {
            texts.push((profile, without(&before, &places).map_err(|error| error.at(&profile.patch_file))?));
        }
    }
    // The fallback's entry goes in now: added later, it would stand in the way of an undo.
    let is_any_active = taken.iter().any(|definition| definition.enabled == Some(true))
        || app.servers(None).iter().any(|server| server.is_active());
    for (profile, text) in texts {
        let text = fallback::patched(&text, is_any_active).map_err(|error| error.at(&profile.patch_file))?;
        draft.plan.push(Step::Write { path: profile.patch_file.clone(), contents: text.into_bytes() });
    }
    Ok(())
}

fn carry(one: &Found, all: &[Found], layers: [&Value; 2]) -> Result<((usize, usize), Definition)> {
    let place = one.place.ok_or_else(|| native::cannot_carry("it belongs to a group"))?;
    let targets_it = |(_, patch): (usize, &Value)| !patch["id"].is_null() && patch["id"] == one.entry["id"];
    if layers.into_iter().flat_map(list).any(targets_it) {
        return Err(native::cannot_carry("another patch changes it by its id"));
    }
    if all.iter().filter(|other| other.name() == one.name()).count() > 1 {
        return Err(native::cannot_carry("another entry has the same serverName"));
    }
    Ok((place, native::definition_of(one.entry)?))
}

/// `places` are in the file's order.
fn without(text: &str, places: &[(usize, usize)]) -> Result<String> {
    let items: Vec<_> = places.iter().rev().map(|(patch, entry)| (format!("/{patch}/insert"), *entry)).collect();
    let text = yaml::remove_all(text, &items)?;
    let patches = yaml::parse(&text)?;
    let mut emptied: Vec<_> =
        places.iter().rev().map(|&(patch, _)| patch).filter(|&patch| patches[patch]["insert"] == json!([])).collect();
    emptied.dedup();
    yaml::remove_emptied(&text, &emptied, "insert")
}

/// A server that was handed back finds its old row again, with its pin and its disabled tools.
fn store(draft: &mut Draft, definition: Definition, taken: &mut Vec<Definition>) -> Result<()> {
    let (app, scope, name) = (draft.app, Scope::default(), &definition.name);
    let enabled = definition.enabled == Some(true);
    let config = |definition: &Definition| Native::new(definition, &app.surroundings(None)).config;
    let known = match taken.iter().find(|earlier| earlier.name == *name) {
        Some(earlier) => Some(earlier.clone()),
        None => scope.find(app, name)?.as_ref().map(Entry::definition).transpose()?,
    };
    match known {
        Some(known) if config(&known) != config(&definition) => {
            return Err(native::cannot_carry("the library has another server of this name"));
        }
        Some(_) if enabled && taken.iter().any(|earlier| earlier.name == *name && earlier.enabled != Some(true)) => {
            return Err(native::cannot_carry("another profile has it disabled"));
        }
        Some(_) if !enabled || taken.iter().any(|earlier| earlier.name == *name) => {}
        Some(_) => drop(edit::set_enabled(draft, &scope, name, true)?),
        None => Entry::fresh(app, &scope, definition.clone())?.write(draft)?,
    }
    taken.push(definition);
    Ok(())
}

/// Writes the user's servers into DSH's profiles as plain entries, and archives them here so that none runs twice.
pub fn hand_back(draft: &mut Draft) -> Result<()> {
    let app = draft.app;
    Shelf::open(app, Kind::Active).and(Shelf::open(app, Kind::Archive))?;
    for problem in app.server_problems(None) {
        draft.add(Item::new("mcp", Verb::Keep).warn([problem]));
    }
    let servers = app.servers(None);
    let (mut profiles, others): (Vec<_>, Vec<_>) = app.profiles().into_iter().partition(Profile::is_served);
    if profiles.is_empty() {
        profiles.extend(others.into_iter().filter(Profile::has_web_ui));
    }
    if profiles.is_empty() && !servers.is_empty() {
        let warning =
            Error::conflict("no-profile", "DSH has no profile to take the MCP servers, so they stay in the store");
        draft.add(Item::new("mcp", Verb::Keep).from(app.servers.active.path()).warn([warning]));
        return Ok(());
    }
    for profile in profiles.iter().filter(|_| !servers.is_empty()) {
        let definitions: Vec<_> = servers.iter().map(|server| &server.definition).collect();
        hand_to(draft, profile, &definitions)
            .map_err(|error| Error { path: error.path.clone().or(Some(profile.patch_file.clone())), ..error })?;
    }
    for server in servers.iter().filter(|server| server.is_active()) {
        edit::set_enabled(draft, &Scope::default(), &server.definition.name, false)?;
    }
    Ok(())
}

fn hand_to(draft: &mut Draft, profile: &Profile, definitions: &[&Definition]) -> Result<()> {
    let path = &profile.patch_file;
    let (text, own) = read_patches(path)?;
    let (_, home) = read_patches(&draft.app.layout.dsh_home.join(PATCH_FILE))?;
    let present: Vec<Found> = [&own, &home].into_iter().flat_map(inserted).collect();
    let taken_names = [running(&own), running(&home)].concat();
    let mut ids: HashSet<String> =
        present.iter().filter_map(|found| Some(found.entry["id"].as_str()?.to_owned())).collect();
    let (mut entries, mut has_secrets) = (Vec::new(), false);
    for definition in definitions {
        let (name, mut native) = (&definition.name, Native::new(definition, &draft.app.surroundings(None)));
        let mut clients = present.iter().filter(|found| found.entry["name"] == CLIENT);
        if clients.any(|found| found.entry["config"].as_object() == Some(&native.config)) {
            continue;
        }
        if taken_names.contains(&name.as_str()) {
            native.obstacle =
                Some(Error::conflict("stock-disabled", "a native entry has its name, so it goes there disabled"));
        }
        let id = edit::free_name(&format!("mcp-{name}"), usize::MAX, |id| !ids.contains(id));
        let enabled = definition.enabled == Some(true);
        entries.push(native.entry(&id, enabled));
        ids.insert(id);
        has_secrets |= !definition.secrets().is_empty();
        draft.add(Item::new(name, Verb::GiveBack).to(path).warn(native.obstacle.filter(|_| enabled)));
    }
    if !entries.is_empty() {
        let text = yaml::append(&fallback::patched(&text, false)?, &json!({ "insert": entries }), None)?;
        if has_secrets {
            draft.make_private(path)?;
        }
        draft.plan.push(Step::Write { path: path.clone(), contents: text.into_bytes() });
    }
    Ok(())
}
