//! Damaged exports: the kernel answers without a panic, and finds no proof of `False` in them.

use std::collections::BTreeSet;

use proofhouse_kernel::{Finding, Goal};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::support::case::name;
use crate::support::{Disk, Export};

const FUEL: u64 = 20_000;

/// A submission with every kind of term and declaration, and its export.
fn sample() -> (Disk, Export) {
    let disk = Disk::of(include_str!("sample.txt"));
    assert_eq!(disk.refusals(FUEL), []);
    let export = disk.exports.last().unwrap().clone();
    (disk, export)
}

/// Gives whether the check accepts these bytes in place of the export's.
fn passes(disk: &Disk, export: &Export, bytes: Vec<u8>) -> bool {
    disk.write(&Export { bytes, ..export.clone() });
    let goal = Goal { statement: name("Stated", "claim"), bound: None, negated: false };
    let kernel = disk.kernel(FUEL);
    let passes = kernel.check("Proof").refused.is_empty();
    let finding = kernel.judge(&goal, &name("Proof", "theorem"), &BTreeSet::new());
    assert!(!(passes && matches!(finding, Finding::Holds { .. })), "False is proved");
    passes
}

#[derive(Clone, Debug)]
enum Change {
    /// Most numbers are small, so this often gives another term that can be read.
    Nudge(i8),
    Replace(u8),
    CopyFrom(Index),
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        4 => (-2..=2i8).prop_map(Change::Nudge),
        1 => any::<u8>().prop_map(Change::Replace),
        1 => any::<Index>().prop_map(Change::CopyFrom),
    ]
}

#[test]
fn an_export_that_is_cut_short_is_refused() {
    let (disk, export) = sample();
    for length in (0..export.bytes.len()).step_by(7).chain([export.bytes.len() - 1]) {
        assert!(!passes(&disk, &export, export.bytes[..length].into()), "{length} bytes");
    }
}

/// `PROPTEST_CASES` sets the length of the run.
#[test]
fn an_export_with_changed_bytes_causes_no_panic_and_proves_nothing_false() {
    let (disk, export) = sample();
    let usual = ProptestConfig::default();
    let cases = usual.cases.max(2000);
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..usual };
    let result =
        TestRunner::new(config).run(&prop::collection::vec((any::<Index>(), change()), 1..4), |changes| {
            let mut bytes = export.bytes.clone();
            for (place, change) in changes {
                let byte = place.get_mut(&mut bytes);
                *byte = match change {
                    Change::Nudge(by) => byte.wrapping_add_signed(by),
                    Change::Replace(with) => with,
                    Change::CopyFrom(other) => *other.get(&export.bytes),
                };
            }
            passes(&disk, &export, bytes);
            Ok(())
        });
    result.unwrap();
}
