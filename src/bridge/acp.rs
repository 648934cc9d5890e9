//! One DSH process, spoken to over the Agent Client Protocol. No other file knows that protocol's types.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::{ConnectionTo, schema as acp};
use agent_client_protocol::{self as protocol, Agent, ByteStreams, JsonRpcRequest};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};

use super::launch::Launch;
use crate::error::{Error, Result};
use crate::sys::process::{self, Process};

/// DSH gives itself five seconds to save and stop.
const EXIT_GRACE: Duration = Duration::from_secs(6);
const STDERR_LINES: usize = 20;

pub enum Update {
    Message(String),
    Reasoning(String),
    ToolCall { id: String, name: String, input: Value },
    ToolResult { id: String, failed: bool, text: String },
}

/// Hears from a process. Each method takes a session id.
pub trait Listener: Send + Sync + 'static {
    fn update(&self, session: &str, update: Update);
    /// Only `true` grants the tool call.
    fn ask(self: Arc<Self>, session: String, call_id: String) -> impl Future<Output = bool> + Send;
    fn stderr(&self, line: &str);
}

/// The process is asked to stop when this is dropped.
pub struct Dsh {
    pub pid: u32,
    connection: ConnectionTo<Agent>,
    patience: Duration,
    /// How it ended, once it has.
    ending: watch::Receiver<Option<String>>,
    _wanted: oneshot::Sender<()>,
}

impl Dsh {
    /// `running` is dropped once the process is gone.
    pub async fn start(
        Launch { mut command, overlay: _overlay }: Launch,
        listener: Arc<impl Listener>,
        patience: Duration,
        running: impl Send + 'static,
    ) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = process::spawn(command)?;
        let broken = || io::Error::from(io::ErrorKind::BrokenPipe);
        let stdin = ChildStdin::from_std(process.take_stdin().ok_or_else(broken)?)?;
        let stdout = ChildStdout::from_std(process.take_stdout().ok_or_else(broken)?)?;
        let stderr = ChildStderr::from_std(process.take_stderr().ok_or_else(broken)?)?;
        let (pid, tail) = (process.id(), tokio::spawn(tail_of(stderr, listener.clone())));
        let ((connected, connection), (wanted, unwanted)) = (oneshot::channel(), oneshot::channel());
        let (ended, ending) = watch::channel(None);
        tokio::spawn(async move {
            // Whichever way this ends, it closes stdin, which is how DSH is told to stop.
            tokio::select! {
                _ = converse(stdin, stdout, listener, connected) => {}
                _ = unwanted => {}
            }
            let status = exit_of(process).await;
            let tail = timeout(Duration::from_millis(250), tail).await.ok().and_then(Result::ok).unwrap_or_default();
            ended.send_replace(Some(status + &tail));
            drop(running);
        });
        let connection = connection.await.map_err(|_| broken())?;
        let dsh = Self { pid, connection, patience, ending, _wanted: wanted };
        dsh.request(acp::InitializeRequest::new(ProtocolVersion::V1), patience).await?;
        Ok(dsh)
    }

    pub fn is_alive(&self) -> bool {
        !self.connection.is_incoming_closed() && self.ending.borrow().is_none()
    }

    /// Gives its id, and whether DSH acts as it does without a key.
    pub async fn new_session(&self, cwd: &Path) -> Result<(String, bool)> {
        let answer = self.request(acp::NewSessionRequest::new(cwd), self.patience).await?;
        Ok((answer.session_id.to_string(), seems_keyless(&json!(answer.config_options))))
    }

    pub async fn resume(&self, session: &str, cwd: &Path) -> Result<()> {
        self.request(acp::ResumeSessionRequest::new(session.to_owned(), cwd), self.patience).await.map(drop)
    }

    pub async fn set_effort(&self, session: &str, effort: &str) -> Result<()> {
        let request = acp::SetSessionConfigOptionRequest::new(session.to_owned(), "reasoning_effort", effort);
        self.request(request, self.patience).await.map(drop)
    }

    /// Gives the reason for which the turn stopped.
    pub async fn prompt(&self, session: &str, text: String) -> Result<String> {
        let request = acp::PromptRequest::new(session.to_owned(), vec![text.into()]);
        let reason = json!(self.request(request, Duration::MAX).await?.stop_reason);
        Ok(reason.as_str().unwrap_or_default().to_owned())
    }

    pub fn cancel(&self, session: &str) {
        // If the process is gone, so is the turn.
        let _ = self.connection.send_notification(acp::CancelNotification::new(session.to_owned()));
    }

    pub async fn close(&self, session: &str) -> Result<()> {
        self.request(acp::CloseSessionRequest::new(session.to_owned()), self.patience).await.map(drop)
    }

    async fn request<R: JsonRpcRequest>(&self, request: R, patience: Duration) -> Result<R::Response> {
        let mut ending = self.ending.clone();
        let answered = async {
            match timeout(patience, self.connection.send_request(request).block_task()).await {
                Ok(Ok(response)) => Ok(response),
                Ok(Err(error)) if self.is_alive() => Err(refusal(&error)),
                // The way in which it ended says more.
                Ok(Err(_)) => std::future::pending().await,
                Err(_) => Err(Error::failed("dsh-silent", "DSH did not answer within DSH_MCP_REQUEST_TIMEOUT_MS")),
            }
        };
        tokio::select! {
            biased;
            answer = answered => answer,
            how = ending.wait_for(Option::is_some) => {
                let how = how.ok().and_then(|how| how.clone()).unwrap_or_default();
                Err(Error::failed("dsh-exited", format!("DSH has exited, and the next call starts it again: {how}")))
            }
        }
    }
}

