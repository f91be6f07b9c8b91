//! All that a theorem rests on is found, and only a trusted axiom can be allowed.

use proofhouse_kernel::{Fault, Finding, Refusal, Rule, Switch};

use crate::support::case::{Case, TRIVIAL, TRUE, case, holds, name};

fn forbids(library: &str, path: &str) -> Finding {
    Finding::ForbiddenAxioms(vec![name(library, path)])
}

#[test]
fn an_axiom_is_found_wherever_a_theorem_rests_on_it() {
    let catalog = format!("Axiom A : Set. Axiom unused : False. {TRUE}");
    let ways = [
        "Definition step : Set := A.",
        "Theorem step : Set := A.",
        "Definition step : (fun (_ : Set) => Set) A := nat.",
        "Inductive step : Set := c (x : A).",
        "Inductive other : Set := c (x : A). Inductive step : Set := d (x : other).",
        "#[hidden] Definition Impl.step : Set := A. #[seal 1 Impl.step] Axiom step : Set.",
        "#[hidden] Inductive Impl.step : Set := Impl.c (x : (fun (_ : Set) => nat) A).
         #[seal 1 Impl.step] Inductive step : Set := c (x : nat).",
    ];
    for way in ways {
        let case = case(&catalog, &format!("{way} Theorem theorem : claim := let _ : Set := step in I."));
        assert_eq!(case.judge(), forbids("Stated", "A"), "{way}");
        assert_eq!(
            case.allowing("Stated.A").allowing("Stated.unused").judge(),
            holds(&["Stated.A"], &[]),
            "{way}"
        );
    }
}

#[test]
fn the_axioms_of_a_statement_count_even_if_the_theorem_spells_it_out() {
    let case = case(
        "Axiom A : Set. Definition claim : Prop := let _ : Set := A in True.",
        "Theorem theorem : True := I.",
    );
    assert_eq!([case.audit(), case.judge()], [forbids("Stated", "A"), forbids("Stated", "A")]);
    assert_eq!(case.allowing("Stated.A").audit(), holds(&["Stated.A"], &[]));
}

#[test]
fn a_seal_that_does_not_fit_hides_no_axiom_even_in_the_catalog() {
    let sealed = |ty| {
        let catalog = format!(
            "#[hidden] Theorem Impl.p : True := I. #[seal 1 Impl.p] Axiom p : {ty}.
             Definition claim : Prop := {ty}."
        );
        case(&catalog, "Theorem theorem : claim := p.").judge_unchecked()
    };
    assert_eq!(sealed("True"), holds(&[], &[]));
    let Finding::Refused(Refusal { fault, .. }) = sealed("False") else { panic!("it is not refused") };
    assert!(matches!(fault, Fault::IllTyped { rule: Rule::Sealing, .. }), "{fault:?}");
}

#[test]
fn a_submissions_axiom_is_never_allowed() {
    let assumed = case(TRUE, "Axiom theorem : claim.").allowing("Proof.theorem");
    assert_eq!(assumed.judge(), forbids("Proof", "theorem"));
    let hidden = case(TRUE, "#[hidden] Axiom Impl.p : claim. #[seal 1 Impl.p] Axiom theorem : claim.");
    assert_eq!(hidden.allowing("Proof.Impl.p").judge(), forbids("Proof", "Impl.p"));
}

#[test]
fn a_submission_cannot_spell_the_name_of_an_allowed_axiom() {
    let source = format!(
        "Library catalog Stated. Axiom Logic.classic : True. {TRUE}
         Library submitted Stated.Logic. Axiom classic : claim.
         Library submitted Proof. Theorem theorem : claim := classic."
    );
    assert_eq!(
        Case::of(&source).allowing("Stated.Logic.classic").judge(),
        forbids("Stated.Logic", "classic")
    );
}

#[test]
fn only_a_trusted_alias_allows_an_axiom() {
    let (catalog, proof) =
        (format!("Axiom p : True. Alias M.q := p. {TRUE}"), "Theorem theorem : claim := p. Alias q := p.");
    assert_eq!(case(&catalog, proof).allowing("Stated.M.q").judge(), holds(&["Stated.M.q"], &[]));
    assert_eq!(case(&catalog, proof).allowing("Proof.q").judge(), forbids("Stated", "p"));
}

#[test]
fn a_primitive_counts_as_an_axiom() {
    const LIBRARY: &str = "Corelib.Numbers.Cyclic.Int63.PrimInt63";
    let using = case(TRUE, "Theorem theorem : claim := let _ : int := 0%int in I.");
    assert_eq!(using.judge(), forbids(LIBRARY, "int"));
    let own = "Primitive plus : int -> int -> int := int63_add.
        Theorem theorem : claim := let _ : int := plus 0%int 0%int in I.";
    let own = case(TRUE, own).allowing(&format!("{LIBRARY}.int")).allowing("Proof.plus");
    assert_eq!(own.judge(), forbids("Proof", "plus"));
}

#[test]
fn the_false_axiom_on_shifts_is_forbidden_under_any_name() {
    for library in ["Corelib.Numbers.Cyclic.Int63.Sint63Axioms", "Coq.Numbers.Cyclic.Int63.Sint63"] {
        let using = |axiom: &str| {
            let source = format!(
                "Library image {library}. Axiom {axiom} : True.
                 Library catalog Stated. Alias other := {axiom}. {TRUE}
                 Library submitted Proof. Theorem theorem : claim := {axiom}."
            );
            Case::of(&source).allowing("Stated.other").allowing(&format!("{library}.{axiom}")).judge()
        };
        assert_eq!(using("div_spec"), holds(&[&format!("{library}.div_spec")], &[]));
        assert_eq!(using("asr_spec"), forbids(library, "asr_spec"));
    }
}

#[test]
fn a_trusted_declaration_that_rocq_did_not_check_is_refused_where_it_is_used() {
    let catalog = format!("#[unchecked 1] Definition p : True := I. {TRUE}");
    assert_eq!(case(&catalog, TRIVIAL).judge_unchecked(), holds(&[], &[]));
    assert_eq!(
        case(&catalog, "Theorem theorem : claim := p.").judge_unchecked(),
        Finding::Refused(Refusal { name: name("Stated", "p"), fault: Fault::Unchecked(Switch::Guard) })
    );
}

#[test]
fn a_theorem_that_rests_on_something_unsupported_is_undecided() {
    let finding = case(&format!("Unsupported p. {TRUE}"), "Theorem theorem : claim := p.").judge_unchecked();
    assert!(
        matches!(&finding, Finding::Refused(it) if it.fault.is_undecided() && it.name.path == "p"),
        "{finding:?}"
    );
}
