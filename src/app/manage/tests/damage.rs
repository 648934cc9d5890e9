//! Whatever becomes of one JSON file of a store, ours or an older one, nothing panics and no skill is lost.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::store::journal::tests::faults::{self, Fault};
use crate::testing::seeded;

const OPERATIONS: [&str; 9] = [
    "/skills",
    "/skills/links",
    "/history/undo",
    "/history/undo",
    "/trash",
    "/contexts/get",
    "/skills/repair",
    "/skills/remigrate",
    "/eject",
];

/// With older files still to be brought in, a history, a trash, and a change that a crash cut short.
fn used_home(crash_at: usize) -> Home {
    let home = furnished();
    home.call("/skills/migrate", json!({ "slugs": ["tide", "flat"] }));
    register(&home, ".claude/skills/review");
    on(&home, "/skills/unlink", "shared");
    on(&home, "/skills/delete", "flat");
    faults::with(crash_at, Fault::Crash, || home.ask("/skills/migrate", json!({ "slug": "shared" })));
    home.write(".dsh/cli.json", r#"{"entries": [{"name": "gh", "command": "gh", "enabled": "1"}]}"#);
    let old = r#"{"sessionId": "s", "selected": ["tide"], "overrides": {"on": [], "off": []}, "updatedAt": "2026"}"#;
    home.write("work/.dsh/S-M-C/contexts/s.json", old);
    home
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(name, child)| pointers(child, format!("{at}/{name}")));
    below.chain([at.clone()]).collect()
}

fn paths(home: &Home) -> impl Iterator<Item = std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(&home.env.home).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn skill_texts(home: &Home) -> BTreeSet<String> {
    paths(home).flat_map(fs_err::read_to_string).filter(|text| text.starts_with("---")).collect()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_damaged_file_costs_no_skill(crash_at in 8..24usize, file: Index, node: Index, junk: Index, cut: Option<Index>) {
        let mut home = used_home(crash_at);
        let texts = skill_texts(&home);
        let records: Vec<_> = paths(&home).filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
        let path = file.get(&records);
        let mut value: Value = serde_json::from_slice(&fs_err::read(path).unwrap()).unwrap_or_default();
        let pointer = node.get(&pointers(&value, String::new())).clone();
        let junks = json!([null, -1, u64::MAX, true, "", [], {}, [[]], home.path(".dsh/skills"), home.path("é/..")]);
        *value.pointer_mut(&pointer).unwrap() = junk.get(junks.as_array().unwrap()).clone();
        let bytes = value.to_string().into_bytes();
        let length = cut.filter(|cut| cut.index(4) == 0).map_or(bytes.len(), |_| node.index(bytes.len()));
        fs_err::write(path, &bytes[..length]).unwrap();

        home.restart();
        home.app.start();
        home.app.fold_old_contexts(&home.env.cwd);
        for operation in OPERATIONS {
            let answer = home.ask(operation, json!({ "sessionId": "s", "cwd": home.env.cwd }));
            prop_assert_ne!(&answer["code"], "panic", "{} after {} in {:?}", operation, pointer, path);
        }
        prop_assert_eq!(skill_texts(&home), texts, "{} in {:?}", pointer, path);
    }
}
