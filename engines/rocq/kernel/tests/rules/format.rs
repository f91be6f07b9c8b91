//! Bytes that are no export, and names that an export may not use.

use proofhouse_kernel::{Fault, requires};

use crate::support::code::{Code, bytes, file, list, nat, raw};
use crate::support::{Disk, Export, FUEL};

pairs! {
    a_constant_does_not_use_itself: (Fault::Malformed(_)),
        "Axiom h : False. Definition p : False := << h || p >>.";

    a_type_does_not_use_its_own_constant: (Fault::Malformed(_)),
        "Axiom A : (fun (_ : Set) => Set) << nat || A >>.";

    a_declaration_uses_only_earlier_ones: (Fault::Malformed(_)),
        "Axiom h : False. Definition p : False := << h || q >>. Definition q : False := p.";

    a_public_name_is_declared_once: (Fault::Malformed(_)),
        "<< #[hidden] || >> Axiom x : nat. Axiom x : bool.";

    an_alias_takes_no_declared_name: (Fault::Malformed(_)), "Axiom x : nat. Alias << y || x >> := add.";

    a_hidden_name_is_not_used_elsewhere: (Fault::Malformed(_)),
        "<< || #[hidden] >> Axiom x : nat. Library submitted Other. Definition y : nat := x.";

    a_name_is_used_only_from_a_loaded_library: (Fault::Malformed(_)),
        "Axiom A : Set. Library submitted Between. Library submitted Other. Require << Between || >>.
         Axiom x : A.";

    a_library_does_not_load_itself: (Fault::Malformed(_)),
        "Library submitted A. Require << || B >>. Library submitted B. Require A.";

    the_catalog_loads_no_submission: (Fault::Malformed(_)),
        "Library << catalog || submitted >> A. Library catalog B. Require A.";

    the_image_loads_nothing_of_the_catalog: (Fault::Malformed(_)),
        "Library << image || catalog >> A. Library image B. Require A.";

    a_missing_library_is_undecided: (Fault::Unreadable { .. }), "Require << Corelib.Init.Logic || Absent >>.";

    a_proof_binds_no_private_sort: (Fault::Malformed(_)), "Theorem t : True := @{<< || s; >> w} I.";

    a_proof_has_no_private_elimination: (Fault::Malformed(_)),
        "Theorem t@{s;} : True := @{w | << Set <= w || s -> Type >>} I.";

    a_term_has_a_known_tag: (Fault::Malformed(_)), "Definition x : int := node [<< 14 || 18 >>, 0].";

    a_term_does_not_contain_itself: (Fault::Malformed(_)), "Axiom x : nat -> node [6, << 1 || 0 >>, 0].";

    a_subterm_is_in_the_table: (Fault::Malformed(_)), "Axiom x : nat -> node [6, << 1 || 2 >>, 0].";

    a_use_is_in_the_list: (Fault::Malformed(_)), "Axiom x : nat -> node [8, << 0 || 1 >>, 0, 0, 0].";

    a_bound_level_is_bound: (Fault::Malformed(_)), "Axiom A@{u} : node [1, 2, 1, << 1 || 3 >>, 0].";

    a_global_level_is_in_the_head: (Fault::Malformed(_)),
        "Axiom A : Type -> node [1, 2, 1, << 2 || 4 >>, 0].";

    a_bound_sort_is_bound: (Fault::Malformed(_)), "Axiom A@{s;} : node [1, << 3 || 5 >>, 1, 0, 0].";

    a_global_sort_is_in_the_head: (Fault::Malformed(_)),
        "Axiom A : Type@{g; Set} -> node [1, << 4 || 6 >>, 1, 0, 0].";

    an_increment_is_small: (Fault::Malformed(_)), "Axiom A : Type@{Set + << 2 || 4294967295 >>}.";

    an_integer_has_63_bits: (Fault::Malformed(_)),
        "Definition x : int := << 9223372036854775807%int || 9223372036854775808%int >>.";

    a_fixpoint_has_the_function_that_is_chosen: (Fault::Malformed(_)),
        "Definition f : nat -> nat := << S || node [11, 0, 0] >>.";

    only_known_checks_are_off: (Fault::Malformed(_)), "#[unchecked << 0 || 32 >>] Axiom x : nat.";
}

fn head(library: &str, required: &[&str]) -> Code {
    bytes(library) + list(required.iter().map(bytes)) + raw(&[0; 5])
}

