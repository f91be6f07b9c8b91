//! What a theorem comes to: its statement, its axioms and its universes.

use std::collections::BTreeSet;

use proofhouse_kernel::{Bound, Fault, Finding, Goal, Name, Refusal, Switch};

use crate::support::{Disk, FUEL};

/// The catalog's library `Stated` has a `claim`, and the submitted `Proof` has a `theorem`.
struct Case {
    disk: Disk,
    goal: Goal,
    allowed: BTreeSet<String>,
}

fn name(library: &str, path: &str) -> Name {
    Name { library: library.into(), path: path.into() }
}

fn case(catalog: &str, proof: &str) -> Case {
    Case::of(&format!("Library catalog Stated. {catalog} Library submitted Proof. {proof}"))
}

impl Case {
    fn of(source: &str) -> Self {
        let goal = Goal { statement: name("Stated", "claim"), bound: None, negated: false };
        Self { disk: Disk::of(source), goal, allowed: BTreeSet::new() }
    }

    fn allowing(mut self, axiom: &str) -> Self {
        self.allowed.insert(axiom.into());
        self
    }

    fn negated(mut self) -> Self {
        self.goal.negated = true;
        self
    }

    fn at(mut self, numerator: &[u8], denominator: &[u8]) -> Self {
        self.goal.bound = Some(Bound { numerator: numerator.into(), denominator: denominator.into() });
        self
    }

    /// Every library must pass its check, so that only the judge can object.
    fn judge(&self) -> Finding {
        assert_eq!(self.disk.refusals(FUEL), []);
        self.judge_unchecked()
    }

    fn judge_unchecked(&self) -> Finding {
        self.disk.kernel(FUEL).judge(&self.goal, &name("Proof", "theorem"), &self.allowed)
    }

    fn audit(&self) -> Finding {
        self.disk.kernel(FUEL).audit(&self.goal, &self.allowed)
    }
}

fn holds(axioms: &[&str], constraints: &[&str]) -> Finding {
    Finding::Holds {
        axioms: axioms.iter().map(|it| it.to_string()).collect(),
        constraints: constraints.iter().map(|it| it.to_string()).collect(),
    }
}

fn forbids(library: &str, path: &str) -> Finding {
    Finding::ForbiddenAxioms(vec![name(library, path)])
}

#[track_caller]
fn assert_wrong(case: Case) {
    let finding = case.judge();
    assert!(matches!(finding, Finding::WrongStatement { .. }), "{finding:?}");
}

#[track_caller]
fn assert_bad(case: Case) {
    for finding in [case.audit(), case.judge()] {
        assert!(matches!(finding, Finding::BadStatement { .. }), "{finding:?}");
    }
}

const SUM: &str = "Definition claim : Prop := eq nat (add 1 1) 2.";
const TRUE: &str = "Definition claim : Prop := True.";
const TRIVIAL: &str = "Theorem theorem : claim := I.";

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
    let own = "Primitive plus : int -> int -> int := int63_add. Theorem theorem : claim := let _ : int := plus 0%int 0%int in I.";
    let own = case(TRUE, own).allowing(&format!("{LIBRARY}.int")).allowing("Proof.plus");
    assert_eq!(own.judge(), forbids("Proof", "plus"));
}

#[test]
fn the_false_axiom_on_shifts_is_forbidden_under_any_name() {
    const LIBRARY: &str = "Corelib.Numbers.Cyclic.Int63.Sint63Axioms";
    let using = |axiom: &str| {
        let source = format!(
            "Library image {LIBRARY}. Axiom {axiom} : True.
             Library catalog Stated. Alias other := {axiom}. {TRUE}
             Library submitted Proof. Theorem theorem : claim := {axiom}."
        );
        Case::of(&source).allowing("Stated.other").allowing(&format!("{LIBRARY}.{axiom}")).judge()
    };
    assert_eq!(using("div_spec"), holds(&[&format!("{LIBRARY}.div_spec")], &[]));
    assert_eq!(using("asr_spec"), forbids(LIBRARY, "asr_spec"));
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

/// Its truth is beside the point: it has two levels of its own.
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
    ];
    for parts in ways {
        let source = format!(
            "{parts} Library catalog Stated. Definition claim : Prop := Type@{{a}} -> P -> True.
             Library submitted Proof. Constraint a < b. Theorem theorem : claim := fun (_ : Type@{{a}}) (_ : P) => I."
        );
        assert_eq!(Case::of(&source).judge(), holds(&[], &["a.0 < b.0"]), "{parts}");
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
