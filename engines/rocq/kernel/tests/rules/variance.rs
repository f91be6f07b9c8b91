//! A cumulative block's claims about its levels, and what follows from them.

/// Each value holds a type of the level `u`.
const PACK: &str = "Constraint a < b, b < top.
    #[cumulative covariant] Inductive pack@{u | u < top} : Type := packed (A : Type@{u}).";

pairs! {
    each_level_has_a_variance: Variance,
        "#[cumulative invariant << invariant || >>] Inductive T@{u v} : Set.";

    a_level_that_a_field_holds_is_not_irrelevant: Variance,
        "#[cumulative << covariant || irrelevant >>] Inductive T@{u | u < top} : Type := c (A : Type@{u}).";

    a_level_in_a_domain_is_invariant: Variance,
        "#[cumulative << invariant || covariant >>] Inductive T@{u | u < top} : Type :=
           c (f : Type@{u} -> nat).";

    a_level_of_an_axiom_is_invariant: Variance,
        "Axiom A@{u} : Set. #[cumulative << invariant || covariant >>] Inductive T@{u} : Set :=
           c (x : A@{u}).";

    a_level_is_followed_into_a_definition: Variance,
        "Definition A@{u | u < top} : Type := << nat || Type@{u} >>.
         #[cumulative irrelevant] Inductive T@{u | u < top} : Type := c (x : A@{u}).";

    a_level_is_followed_into_another_block: Variance,
        format!("{PACK} #[cumulative << covariant || irrelevant >>] Inductive T@{{u | u < top}} : Type :=
           c (x : pack@{{u}}).");

    a_level_is_followed_through_a_let_among_fields: Variance,
        "#[cumulative irrelevant] Inductive T@{u | u < top} : Type :=
           c (A : Type := Type@{u}) (x : << nat || A >>).";

    a_level_is_followed_through_a_let_among_parameters: Variance,
        "#[cumulative irrelevant] Inductive T@{u | u < top} (A : Type := Type@{u}) : Type :=
           c (x : << nat || A >>).";

    a_level_in_the_type_of_an_index_counts: Variance,
        "#[cumulative << covariant || irrelevant >>] Inductive T@{u} [(A : Type@{u})] : Set.";

    a_level_in_the_index_of_a_constructor_is_invariant: Variance,
        "#[cumulative << invariant || covariant >>] Inductive T@{u | u < top} [(A : Type)] : Set :=
           c [Type@{u}].";

    a_level_in_a_later_type_of_the_block_counts: Variance,
        "#[cumulative irrelevant] Inductive A@{u | u < top} : Type := a (x : B@{u})
         with B : Type := b (X : << Set || Type@{u} >>).";

    a_level_under_a_match_on_a_strict_proof_counts: Variance,
        "#[cumulative << invariant || irrelevant >>] Inductive T@{u | u < top} : Set :=
           c (x : forall (h : [SProp] sFalse), match h in sFalse return Type -> Set with end Type@{u}).";

    a_covariant_level_grows_and_does_not_shrink: Conversion,
        format!("{PACK} Definition f (x : pack@{{<< a || b >>}}) : pack@{{<< b || a >>}} := x.");

    a_covariant_level_does_not_grow_in_an_argument: Conversion,
        format!("{PACK} Definition f (x : list pack@{{a}}) : list pack@{{<< a || b >>}} := x.");

    only_an_irrelevant_level_changes_freely: Conversion,
        "Constraint a < b. #[cumulative << irrelevant || covariant >>] Inductive T@{u} : Set := c.
         Definition f (x : T@{b}) : T@{a} := x.";

    an_invariant_level_does_not_grow: Conversion,
        "Constraint a < b. #[cumulative << covariant || invariant >>] Inductive T@{u} : Set := c.
         Definition f (x : T@{a}) : T@{b} := x.";

    a_cumulative_type_keeps_its_sorts: Conversion,
        "#[cumulative irrelevant] Inductive T@{s; u} : Set := c.
         Definition f (x : T@{Prop; a}) : T@{<< Prop || Type >>; b} := x.";

    a_match_does_not_read_a_value_at_a_lower_level: Conversion,
        format!("{PACK} Definition f (x : pack@{{<< a || b >>}}) : Type@{{a}} :=
           match x in pack@{{a}} with packed A => A end.");

    a_family_equals_only_one_with_the_same_domain: Conversion,
        "Constraint a < b, b < top.
         #[cumulative irrelevant irrelevant] Inductive T@{u v} (A : Type@{u}) : Set.
         Inductive tagged (A : Type) (x : A) : Set.
         Definition f (x : tagged (Type@{a} -> Set) T@{a a}) : << tagged (Type@{a} -> Set) T@{a b}
           || tagged (Type@{b} -> Set) T@{b a} >> := x.";

    a_covariant_family_does_not_grow: Conversion,
        "Constraint a < b. #[cumulative << irrelevant || covariant >>] Inductive T@{u} (n : nat) : Set.
         Definition f (P : (nat -> Set) -> Set) (x : P T@{a}) : P T@{b} := x.";

    a_let_is_read_at_the_instance_of_its_match: Conversion,
        "Constraint a < b, b < top.
         #[cumulative irrelevant] Inductive T@{u | u < top} : Set := c (ghost : Type := Type@{u}).
         Definition f (A : match c@{a} in T@{<< a || b >>} return Type with c ghost =>
           ghost end) : Type@{a} := A.";

    only_arrays_are_the_same_at_each_level: Conversion,
        "Axiom other@{u} : Type@{u} -> Type@{u}.
         Definition f (x : << array || other >>@{Set} nat) : << array || other >>@{top} nat := x.";

    each_level_has_a_variance_of_its_own: Variance,
        "#[cumulative invariant << covariant || irrelevant >>] Inductive T@{u v | v < top} : Type :=
           c (A : Type@{v}).";

    constraints_do_not_put_one_instance_below_the_other: Variance,
        "#[cumulative irrelevant << covariant || irrelevant >>]
         Inductive T@{u v | u <= v, v <= u, v < top} : Type := c (A : Type@{v}).";

    constraints_do_not_put_one_instance_above_the_other: Variance,
        "#[cumulative covariant << invariant || covariant >>]
         Inductive T@{u v | u <= v, v <= u, v < top} : Type := c (f : Type@{v} -> nat).";

    families_that_take_other_types_differ_as_arguments: Conversion,
        "#[cumulative irrelevant] Inductive T@{u} (A : Type@{u}) [(n : nat)] : Set.
         #[cumulative irrelevant] Inductive tagged@{u} (F : Type@{u} -> nat -> Set) : Set.
         Definition f (x : tagged@{a} T@{a}) : << tagged@{a} T@{a} || tagged@{b} T@{b} >> := x.";

    families_with_no_index_that_take_other_types_differ_too: Conversion,
        "#[cumulative irrelevant] Inductive T@{u} (A : Type@{u}) : Set.
         #[cumulative irrelevant] Inductive tagged@{u} (F : Type@{u} -> Set) : Set.
         Definition f (x : tagged@{a} T@{a}) : << tagged@{a} T@{a} || tagged@{b} T@{b} >> := x.";
}
