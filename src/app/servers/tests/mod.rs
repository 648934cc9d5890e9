mod editing;
mod importing;
mod projects;
mod saved;
mod secrets;
mod stock;

use serde_json::{Value, json};

use super::Server;
use crate::testing::Home;

const ACTIVE: &str = ".dsh/S-M-C/mcp.json";
const ARCHIVE: &str = ".dsh/S-M-C/mcp-archive.json";

impl Home {
    fn json(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    fn save_server(&self, server: Value) -> Value {
        self.call("/mcp/save", json!({ "server": server }))
    }

    /// As the repository at `work` sees it.
    fn server(&self, name: &str) -> Server {
        let servers = self.app.servers(Some(&self.path("work")));
        servers.iter().find(|server| server.definition.name == name).unwrap().clone()
    }

    fn active_servers(&self) -> Vec<String> {
        let servers = self.app.servers(Some(&self.path("work")));
        servers.iter().filter(|server| server.is_active()).map(|server| server.definition.name.clone()).collect()
    }

    fn undo_last(&self) {
        self.app.undo(None, false).unwrap();
    }
}
