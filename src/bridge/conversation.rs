//! What this bridge holds in memory of one conversation.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

use super::acp::{Dsh, Update};
use super::registry::Row;
use super::runs::Sentinel;

use crate::limits::KEPT_EVENTS;

const EVENT_CHARS: usize = 16_000;

pub struct Conversation {
    pub row: Row,
    /// Held while the conversation is being opened in a process, or closed.
    pub gate: tokio::sync::Mutex<()>,
    pub state: Mutex<State>,
    /// What the agent last did, in a few words. Changes with every event.
    pub activity: watch::Sender<String>,
}

pub struct State {
    pub dsh: Option<Arc<Dsh>>,
    pub turn: Option<Turn>,
    pub approvals: Vec<Pending>,
    pub last_used: Instant,
    /// The tool calls that have no result yet. A request for approval names only the call's id.
    pub open_calls: HashMap<String, (String, Value)>,
    events: VecDeque<Event>,
    /// The cursor of the newest event that has been dropped.
    dropped: u64,
}

pub struct Turn {
    pub run: Run,
    pub prompt: String,
    /// Whether the model has said or done anything yet.
    pub has_begun: bool,
    pub answer: String,
    pub tool_calls: usize,
    pub cancel: watch::Sender<bool>,
}

impl Turn {
    pub fn new(run: Run, prompt: String, cancel: watch::Sender<bool>) -> Self {
        Self { run, prompt, has_begun: false, answer: String::new(), tool_calls: 0, cancel }
    }
}

/// A way to wait for a turn.
#[derive(Clone)]
pub struct Run {
    pub id: String,
    pub outcome: watch::Receiver<Option<Sentinel>>,
}

#[derive(Serialize)]
pub struct Pending {
    pub approval_id: String,
    pub tool: String,
    pub input: Value,
    /// Dropping it refuses.
    #[serde(skip)]
    pub decision: oneshot::Sender<bool>,
}

#[derive(Clone, Serialize)]
pub struct Event {
    pub cursor: u64,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub run_id: Option<String>,
    #[serde(flatten)]
    pub fields: Value,
}

impl Conversation {
    pub fn new(row: Row) -> Self {
        let state = State {
            dsh: None,
            turn: None,
            approvals: Vec::new(),
            last_used: Instant::now(),
            open_calls: HashMap::new(),
            events: VecDeque::new(),
            dropped: 0,
        };
        Self { row, gate: tokio::sync::Mutex::default(), state: Mutex::new(state), activity: watch::Sender::default() }
    }

    /// The live process in which it is open.
    pub fn dsh(&self) -> Option<Arc<Dsh>> {
        self.state.lock().dsh.clone().filter(|dsh| dsh.is_alive())
    }

    pub fn run(&self) -> Option<Run> {
        self.state.lock().turn.as_ref().map(|turn| turn.run.clone())
    }

    /// Whether it is open in a process, or being opened for a turn.
    pub fn is_held(&self) -> bool {
        self.dsh().is_some() || self.run().is_some()
    }

    pub fn record(&self, kind: &'static str, fields: Value) {
        let activity = fields["tool"].as_str().map_or_else(|| kind.to_owned(), |tool| format!("{kind}: {tool}"));
        let mut state = self.state.lock();
        // Cursors follow the clock, so that one from before a restart still comes before all that is new.
        let now = jiff::Timestamp::now().as_millisecond().unsigned_abs();
        let cursor = state.events.back().map_or(now, |last| now.max(last.cursor + 1));
        let run_id = state.turn.as_ref().map(|turn| turn.run.id.clone());
        state.events.push_back(Event { cursor, kind, run_id, fields });
        if state.events.len() > KEPT_EVENTS {
            state.dropped = state.events.pop_front().map_or(0, |event| event.cursor);
        }
        state.last_used = Instant::now();
        drop(state);
        self.activity.send_replace(activity);
    }

    pub fn hear(&self, update: Update) {
        let (kind, fields) = self.state.lock().apply(update);
        self.record(kind, fields);
    }
}

impl State {
    /// The events after `cursor`, and whether some of them are no longer kept.
    pub fn events_after(&self, cursor: u64) -> (impl Iterator<Item = &Event>, bool) {
        (self.events.iter().filter(move |event| event.cursor > cursor), cursor < self.dropped)
    }

    fn apply(&mut self, update: Update) -> (&'static str, Value) {
        if let Some(turn) = &mut self.turn {
            turn.has_begun = true;
            match &update {
                Update::Message(text) if turn.answer.is_empty() => turn.answer.clone_from(text),
                Update::Message(text) => turn.answer.extend(["\n\n", text]),
                Update::ToolCall { .. } => turn.tool_calls += 1,
                _ => {}
            }
        }
        match update {
            Update::Message(text) => ("message", json!({ "text": clipped(&text) })),
            Update::Reasoning(text) => ("reasoning", json!({ "text": clipped(&text) })),
            Update::ToolCall { id, name, input } => {
                let fields = json!({ "tool": name, "input": clipped(&input.to_string()) });
                self.open_calls.insert(id, (name, input));
                ("tool_call", fields)
            }
            Update::ToolResult { id, failed, text } => {
                let tool = self.open_calls.remove(&id).map(|(name, _)| name);
                ("tool_result", json!({ "tool": tool, "failed": failed, "text": clipped(&text) }))
            }
        }
    }
}

fn clipped(text: &str) -> String {
    match text.char_indices().nth(EVENT_CHARS) {
        // Without the last word, which could be the head of a secret that no longer looks like one.
        Some((end, _)) => format!("{}…", text[..end].trim_end_matches(|c: char| c.is_ascii_alphanumeric())),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn running() -> Conversation {
        let row = json!({
            "id": "c", "cwd": "/", "permission": "read-only", "keep_alive": false, "awaits_workspace": false,
            "created_at": "",
        });
        let conversation = Conversation::new(serde_json::from_value(row).unwrap());
        let run = Run { id: "run".to_owned(), outcome: watch::channel(None).1 };
        conversation.state.lock().turn = Some(Turn::new(run, String::new(), watch::Sender::default()));
        conversation
    }

    #[test]
    fn reasoning_stays_out_of_the_answer() {
        let conversation = running();
        for update in [Update::Message("a".into()), Update::Reasoning("hm".into()), Update::Message("b".into())] {
            conversation.hear(update);
        }
        assert_eq!(conversation.state.lock().turn.as_ref().unwrap().answer, "a\n\nb");
    }

    #[test]
    fn a_reader_that_falls_behind_is_told() {
        let conversation = running();
        (0..=KEPT_EVENTS).for_each(|_| conversation.record("message", json!({})));
        let state = conversation.state.lock();
        let (mut events, missed) = state.events_after(0);
        let (rest, missed_again) = state.events_after(events.next().unwrap().cursor);
        assert_eq!((missed, rest.count(), missed_again), (true, KEPT_EVENTS - 1, false));
    }
}
