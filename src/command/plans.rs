//! Words for the plan that every change answers with.

use super::Exit;
use super::terminal::{Terminal, count, word};
use crate::app::manage::outcome::{Item, Outcome, Verb};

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
    for item in &outcome.plan.items {
        for warning in &item.warnings {
            terminal.line(format!("note: {}: {}", item.slug, terminal.problem(warning)));
        }
    }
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
