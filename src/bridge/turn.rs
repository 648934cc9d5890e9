//! A turn, from its prompt to its sentinel, and the approvals that it asks for on the way.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};

use super::Bridge;
use super::acp::{Listener, Update};
use super::conversation::{Conversation, Pending, Run, Turn};
use super::runs::{Sentinel, Status};
use super::settings::{Approval, Permission, limit};
use crate::error::{Error, Result};

const CANCELLED: &str = "cancelled";
/// DSH ignores a cancellation that overtakes its prompt.
const CANCEL_AGAIN: Duration = Duration::from_millis(250);

impl Bridge {
    /// Starts a turn in the background. From here on it ends in a sentinel, whatever happens.
    pub(super) fn begin(self: &Arc<Self>, conversation: &Arc<Conversation>, prompt: String) -> Result<Run> {
        let id = &conversation.row.id;
        self.settings.check(conversation.row.permission)?;
        if conversation.dsh().is_none() {
            self.recover();
            self.check_free(id)?;
        }
        let mut state = conversation.state.lock();
        if let Some(turn) = &state.turn {
            let message =
                format!("{} is still going. Wait with dsh_get, or redirect it with dsh_interject", turn.run.id);
            return Err(Error::conflict("busy", message));
        }
        let sentinel = Sentinel::unfinished(id);
        self.runs.prepare(id)?;
        // Before anything is owed, so that no death goes unseen.
        self.start_watchdog().unwrap_or_else(super::report);
        self.presence.owe(&sentinel)?;
        let ((ended, outcome), (cancel, cancelled)) = (watch::channel(None), watch::channel(false));
        let run = Run { id: sentinel.run_id.clone(), outcome };
        state.turn = Some(Turn::new(run.clone(), prompt.clone(), cancel));
        drop(state);
        conversation.record("turn_start", json!({}));
        self.audit("turn_start", id, json!({ "run_id": run.id }));

        let (bridge, conversation) = (self.clone(), conversation.clone());
        tokio::spawn(async move {
            let stopped = bridge.play(&conversation, prompt, cancelled).await;
            ended.send_replace(Some(bridge.finish(&conversation, sentinel, stopped)));
        });
        Ok(run)
    }

    /// Gives the reason for which the turn stopped.
    async fn play(
        self: &Arc<Self>,
        conversation: &Conversation,
        prompt: String,
        mut cancelled: watch::Receiver<bool>,
    ) -> Result<String> {
        let (dsh, id) = (self.open(conversation).await?, &conversation.row.id);
        if *cancelled.borrow() {
            return Ok(CANCELLED.to_owned());
        }
        let keep_cancelling = async {
            let _ = cancelled.changed().await;
            loop {
                dsh.cancel(id);
                sleep(CANCEL_AGAIN).await;
            }
        };
        tokio::select! {
            stopped = dsh.prompt(id, prompt) => stopped,
            never = keep_cancelling => never,
        }
    }

    fn finish(&self, conversation: &Conversation, mut sentinel: Sentinel, stopped: Result<String>) -> Sentinel {
        let (id, redactor) = (&conversation.row.id, self.redactor(&conversation.row.cwd));
        (sentinel.status, sentinel.stop_reason, sentinel.error) = match stopped {
            Ok(reason) if reason == CANCELLED => (Status::Cancelled, Some(reason), None),
            Ok(reason) => (Status::Done, Some(reason), None),
            Err(error) => (Status::Error, None, Some(redactor.text(&error.to_string()))),
        };
        if let Some(turn) = &conversation.state.lock().turn {
            (sentinel.answer, sentinel.tool_calls) = (redactor.text(&turn.answer), turn.tool_calls);
        }
        match self.runs.land(sentinel.clone()) {
            Ok(landed) => sentinel = landed,
            Err(error) => super::report(error),
        }
        self.presence.own().settle(id);
        if conversation.dsh().is_none() {
            self.presence.own().let_go(id);
        }
        conversation.record("turn_end", json!({ "status": sentinel.status }));
        let details =
            json!({ "run_id": sentinel.run_id, "status": sentinel.status, "tool_calls": sentinel.tool_calls });
        self.audit("turn_end", id, details);
        let mut state = conversation.state.lock();
        state.turn = None;
        state.approvals.clear();
        state.open_calls.clear();
        sentinel
    }

    /// Cancels the running turn, if there is one, and waits for its end.
    /// Gives its prompt if the model had not begun on it, for DSH may then have dropped it.
    pub(super) async fn interrupt(&self, conversation: &Conversation) -> Result<Option<String>> {
        let (mut run, unheard) = {
            let mut state = conversation.state.lock();
            let Some(turn) = &state.turn else { return Ok(None) };
            turn.cancel.send_replace(true);
            let found = (turn.run.clone(), (!turn.has_begun).then(|| turn.prompt.clone()));
            state.approvals.clear();
            found
        };
        let ended = timeout(limit(self.settings.request_timeout_ms), run.outcome.wait_for(Option::is_some)).await;
        ended.map(|_| unheard).map_err(|_| Error::conflict("busy", "the running turn has not stopped yet; try again"))
    }

    /// Closes the conversation, which frees its lock. A running turn is cancelled only by `force`.
    pub(super) async fn release(&self, conversation: &Conversation, force: bool) -> Result<()> {
        if force {
            // Closing ends even a turn that ignores this.
            let _ = self.interrupt(conversation).await;
        }
        let _gate = conversation.gate.lock().await;
        if !force && conversation.run().is_some() {
            return Err(Error::conflict("busy", "a turn is running. Wait for it, or pass force to cancel it"));
        }
        self.close(conversation).await;
        self.audit("release", &conversation.row.id, json!({ "force": force }));
        Ok(())
    }

    /// Refuses when no one answers in time, or the turn ends first.
    async fn await_decision(&self, conversation: &Conversation, call_id: &str) -> bool {
        let (decision, decided) = oneshot::channel();
        // Not the call's id, which the model chooses and could use again for another call.
        let approval_id = format!("approval-{}", jiff::Timestamp::now().as_nanosecond());
        let tool = {
            let mut state = conversation.state.lock();
            // No one can approve what cannot be shown.
            let Some((tool, input)) = state.open_calls.get(call_id).cloned() else { return false };
            state.approvals.push(Pending { approval_id: approval_id.clone(), tool: tool.clone(), input, decision });
            tool
        };
        conversation.record("approval_request", json!({ "approval_id": approval_id, "tool": tool }));
        let allowed = timeout(limit(self.settings.approval_timeout_ms), decided).await == Ok(Ok(true));
        conversation.state.lock().approvals.retain(|pending| pending.approval_id != approval_id);
        conversation.record("approval_result", json!({ "approval_id": approval_id, "allowed": allowed }));
        allowed
    }
}

impl Listener for Bridge {
    fn update(&self, session: &str, update: Update) {
        if let Some(conversation) = self.in_memory(session) {
            conversation.hear(update);
        }
    }

    async fn ask(self: Arc<Self>, session: String, call_id: String) -> bool {
        let Some(conversation) = self.in_memory(&session) else { return false };
        let allowed = match self.settings.approval {
            Approval::Deny => false,
            Approval::AutoAllow if conversation.row.permission != Permission::ReadOnly => true,
            _ => self.await_decision(&conversation, &call_id).await,
        };
        self.audit("approval", &session, json!({ "allowed": allowed, "policy": self.settings.approval }));
        allowed
    }

    fn stderr(&self, line: &str) {
        if self.settings.log_stderr {
            super::log(&self.redactor(&self.env.cwd).text(line));
        }
    }
}
