//! A template's sort follows from its parameters, and it means the same at every instance.

pairs! {
    a_template_is_as_large_as_its_parameter: Conversion, "Definition T : Set := list << nat || Set >>.";

    a_template_is_as_large_as_each_parameter: Conversion, "Definition T : Set := prod nat << nat || Set >>.";

    a_template_is_a_proposition_only_if_each_parameter_is: Conversion,
        "Definition T : Prop := prod << True || nat >> True.";

    a_template_with_no_sort_variable_is_no_proposition: Conversion,
        "Definition T : << Set || Prop >> := list True.";

    a_template_takes_no_strict_proposition: Conversion, "Definition T : Set := prod << True || sTrue >> nat.";

    a_template_takes_no_type_of_a_variable_sort: Conversion,
        "Definition T@{s;} (A : Type@{<< Type || s >>; Set}) : Type := prod A nat.";

    a_template_that_lacks_a_parameter_has_its_default: Conversion,
        "Definition F : Type -> << Type || Set >> := prod nat.";

    a_template_alone_has_its_defaults: Conversion, "Definition F : << Type -> Type || Set -> Set >> := list.";

    a_family_gives_a_template_the_sort_that_it_ends_in: Conversion,
        "#[template top] Inductive T@{u} (F : nat -> Type@{u}) : Type@{u} := c (x : F 0).
         Definition U : Set := T (fun (_ : nat) => << nat || Set >>).";

    two_parameters_at_one_level_both_count: Conversion,
        "#[template top] Inductive T@{u} (A B : Type@{u}) : Type@{u} := c (a : A) (b : B).
         Definition U : Set := T << nat || Set >> nat.";

    a_let_among_parameters_shifts_no_level: Conversion,
        "#[template top top] Inductive T@{u v} (n : nat := 0) (A : Type@{u}) (B : Type@{v}) : Type@{v} :=
           c (b : B).
         Definition U : Set := T << Set nat || nat Set >>.";

    the_constraints_of_a_template_hold_at_each_use: Universes,
        "Constraint small < top.
         #[template small] Inductive T@{u | u <= small} (A : Type@{u}) : Type@{u} := c (x : A).
         Definition U : Type := T << Set || Type@{small} >>.";

    a_template_is_named_with_no_instance: Templates, "Definition T : Set := list<< || @{Set} >> nat.";

    a_match_names_a_template_with_no_instance: Templates,
        "Definition f (l : list nat) : nat :=
           match l in list<< || @{Set} >> nat with nil => 0 | cons _ _ => 1 end.";

    each_level_of_a_template_has_a_default: Templates,
        "#[template top << top || >>] Inductive T@{u v} (A : Type@{u}) (B : Type@{v}) : Set.";

    a_template_that_may_be_a_proposition_has_one_constructor: Templates,
        "#[template top] Inductive T@{s; u} (A : Type@{s; u}) : Type@{s; u} := c (x : A) << || | d >>.";

    a_template_that_may_be_a_proposition_holds_no_data: Templates,
        "#[template top] Inductive T@{s; u} (A : Type@{s; u}) : Type@{s; u} :=
           c (x : A) (y : << True || nat >>).";

    a_template_that_may_be_a_proposition_holds_no_other_sort: Templates,
        "#[template top top] Inductive T@{s t; u v} (A : Type@{s; u}) (B : Type@{t; v}) : Type@{s; u, v} :=
           c (x : << A || B >>).";

    a_templates_level_is_in_no_field: Templates,
        "#[template top] Inductive T@{u} (A : Type@{u}) : Prop := c (X : << Set || Type@{u} >>).";

    a_templates_level_is_in_no_let_among_fields: Templates,
        "#[template top] Inductive T@{u} (A : Type@{u}) : Set := c (X : Type@{<< top || u >>} := nat).";

    a_templates_level_is_in_no_let_among_parameters: Templates,
        "Constraint small < top.
         #[template small] Inductive T@{u
           | u < top} (U : Type := << Set || Type@{u} >>) (A : Type@{u}) : Prop := c (X : U).";

    a_templates_level_is_in_no_index_type: Templates,
        "#[template top] Inductive T@{u} (A : Type@{u}) [(X : << Set || Type@{u} >>)] : Set.";

    a_templates_level_is_in_no_index: Templates,
        "Constraint small < top.
         #[template small] Inductive T@{u | u < top} (A : Type@{u}) [(X : Type)] : Set :=
           c [<< Set || Type@{u} >>].";

    a_template_is_no_larger_than_its_parameter: Templates,
        "#[template top] Inductive T@{u} (A : Type@{u}) : Type@{u << || + 1 >>} := c (x : A).";

    a_template_does_not_recurse_at_a_larger_parameter: Conversion,
        "#[template top] Inductive T@{u} (A : Type@{u}) : Type@{u} := c (x : A) (rest : T << nat || Set >>).";

    a_template_in_prop_does_not_give_its_data: Elimination,
        "#[template top] Inductive T@{s; u} (A : Type@{s; u}) : << Type@{s; u} || Prop >> := c (x : A).
         Definition f (t : T nat) : nat := match t in T nat with c x => x end.";

    a_template_is_no_strict_proposition: Conversion,
        "Definition T : << Prop := prod True True || SProp := prod sTrue sTrue >>.";

    a_templates_level_is_on_no_array: Templates,
        "#[template top] Inductive T@{u} (A : Type@{u}) : Set :=
           c (x : array@{Set} nat := items@{<< Set || u >>} nat 0).";
}