/// From 0.2, DSH offers none of DeepSeek's models while it has no key, but for the chosen one under its bare id.
/// Of another provider that says nothing: a local one may well have one model, and need no key.
fn seems_keyless(options: &Value) -> bool {
    const PROVIDER: &str = "deepseek-official";
    let find = |list: &'_ Value, field, value| list.as_array()?.iter().find(|item| item[field] == value).cloned();
    let model = find(options, "id", "model").unwrap_or_default();
    let offered = &find(&model["options"], "group", PROVIDER).unwrap_or_default()["options"];
    offered[1].is_null() && model["currentValue"] == json!([PROVIDER, offered[0]["name"]]).to_string().as_str()
}

pub fn no_credentials(cause: &str) -> Error {
    let fix = "Save a key on DSH's Models page: an MCP client does not pass on your shell's variables";
    Error::conflict("no-credentials", format!("{cause}. {fix}"))
}

fn refusal(error: &protocol::Error) -> Error {
    let details = error.data.as_ref().and_then(|data| data["details"].as_str());
    let text = details.unwrap_or(&error.message);
    if text.contains("already owned") {
        Error::conflict("locked", text)
    } else if text.contains("no API key") {
        no_credentials(text)
    } else {
        Error::failed("dsh-refused", text)
    }
}

async fn converse(
    stdin: ChildStdin,
    stdout: ChildStdout,
    listener: Arc<impl Listener>,
    connected: oneshot::Sender<ConnectionTo<Agent>>,
) -> protocol::Result<()> {
    let approver = listener.clone();
    protocol::Client
        .v1()
        .on_receive_notification(
            async move |notification: acp::SessionNotification, _| {
                if let Some(update) = translate(notification.update) {
                    listener.update(&notification.session_id.0, update);
                }
                Ok(())
            },
            protocol::on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: acp::RequestPermissionRequest, responder, _| {
                let approver = approver.clone();
                // Not awaited here, where it would hold up every other session of the process.
                tokio::spawn(async move { responder.respond(decide(approver, request).await) });
                Ok(())
            },
            protocol::on_receive_request!(),
        )
        .connect_with(
            ByteStreams::new(stdin.compat_write(), stdout.compat()),
            async |connection: ConnectionTo<Agent>| {
                let _ = connected.send(connection.clone());
                connection.incoming_closed().await;
                Ok(())
            },
        )
        .await
}

async fn decide(
    listener: Arc<impl Listener>,
    request: acp::RequestPermissionRequest,
) -> acp::RequestPermissionResponse {
    let allowed = listener.ask(request.session_id.to_string(), request.tool_call.tool_call_id.to_string()).await;
    let kind = if allowed { acp::PermissionOptionKind::AllowOnce } else { acp::PermissionOptionKind::RejectOnce };
    acp::RequestPermissionResponse::new(match request.options.into_iter().find(|option| option.kind == kind) {
        Some(option) => acp::RequestPermissionOutcome::Selected(acp::SelectedPermissionOutcome::new(option.option_id)),
        None => acp::RequestPermissionOutcome::Cancelled,
    })
}

fn translate(update: acp::SessionUpdate) -> Option<Update> {
    let text = |block| if let acp::ContentBlock::Text(content) = block { Some(content.text) } else { None };
    Some(match update {
        acp::SessionUpdate::AgentMessageChunk(chunk) => Update::Message(text(chunk.content)?),
        acp::SessionUpdate::AgentThoughtChunk(chunk) => Update::Reasoning(text(chunk.content)?),
        acp::SessionUpdate::ToolCall(call) => Update::ToolCall {
            id: call.tool_call_id.to_string(),
            name: call.title,
            input: call.raw_input.unwrap_or_default(),
        },
        acp::SessionUpdate::ToolCallUpdate(result) => Update::ToolResult {
            id: result.tool_call_id.to_string(),
            failed: result.fields.status == Some(acp::ToolCallStatus::Failed),
            text: (result.fields.content.into_iter().flatten())
                .filter_map(
                    |part| if let acp::ToolCallContent::Content(part) = part { text(part.content) } else { None },
                )
                .collect(),
        },
        _ => return None,
    })
}

/// The last lines, each after a line break.
async fn tail_of(stderr: ChildStderr, listener: Arc<impl Listener>) -> String {
    let (mut lines, mut tail) = (BufReader::new(stderr).split(b'\n'), VecDeque::new());
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = process::text(&line);
        listener.stderr(&line);
        if !line.trim_start().starts_with("at ") {
            tail.push_back(format!("\n{line:.1000}"));
            tail.drain(..tail.len().saturating_sub(STDERR_LINES));
        }
    }
    tail.into_iter().collect()
}

/// Kills what has not left in time.
async fn exit_of(mut process: Process) -> String {
    let exited = async {
        loop {
            match process.try_wait() {
                Ok(None) => sleep(Duration::from_millis(20)).await,
                Ok(Some(status)) => return status.to_string(),
                Err(error) => return error.to_string(),
            }
        }
    };
    timeout(EXIT_GRACE, exited).await.unwrap_or_else(|_| "killed".to_owned())
}
