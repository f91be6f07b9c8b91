//! The rules for functions, products, lets, casts, matches and marks.

use proofhouse_kernel::{Fault, Switch};

use crate::support::{Disk, FUEL};

const VEC: &str =
    "Inductive vec (A : Set) [(n : nat)] : Set := none [0] | more (n : nat) (x : A) (rest : vec A n) [S n].";

pairs! {
    a_body_has_the_stated_type: Conversion, "Definition p : << True || False >> := I.";

    an_opaque_body_has_the_stated_type: Conversion, "Theorem p : << True || False >> := I.";

    a_variable_is_bound: Typing, "Definition f (n : nat) : nat := node [0, << 0 || 1 >>].";

    a_stated_type_is_a_type: Typing, "Axiom x : << nat || 0 >>.";

    the_domain_of_a_product_is_a_type: Typing, "Axiom x : << nat || 0 >> -> nat.";

    the_codomain_of_a_product_is_a_type: Typing, "Definition P : Set := nat -> << nat || 0 >>.";

    the_domain_of_a_function_is_checked: Conversion,
        "Definition f : nat -> nat := fun (x : (fun (_ : bool) => nat) << true || 0 >>) => x.";

    the_domain_of_an_applied_function_is_checked: Conversion,
        "Definition n : nat := (fun (x : (fun (_ : bool) => nat) << true || 0 >>) => x) 0.";

    the_body_of_an_applied_function_is_checked: Conversion,
        "Definition n : nat := (fun (x : nat) => S << x || true >>) 0.";

    a_function_takes_what_its_type_says: Conversion,
        "Definition f : nat -> nat := fun (_ : << nat || bool >>) => 0.";

    only_a_function_is_applied: Typing, "Definition n : nat := << S || 0 >> 0.";

    an_argument_has_the_domains_type: Conversion, "Definition n : nat := add 0 << 0 || true >>.";

    a_result_depends_on_the_argument: Conversion,
        "Axiom any : forall (A : Set), A. Definition n : nat := any << nat || bool >>.";

    the_value_of_a_let_has_its_type: Conversion,
        "Definition n : nat := let _ : << True || False >> := I in 0.";

    the_value_of_an_inferred_let_has_its_type: Conversion,
        "Definition n : nat := (let _ : << True || False >> := I in S) 0.";

    the_type_of_a_let_is_checked: Conversion,
        "Definition n : nat := let x : (fun (_ : bool) => nat) << true || 0 >> := 0 in x.";

    a_cast_is_checked: Conversion, "Definition p : << True || False >> := (I : << True || False >>).";

    a_compiled_cast_is_checked: Conversion,
        "Definition p : eq nat (add 2 2) << 4 || 5 >> := (refl nat 4 <: eq nat (add 2 2) << 4 || 5 >>).";

    the_type_of_a_cast_is_checked: Conversion,
        "Definition n : nat := (0 : (fun (_ : bool) => nat) << true || 0 >>).";

    one_term_has_a_type_for_each_context: Conversion,
        "Definition f : nat := let _ : nat -> nat := fun (x : nat) => S x in
           let _ : << nat || bool >> -> nat := fun (x : << nat || bool >>) => S x in 0.";

    the_body_of_a_fixpoint_has_its_type: Conversion, "Fixpoint f (n : nat) : << nat || False >> := n.";

    the_body_of_a_cofixpoint_has_its_type: Conversion,
        "CoInductive never : Prop := c (h : False). Axiom h : False. CoFixpoint f : never := c << h || I >>.";

    a_fixpoint_has_the_type_of_the_chosen_function: Conversion,
        "Definition f : nat -> bool := fix f (n : nat) : nat := n with g (n : nat) : bool :=
           true for << g || f >>.";

    a_block_has_the_type_that_is_named: Typing, "Axiom f : nat -> node [8, 0, << 0 || 1 >>, 0, 0].";

    a_type_has_the_constructor_that_is_named: Typing,
        "Definition b : bool := node [9, 0, 0, << 1 || 2 >>, 0, 0].";

    a_block_is_no_constant: Typing, "Axiom f : nat -> << node [8, 0, 0, 0, 0] || node [7, 0, 0, 0] >>.";

    a_constant_is_no_block: Typing,
        "Axiom A : Set. Axiom f : A -> << node [7, 0, 0, 0] || node [8, 0, 0, 0, 0] >>.";

    a_match_is_on_a_value_of_its_type: Matching,
        "Definition p : False -> False :=
           fun (h : False) => match << h || I >> in False return False with end.";

    a_match_is_on_the_right_type_of_a_block: Matching,
        "Inductive A : Prop := a with B : Prop.
         Definition f (x : << B || A >>) : False := match x in B with end.";

    a_match_gives_all_its_parameters: Matching,
        "Definition f (e : eq nat 0 0) : nat := match e in eq nat << 0 || >> [_] with refl => 0 end.";

    a_match_gives_the_parameters_of_its_scrutinee: Conversion,
        "Definition f (e : eq nat 0 0) : nat := match e in eq nat << 0 || 1 >> [_] with refl => 0 end.";

    the_parameters_of_a_match_are_checked: Conversion,
        "Definition f (e : eq nat 0 0) : nat :=
           match e in eq nat ((fun (_ : bool) => 0) << true || 0 >>) [_] with refl => 0 end.";

    a_return_clause_binds_each_index: Matching,
        "Definition f (e : eq nat 0 0) : nat := match e in eq nat 0 << [_] || >> with refl => 0 end.";

    a_return_clause_is_a_type: Typing,
        "Definition f (h : False) : nat := match h in False return << nat || 0 >> with end.";

    a_match_lacks_no_branch: Matching,
        "Definition f (b : bool) : nat := match b with true => 0 << | false => 1 || >> end.";

    a_match_has_no_spare_branch: Matching,
        "Definition f (u : unit) : nat := match u with tt => 0 << || | tt => 1 >> end.";

    a_branch_binds_each_field: Matching,
        "Definition f (n : nat) : nat := match n with O => 0 | S << _ || >> => 1 end.";

    a_branch_binds_each_let: Matching,
        "Inductive T : Set := c (x : nat) (z : nat := 0).
         Definition f (t : T) : nat := match t with c _ << _ || >> => 1 end.";

    a_branch_is_typed_at_its_constructor: Conversion,
        "Definition f (b : bool) : eq bool b b := match b as c return eq bool c c with
           true => refl bool true | false => refl bool << false || true >> end.";

    a_branch_is_typed_at_its_indices: Conversion,
        format!("{VEC} Definition f (n : nat) (v : vec nat n) : vec nat n :=
           match v in vec nat [m] return vec nat m with
           none => none nat | more k x rest => << more nat k x rest || rest >> end.");

    a_match_is_typed_at_the_indices_of_its_scrutinee: Conversion,
        "Definition f (n : nat) (e : eq nat 0 n) : eq nat << n || 0 >> 0 :=
           match e in eq nat 0 [m] return eq nat m 0 with refl => refl nat 0 end.";

    a_let_in_a_branch_has_its_value: Conversion,
        "Inductive T (p : nat) : Set := c (x : nat) (sum : nat := add p x) (y : nat).
         Definition f (t : T 1) : True := match t in T 1 with c x sum y =>
           let _ : eq nat sum (S << x || y >>) := refl nat sum in I end.";

    a_let_among_parameters_has_its_value_in_a_branch: Conversion,
        "Inductive T (p : nat) (next : nat := S p) (q : nat) : Set := c (e : eq nat next q).
         Definition f (t : T 1 5) : eq nat << 2 || 1 >> 5 := match t in T 1 5 with c e => e end.";

    a_let_among_indices_has_its_value_in_a_return_clause: Conversion,
        "Inductive T [(n : nat) (next : nat := S n) (m : nat)] : Set := c [0, 5].
         Definition f (n m : nat) (t : T n m) : eq nat (S << n || m >>) 1 :=
           match t in T [_, next, _] return eq nat next 1 with c => refl nat 1 end.";

    only_its_own_library_matches_on_a_private_type: Matching,
        "#[private] Inductive T : Set := c. << || Library submitted Other. >>
         Definition f (t : T) : nat := match t with c => 0 end.";

    another_library_computes_with_a_match_on_a_private_type: Conversion,
        "#[private] Inductive T : Set := c. Definition f (t : T) : nat := match t with c => 0 end.
         Library submitted Other. Definition e : eq nat (f c) << 0 || 1 >> := refl nat 0.";

    the_mark_of_a_constant_is_checked: Relevance, "Axiom n : << || [SProp] >> nat.";

    a_strict_constant_is_marked: Relevance, "Axiom p : << [SProp] || >> sTrue.";

    the_mark_of_a_function_is_checked: Relevance,
        "Definition f : nat -> nat := fun (n : << || [SProp] >> nat) => n.";

    the_mark_of_an_applied_function_is_checked: Relevance,
        "Definition n : nat := (fun (n : << || [SProp] >> nat) => n) 0.";

    the_mark_of_a_product_is_checked: Relevance, "Axiom f : forall (n : << || [SProp] >> nat), nat.";

    a_proof_of_a_proposition_is_relevant: Relevance,
        "Axiom f : forall (p : << [Prop] || [SProp] >> True), nat.";

    the_mark_of_a_match_is_checked: Relevance,
        "Definition f (u : unit) : nat := match u return << || [SProp] >> nat with tt => 0 end.";

    the_mark_of_a_fixpoint_is_checked: Relevance,
        "Definition f : nat -> nat := fix f (n : nat) : << || [SProp] >> nat := n.";

    the_mark_of_a_field_is_checked: Relevance, "Inductive T : Set := c (n : << || [SProp] >> nat).";

    a_mark_is_the_right_sort_variable: Relevance,
        "Axiom f@{s t;} (A : Type@{s; Set}) (x : [<< s || t >>] A) : nat.";

    a_sort_variable_is_relevant_only_by_a_constraint: Relevance,
        "Axiom f@{s; << | s -> Prop || >>} (A : Type@{s; Set}) (x : A) : nat.";

    a_sort_variable_is_irrelevant_only_by_a_constraint: Relevance,
        "Axiom f@{s; << | SProp -> s || >>} (A : Type@{s; Set}) (x : [SProp] A) : nat.";

    what_the_exporter_cannot_write_is_undecided: (Fault::Unsupported(_)),
        "<< Axiom x : nat || Unsupported x >>.";

    a_block_with_a_check_off_is_refused: (Fault::Unchecked(Switch::Positivity)),
        "<< || #[unchecked 2] >> Inductive T : Set := c.";
}

#[test]
fn a_declaration_is_refused_for_each_check_that_was_off() {
    use Switch::*;
    for (bit, switch) in
        [Guard, Positivity, Universes, ImpredicativeSet, DefinitionalUip].into_iter().enumerate()
    {
        let refusals =
            Disk::of(&format!("#[unchecked {}] Definition n : nat := 0.", 1 << bit)).refusals(FUEL);
        assert_eq!(refusals[0].fault, Fault::Unchecked(switch));
    }
}

#[test]
fn a_check_names_each_refused_declaration_but_none_that_rests_on_one() {
    let disk =
        Disk::of("Definition a : False := I. Definition b : nat := a. #[hidden] Definition M.c : bool := 0.");
    let checked = disk.kernel(FUEL).check("Test");
    assert_eq!(checked.declarations, 3);
    assert_eq!(Vec::from_iter(checked.refused.iter().map(|it| it.name.to_string())), ["Test.a", "Test.M.c"]);
}
