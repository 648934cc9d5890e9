//! Words for the plan that every change answers with.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Exit;
use super::terminal::{Terminal, count, word};
use crate::app::manage::outcome::{Item, Outcome, Verb};

const SCREENFUL: usize = 20;

pub fn describe(terminal: &mut Terminal, outcome: &Outcome) {
    list(terminal, outcome);
    conclude(terminal, outcome);
}

/// For what only `--yes` sets going.
pub fn describe_unconfirmed(terminal: &mut Terminal, outcome: &Outcome) {
    describe(terminal, outcome);
    ask_for_yes(terminal, outcome);
}

pub fn ask_for_yes(terminal: &mut Terminal, outcome: &Outcome) {
    if outcome.dry_run && changes(outcome) > 0 {
        terminal.remark("Add --yes to go ahead.");
    }
}

pub fn list(terminal: &mut Terminal, outcome: &Outcome) {
    let cells = |item: &Item| {
        let places: Vec<String> = item.from.iter().chain(&item.to).map(|path| terminal.path(path)).collect();
        [word(item.action), item.slug.clone(), places.join(" -> ")]
    };
    let rows: Vec<[String; 3]> = outcome.plan.items.iter().map(cells).collect();
    terminal.table(&rows.iter().map(|row| row.each_ref().map(String::as_str)).collect::<Vec<_>>());
    let mut notes: Vec<_> =
        outcome.plan.items.iter().flat_map(|item| item.warnings.iter().map(|note| (&item.slug, note))).collect();
    let kinds = tally(notes.iter().map(|(_, note)| note.code));
    // The rarest come last, where a long list leaves them in sight.
    notes.sort_by_key(|(_, note)| Reverse(kinds[note.code]));
    for (slug, note) in &notes {
        terminal.line(format!("note: {slug}: {}", terminal.problem(note)));
    }
    if rows.len() + notes.len() > SCREENFUL {
        let actions = tally(rows.iter().map(|[action, ..]| action.as_str()));
        let totals: Vec<String> = actions.iter().map(|(action, number)| format!("{action} {number}")).collect();
        terminal.remark(format!("In all: {}; {}.", totals.join(", "), count(notes.len(), "note")));
    }
}

fn tally<'a>(words: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    words.for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}

pub fn conclude(terminal: &mut Terminal, outcome: &Outcome) {
    for refusal in &outcome.plan.refused {
        terminal.remark(format!("refused {}: {}", refusal.slug, terminal.problem(&refusal.problem)));
        terminal.exit = Exit::Attention;
    }
    terminal.remark(match (changes(outcome), &outcome.change) {
        (_, Some(id)) => format!("Done. To take it back: dsh-smc undo {id}"),
        (0, None) => "Nothing to change.".to_owned(),
        (number, None) if outcome.dry_run => format!("{} planned; nothing was changed.", count(number, "change")),
        (_, None) => "Done.".to_owned(),
    });
}

fn changes(outcome: &Outcome) -> usize {
    outcome.plan.items.iter().filter(|item| item.action != Verb::Keep).count()
}
