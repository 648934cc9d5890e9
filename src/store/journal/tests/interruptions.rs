//! Whatever fails and whenever the process stops, the tree is the old one or the new one.

use std::io::ErrorKind;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::faults::{self, Fault, SEPARATE_DEVICES};
use super::world::World;
use crate::error::Result;
use crate::store::journal::{Change, Plan};
use crate::testing::stride;

fn every_step(world: &World) -> Plan {
    let mut plan = world.plan(&[
        "move home/a store/kept/a",
        "link home/a store/kept/a",
        "copy home/b new/deep/b",
        "trash home/b",
        "copy dotfiles home/b",
        "write home/config secret",
        "write new/file text",
        "unlink home/a store/kept/a",
    ]);
    plan.set_row(&world.record("record.json"), &["rows"], "id", "one", None);
    plan.set_row(&world.record("record.json"), &["rows"], "id", "three", Some(json!({"id": "three"})));
    plan.set_member(&world.record("fresh.json"), &["default", "on"], "a", true);
    plan
}

type Work = fn(&World) -> Result<Option<Change>>;

/// What to set up, and what to interrupt.
const SCENARIOS: [(Work, Work); 4] = [
    (|_| Ok(None), |world| world.apply(&every_step(world))),
    (|world| world.apply(&every_step(world)), |world| world.undo(None)),
    (
        |world| world.run(&["trash home/a"]),
        |world| world.run(&[&format!("restore {} home/a", world.journal.trash()?[0].id)]),
    ),
    (|_| Ok(None), |world| world.run(&["move home/a home/c", "move home/b home/a", "move home/c home/b"])),
];

/// Calls `recover` after a fault at each write in turn.
fn at_every_write(fault: Fault, recover: impl Fn(&World, usize)) {
    for ((prepare, work), separate) in SCENARIOS.into_iter().flat_map(|scenario| [(scenario, false), (scenario, true)])
    {
        SEPARATE_DEVICES.set(separate);
        let world = World::new();
        prepare(&world).unwrap();
        let (old, old_history) = (world.tree(), world.journal.history().unwrap());
        work(&world).unwrap();
        let new = world.tree();
        assert_ne!(old, new);
        for write in (0..).step_by(stride()) {
            world.reset();
            prepare(&world).unwrap();
            let (result, reached) = faults::with(write, fault, || work(&world));
            recover(&world, write);
            assert_eq!(&world.tree(), if result.is_ok() { &new } else { &old }, "{fault:?} at {write}: {result:?}");
            assert_eq!(world.journal.history().unwrap() == old_history, result.is_err());
            assert!(!world.journal.is_interrupted());
            if !reached {
                assert!(result.is_ok() && write > 5);
                break;
            }
        }
    }
}

#[test]
fn a_failed_write_is_reverted_at_once() {
    for kind in [ErrorKind::PermissionDenied, ErrorKind::StorageFull, ErrorKind::CrossesDevices] {
        at_every_write(Fault::Once(kind), |_, _| {});
    }
}

#[test]
fn a_crash_is_reverted_by_the_next_start() {
    at_every_write(Fault::Crash, |world, _| assert_eq!(world.journal.recover().unwrap(), []));
}

#[test]
fn recovery_survives_its_own_crashes() {
    at_every_write(Fault::Crash, |world, write| {
        let mut allowed = write % 7;
        while faults::with(allowed, Fault::Crash, || world.journal.recover()).0.is_err() {
            allowed += 3;
        }
    });
}

#[test]
fn a_count_lost_in_a_power_cut_catches_up() {
    let world = World::new();
    let old = world.tree();
    let steps = ["move home/a store/a", "link home/a store/a", "trash home/b", "write home/config new"];
    for write in 0.. {
        if faults::with(write, Fault::Crash, || world.run(&steps)).0.is_ok() {
            break;
        }
        for id in world.journal.listing().unwrap().pending {
            world.write(&format!("store/history/{id}.pending"), "");
        }
        world.journal.recover().unwrap();
        assert_eq!(world.tree(), old, "at {write}");
    }
}

fn any_step() -> impl Strategy<Value = String> {
    let place =
        || prop::sample::select(&["home/a", "home/b", "home/c", "home/b/text", "store/x/a", "new/y", "new"][..]);
    (0..8, place(), place()).prop_map(|(kind, a, b)| match kind {
        0 | 1 => format!("move {a} {b}"),
        2 => format!("copy {a} {b}"),
        3 => format!("link {a} dotfiles"),
        4 => format!("unlink {a} dotfiles"),
        5 => format!("write {a} {b}"),
        6 => format!("rmdir {a}"),
        _ => format!("trash {a}"),
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400 / stride() as u32, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn undoing_any_sequence_restores_the_start(
        plans in prop::collection::vec((prop::collection::vec(any_step(), 1..4), 0..4usize, any::<bool>()), 1..10),
        separate in any::<bool>(),
    ) {
        SEPARATE_DEVICES.set(separate);
        let world = World::new();
        let mut trees = Vec::new();
        for (steps, row, present) in plans {
            let mut plan = world.plan(&steps.iter().map(String::as_str).collect::<Vec<_>>());
            let id = ["one", "two", "three", "four"][row];
            plan.set_row(&world.record("record.json"), &["rows"], "id", id, present.then(|| json!({"id": id})));
            plan.set_row(&world.record("record.json"), &["rows"], "id", ["two", "one"][steps.len() % 2], None);
            plan.set_member(&world.record("fresh.json"), &["on"], id, present);
            let before = world.tree();
            match world.apply(&plan) {
                Ok(Some(_)) => trees.push(before),
                _ => prop_assert_eq!(world.tree(), before),
            }
        }
        while let Some(before) = trees.pop() {
            world.undo(None).unwrap();
            prop_assert_eq!(world.tree(), before);
        }
    }
}
