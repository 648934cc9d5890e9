//! Which servers should run now. One runs only while it is pinned, being learnt, or used by a conversation.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Connection, Status, Table};
use crate::app::App;
use crate::app::toolbox::Served;

pub const IDLE_TIME: Duration = Duration::from_secs(3600);
const LEARNT_AT_ONCE: usize = 3;
/// After this, a server that hangs no longer keeps the others waiting.
const LEARNING_SLOT: Duration = Duration::from_secs(5);
const PINNED_RETRY: Duration = Duration::from_secs(60);
/// Four times as long after each further failure, because a start may be costly or open a sign-in page.
pub const LEARNING_RETRY: Duration = Duration::from_secs(30);

/// What only the shim knows.
#[derive(Default, Deserialize, JsonSchema)]
pub struct HostState {
    /// The keys of the connections that it holds.
    pub open: Vec<String>,
    /// Conversations in the middle of a turn.
    pub busy: Vec<String>,
    pub archived: Vec<String>,
}

/// Stops come first, so a key in both is a restart.
#[derive(Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "ConnectionPlan")]
pub struct Plan {
    pub stop: Vec<String>,
    pub start: Vec<String>,
}

impl App {
    pub fn plan_connections(&self, host: &HostState, now: Instant) -> Plan {
        let toolboxes = self.live_toolboxes();
        let all = || toolboxes.iter().flat_map(|toolbox| &toolbox.servers).filter(|served| served.can_start());
        let wanted: HashMap<&str, &Served> = all().map(|served| (&*served.target.key, served)).collect();
        let mut table = self.connections.table.lock();
        table.has_host = true;
        for served in wanted.values() {
            table.entry(&served.target);
        }
        let is_open = |key: &str| host.open.iter().any(|open| open == key);
        table.by_key.retain(|key, c| wanted.contains_key(&**key) || is_open(key) || c.awaited || c.is_test);
        let asked = self.connections.hosts.requests();
        table.by_key.iter_mut().filter(|(key, _)| asked.contains(key)).for_each(|(_, connection)| connection.request());
        self.connections.publish(&table);
        asked.iter().for_each(|key| self.connections.hosts.acknowledge(key));

        let mut plan = Plan::default();
        for key in &host.open {
            let served = wanted.get(&**key).copied();
            if !table.by_key.get_mut(key).is_some_and(|connection| self.keeps(connection, served, host, now)) {
                plan.stop.push(key.clone());
            }
        }
        for (key, connection) in &mut table.by_key {
            plan.start.extend(std::mem::take(&mut connection.requested).then(|| key.clone()));
        }
        let is_being_learnt = |key: &&String| {
            let is_prompt =
                |c: &Connection| c.health.status != Status::Starting || now < c.health_since + LEARNING_SLOT;
            wanted.get(&***key).is_some_and(|served| !served.is_learnt) && table.by_key.get(*key).is_some_and(is_prompt)
        };
        let mut learning = host.open.iter().filter(is_being_learnt).count();
        for served in all().filter(|served| !is_open(&served.target.key)) {
            let connection = table.entry(&served.target);
            let may_start =
                |rest: Duration| connection.health.status != Status::Failed || now - connection.health_since > rest;
            let learning_rest = LEARNING_RETRY * 4u32.saturating_pow(connection.failures.saturating_sub(1));
            let for_pin = served.is_pinned() && may_start(PINNED_RETRY);
            let to_learn = !served.is_learnt && may_start(learning_rest) && learning < LEARNT_AT_ONCE;
            if (for_pin || to_learn) && !plan.start.contains(&served.target.key) {
                learning += usize::from(to_learn);
                plan.start.push(served.target.key.clone());
            }
        }
        plan
    }

    fn keeps(&self, connection: &mut Connection, served: Option<&Served>, host: &HostState, now: Instant) -> bool {
        let is_still_using = |id: &String| {
            let is_recent = self.conversations.setting(id).last_active.is_some_and(|at| now < at + IDLE_TIME);
            is_recent && !host.archived.contains(id) && served.is_some_and(|served| self.wants_server(id, served))
        };
        connection.users.retain(|id| host.busy.contains(id) || is_still_using(id));
        let is_needed = |served: &Served| served.is_pinned() || connection.health.status != Status::Running;
        !connection.requested && (connection.awaited || !connection.users.is_empty() || served.is_some_and(is_needed))
    }

    /// The shim has ended every connection.
    pub fn detach_connections(&self) {
        let mut table = self.connections.table.lock();
        *table = Table::default();
        self.connections.publish(&table);
        self.connections.reported.notify_all();
    }
}
