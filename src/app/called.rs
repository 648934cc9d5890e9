//! Finds a skill by what people and other agents' skills call it.

use super::App;
use super::install::installed;
use crate::skills::skill::Skill;
use crate::skills::slug;
use crate::skills::snapshot::Snapshot;

impl App {
    /// By its slug, by its name in any case, or as `pack:name`.
    pub fn skill_called<'a>(&self, snapshot: &'a Snapshot, name: &str) -> Option<&'a Skill> {
        let find = |name: &str| snapshot.find(name).or_else(|| snapshot.get(&slug::from_name(name)));
        find(name).or_else(|| {
            let (pack, name) = name.rsplit_once(':')?;
            let holder = find(name)?;
            Some(self.namesake_in(snapshot, &slug::from_name(pack), holder).unwrap_or(holder))
        })
    }

    /// The skill of that name that was installed from the pack, or lies in a folder that is called so.
    fn namesake_in<'a>(&self, snapshot: &'a Snapshot, pack: &str, holder: &Skill) -> Option<&'a Skill> {
        let pack_of = installed::packs(&self.layout.store);
        let is_in_pack = |skill: &&Skill| {
            let folders = skill.found.real.iter().filter_map(|folder| folder.to_str());
            folders.chain(pack_of.get(&*skill.key).map(String::as_str)).any(|name| slug::from_name(name) == pack)
        };
        snapshot.skills.iter().filter(|skill| skill.manifest().name == holder.manifest().name).find(is_in_pack)
    }
}
