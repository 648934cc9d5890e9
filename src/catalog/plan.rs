//! Spends the budget. What it can buy stands in one order, whatever its size, and it buys from the start until it runs
//! out. So a larger budget never shows less, and one more skill, pin or token changes only a few lines.

use schemars::JsonSchema;
use serde::Serialize;

use super::message::{Extent, Line};
use super::{Contents, Entry, Kind, listing, text, tokens};

/// Every description reaches one length before any gets the next.
const LENGTHS: [usize; 3] = [30, 60, usize::MAX];
/// Where not all names fit, skills get this many for each of a tool, which its server's line already hints at.
const SKILLS_PER_TOOL: usize = 3;
const MAP_TOKENS: usize = 300;
/// The map costs at most this part of what the names that it stands for would, so it fades as they come to fit.
const NAMES_PER_MAP: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    Full,
    /// All are described, but some in part.
    Shortened,
    /// All are named, but not all described.
    Named,
    /// Some are only counted.
    Overview,
}

pub struct Plan {
    /// By position in the entries. `None` for one that is only counted.
    pub lines: Vec<Option<Line>>,
    pub fit: Fit,
    /// What a map of the counted ones may cost, in tenths of a token.
    pub map_room: usize,
}

/// What remains of the budget when every entry is shown in full. It reads no more of them than fit.
pub fn left_over<'a>(entries: impl Iterator<Item = Entry<'a>>, budget: usize) -> Option<usize> {
    let (mut room, mut kinds) = (budget * 10, Vec::new());
    for entry in entries {
        kinds.extend((!kinds.contains(&entry.kind)).then_some(entry.kind));
        room = room.checked_sub(if entry.is_pinned() { 0 } else { Line::full(&entry).tenths() })?;
    }
    Some(room.checked_sub(listing::frame_tenths(|kind| kinds.contains(&kind)))? / 10)
}

pub fn plan(contents: &Contents) -> Plan {
    let entries = &contents.entries;
    let frame = listing::frame_tenths(|kind| entries.iter().any(|entry| entry.kind == kind));
    let mut room = (contents.budget.saturating_sub(contents.spent) * 10).saturating_sub(frame);
    let mut extents: Vec<_> = entries.iter().map(|entry| entry.is_pinned().then_some(Extent::FULL)).collect();
    let mut order: Vec<usize> = (0..entries.len()).filter(|&at| extents[at].is_none()).collect();
    order.sort_by_key(|&at| (entries[at].kind, entries[at].claim));

    let names = names(entries, &order);
    let mut unnamed: usize = names.iter().map(|name| name.tenths).sum();
    let map_room = |unnamed: usize| (unnamed / NAMES_PER_MAP).min(MAP_TOKENS * 10);
    for Name { at, tools, tenths } in names {
        if tenths + map_room(unnamed - tenths) > room {
            break;
        }
        (room, unnamed) = (room - tenths, unnamed - tenths);
        extents[at] = Some(Extent { tools, tokens: 0 });
    }
    let mut lines: Vec<_> = entries.iter().zip(extents).map(|(entry, shown)| Some(Line::new(entry, shown?))).collect();
    let fit = if unnamed > 0 { Fit::Overview } else { describe(entries, &order, &mut lines, room) };
    Plan { lines, fit, map_room: map_room(unnamed).min(room) }
}

/// Of an entry or, with `tools`, of one more of a server's tools.
struct Name {
    at: usize,
    tools: usize,
    tenths: usize,
}

/// Those of CLIs and servers come first, because they are few and each stands for much.
fn names(entries: &[Entry], order: &[usize]) -> Vec<Name> {
    let own = |&at: &usize| {
        let Entry { kind, name, written_name, tools, .. } = &entries[at];
        let tenths = match kind {
            // A large library has thousands, which are priced without making their lines.
            Kind::Skill if written_name.is_none() => tokens::tenths(name),
            _ => {
                Line::new(&entries[at], Extent::default()).tenths() + tools.as_ref().map_or(0, |_| tokens::tenths(":"))
            }
        };
        Name { at, tools: 0, tenths }
    };
    let (others, skills) = order.split_at(order.partition_point(|&at| entries[at].kind < Kind::Skill));
    let mut tools = others.iter().flat_map(|&at| {
        let names = entries[at].tools.iter().flatten().zip(1..);
        names.map(move |(name, tools)| Name { at, tools, tenths: tokens::tenths(&text::escape(name)) })
    });
    let mut names: Vec<Name> = others.iter().map(own).collect();
    for few in skills.chunks(SKILLS_PER_TOOL) {
        names.extend(few.iter().map(own).chain(tools.next()));
    }
    names.extend(tools);
    names
}

fn describe(entries: &[Entry], order: &[usize], lines: &mut [Option<Line>], mut room: usize) -> Fit {
    for length in LENGTHS {
        for &at in order {
            let longer = Line::new(&entries[at], Extent::described(length));
            let paid = lines[at].as_ref().map_or(0, Line::tenths);
            if !tokens::spend(&mut room, longer.tenths().saturating_sub(paid)) {
                return if length == LENGTHS[0] { Fit::Named } else { Fit::Shortened };
            }
            lines[at] = Some(longer);
        }
    }
    Fit::Full
}
