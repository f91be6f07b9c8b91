//! A fixpoint within another: what its arguments inherit, and the size of its result.

const ROSE: &str = "Inductive rose : Set := branch (children : list rose).";

pairs! {
    the_decreasing_argument_inherits_its_size: Guardedness,
        format!("{ROSE} Fixpoint size (r : rose) : nat := match r with branch children =>
           (fix all (l : list rose) : nat :=
             match l in list rose with nil => 1 | cons child rest => add (size child) (all rest) end)
           << children || (cons rose r children) >> end.");

    an_inherited_size_is_no_smaller_than_it_was: Guardedness,
        "Fixpoint f (n : nat) : nat :=
           match n with O => 0 | S p => (fix g (m : nat) : nat := f m) << p || n >> end.";

    a_fixpoint_that_is_not_applied_inherits_nothing: Guardedness,
        "Axiom run : (nat -> nat) -> nat.
         Fixpoint f (n : nat) : nat :=
           match n with O => 0 | S p => run (fix g (m : nat) : nat := f << p || m >>) end.";

    only_the_chosen_function_inherits: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p =>
           (fix g (m : nat) : nat := << f m || 0 >> with h (m : nat) : nat := << 0 || f m >> for g) p end.";

    an_inner_fixpoint_is_guarded_itself: Guardedness,
        "Fixpoint f (n : nat) : nat :=
           (fix g (m : nat) : nat := match m with O => 0 | S q => g << q || m >> end) n.";

    an_argument_keeps_its_size_only_if_it_is_passed_on: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p =>
           (fix g (a m : nat) {struct m} : nat :=
             match m with O => f a | S q => g << a || (S a) >> q end) p p end.";

    a_call_to_a_sibling_can_change_an_argument: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p =>
           (fix g (a m : nat) {struct m} : nat := match m with O => a | S q => h << a || (S a) >> q end
            with h (b m : nat) {struct m} : nat := match m with O => f b | S q => g b q end for g) p p end.";

    a_call_through_a_let_can_change_an_argument: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p =>
           (fix g (a m : nat) {struct m} : nat := match m with O => f a
             | S q => let h : nat -> nat -> nat := g in h << a || (S a) >> q end) p n end.";

    a_call_within_an_argument_can_change_an_argument: Guardedness,
        "Axiom use : nat -> nat.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p =>
           (fix g (a m : nat) {struct m} : nat :=
             match m with O => f a | S q => use (g << a || n >> q) end) p p end.";

    a_call_within_a_call_can_change_an_argument: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p =>
           (fix g (a m k : nat) {struct m} : nat := match m with O => add k (f a)
             | S q => g a q (g << a || n >> q k) end) p p 0 end.";

    a_function_may_be_mapped_over_smaller_values: Guardedness,
        format!("{ROSE} Fixpoint sum (g : rose -> nat) (l : list rose) {{struct l}} : nat :=
           match l in list rose with
           nil => 0 | cons child rest => add (g << child || (branch l) >>) (sum g rest) end.
         Fixpoint size (r : rose) : nat := match r with branch children => S (sum size children) end.");

    a_function_that_is_passed_on_is_checked_where_it_is_called: Guardedness,
        "Fixpoint negate (P : nat -> Prop) (seed n : nat) {struct n} : Prop :=
           match n with O => P seed -> False | S m => negate P seed m end.
         Fixpoint liar (n : nat) : Prop := match n with O => True | S p => negate liar << p || n >> p end.";

    a_function_that_a_fixpoint_returns_does_not_escape: Guardedness,
        "Fixpoint f (u : unit) : nat :=
           (fix g (n : nat) : unit -> nat := match n return unit -> nat with
             O => << fun (_ : unit) => 0 || f >> | S m => g m end) 1 u.";

    the_later_arguments_of_an_inner_fixpoint_are_searched: Guardedness,
        "Fixpoint f (n : nat) : nat := (fix g (m : nat) (k : nat -> nat) : nat := k m) n << S || f >>.";

    the_type_of_an_inner_fixpoint_is_searched: Guardedness,
        "Axiom any : forall (A : Set), A -> Set.
         Fixpoint f (n : nat) : Set := match n with O => nat | S p =>
           any (nat -> nat)
             (fix g : (fun (_ : Set) => nat -> nat) (f << p || n >>) := fun (m : nat) => m) end.";

    the_binders_of_an_inner_fixpoint_are_searched: Guardedness,
        "Fixpoint f (n : nat) : Set := match n with O => nat | S p =>
           let _ : nat -> nat -> nat := fix g {struct 1} : nat -> nat -> nat :=
             fun (a : (fun (_ : Set) => nat) (f << p || n >>)) (b : nat) => b in nat end.";

    an_inner_fixpoint_on_a_constructor_is_unfolded: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0
           | S p => (fix g (m : nat) : nat := match m with O => 0 | S q => f q end) (S << p || n >>) end.";

    a_result_is_smaller_if_each_case_returns_a_part: Guardedness,
        "Fixpoint sub (n m : nat) : nat := match n with O => << n || 1 >>
           | S p => match m with O => n | S q => sub p q end end.
         Fixpoint f (n m : nat) : nat := match n with O => 0 | S p => f (sub p m) m end.";

    a_result_is_no_smaller_than_the_argument_it_may_be: Guardedness,
        "Fixpoint last (n : nat) : nat := match n with O => n | S p => last p end.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p => f (last << p || n >>) end.";

    a_result_that_wraps_a_call_is_not_smaller: Guardedness,
        "Fixpoint last (n : nat) : nat := match n with O => n | S p => << last p || S (last p) >> end.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p => f (last p) end.";

    a_result_that_is_another_argument_is_not_smaller: Guardedness,
        "Fixpoint pick (n m : nat) : nat := match n with O => << n || m >> | S p => pick p (S m) end.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p => f (pick p p) end.";

    a_result_of_a_sibling_is_not_smaller: Guardedness,
        "Fixpoint g (n : nat) : nat := match n with O => n | S p => << g || h >> p end
         with h (n : nat) : nat := 9.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p => f (g p) end.";

    a_result_whose_body_is_behind_a_name_has_its_true_size: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p =>
           let dead : False -> nat := fun (h : False) => match h in False with end in
           let same : nat -> nat := fun (m : nat) => m in
           f ((fix g : nat -> nat := same) << p || n >>) end.";

    a_result_of_no_fixed_inductive_type_is_not_smaller: Guardedness,
        "Definition kind (b : bool) : Set := << nat || match b with true => nat | false => nat end >>.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p =>
           f ((fix g (m : nat) (b : bool) : kind b :=
             match b as c return kind c with true => p | false => p end) p true) end.";

    an_absurd_result_needs_a_fixed_inductive_type_too: Guardedness,
        "Definition kind (b : bool) : Prop := << True || match b with true => True | false => True end >>.
         Fixpoint f (x : True) (n : nat) (h : False) : False :=
           f ((fix g (m : nat) (b : bool) : kind b := match h in False with end) n true) n h.";

    /// Each step of `walk` may cast the tail to a chain of other proofs, which are no parts of `r`.
    items_inherit_no_size_where_their_type_can_change: Guardedness,
        "Inductive chain (P : Prop) : Prop := last (x : P) | skip (rest : chain P).
         Inductive rose [(b : bool)] : Prop := leaf [true] | branch (children : chain (rose true)) [false].
         Axiom e : forall (b : bool), eq Prop (rose b) (rose false).
         Fixpoint f (b : bool) (r : rose b) {struct r} : True :=
           match r in rose [_] with leaf => I | branch all =>
           (fix walk (c : bool) (l : chain (rose << true || c >>)) {struct l} : True :=
             match l in chain (rose << true || c >>) with last x => f << true || c >> x
               | skip rest => walk false
               << rest || (match e c in eq Prop (rose c) [P] return chain P with refl => rest end) >> end)
           true all end.";
}
