//! A sealed module's implementation fits its signature, and stays unknown outside.

use proofhouse_kernel::Fault;

pairs! {
    a_field_has_the_type_of_its_counterpart: Sealing,
        "#[hidden] Definition Impl.p : True := I.
         #[seal 1 Impl.p] Axiom p : << True || False >>.";

    a_counterpart_may_be_smaller_and_not_larger: Sealing,
        "#[hidden] Definition Impl.t : << Prop := True || Type := Set >>.
         #[seal 1 Impl.t] Axiom t : Set.";

    only_fields_of_the_same_seal_are_replaced: Sealing,
        "#[hidden] Definition Impl.t : Set := nat. #[hidden] Definition Impl.x : Impl.t := 0.
         #[seal 1 Impl.t] Axiom t : Set. #[seal << 1 || 2 >> Impl.x] Axiom x : t.";

    a_seal_of_another_library_stays_closed: Sealing,
        "#[hidden] Definition Impl.t : Set := nat. #[seal 1 Impl.t] Axiom t : Set.
         << || Library submitted Other. >>
         #[hidden] Definition Impl.x : nat := 0. #[seal 1 Impl.x] Axiom x : t.";

    a_sealed_body_is_unknown_outside: Conversion,
        "#[hidden] Definition Impl.n : nat := 0.
         #[seal 1 Impl.n] << Definition n : nat := 0 || Axiom n : nat >>.
         Definition known : eq nat n 0 := refl nat 0.";

    a_defined_field_has_the_body_of_its_counterpart: Sealing,
        "#[hidden] Definition Impl.n : nat := add 1 1.
         #[seal 1 Impl.n] Definition n : nat := << 2 || 3 >>.";

    a_primitive_is_not_taken_for_any_body: Sealing,
        "#[seal 1 int] Definition t : Set := << int || nat >>.";

    a_primitive_is_no_field_of_a_seal: Sealing,
        "#[hidden] Definition Impl.plus (a b : int) : int := a.
         << || #[seal 1 Impl.plus] >> Primitive plus : int -> int -> int := int63_add.";

    a_constant_is_not_implemented_by_a_block: Sealing,
        "#[hidden] << Definition Impl.t : Set := nat || Inductive Impl.t : Set >>.
         #[seal 1 Impl.t] Axiom t : Set.";

    a_field_does_not_implement_itself: (Fault::Malformed(_)),
        "#[hidden] Axiom Impl.p : False. #[seal 1 << Impl.p || p >>] Axiom p : False.";

    a_counterpart_comes_first: (Fault::Malformed(_)),
        "#[hidden] Axiom Impl.p : False. #[seal 1 << Impl.p || later >>] Axiom p : False.
         Definition later : False := p.";

    a_counterpart_asks_no_more_of_its_levels: Universes,
        "#[hidden] Definition Impl.lift@{u v | u <= v} (A : Type@{u}) : Type@{v} := A.
         #[seal 1 Impl.lift] Axiom lift@{u v << | u <= v || >>} (A : Type@{u}) : Type@{v}.";

    a_counterpart_asks_no_more_of_its_sorts: Elimination,
        "#[hidden] Definition Impl.n@{s; | s -> Type} : nat := 0.
         #[seal 1 Impl.n] Axiom n@{s; << | s -> Type || >>} : nat.";

    a_polymorphic_body_is_compared_at_the_same_levels: Sealing,
        "#[hidden] Definition Impl.t@{u v w | u < w, v < w} : Type@{w} := Type@{u}.
         #[seal 1 Impl.t] Definition t@{u v w | u < w, v < w} : Type@{w} := Type@{<< u || v >>}.";

    a_type_has_as_many_constructors_as_its_counterpart: Sealing,
        "#[hidden] Inductive Impl.t : Set := Impl.a | Impl.b.
         #[seal 1 Impl.t] Inductive t : Set := a << | b || >>.";

    a_block_has_as_many_types_as_its_counterpart: Sealing,
        "#[hidden] Inductive Impl.t : Set := Impl.a.
         #[seal 1 Impl.t] Inductive t : Set := a << || with u : Set := b >>.";

    a_type_is_not_implemented_by_a_coinductive_one: Sealing,
        "#[hidden] << Inductive || CoInductive >> Impl.t : Set := Impl.c (rest : Impl.t).
         #[seal 1 Impl.t] Inductive t : Set := c (rest : t).";

    a_type_has_the_parameters_of_its_counterpart: Sealing,
        "#[hidden] Inductive Impl.t (n : nat) : Set := Impl.c.
         #[seal 1 Impl.t] Inductive t << (n : nat) : Set := c || [(n : nat)] : Set := c (n : nat) [n] >>.";

    a_constructor_has_the_fields_of_its_counterpart: Sealing,
        "#[hidden] Inductive Impl.t : Set := Impl.c (x : nat).
         #[seal 1 Impl.t] Inductive t : Set := c (x : << nat || False >>).";

    a_constructor_has_the_indices_of_its_counterpart: Sealing,
        "#[hidden] Inductive Impl.t [(n : nat)] : Set := Impl.c [0].
         #[seal 1 Impl.t] Inductive t [(n : nat)] : Set := c [<< 0 || 1 >>].";

    a_type_is_no_smaller_than_its_counterpart: Sealing,
        "#[hidden] Inductive Impl.t : << Set || Type >> := Impl.c.
         #[seal 1 Impl.t] Inductive t : Set := c.";

    a_type_with_data_is_not_implemented_by_a_proposition: Sealing,
        "#[hidden] Inductive Impl.t : Prop := Impl.a << || | Impl.b >>.
         #[seal 1 Impl.t] Inductive t : Set := a << || | b >>.";

    a_template_is_implemented_by_one_that_takes_as_much: Sealing,
        "#[hidden, template << top || low >>] Inductive Impl.t@{u} (A : Type@{u}) : Type@{u} :=
           Impl.c (x : A).
         #[seal 1 Impl.t, template top] Inductive t@{u} (A : Type@{u}) : Type@{u} := c (x : A).";

    a_seal_does_not_open_another_librarys_private_type: Sealing,
        "#[private] Inductive Impl.t : Set := Impl.c. << || Library submitted Other. >>
         #[seal 1 Impl.t] Inductive t : Set := c.";

    the_lets_of_a_constructor_stand_where_its_counterparts_do: Sealing,
        "#[hidden] Inductive Impl.t : Set := Impl.c (z : nat := 0) (x : nat).
         #[hidden] Definition Impl.p : eq nat 1 1 := refl nat 1.
         #[seal 1 Impl.t] Inductive t : Set := c << (z : nat := 0) (x : nat) || (x : nat) (z : nat := 0) >>.
         #[seal 1 Impl.p] Axiom p : eq nat (match c 1 return nat with c _ second => second end) 1.
         Definition result : eq nat << 1 || 0 >> 1 := p.";

    the_lets_of_a_constructor_have_its_counterparts_values: Sealing,
        "#[hidden] Inductive Impl.t : Set := Impl.c (z : nat := 1).
         #[hidden] Definition Impl.p : eq nat 1 1 := refl nat 1.
         #[seal 1 Impl.t] Inductive t : Set := c (z : nat := << 1 || 0 >>).
         #[seal 1 Impl.p] Axiom p : eq nat (match c return nat with c z => z end) 1.
         Definition result : eq nat << 1 || 0 >> 1 := p.";

    the_lets_among_parameters_have_the_counterparts_values: Sealing,
        "#[hidden] Inductive Impl.t (n : nat := 1) : Set := Impl.c (z : nat := n).
         #[hidden] Definition Impl.p : eq nat 1 1 := refl nat 1.
         #[seal 1 Impl.t] Inductive t (n : nat := << 1 || 0 >>) : Set := c (z : nat := n).
         #[seal 1 Impl.p] Axiom p : eq nat (match c return nat with c z => z end) 1.
         Definition result : eq nat << 1 || 0 >> 1 := p.";

    the_lets_among_indices_have_the_counterparts_values: Sealing,
        "#[hidden] Inductive Impl.t [(n : nat := 1)] : Set := Impl.c.
         #[seal 1 Impl.t] Inductive t [(n : nat := << 1 || 0 >>)] : Set := c.";

    a_counterpart_has_no_further_let: Sealing,
        "#[hidden] Inductive Impl.t : Set := Impl.c (x : nat) << || (z : nat := 0) >>.
         #[seal 1 Impl.t] Inductive t : Set := c (x : nat).";

    a_template_implements_no_polymorphic_type: Sealing,
        "#[hidden, template top] Inductive Impl.t@{u} (A : Type@{u}) : Type@{u} := Impl.c (x : A).
         #[seal 1 Impl.t] Inductive << t (A : Type) : Type || t@{u} (A : Type@{u}) : Type@{u} >> := c (x : A).";
}
