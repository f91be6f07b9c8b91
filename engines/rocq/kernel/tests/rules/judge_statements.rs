//! A theorem proves the goal that is built from the catalog, and no other.

use proofhouse_kernel::{Fault, Finding, Refusal};

use crate::support::case::{Case, TRIVIAL, TRUE, assert_wrong, case, holds, name};
use crate::support::{Disk, FUEL};

const SUM: &str = "Definition claim : Prop := eq nat (add 1 1) 2.";

#[track_caller]
fn assert_bad(case: Case) {
    for finding in [case.audit(), case.judge()] {
        assert!(matches!(finding, Finding::BadStatement { .. }), "{finding:?}");
    }
}

#[test]
fn a_theorem_has_the_statements_type_up_to_computation() {
    assert_eq!(case(SUM, "Theorem theorem : claim := refl nat 2.").judge(), holds(&[], &[]));
    assert_eq!(case(SUM, "Theorem theorem : eq nat 2 2 := refl nat 2.").judge(), holds(&[], &[]));
    assert_wrong(case(SUM, "Theorem theorem : eq nat 1 1 := refl nat 1."));
}

#[test]
fn a_submission_cannot_redefine_the_statement() {
    assert_wrong(case("Definition claim : Prop := False.", &format!("{TRUE} {TRIVIAL}")));
    let shadowed = format!(
        "Library catalog Stated. Definition claim : Prop := False.
         Library submitted Stated. Require Corelib.Init.Logic. {TRUE}
         Library submitted Proof. {TRIVIAL}"
    );
    let refusals = Disk::of(&shadowed).refusals(FUEL);
    assert_eq!(Vec::from_iter(refusals.into_iter().map(|it| it.name)), [name("Proof", "theorem")]);
}

#[test]
fn a_theorem_is_a_constant_with_a_public_name() {
    assert_wrong(case(TRUE, "Theorem other : claim := I."));
    assert_wrong(case(TRUE, &format!("#[hidden] {TRIVIAL}")));
    assert_wrong(case(TRUE, "Inductive theorem : Prop."));
    assert_eq!(case(TRUE, "Theorem other : claim := I. Alias theorem := other.").judge(), holds(&[], &[]));
}

#[test]
fn a_statement_is_a_proposition_of_the_catalog() {
    assert_eq!(
        case("Inductive claim : Prop := c.", "Theorem theorem : claim := c.").judge(),
        holds(&[], &[])
    );
    assert_bad(case("", "Theorem theorem : True := I."));
    assert_bad(case("Definition claim : Set := nat.", "Theorem theorem : claim := 0."));
    assert_bad(case("Definition claim (q : Q) : Prop := True.", "Theorem theorem : True := I."));
    assert_bad(case(TRUE, TRIVIAL).at(&[1], &[1]));
    assert_bad(Case::of(&format!("Library submitted Stated. {TRUE} Library submitted Proof. {TRIVIAL}")));
}

#[test]
fn a_refutation_leads_to_the_pinned_false() {
    let (claim, refutation) =
        ("Definition claim : Prop := False.", "Theorem theorem (h : claim) : False := h.");
    assert_eq!(case(claim, refutation).negated().judge(), holds(&[], &[]));
    assert_wrong(case(claim, refutation));
    assert_wrong(case(TRUE, TRIVIAL).negated());
    assert_wrong(
        case(TRUE, "Inductive False : Prop := c. Theorem theorem (h : claim) : False := c.").negated(),
    );
}

#[test]
fn a_bound_is_the_fraction_as_it_is_written() {
    let at = |fraction: &str| {
        case(
            "Inductive claim (q : Q) : Prop := c.",
            &format!("Theorem theorem : claim ({fraction}) := c ({fraction})."),
        )
    };
    let six_fourths = "Qmake (Zpos (xO (xI xH))) (xO (xO xH))";
    assert_eq!(at(six_fourths).at(&[1, 1, 0], &[1, 0, 0]).judge(), holds(&[], &[]));
    assert_eq!(at(six_fourths).at(&[0, 1, 1, 0], &[0, 0, 1, 0, 0]).judge(), holds(&[], &[]));
    assert_eq!(at("Qmake Z0 xH").at(&[0], &[1]).judge(), holds(&[], &[]));
    assert_wrong(at(six_fourths).at(&[1, 0, 1], &[1, 0, 0]));
    assert_wrong(at(six_fourths).at(&[1, 1], &[1, 0]));
    let over_zero = at(six_fourths).at(&[1], &[0]).judge();
    assert!(matches!(over_zero, Finding::Refused(Refusal { fault: Fault::Unsupported(_), .. })));
}
