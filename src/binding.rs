//! The addon's exports. They convert and hand over; nothing is decided here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use napi::bindgen_prelude::{Buffer, Object, spawn_blocking};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Status};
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

    /// Gives a promise of an `Answer`. An `async fn` would wake two more threads on the way.
    #[napi(catch_unwind)]
    pub fn call<'env>(&self, env: &'env Env, operation: String, input: String) -> napi::Result<Object<'env>> {
        let (deferred, promise) = env.create_deferred()?;
        let app = self.app.clone();
        spawn_blocking(move || {
            let api::Answer { status, body } = api::call(&app, &operation, &input);
            deferred.resolve(move |_| Ok(Answer { status, body: body.into() }));
        });
        Ok(promise)
    }

    /// The same on Node's thread, for the moments at which DSH does not wait. Gives the answer's body.
    #[napi(catch_unwind)]
    pub fn call_now(&self, operation: String, input: String) -> String {
        api::call(&self.app, &operation, &input).body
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
