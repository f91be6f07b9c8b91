//! What a theorem asks of its statement's universes: a proof shows it, and a refutation asks nothing.

use crate::support::case::{Case, TRUE, assert_wrong, case, holds};

const TWO_LEVELS: &str = "Definition claim : Prop := forall (A : Type@{a}) (B : Type@{b}), True.";
const FALSE_AT_TWO_LEVELS: &str = "Definition claim : Prop := forall (A : Type@{a}) (B : Type@{b}), False.";

#[test]
fn a_proof_shows_what_it_adds_between_the_statements_levels() {
    let adding = |constraints: &str| {
        let proof = "Theorem theorem : claim := fun (A : Type@{a}) (B : Type@{b}) => I.";
        case(TWO_LEVELS, &format!("Constraint {constraints}. {proof}")).judge()
    };
    assert_eq!(adding("a < own, b < own"), holds(&[], &[]));
    assert_eq!(adding("a <= b"), holds(&[], &["a.0 <= b.0"]));
    assert_eq!(adding("b < own, own <= a"), holds(&[], &["b.0 < a.0"]));
}

#[test]
fn a_refutation_does_not_order_the_statements_levels() {
    let adding = |stated: &str, added: &str| {
        let proof = format!("Constraint {added}. Theorem theorem (h : claim) : False := h nat nat.");
        case(&format!("Constraint {stated}. {FALSE_AT_TWO_LEVELS}"), &proof).negated()
    };
    assert_eq!(adding("a <= b", "a <= b, b < own").judge(), holds(&[], &[]));
    assert_wrong(adding("a <= top", "a <= own, own <= b"));
    assert_wrong(adding("a <= b", "a < b"));
    assert_wrong(adding("a <= b", "b <= a"));
}

#[test]
fn a_statements_levels_include_those_of_what_it_names() {
    let ways = [
        "Library catalog Parts. Definition P : Prop := forall (B : Type@{b}), True.",
        "Library catalog Parts. Inductive P : Prop := c (B : Type@{b}).",
        "Library image Parts. Definition P : Prop := forall (B : Type@{b}), True.",
        "Library image Parts. Inductive P : Prop := c (B : Type@{b}).",
        "Library catalog Parts. Definition P : Prop := (fun (_ : Type@{b}) => True) nat.",
        "Library image Parts. Inductive box : Set := c (U : Type@{b+1} := Type@{b}). Axiom x : box.
         Definition P : Prop := match x return Prop with c U => U -> True end.",
        "Library catalog Parts. Inductive box : Set := c (U : Type@{b+1} := Type@{b}).
         Definition P : Prop := match c return Prop with c U => U -> True end.",
    ];
    for parts in ways {
        let source = format!(
            "{parts} Library catalog Stated. Definition claim : Prop := Type@{{a}} -> P -> True.
             Library submitted Proof. Constraint a < b.
             Theorem theorem : claim := fun (_ : Type@{{a}}) (_ : P) => I."
        );
        let axioms = Vec::from_iter(parts.contains("Axiom").then_some("Parts.x"));
        assert_eq!(Case::of(&source).allowing("Parts.x").judge(), holds(&axioms, &["a.0 < b.0"]), "{parts}");
    }
}

#[test]
fn the_level_of_a_librarys_parameter_is_not_the_statements() {
    let catalog = "Definition claim : Prop := Type@{a} -> eq nat 0 0 -> False.";
    let proof = "Constraint a < top. Theorem theorem (h : claim) : False := h nat (refl nat 0).";
    assert_eq!(case(catalog, proof).negated().judge(), holds(&[], &[]));
}

#[test]
fn a_proofs_constraints_agree_with_a_statement_that_it_does_not_load() {
    let stating = |constraint: &str| {
        let proof = "Require Corelib.Init.Logic. Constraint a < b. Theorem theorem : True := I.";
        case(&format!("Constraint {constraint}. {TRUE}"), proof)
    };
    assert_eq!(stating("a <= b").judge(), holds(&[], &[]));
    assert_wrong(stating("b <= a"));
}

