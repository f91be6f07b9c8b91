//! Primitives have only their own types, and literals have the pinned ones.

use proofhouse_kernel::Fault;

use crate::support::{Disk, FUEL, Sharing, exports};

pairs! {
    an_operation_has_its_own_type: Primitives,
        "Primitive plus : int -> int -> << int || False >> := int63_add.";

    an_operation_answers_in_the_pinned_type: Primitives,
        "Inductive flipped : Set := no | yes.
         Primitive same : int -> int -> << bool || flipped >> := int63_eq.";

    an_operation_binds_no_spare_level: Primitives,
        "Primitive plus<< || @{u} >> : int -> int -> int := int63_add.";

    an_array_operation_has_its_own_type: Primitives,
        "Primitive default@{u} (A : Type@{u}) : << array@{u} A || int >> -> A := array_default.";

    only_corelibs_primitive_types_are_used: (Fault::Unsupported(_)),
        "Primitive word : Set := int63_type. Axiom x : << int || word >>.";

    a_primitive_type_has_its_own_sort: Primitives, "Primitive word : << Set || Prop >> := int63_type.";

    a_type_of_arrays_is_as_large_as_its_items: Primitives,
        "Primitive table@{u} : Type@{u} -> << Type@{u} || Set >> := array_type.";

    an_unknown_primitive_is_undecided: (Fault::Unsupported(_)),
        "Primitive plus : int -> int -> int := << int63_add || int63_new >>.";

    an_integer_has_only_its_own_type: Conversion, "Definition x : int := << 1%int || 1%float >>.";

    a_string_has_only_its_own_type: Conversion, "Definition x : << string || int >> := abc%string.";

    a_literal_is_not_of_a_type_with_the_same_name: Conversion,
        "<< || Axiom int : Set. >> Definition x : int := 1%int.";

    each_item_of_an_array_has_its_type: Conversion,
        "Definition a : array@{Set} nat := items@{Set} nat 0 [0, << 1 || true >>].";

    the_default_of_an_array_has_its_type: Conversion,
        "Definition a : array@{Set} << True || False >> := items@{Set} << True || False >> I.";

    an_array_is_at_the_level_of_its_items: Conversion,
        "Definition a : array@{top} Set := items@{<< top || Set >>} Set nat.";

    an_array_is_read_at_the_instance_of_its_constant: Conversion,
        "Constraint a < b, b < top.
         Definition one@{u | u < top} : array@{top} Type@{u} := items@{top} Type@{u} nat.
         Definition A : Type@{a} := get@{top} Type@{<< a || b >>} one@{<< a || b >>} 0%int.";
}

fn fault(disk: &Disk) -> Option<Fault> {
    disk.kernel(FUEL).check("Test").refused.pop().map(|refusal| refusal.fault)
}

#[test]
fn only_the_image_supplies_a_pinned_type() {
    let mut all = exports("Definition x : string := abc%string.", Sharing::EqualSubterms);
    assert_eq!(fault(&Disk::new(all.clone())), None);
    let first = all.iter().position(|it| it.library.ends_with("PrimString")).unwrap();
    all[first..].iter_mut().for_each(|it| it.origin = "submitted".into());
    assert!(matches!(fault(&Disk::new(all)), Some(Fault::Unsupported(_))));
}

#[test]
fn the_image_alone_decides_whose_names_are_pinned_and_has_one_set() {
    const SOURCE: &str = "
        Library submitted OfRocq. Require Corelib.Strings.PrimString. Definition x : string := abc%string.
        Library image Coq.Init.Logic. Require. Inductive False : Prop.
        Library image Coq.Strings.PrimString. Require. Primitive string : Set := string_type.
        Library submitted OfCoq. Require Coq.Strings.PrimString. Definition x : string := abc%string.";
    for (rocqs, coqs, pinned) in [
        ("image", "submitted", [true, false]),
        ("submitted", "image", [false, true]),
        ("catalog", "image", [false, true]),
        ("image", "image", [false, false]),
        ("catalog", "catalog", [false, false]),
    ] {
        let mut all = exports(SOURCE, Sharing::EqualSubterms);
        for export in all.iter_mut().filter(|it| it.origin == "image") {
            export.origin = if export.library.starts_with("Coq.") { coqs } else { rocqs }.into();
        }
        let disk = Disk::new(all);
        let refused = ["OfRocq", "OfCoq"].map(|library| disk.kernel(FUEL).check(library).refused);
        assert!(refused.iter().flatten().all(|it| matches!(it.fault, Fault::Unsupported(_))), "{refused:?}");
        assert_eq!(refused.map(|it| it.is_empty()), pinned, "Corelib in {rocqs}, Coq in {coqs}");
    }
}

#[test]
fn a_pinned_type_has_its_constructors_in_order() {
    let with = |constructors: &str| {
        let disk = Disk::of(&format!(
            "Library image Corelib.Init.Datatypes. Require. Inductive bool : Set := {constructors}.
             Library submitted Test. Primitive same : int -> int -> bool := int63_eq."
        ));
        fault(&disk)
    };
    assert_eq!(with("true | false"), None);
    assert!(matches!(with("false | true"), Some(Fault::Unsupported(_))));
}
