//! Our kernel and Rocq's give the same answer on changed copies of real constants.
//!
//! `MUTANTS` is how many to make of each library, and `SEED` chooses them. `make fuzz` runs a long round.

use std::collections::BTreeSet;

use proofhouse_kernel::{Fault, Folders, Kernel};

use crate::support::{Tree, in_the_image, repository};

/// Between them: fixpoints, cofixpoints, strict propositions, primitive records and polymorphism.
const LIBRARIES: [&str; 10] = [
    "Corelib.Init.Nat",
    "Corelib.Init.Wf",
    "Corelib.Classes.CMorphisms",
    "Stdlib.Lists.List",
    "Stdlib.Vectors.VectorDef",
    "Stdlib.Logic.StrictProp",
    "Stdlib.Logic.Hurkens",
    "stdpp.hlist",
    "stdpp.telescopes",
    "stdpp.streams",
];
/// Ample for what Rocq decides in the time that the mutator gives it.
const FUEL: u64 = 200_000_000;

#[test]
fn our_kernel_agrees_with_rocqs_on_mutated_constants() {
    let setting = |name, default: usize| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (count, seed) = (setting("MUTANTS", 500), setting("SEED", 1));
    let sources = |folder: &str| Tree::read(&repository(folder)).renamed(|path| format!("{folder}/{path}"));
    let folder = sources("engines/rocq/exporter").and(sources("tests/fuzz/mutants")).folder();
    let script = format!(
        "STRICT=1 sh tests/fuzz/mutants/build.sh mutants && cp -R /opt/proofhouse/libraries .\n\
         for library in {}; do\n\
         mkdir $library && ./mutants {seed} {count} $library $library/Mutants.export >$library/names\n\
         done",
        LIBRARIES.join(" ")
    );
    in_the_image(folder.path(), &script);

    let mut good_ones = 0;
    for library in LIBRARIES {
        let names = std::fs::read_to_string(folder.path().join(library).join("names")).unwrap();
        let (libraries, submitted) =
            (vec![folder.path().join("libraries")], Some(folder.path().join(library)));
        let checked =
            Kernel::new(Folders { libraries, catalog: None, submitted }).with_fuel(FUEL).check("Mutants");
        assert_eq!(
            (checked.declarations, names.lines().count()),
            (count, count),
            "{library}: {:?}",
            checked.refused.first()
        );
        let ill_typed =
            checked.refused.iter().filter(|refusal| matches!(refusal.fault, Fault::IllTyped { .. }));
        let refused = BTreeSet::from_iter(ill_typed.map(|refusal| refusal.name.path.as_str()));
        let differing =
            Vec::from_iter(names.lines().filter(|name| name.starts_with("good") == refused.contains(name)));
        assert!(differing.is_empty(), "with the seed {seed}, {library} has {differing:?}");
        good_ones += count - refused.len();
    }
    assert!(good_ones > count / 10, "only {good_ones} mutants are well typed");
}
