//! The journal's promises, kept through the operations.

use std::io::ErrorKind;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::store::journal::tests::faults::{self, Fault};
use crate::testing::{seeded, stride};

const SLUGS: &[&str] = &["tide", "flat", "weekly-report", "shared", "review", "local"];
const OPERATIONS: &[&str] = &[
    "/skills/migrate",
    "/skills/unmigrate",
    "/skills/link",
    "/skills/unlink",
    "/skills/delete",
    "/skills/register",
    "/skills/remigrate",
    "/skills/rollback",
    "/skills/repair",
    "/trash/restore",
    "/sets/save",
    "/sets/apply",
    "/eject",
];

/// One request that suits every operation.
fn request(home: &Home, slug: &str) -> Value {
    json!({
        "slugs": [slug],
        "items": [{ "sourcePath": home.path(".claude/skills/review") }],
        "id": home.call("/trash", json!({}))["items"][0]["id"],
        "name": "set",
        "sessionId": if slug.len() == 4 { "_default" } else { "s" },
        "cwd": home.path("work"),
    })
}

proptest! {
    #![proptest_config(seeded(60 / stride() as u32))]

    #[test]
    fn any_sequence_of_operations_undone_restores_the_start(
        calls in prop::collection::vec((prop::sample::select(OPERATIONS), prop::sample::select(SLUGS)), 1..16),
    ) {
        let home = furnished();
        let mut earlier = Vec::new();
        for (operation, slug) in calls {
            let before = (files(&home), states(&home));
            match home.ask(operation, request(&home, slug)).get("change") {
                Some(_) => earlier.push(before),
                None => prop_assert_eq!(files(&home), before.0),
            }
            prop_assert_eq!(&home.call("/skills", json!({}))["problems"], &json!([]));
        }
        while let Some(before) = earlier.pop() {
            home.call("/history/undo", json!({}));
            prop_assert_eq!((files(&home), states(&home)), before);
        }
    }
}

/// Each operation is tried with the fault one write later each time, until it gets through.
#[test]
fn every_operation_survives_a_denial_or_a_crash_at_every_write() {
    for fault in [Fault::Once(ErrorKind::PermissionDenied), Fault::Crash] {
        let mut home = furnished();
        for (operation, slug) in [
            ("/skills/migrate", "local"),
            ("/skills/remigrate", ""),
            ("/skills/unlink", "tide"),
            ("/skills/link", "local"),
            ("/skills/register", ""),
            ("/skills/delete", "shared"),
            ("/trash/restore", ""),
            ("/skills/unmigrate", "shared"),
            ("/sets/save", "flat"),
            ("/sets/apply", "flat"),
            ("/eject", ""),
        ] {
            let mut request = request(&home, slug);
            if operation == "/skills/link" {
                request["cwd"].take();
            }
            let before = files(&home);
            for write in (0..).step_by(stride()) {
                let (answer, reached) = faults::with(write, fault, || home.ask(operation, request.clone()));
                if answer["ok"] == true {
                    assert!(answer["change"].is_string(), "{answer}");
                    break;
                }
                assert!(reached, "{answer}");
                home.restart();
                assert_eq!(home.call("/skills", json!({}))["problems"], json!([]));
                assert_eq!(files(&home), before, "{operation}, {fault:?} at {write}");
            }
        }
    }
}
