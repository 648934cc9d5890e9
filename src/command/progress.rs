//! Shows the library's progress events as a bar, where stderr is a terminal.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use super::terminal;
use crate::app::App;
use crate::app::events::Event;

const TICK: Duration = Duration::from_millis(100);

/// Dropping it clears a bar that a failure left unfinished.
pub struct Bar(Arc<Mutex<Option<ProgressBar>>>);

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.lock().take();
    }
}

pub fn follow(app: &App) -> Bar {
    let current = Arc::new(Mutex::new(None));
    let guard = Bar(current.clone());
    app.events.listen(move |event| match event {
        Event::Progress { done, total, .. } if done >= total => *current.lock() = None,
        Event::Progress { task, done, total } => {
            let mut current = current.lock();
            current.get_or_insert_with(|| start(task, *total)).set_position(*done as u64);
        }
        Event::Problem { text } => terminal::warn(&format!("dsh-smc: {text}")),
        _ => {}
    });
    guard
}

fn start(task: &str, total: usize) -> ProgressBar {
    let template = if total > 1 { "{spinner} {msg} {wide_bar} {percent}%" } else { "{spinner} {msg} {elapsed}" };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total as u64).with_style(style).with_message(task.to_owned());
    bar.enable_steady_tick(TICK);
    bar.with_finish(ProgressFinish::AndClear)
}
