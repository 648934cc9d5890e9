//! What the tests share: a real temporary home, reached through the operations that users call.

use std::path::PathBuf;
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::api;
use crate::app::App;
use crate::store::layout::Environment;

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x5eed), failure_persistence: None, ..Config::default() }
}

/// The slowest tests try one in this many of their cases. It is 1 but under Wine, where files are far slower.
pub fn stride() -> usize {
    std::env::var("SMC_TEST_STRIDE").map_or(1, |stride| stride.parse().unwrap())
}

pub struct Home {
    pub env: Environment,
    pub app: Arc<App>,
    _folder: tempfile::TempDir,
}

impl Home {
    /// An empty home, with a repository at `work`.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap();
        fs_err::create_dir_all(home.join("work/.git")).unwrap();
        let env = Environment { cwd: home.join("work"), home, ..Environment::default() };
        Self { app: App::open(env.clone()), env, _folder: folder }
    }

    /// As a new process would find it.
    pub fn restart(&mut self) {
        self.app = App::open(self.env.clone());
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.env.home.join(relative).components().collect()
    }

    /// Stands in for the watcher, which tests do not wait for.
    pub fn write(&self, relative: &str, text: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, text).unwrap();
        self.app.library.suspect_everything();
    }

    pub fn ignores_case(&self) -> bool {
        self.path("WORK").exists()
    }

    pub fn read(&self, relative: &str) -> String {
        fs_err::read_to_string(self.path(relative)).unwrap()
    }

    pub fn skill(&self, folder: &str, name: &str, description: &str) {
        let text = format!("---\nname: {name}\ndescription: {description}\n---\nHow to: {description}\n");
        self.write(&format!("{folder}/SKILL.md"), text);
    }

    /// The answer, whether `ok` or not.
    pub fn ask(&self, operation: &str, input: Value) -> Value {
        serde_json::from_str(&api::call(&self.app, operation, &input.to_string()).body).unwrap()
    }

    #[track_caller]
    pub fn call(&self, operation: &str, input: Value) -> Value {
        let answer = self.ask(operation, input);
        assert_eq!(answer["ok"], true, "{operation}: {answer}");
        answer
    }
}

/// One field of each row.
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap_or_default()).collect()
}