#[test]
fn a_theorem_that_spells_out_its_statement_may_have_levels_of_its_own() {
    let spelled = |constraint: &str| {
        case(
            TWO_LEVELS,
            &format!(
                "Constraint {constraint}. Theorem theorem (A : Type@{{x}}) (B : Type@{{y}}) : True := I."
            ),
        )
    };
    assert_eq!(spelled("x < own").judge(), holds(&[], &[]));
    assert_eq!(spelled("x < y").judge(), holds(&[], &["a.0 < b.0"]));
    assert_wrong(spelled("x < a"));
    assert_wrong(case(TWO_LEVELS, "Theorem theorem (A : Set) (B : Type@{b}) : True := I."));
}

#[test]
fn what_a_spelled_out_theorem_needs_of_its_levels_is_consistent_together() {
    let stating = |constraint: &str| {
        case(
            &format!("Constraint {constraint}. {TWO_LEVELS}"),
            "Theorem theorem (A B : Type@{x}) : True := I.",
        )
    };
    assert_eq!(stating("a <= b").judge(), holds(&[], &["b.0 <= a.0"]));
    assert_wrong(stating("a < b"));
}

#[test]
fn a_polymorphic_theorem_is_taken_at_the_statements_levels() {
    let under = |context: &str| {
        let proof = format!("Theorem theorem@{{{context}}} (A : Type@{{u}}) (B : Type@{{v}}) : True := I.");
        case(&format!("Constraint a < b. {TWO_LEVELS}"), &proof)
    };
    assert_eq!(under("u v | u < v").judge(), holds(&[], &[]));
    assert_wrong(under("u v | v <= u"));
    assert_wrong(under("s; u v | Prop -> s"));
}

#[test]
fn a_polymorphic_statement_is_proved_at_any_level() {
    let catalog = "Definition claim@{u} : Prop := Type@{u} -> True.";
    let general = "Theorem theorem@{v} : claim@{v} := fun (_ : Type@{v}) => I.";
    assert_eq!(case(catalog, general).judge(), holds(&[], &[]));
    let at_set = "Theorem theorem : claim@{Set} := fun (_ : Set) => I.";
    assert_eq!(case(catalog, at_set).judge(), holds(&[], &["u0 <= Set"]));
}

#[test]
fn a_polymorphic_statement_is_not_refuted_at_one_level() {
    let catalog = "Definition claim@{u} : Prop := Type@{u} -> False.";
    let refuting = |context: &str, level: &str| {
        case(catalog, &format!("Theorem theorem{context} (h : claim@{{{level}}}) : False := h nat."))
            .negated()
    };
    assert_eq!(refuting("@{v}", "v").judge(), holds(&[], &[]));
    assert_wrong(refuting("", "Set"));
    assert_wrong(refuting("", "own"));
    assert_wrong(refuting("@{v | Set < v}", "v"));
}

#[test]
fn an_elimination_that_a_theorem_adds_counts_as_a_constraint() {
    let catalog = "Definition claim : Prop := Type@{g; Set} -> True.";
    let adding = |sort: &str| {
        case(
            catalog,
            &format!(
                "Constraint {sort} -> SProp. Theorem theorem : claim := fun (_ : Type@{{g; Set}}) => I."
            ),
        )
    };
    assert_eq!(adding("own").judge(), holds(&[], &[]));
    assert_eq!(adding("g").judge(), holds(&[], &["g -> SProp"]));
}

#[test]
fn a_statements_levels_include_those_behind_a_seal() {
    let catalog = "#[hidden] Definition Impl.P : Prop := Type@{a} -> Type@{b} -> True.
        #[seal 1 Impl.P] Axiom P : Prop.
        Definition claim : Prop := P -> True.";
    let proof = "Constraint a < b. Theorem theorem : claim := fun (_ : P) => I.";
    assert_eq!(case(catalog, proof).judge(), holds(&[], &["a.0 < b.0"]));
}
