//! The MCP side. No other file knows that protocol's types.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;

use super::{Bridge, Library, ToolDefinition, blocking, tools};
use crate::error::{Error, Result};

const ROOTS_PATIENCE: Duration = Duration::from_secs(10);
/// Progress is sent at least this often, so that a client that resets its timeout on progress keeps waiting.
const HEARTBEAT: Duration = Duration::from_secs(5);

pub async fn run(bridge: Arc<Bridge>, library: Library) -> Result<()> {
    let failed = |error: &dyn std::error::Error| Error::failed("mcp", error.to_string());
    match (Server { bridge, tools: tools::all(), library: Arc::new(library) }).serve(rmcp::transport::stdio()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(failed(&error)),
    }
}

struct Server {
    bridge: Arc<Bridge>,
    tools: Vec<tools::Tool>,
    library: Arc<Library>,
}

/// The client, as one call sees it.
pub struct Caller {
    context: RequestContext<RoleServer>,
    pub progress: watch::Sender<String>,
}

impl Caller {
    /// Returns once the client has cancelled the call.
    pub async fn gone(&self) {
        self.context.ct.cancelled().await;
    }

    /// The one folder that the client has open.
    #[expect(deprecated, reason = "roots are how today's clients name their project")]
    pub async fn only_root(&self) -> Result<PathBuf> {
        let unknown = |cause: &str| Error::invalid("no-cwd", format!("{cause}. Pass cwd, the project's absolute path"));
        if self.context.client_capabilities().is_none_or(|capabilities| capabilities.roots.is_none()) {
            return Err(unknown("this client does not tell which folder it has open"));
        }
        let Ok(Ok(answer)) = timeout(ROOTS_PATIENCE, self.context.peer.list_roots()).await else {
            return Err(unknown("the client did not answer when asked which folder it has open"));
        };
        let uris: Vec<&str> = answer.roots.iter().map(|root| root.uri.as_str()).collect();
        match uris[..] {
            [uri] => local_path(uri).ok_or_else(|| unknown(&format!("{uri} is not a folder on this machine"))),
            [] => Err(unknown("the client has no folder open")),
            _ => Err(unknown(&format!("the client has several folders open: {}", uris.join(", ")))),
        }
    }
}

fn local_path(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?;
    let path =
        percent_encoding::percent_decode_str(path.strip_prefix("localhost").unwrap_or(path)).decode_utf8().ok()?;
    // On Windows it is the part after the slash that is absolute: `/C:/work`.
    [&*path, path.strip_prefix('/')?].into_iter().map(PathBuf::from).find(|path| path.is_absolute())
}

impl Server {
    async fn call(&self, name: String, arguments: Value, caller: Caller) -> Option<Result<Value>> {
        if let Some(tool) = self.tools.iter().find(|tool| tool.definition.name == name) {
            return Some((tool.run)(self.bridge.clone(), caller, arguments).await);
        }
        self.library.tools.iter().find(|tool| tool.name == name)?;
        let library = self.library.clone();
        Some(blocking(move || (library.call)(&name, arguments)).await)
    }
}

async fn keep_reporting<Never>(context: &RequestContext<RoleServer>, progress: watch::Sender<String>) -> Never {
    if let Some(token) = context.meta.get_progress_token() {
        let mut message = progress.subscribe();
        for count in 1u32.. {
            let _ = timeout(HEARTBEAT, message.changed()).await;
            let note =
                ProgressNotificationParam::new(token.clone(), count.into()).with_message(message.borrow().clone());
            let _ = context.peer.notify_progress(note).await;
        }
    }
    std::future::pending().await
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("dsh-smc", env!("CARGO_PKG_VERSION")));
        info.instructions = self.library.catalog.clone();
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |(tool, is_read_only): (&ToolDefinition, bool)| {
            Tool::new(tool.name, tool.description, tool.parameters.as_object().cloned().unwrap_or_default())
                .with_annotations(ToolAnnotations::new().read_only(is_read_only))
        };
        let ours = self.tools.iter().map(|tool| (&tool.definition, tool.is_read_only));
        let all = ours.chain(self.library.tools.iter().map(|tool| (tool, true)));
        Ok(ListToolsResult::with_all_items(all.map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let progress = watch::Sender::new("working".to_owned());
        let caller = Caller { context: context.clone(), progress: progress.clone() };
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let answer = tokio::select! {
            biased;
            answer = self.call(request.name.to_string(), arguments, caller) => answer,
            never = keep_reporting(&context, progress) => never,
        };
        let unknown = || ErrorData::invalid_params(format!("there is no tool {}", request.name), None);
        Ok(CallToolResponse::from(match answer.ok_or_else(unknown)? {
            Ok(value) if value["status"] == "error" => CallToolResult::structured_error(value),
            Ok(value) => CallToolResult::structured(value),
            Err(error) => {
                let text = self.bridge.redactor(&self.bridge.env.cwd).text(&error.to_string());
                CallToolResult::structured_error(json!({ "error": text, "code": error.code }))
            }
        }))
    }
}
