//! What the shim and the page are told without asking.

use parking_lot::RwLock;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Event {
    /// `what` is `skills`, `connections`, or the name of a file in the store without its `.json`.
    Changed {
        what: String,
    },
    Progress {
        task: String,
        done: usize,
        total: usize,
    },
    Problem {
        text: String,
    },
}

type Listener = Box<dyn Fn(&Event) + Send + Sync>;

#[derive(Default)]
pub struct Events {
    listeners: RwLock<Vec<Listener>>,
}

impl Events {
    pub fn listen(&self, listener: impl Fn(&Event) + Send + Sync + 'static) {
        self.listeners.write().push(Box::new(listener));
    }

    pub fn emit(&self, event: Event) {
        self.listeners.read().iter().for_each(|listener| listener(&event));
    }

    pub fn changed(&self, what: &str) {
        self.emit(Event::Changed { what: what.to_owned() });
    }

    pub fn clear(&self) {
        self.listeners.write().clear();
    }
}