/// With one declaration, and no other names.
fn body(content: Code) -> Code {
    list([]) + list([bytes("A") + nat(0) + bytes([0]) + bytes(content.bytes)]) + list([])
}

/// `Axiom A : Prop`, with this many bound levels.
fn axiom(levels: u64) -> Code {
    raw(&[0, 0, 0, 0, 0]) + nat(levels) + raw(&[0, 0, 2, 1, 1, 1, 0, 0])
}

fn valid() -> Vec<u8> {
    file(head("Test", &[]), body(axiom(0)))
}

fn fault(bytes: Vec<u8>) -> Option<Fault> {
    let disk = Disk::new(vec![Export { origin: "submitted".into(), library: "Test".into(), bytes }]);
    disk.refusals(FUEL).pop().map(|refusal| refusal.fault)
}

#[track_caller]
fn assert_malformed(bytes: Vec<u8>, why: &str) {
    assert_eq!(fault(valid()), None);
    let fault = fault(bytes);
    assert!(matches!(&fault, Some(Fault::Malformed(found)) if found.contains(why)), "{fault:?}");
}

#[test]
fn an_export_has_the_magic_and_the_version() {
    for position in [0, 4] {
        let mut bytes = valid();
        bytes[position] += 1;
        assert_malformed(bytes, "no export of version 1");
    }
}

#[test]
fn an_export_is_that_of_its_own_library() {
    assert_malformed(file(head("Other", &[]), body(axiom(0))), "is that of Other");
}

#[test]
fn a_library_name_stays_within_its_folder() {
    for name in ["", "A..B", "../Test", "A/B", "A\0"] {
        assert_malformed(file(head("Test", &[name]), body(axiom(0))), "no name of a library");
    }
}

#[test]
fn no_bytes_are_left_over() {
    assert_malformed(file(head("Test", &[]) + nat(0), body(axiom(0))), "left over");
    assert_malformed(file(head("Test", &[]), body(axiom(0) + nat(0))), "left over");
    assert_malformed(file(head("Test", &[]), body(axiom(0)) + nat(0)), "left over");
}

#[test]
fn a_text_is_utf8() {
    assert_malformed(file(bytes([0xff]) + raw(&[0; 6]), body(axiom(0))), "UTF-8");
}

#[test]
fn a_number_has_64_bits() {
    assert_malformed(file(head("Test", &[]), body(raw(&[0x80; 9]) + nat(2))), "too large");
}

#[test]
fn a_list_is_no_longer_than_its_bytes() {
    assert_malformed(file(head("Test", &[]), nat(u32::MAX)), "out of range");
}

#[test]
fn a_foreign_name_is_in_the_table() {
    let uses_one = raw(&[0, 1, 1]) + raw(&axiom(0).bytes[2..]);
    assert_malformed(file(head("Test", &[]), body(uses_one)), "foreign name");
}

#[test]
fn literals_are_no_longer_than_rocqs() {
    let stating =
        |nodes: Code| file(head("Test", &[]), body(raw(&[0, 0, 0, 0, 0, 0, 0, 0, 2]) + nodes + raw(&[0, 0])));
    assert_malformed(stating(list([nat(16) + bytes(vec![b'a'; 16_777_212])])), "too long");
    assert_malformed(
        stating(list([raw(&[1, 1]), raw(&[17, 0, 1, 1]) + bytes(vec![1; 4_194_304])])),
        "too long",
    );
}

#[test]
fn a_block_has_a_type() {
    let fault = fault(file(head("Test", &[]), body(raw(&[0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]))));
    assert!(
        matches!(&fault, Some(Fault::IllTyped { detail, .. }) if detail.contains("no types")),
        "{fault:?}"
    );
}

#[test]
fn a_few_bytes_cannot_bind_millions_of_levels() {
    assert!(matches!(fault(file(head("Test", &[]), body(axiom(1 << 27)))), Some(Fault::Limit(_))));
}

#[test]
fn the_head_alone_says_what_an_export_loads() {
    assert_eq!(
        requires(&file(head("Test", &["A", "B.C"]), Code::default())),
        Ok(vec!["A".into(), "B.C".into()])
    );
}

#[test]
fn a_check_names_the_libraries_outside_the_image_that_it_takes_for_checked() {
    let disk = Disk::of("Library catalog A. Library submitted B. Library submitted C.");
    assert_eq!(Vec::from_iter(disk.kernel(FUEL).check("C").requires), ["A", "B"]);
}
