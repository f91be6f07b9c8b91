//! The form of a block, strict positivity, and primitive records.

use proofhouse_kernel::{Fault, Refusal, Rule};

use crate::support::{Disk, FUEL};

pairs! {
    a_parameter_has_a_type: Typing, "Inductive T (x : << nat || 0 >>) : Set.";

    an_index_has_a_type: Typing, "Inductive T [(x : << nat || 0 >>)] : Set.";

    a_field_has_a_type: Typing, "Inductive T : Set := c (x : << nat || 0 >>).";

    a_let_among_fields_is_checked: Conversion, "Inductive T : Prop := c (p : << True || False >> := I).";

    a_constructor_gives_each_index: Typing, "Inductive T [(n : nat)] : Set := c << [0] || >>.";

    the_indices_of_a_constructor_are_checked: Conversion,
        "Inductive T [(n : nat)] : Set := c [<< 0 || true >>].";

    a_field_is_no_larger_than_its_type: Universes, "Inductive T : << Type || Set >> := c (A : Set).";

    a_field_of_any_size_fits_only_a_proposition: Universes,
        "Inductive T : << Prop || Type >> := c (A : Type).";

    a_field_is_no_larger_than_a_sort_variables_level: Universes,
        "Inductive T@{s;} : Type@{s; << top || Set >>} := c (A : Set).";

    a_field_is_no_larger_than_its_own_type_of_the_block: Universes,
        "Inductive A : Type := a (X : Set) with B : << Type || Set >> := b (x : A).";

    a_type_names_itself_at_its_own_instance: Universes,
        "Inductive T@{u v} : Set := c (rest : T@{<< u v || v u >>}).";

    a_type_is_not_in_its_own_parameters: Positivity,
        "Inductive T (x : (fun (_ : Set) => nat) << nat || (T 0) >>) : Set.";

    a_type_is_not_in_a_siblings_indices: Positivity, "Inductive A : Set with B [(x : << nat || A >>)] : Set.";

    a_type_does_not_use_its_own_constructors: Positivity,
        "Inductive T : Set := a | b (x : T) (y : T := << x || a >>).";

    a_type_is_not_matched_on_in_its_own_declaration: Positivity,
        "Inductive T : Set := c (x : << unit || T >>)
           (y : match x in << unit return Set with tt || T return Set with c _ _ >> => nat end).";

    a_type_is_not_recursed_on_in_its_own_declaration: Positivity,
        "Inductive T : Set := c (z : nat := let _ : << nat || T >> -> nat :=
           fix f (x : << nat || T >>) : nat := 0 in 0).";

    a_type_is_not_left_of_an_arrow: Positivity, "Inductive T : Set := c (f : << nat || T >> -> T).";

    a_type_is_not_left_of_a_later_arrow: Positivity,
        "Inductive T : Set := c (f : nat -> << nat || T >> -> T).";

    a_type_is_not_left_of_two_arrows: Positivity,
        "Inductive T : Type := c (f : (<< nat || T >> -> Prop) -> Prop).";

    a_coinductive_type_is_positive_too: Positivity,
        "CoInductive T : Prop := c (f : << True || T >> -> False).";

    a_type_is_not_left_of_an_arrow_in_a_sibling: Positivity,
        "Inductive A : Set := a (x : B) with B : Set := b (f : << nat || A >> -> nat).";

    a_definition_hides_no_arrow: Positivity,
        "Definition arrow (A B : Set) : Set := A -> B.
         Inductive T : Set := c (f : arrow << nat T || T nat >>).";

    a_let_hides_no_arrow: Positivity, "Inductive T : Set := c (A : Set := T) (f : << nat || A >> -> A).";

    a_let_among_parameters_hides_nothing: Positivity,
        "Inductive T (F : Set -> Set := fun (A : Set) => << nat || A >> -> A) (n : nat) : Set :=
           c (f : F (T n)).";

    an_occurrence_that_reduces_away_is_none: Positivity,
        "Definition first (A B : Set) : Set := A.
         Inductive T : Set := c (f : first << nat T || T nat >> -> nat).";

    a_type_is_not_under_an_axiom: Positivity,
        "<< Definition || Theorem >> F (A : Set) : Set := A. Inductive T : Set := c (x : F T).";

    a_type_is_not_under_a_parameter: Positivity,
        "Inductive T (F : Set -> Set) : Set := c (x : F << nat || (T F) >>).";

    a_type_is_not_under_a_stuck_match: Positivity,
        "Inductive T : Set := c (b : bool) (x : match << true || b >> return Set
         with true => T | false => nat end).";

    a_type_is_not_under_a_stuck_fixpoint: Positivity,
        "Inductive T : Set := c (n : nat) (x : (fix F (m : nat) : Set := T) << 0 || n >>).";

    a_type_is_not_under_a_stuck_projection: Positivity,
        "#[record] Inductive R : Type := r (carrier : Set). Axiom make : Set -> R.
         Inductive T : Set := c (x : (<< r || make >> T).(carrier)).";

    a_type_is_not_within_a_constructor_or_an_array: Positivity,
        "Axiom F : list (array@{top} Set) -> Set. Inductive T : Set :=
           c (x : F (cons (array@{top} Set) (items@{top} Set nat [<< nat || T >>])
             (nil (array@{top} Set)))).";

    a_type_is_not_in_its_own_arguments: Positivity,
        "Inductive T (A : Set) : Set := c (x : T << (list A) || (T A) >>).";

    a_type_is_not_in_the_index_of_its_constructor: Positivity,
        "Inductive T [(A : Set)] : Set := c [<< nat || T nat >>].";

    a_container_is_positive_in_its_parameter: Positivity,
        "Inductive F (A : Set) : Set := f (x : << nat -> A || A -> nat >>).
         Inductive T : Set := c (x : F T).";

    a_container_holds_only_what_is_positive: Positivity,
        "Inductive T : Set := c (x : list (<< nat || T >> -> T)).";

    a_container_within_a_container_is_checked: Positivity,
        "Inductive F (A : Set) : Set := f (x : << nat -> A || A -> nat >>).
         Inductive G (A : Set) : Set := g (x : list (F A)).
         Inductive T : Set := c (x : G T).";

    each_use_of_a_container_is_checked: Positivity,
        "Inductive T : Set := c (x : list T) (y : list (<< nat || T >> -> T)).";

    a_containers_parameter_is_uniform: Positivity,
        "Inductive F (A : Set) : Set := f (x : A) | g (rest : F << A || (A -> nat) >>).
         Inductive T : Set := c (x : F T).";

    a_containers_parameters_do_not_change_places: Positivity,
        "Inductive F (A B : Set) : Set := f (x : A) (y : B -> nat) | g (rest : F << A B || B A >>).
         Inductive T : Set := c (x : F T nat).";

    a_parameter_can_vary_within_another_container: Positivity,
        "Inductive F (A : Set) : Set := f (x : A) (rest : list (F << A || (A -> nat) >>)).
         Inductive T : Set := c (x : F T).";

    a_type_is_not_in_a_containers_index: Positivity,
        "Inductive F (A : Set) [(B : Set)] : Set := f [nat].
         Inductive T : Set := c (x : F << T nat || nat T >>).";

    a_container_does_not_move_its_parameter_to_an_index: Positivity,
        "Inductive T : Prop := c (e : eq Prop << True || T >> False).";

    a_container_is_not_mutual: Positivity,
        "Inductive F (A : Set) : Set := f (x : A) << || with G : Set := g >>.
         Inductive T : Set := c (x : F T).";

    an_array_holds_only_what_is_positive: Positivity,
        "Inductive T : Set := c (x : array@{Set} (<< nat || T >> -> T)).";

    a_record_has_one_constructor: Records,
        "#[record] Inductive R : Set := r (n : nat) << || | s (m : nat) >>.";

    a_record_has_a_field: Records, "#[record] Inductive R : Set := r (n : nat << || := 0 >>).";

    a_record_has_no_index: Records, "<< || #[record] >> Inductive R [(m : nat)] : Set := r (n : nat) [n].";

    a_record_that_is_a_proposition_holds_no_data: Records,
        "#[record] Inductive R : Prop := r (x : << True || nat >>).";

    a_strict_record_holds_only_strict_proofs: Records,
        "#[record] Inductive R : SProp := r (x : << [SProp] sTrue || True >>).";

    a_record_of_a_variable_sort_holds_only_that_sort: Records,
        "#[record] Inductive R@{s t;} (A : Type@{s; Set}) : Type@{<< s || t >>; Set} := r (x : [s] A).";

    only_a_record_is_projected: Records,
        "<< #[record] || >> Inductive R : Set := r (n : nat). Definition f (x : R) : nat := x.(n).";

    a_record_is_not_matched_on: Records,
        "<< || #[record] >> Inductive R : Set := r (n : nat).
         Definition f (x : R) : nat := match x with r n => n end.";

    a_projection_is_of_its_own_record: Matching,
        "#[record] Inductive R : Prop := r (h : False). #[record] Inductive P : Prop := p (t : True).
         Definition f (x : << R || P >>) : False := x.(h).";

    a_record_has_the_field_that_is_named: Records,
        "#[record] Inductive R : Set := r (n : nat).
         Definition f : R -> nat := fun (x : R) => let _ : R := x in node [13, 0, 0, << 0 || 1 >>, 2, 1].";

    a_fields_type_depends_on_the_same_record: Conversion,
        "#[record] Inductive R (k : nat) : Set := r (n : nat) (m : nat := add k n) (e : eq nat m 5).
         Definition f (x y : R 1) : eq nat (S x.(n)) 5 := << x.(e) || y.(e) >>.";

    a_fields_type_is_read_at_the_records_instance: Conversion,
        "Constraint a < b, b < top. #[record] Inductive R@{u | u < top} : Type := r (A : Type@{u}).
         Definition f (x : R@{<< a || b >>}) : Type@{a} := x.(A).";

    the_mark_of_a_projection_is_checked: Relevance,
        "#[record] Inductive R : Set := r (n : nat). Definition f (x : R) : nat := x.(n << || [SProp] >>).";

    a_type_is_not_in_a_parameter_that_a_container_changes: Positivity,
        "Inductive C (A : Set) : Set := c (x : A) (rest : C << A || nat >>). Inductive T : Set := t (x : C T).";
}

/// Nothing else checks a trusted library's blocks, and what is computed of them must be true.
#[test]
fn a_trusted_block_is_checked_where_a_submission_uses_it() {
    for (catalog, submitted, broken) in [
        ("Inductive T : Set := c (f : T -> nat).", "Definition U : Set := T.", Rule::Positivity),
        (
            "#[record] Inductive R : Prop := r (n : nat). Axiom x : R.",
            "Definition y : nat := x.(n).",
            Rule::Records,
        ),
        (
            "#[cumulative irrelevant] Inductive T@{u | u < top} : Type := c (A : Type@{u}).
             Axiom x : T@{a}. Axiom f : T@{b} -> nat.",
            "Definition y : nat := f x.",
            Rule::Variance,
        ),
    ] {
        let disk =
            Disk::of(&format!("Library catalog Stated. {catalog} Library submitted Test. {submitted}"));
        let refused = disk.kernel(FUEL).check("Test").refused;
        assert!(
            matches!(&refused[..], [Refusal { fault: Fault::IllTyped { rule, .. }, .. }] if *rule == broken),
            "{catalog}: {refused:?}"
        );
    }
}
