//! Every GET route, in a home where there is much that could be run, repaired or brought in.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;
use walkdir::WalkDir;

use super::{home_with, register, requiring, runs, tide};
use crate::api;
use crate::sys::files::Stamp;
use crate::testing::Home;

/// Every file and link, but the copies that the store makes for itself.
fn files(home: &Home) -> BTreeMap<PathBuf, Stamp> {
    let derived = [home.app.layout.cache().to_path_buf(), home.app.layout.store.join(".last-good")];
    let entries = WalkDir::new(&home.env.home).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    let stamped =
        entries.map(|entry| (entry.path().to_owned(), Stamp::from(&entry.path().symlink_metadata().unwrap())));
    stamped.filter(|(path, _)| !derived.iter().any(|folder| path.starts_with(folder))).collect()
}

#[test]
fn no_get_changes_or_runs_anything() {
    let home = home_with(&[]);
    for name in ["tide", "git", "gh", "node", "npx", "bash", "dsh"] {
        tide(&home, &format!("tools/{name}"), "1.0");
    }
    register(&home, "tide");
    for root in [".dsh/skills", ".agents/skills", ".claude/skills", "work/.dsh/skills"] {
        requiring(&home, &format!("{root}/sail"), "{ bins: [tide], mcp: [sea] }");
        tide(&home, &format!("{root}/sail/scripts/cli-state.sh"), "1.0");
    }
    home.skill("gift/knots", "knots", "Ties knots");
    home.call("/skills/install", json!({ "source": home.path("gift") }));
    let servers = json!({ "mcpServers": { "sea": { "command": "tide", "pinned": true } } }).to_string();
    for file in [".dsh/S-M-C/mcp.json", "work/.dsh/mcp.json", ".claude.json", "work/.mcp.json"] {
        home.write(file, &servers);
    }
    home.write(".dsh/profiles/web/package.json", r#"{"dsh": {"profile": {"bundles": ["dsh-smc"]}}}"#);
    home.write(".dsh/profiles/web/cordis.patch.yml", "[]\n");

    let before = files(&home);
    let query = json!({ "cwd": home.env.cwd, "sessionId": "s1", "name": "tide", "slug": "sail", "refresh": "true" });
    for route in api::routes().iter().filter(|route| route.method == "GET") {
        home.call(route.path, query.clone());
        assert_eq!((runs(&home), &files(&home)), (0, &before), "{}", route.path);
    }
    home.call("/cli/probe", json!({ "name": "tide" }));
    assert!(runs(&home) > 0 && files(&home) != before);
}
