//! The addon's exports. They convert and hand over; nothing is decided here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use napi::Status;
use napi::bindgen_prelude::Buffer;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;

use crate::app::App;
use crate::store::layout::Environment;
use crate::{api, command};

/// Weak, so that it does not keep Node alive.
type Listener = ThreadsafeFunction<String, (), String, Status, false, true>;

#[napi(object)]
pub struct Answer {
    pub status: u16,
    /// JSON. As bytes, so that a large answer reaches the page without being copied on Node's thread.
    pub body: Buffer,
}

#[napi]
pub struct Core {
    app: Arc<App>,
}

#[napi]
impl Core {
    /// Touches no file: it runs on Node's thread.
    #[napi(constructor, catch_unwind)]
    pub fn new(environment: String) -> napi::Result<Self> {
        Ok(Self { app: App::open_in_dsh(parse_environment(&environment)?) })
    }

    #[napi]
    pub async fn call(&self, operation: String, input: String) -> napi::Result<Answer> {
        let app = self.app.clone();
        let answer = tokio::task::spawn_blocking(move || api::call(&app, &operation, &input)).await;
        answer.map(|api::Answer { status, body }| Answer { status, body: body.into() }).map_err(failure)
    }

    /// Starts following the disk. The listener must not throw.
    #[napi(catch_unwind)]
    pub fn watch(&self, listener: Listener) -> napi::Result<()> {
        self.app.events.listen(move |event| {
            if let Ok(json) = serde_json::to_string(event) {
                listener.call(json, ThreadsafeFunctionCallMode::NonBlocking);
            }
        });
        self.app.follow().map_err(failure)
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.app.close();
    }
}

#[napi(catch_unwind)]
pub fn describe() -> String {
    api::describe().to_string()
}

#[napi]
pub fn run_command(environment: String, arguments: Vec<String>) -> napi::Result<i32> {
    let environment = parse_environment(&environment)?;
    catch_unwind(AssertUnwindSafe(|| command::run(environment, arguments))).map_err(|_| failure("dsh-smc panicked"))
}

fn parse_environment(json: &str) -> napi::Result<Environment> {
    serde_json::from_str(json).map_err(failure)
}

fn failure(cause: impl ToString) -> napi::Error {
    napi::Error::from_reason(cause.to_string())
}
