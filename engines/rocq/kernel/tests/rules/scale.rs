//! Large, deep and heavily shared exports. Each gets fuel in proportion to its size, and an ordinary stack.

use proofhouse_kernel::{Fault, Refusal};

use crate::support::{Disk, FUEL};

const STACK: usize = 2 << 20;
const DEPTH: u64 = 100_000;

/// The kernel is dropped on the small stack too.
fn refusals(source: &str, fuel: u64) -> Vec<Refusal> {
    let disk = Disk::of(source);
    std::thread::Builder::new().stack_size(STACK).spawn(move || disk.refusals(fuel)).unwrap().join().unwrap()
}

#[track_caller]
fn assert_accepted(source: &str, fuel: u64) {
    assert_eq!(refusals(source, fuel), []);
}

#[test]
fn a_list_of_a_million_items_is_typed() {
    let items = 1_000_000;
    let source = format!("Definition l : list nat := iterate {items} rest := nil nat in cons nat 0 rest.");
    assert_accepted(&source, 30 * items);
}

#[test]
fn deep_values_are_computed_and_compared() {
    for cast in [":", "<:"] {
        let (half, goal) = (DEPTH / 2, "eq nat (add half half) whole");
        let source = format!(
            "Definition half : nat := {half}. Definition whole : nat := {DEPTH}.
             Definition e : {goal} := (refl nat whole {cast} {goal})."
        );
        assert_accepted(&source, 50 * DEPTH);
    }
}

#[test]
fn deep_lets_are_typed_and_computed() {
    let source = format!(
        "Definition f (x : nat) : nat := iterate {DEPTH} body := x in let x : nat := x in body.
         Definition e : eq nat (f 1) 1 := refl nat 1."
    );
    assert_accepted(&source, 20 * DEPTH);
}

#[test]
fn deep_functions_have_deep_products_for_types() {
    let ty = format!("iterate {DEPTH} rest := nat in nat -> rest");
    let function = format!("iterate {DEPTH} body := 0 in fun (_ : nat) => body");
    assert_accepted(&format!("Definition f : {ty} := {function}. Definition g : {ty} := f."), 20 * DEPTH);
}

#[test]
fn deep_domains_casts_and_matches_are_typed() {
    for step in ["t -> nat", "(t : Set)", "match tt with tt => t end", "(fun (A : Set) => A) t"] {
        assert_accepted(&format!("Definition T : Set := iterate {DEPTH} t := nat in {step}."), 20 * DEPTH);
    }
}

#[test]
fn a_deep_body_is_guarded() {
    let source = format!(
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => iterate {DEPTH} t := f p in S t end."
    );
    assert_accepted(&source, 30 * DEPTH);
}

#[test]
fn a_fault_deep_within_a_term_is_a_short_refusal() {
    let refusals = refusals(&format!("Definition e : eq nat {DEPTH} 0 := refl nat {DEPTH}."), 20 * DEPTH);
    assert!(
        matches!(&refusals[0].fault, Fault::IllTyped { detail, .. } if detail.len() < 1000),
        "{refusals:?}"
    );
}

#[test]
fn a_shared_term_is_typed_once_and_compared_once_with_a_copy() {
    let kinds = [
        ("Inductive tree : Set := leaf | fork (a b : tree).", "tree", "leaf", "fork t t"),
        ("Axiom op : nat -> nat -> nat.", "nat", "x", "op t t"),
        ("", "Set", "nat", "prod t t"),
        ("", "Set", "nat", "t -> t"),
    ];
    for (before, ty, first, step) in kinds {
        let term = format!("iterate 40 t := {first} in {step}");
        let source = format!(
            "{before} Definition a (x : nat) : {ty} := {term}. Definition b (x : nat) : {ty} := {term}.
             Definition e (x : nat) : eq {ty} (a x) (b x) := refl {ty} (a x)."
        );
        assert_eq!(refusals(&source, 10_000), [], "{step}");
    }
}

#[test]
fn a_shared_term_is_guarded_once() {
    let source =
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => iterate 40 t := f p in add t t end.";
    assert_accepted(source, 10_000);
}

#[test]
fn a_type_may_have_a_thousand_constructors() {
    let each = |part: fn(u32) -> String| Vec::from_iter((0..1000).map(part)).join(" | ");
    let source = format!(
        "Inductive T : Set := {}. Fixpoint f (t : T) : T := match t with {} end.",
        each(|index| format!("c{index} (rest : T)")),
        each(|index| format!("c{index} rest => c{} (f rest)", 999 - index)),
    );
    assert_accepted(&source, 50_000);
}

#[test]
fn a_hundred_thousand_levels_are_ordered() {
    let chain = Vec::from_iter((0..DEPTH).map(|index| format!("u{index} < u{}", index + 1))).join(", ");
    assert_accepted(&format!("Constraint {chain}. Definition T : Type@{{u{DEPTH}}} := Type@{{u0}}."), FUEL);
    let cycle = refusals(&format!("Constraint {chain}, u{DEPTH} <= u0."), FUEL);
    assert!(matches!(cycle[0].fault, Fault::IllTyped { .. }));
}

#[test]
fn a_long_computation_runs_out_of_fuel_and_the_next_declaration_has_its_own() {
    for cast in [":", "<:"] {
        let source = format!(
            "Fixpoint slow (n : nat) (b : bool) : bool :=
               match n with O => b | S p => match slow p b with true => slow p b | false => b end end.
             Definition e : eq bool (slow 60 true) true :=
               (refl bool true {cast} eq bool (slow 60 true) true).
             Definition n : nat := 0."
        );
        let refusals = refusals(&source, FUEL);
        assert!(matches!(&refusals[..], [Refusal { fault: Fault::Limit(_), .. }]), "{refusals:?}");
    }
}

#[test]
fn a_cofixpoint_that_is_shared_2_to_the_40_times_is_productive() {
    assert_accepted(
        "CoInductive s : Set := c (a b : s). CoFixpoint f : s := iterate 40 t := f in c t t.",
        FUEL,
    );
}
