//! Finds a skill by what people and other agents' skills call it.

use super::App;
use super::install::installed;
use crate::skills::skill::Skill;
use crate::skills::slug;
use crate::skills::snapshot::Snapshot;

impl App {
    /// By its slug, by its name in any case, or as `pack:name` with any pack.
    pub fn skill_called<'a>(&self, snapshot: &'a Snapshot, name: &str) -> Option<&'a Skill> {
        let without_pack = || snapshot.find_in_any_case(name.rsplit_once(':')?.1);
        snapshot.find_in_any_case(name).or_else(|| self.skill_in_pack(snapshot, name)).or_else(without_pack)
    }

    /// The same for a word that may as well be a path, such as `/Users` or `/jobs:deploy`.
    pub fn skill_surely_called<'a>(&self, snapshot: &'a Snapshot, name: &str) -> Option<&'a Skill> {
        let named = if name.contains('-') { snapshot.find_in_any_case(name) } else { snapshot.find(name) };
        named.or_else(|| self.skill_in_pack(snapshot, name))
    }

    /// For `pack:name`, the skill of that name that was installed from the pack, or lies in a folder that is called so.
    fn skill_in_pack<'a>(&self, snapshot: &'a Snapshot, name: &str) -> Option<&'a Skill> {
        let (pack, name) = name.rsplit_once(':')?;
        let (pack, holder) = (slug::from_name(pack), snapshot.find_in_any_case(name)?);
        let pack_of = installed::packs(&self.layout.store);
        let is_in_pack = |skill: &&Skill| {
            let folders = skill.found.real.iter().filter_map(|folder| folder.to_str());
            folders.chain(pack_of.get(&*skill.key).map(String::as_str)).any(|name| slug::from_name(name) == pack)
        };
        snapshot.skills.iter().filter(|skill| skill.manifest().name == holder.manifest().name).find(is_in_pack)
    }
}
