//! Sorts, levels, instances, a proof's private levels, and what may be eliminated into what.

const EITHER: &str = "Inductive either : Prop := left | right.";
const BOX: &str = "Inductive box@{s t;} (A : Type@{s; Set}) : Type@{t; Set} := wrap (x : [s] A).";

pairs! {
    a_sort_is_not_its_own_type: Conversion,
        "Constraint u < v. Definition T : Type@{<< v || u >>} := Type@{u}.";

    set_is_not_its_own_type: Conversion, "Definition T : << Type || Set >> := Set.";

    prop_is_not_in_set: Conversion, "Definition T : << Type || Set >> := Prop.";

    a_sort_lies_only_in_a_strictly_higher_one: Conversion,
        "Constraint u << < || <= >> v. Definition T : Type@{v} := Type@{u}.";

    constraints_compose: Conversion,
        "Constraint a <= b, << b < c || c < b >>, c <= d. Definition T : Type@{d} := Type@{a}.";

    an_equation_holds_both_ways: Conversion,
        "Constraint u << = || <= >> v. Definition f (A : Type@{v}) : Type@{u} := A.";

    a_type_moves_up_and_not_down: Conversion,
        "Constraint << u <= v || v <= u >>. Definition f (A : Type@{u}) : Type@{v} := A.";

    a_proposition_is_a_set_and_not_the_reverse: Conversion,
        "Definition f (A : << Prop || Set >>) : << Set || Prop >> := A.";

    prop_is_not_equal_to_set: Conversion,
        "Definition f (P : Type -> Set) (x : P Prop) : P << Prop || Set >> := x.";

    a_strict_proposition_is_no_type: Conversion, "Definition f (A : << Prop || SProp >>) : Type := A.";

    a_proposition_is_not_strict: Conversion, "Definition f (A : << SProp || Prop >>) : SProp := A.";

    a_sort_variable_is_not_below_type: Conversion,
        "Definition f@{s;} (A : Type@{s; Set}) : << Type@{s; top} || Type >> := A.";

    prop_is_not_below_a_sort_variable: Conversion,
        "Definition f@{s;} (A : Prop) : << Type || Type@{s; top} >> := A.";

    prop_is_impredicative_and_set_is_not: Conversion,
        "Definition T : << Prop || Set >> := forall (A : << Prop || Set >>), A.";

    a_product_is_as_large_as_its_codomain: Conversion, "Definition T : Set := nat -> << nat || Set >>.";

    a_product_into_a_sort_variable_is_predicative: Conversion,
        "Definition T@{s;} (A : Type@{s; Set}) : Type@{s; << top || Set >>} := Set -> A.";

    an_increment_counts_in_full: Conversion, "Definition T : Type@{Set + << 2 || 1 >>} := Type@{Set + 1}.";

    a_constraint_shows_a_gap_of_one: Conversion,
        "Constraint u < v. Definition f (A : Type@{u + << 1 || 2 >>}) : Type@{v} := A.";

    each_part_of_a_maximum_must_fit: Conversion,
        "Constraint a <= c << , b <= c || >>. Definition f (A : Type@{a, b}) : Type@{c} := A.";

    a_bound_level_may_be_set: Conversion, "Definition T@{u << | Set < u || >>} : Type@{u} := Set.";

    a_bound_level_is_ordered_through_global_ones: Conversion,
        "Constraint << a < b || a <= b >>. Definition T@{u v | u <= a, b <= v} : Type@{v} := Type@{u}.";

    a_global_level_is_ordered_through_bound_ones: Conversion,
        "Constraint a <= b, c <= d. Definition T@{u | b <= u, u << < || <= >> c} : Type@{d} := Type@{a}.";

    only_a_codomain_is_cumulative: Conversion,
        "Definition f (g : Set -> Set) : << Set -> Type || Prop -> Set >> := g.";

    a_domain_does_not_grow: Conversion, "Definition f (g : Set -> Set) : << Set || Type >> -> Set := g.";

    an_argument_is_not_cumulative: Conversion, "Definition f (l : list Prop) : list << Prop || Set >> := l.";

    a_subtype_is_not_remembered_as_an_equal: Conversion,
        "Definition f (A : Type := Prop) (B : Type := Set) (x : A) (y : B) : B :=
           let _ : B := x in let _ : A := << x || y >> in y.";

    a_librarys_constraints_have_no_cycle: Universes, "Constraint u <= v, v << <= || < >> u.";

    no_level_is_below_itself: Universes, "Constraint u << <= || < >> u.";

    set_is_not_below_itself: Universes, "Constraint Set << <= || < >> Set.";

    a_global_level_is_not_set: Universes, "Constraint << Set <= u || u <= Set >>.";

    the_constraints_of_two_libraries_hold_together: Universes,
        "Library submitted A. Require. Constraint u < v.
         Library submitted B. Require. Constraint v < u.
         Library submitted C. Require A << || B >>.";

    a_constraint_counts_only_where_its_library_is_loaded: Conversion,
        "Library submitted A. Constraint u < v.
         Library submitted B. Require << A || >>. Definition T : Type@{v} := Type@{u}.";

    a_declarations_constraints_have_no_cycle: Universes, "Axiom T@{u v | u <= v, v << <= || < >> u} : Set.";

    a_declarations_constraints_agree_with_the_global_ones: Universes,
        "Constraint a < b. Axiom T@{u | << a <= u, u <= b || b <= u, u <= a >>} : Set.";

    no_bound_level_is_below_set: Universes, "Axiom T@{u | u << <= || < >> Set} : Set.";

    a_declarations_constraints_stay_its_own: Conversion,
        "Axiom T@{u | a < u, u < b} : Set. << Constraint a < b. || >> Definition U : Type@{b} := Type@{a}.";

    an_instance_has_each_level: Universes, "Axiom T@{u} : Set. Definition U : Set := T<< @{a} || >>.";

    an_instance_has_no_spare_sort: Universes,
        "Axiom T@{u} : Set. Definition U : Set := T@{<< || Prop; >> a}.";

    the_instance_of_a_constant_meets_its_constraints: Universes,
        "Constraint a < b. Axiom T@{u v | u < v} : Set. Definition U : Set := T@{a << b || a >>}.";

    the_instance_of_a_type_meets_its_constraints: Universes,
        "Inductive T@{u | Set < u} : Set := c. Definition U : Set := T@{<< a || Set >>}.";

    the_instance_of_a_constructor_meets_its_constraints: Universes,
        "#[cumulative irrelevant] Inductive T@{u | Set < u} : Set := c.
         Definition x : T@{a} := c@{<< b || Set >>}.";

    the_instance_of_a_match_meets_its_constraints: Universes,
        "#[cumulative irrelevant] Inductive T@{u | Set < u} : Set := c.
         Definition f (x : T@{a}) : nat := match x in T@{<< b || Set >>} with c => 0 end.";

    constraints_bind_even_with_no_bound_level: Universes,
        "Definition T@{| a < b} : Type@{b} := Type@{a}.
         << Constraint a < b. || >> Definition U : Type@{b} := T.";

    an_axiom_differs_at_two_levels: Conversion,
        "Constraint a << = || <= >> b. Axiom T@{u} : Set. Definition f (x : T@{a}) : T@{b} := x.";

    an_axiom_differs_at_two_sorts: Conversion,
        "Axiom T@{s;} : Set. Definition f (x : T@{Prop;}) : T@{<< Prop || Type >>;} := x.";

    a_polymorphic_type_differs_at_two_levels: Conversion,
        "Constraint a << = || <= >> b. Inductive T@{u} : Set := c. Definition f (x : T@{a}) : T@{b} := x.";

    a_body_unfolds_at_its_instance: Conversion,
        "Constraint a < b, b < top. Definition inner@{u v | u < top} : Type := Type@{u}.
         Definition outer@{u v | v < top} : Type := inner@{v u}.
         Definition f (A : outer@{<< b a || a b >>}) : Type@{a} := A.";

    a_stuck_match_keeps_its_instance: Conversion,
        "Constraint a < b, b < top. Axiom flag : bool.
         Definition T@{u | u < top} : Type := match flag with true => Type@{u} | false => nat end.
         Definition f (x : (fun (_ : unit) => T@{a}) tt) : T@{<< a || b >>} := x.";

    lets_of_a_polymorphic_type_are_instantiated_once: Conversion,
        "Constraint a < b, b < top.
         Inductive T@{u | u < top} [(index : Type := Type@{u})] : Set := c (field : Type := Type@{u}).
         Definition f@{v w | v < top, w < top} (t : T@{w}) : Type@{<< w || v >>} -> nat :=
           match t in T@{w} [index] return index -> nat with c field => fun (_ : field) => 0 end.";

    a_private_level_may_lie_above_the_others: Universes,
        "Theorem t@{u} : True := @{w | u < w << || , w <= Set >>} let _ : Type@{w} := Type@{u} in I.";

    private_levels_do_not_order_the_bound_ones: Universes,
        "Theorem t@{u v << | u <= v || >>} : True := @{w | u <= w, w <= v} I.";

    private_levels_do_not_make_an_order_strict: Universes,
        "Theorem t@{u v | u <= v} : True := @{w | u << <= || < >> w, w <= v} I.";

    private_levels_do_not_order_the_global_ones: Universes,
        "<< Constraint a <= b. || >> Theorem t : True := @{w | a <= w, w <= b} I.";

    private_levels_do_not_lift_a_bound_one_off_set: Universes,
        "Theorem t@{u} : True := @{w | Set << <= || < >> w, w <= u} I.";

    private_constraints_count_with_no_private_level: Universes,
        "Theorem t@{u v << | u < v || >>} : True := @{| u < v} I.";

    a_proof_with_private_levels_is_checked: Conversion, "Theorem t : << True || False >> := @{w} I.";

    a_choice_of_proofs_gives_only_a_proof: Elimination,
        format!("{EITHER} Definition f (e : either) : << True || unit >> :=
           match e with left => << I || tt >> | right => << I || tt >> end.");

    a_choice_of_proofs_gives_no_proposition: Elimination,
        "Inductive two : << Set || Prop >> := left | right.
         Definition f (e : two) : Prop := match e with left => True | right => False end.";

    a_proof_gives_a_strict_proof_and_not_the_reverse: Elimination,
        "Inductive two : << Prop || SProp >> := left | right.
         Definition f (e : << || [SProp] >> two) : << [SProp] sTrue || True >> :=
           match e with left => << sI || I >> | right => << sI || I >> end.";

    a_proof_that_holds_data_gives_none: Elimination,
        "Inductive some : Prop := witness (x : << True || nat >>).
         Definition f (e : some) : nat := match e with witness _ => 0 end.";

    a_proof_that_holds_a_proposition_gives_no_data: Elimination,
        "Inductive some : Prop := witness (P : << True || Prop >>).
         Definition f (e : some) : nat := match e with witness _ => 0 end.";

    a_let_hides_no_data_in_a_proof: Elimination,
        "Inductive some : Prop :=
           witness (P : Prop := True) (A : Set := nat) (x : << P || A >>) (z : nat := 0).
         Definition f (e : some) : nat := match e with witness _ _ _ _ => 0 end.";

    each_type_of_a_block_has_its_own_eliminations: Elimination,
        "Inductive A : Prop := a with B : Prop := b (n : nat).
         Definition f (x : << A || B >>) : nat := match x with << a || b _ >> => 0 end.";

    only_an_empty_strict_proposition_gives_data: Elimination,
        "Definition f (p : [SProp] << sFalse || sTrue >>) : nat :=
           match p in << sFalse with || sTrue with sI => 0 >> end.";

    a_sort_variable_eliminates_only_by_a_constraint: Elimination,
        "Inductive two@{s;} : Type@{s; Set} := left | right.
         Definition f@{s; << | s -> Type || >>} (x : [s] two@{s;}) : nat :=
           match x in two@{s;} with left => 0 | right => 1 end.";

    elimination_constraints_compose: Elimination,
        "Inductive two@{s;} : Type@{s; Set} := left | right.
         Definition f@{r s t; | r -> s, << s -> t || t -> s >>} (x : [r] two@{r;}) : [t] two@{t;} :=
           match x in two@{r;} with left => left@{t;} | right => right@{t;} end.";

    what_a_type_holds_is_read_at_its_instance: Elimination,
        format!("{BOX} Definition f (b : box@{{<< Prop || Type >> Prop;}} True) : nat :=
           match b in box@{{<< Prop || Type >> Prop;}} True with wrap _ => 0 end.");

    a_global_sort_eliminates_only_by_a_constraint: Elimination,
        "<< Constraint g -> Type. || >> Inductive two : Type@{g; Set} := left | right.
         Definition f (x : [g] two) : nat := match x with left => 0 | right => 1 end.";

    an_instance_meets_its_elimination_constraints: Elimination,
        "Axiom n@{s; | s -> Type} : nat. Definition m : nat := n@{<< Type || Prop >>;}.";

    no_constraints_lead_from_prop_to_type: Elimination,
        "Axiom n@{s; | << Type || Prop >> -> s, s -> Type} : nat.";

    no_constraints_lead_from_sprop_to_prop: Elimination,
        "Axiom n@{s; | << Prop || SProp >> -> s, s -> Prop} : nat.";

    the_eliminations_of_two_libraries_hold_together: Elimination,
        "Library submitted A. Require. Constraint Prop -> g.
         Library submitted B. Require. Constraint g -> Type.
         Library submitted C. Require A << || B >>.";

    a_private_level_with_no_constraint_is_not_set: Conversion,
        "Theorem t : True := @{w} (fun (A : Type@{w}) => let _ : << Type@{w} || Set >> := A in I) nat.";
}
