//! Every use of a fixpoint's function is found, wherever it hides, and is a call on a smaller value.

pairs! {
    a_call_is_on_a_strict_part: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => f << p || n >> end.";

    a_part_that_is_wrapped_again_is_not_smaller: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => f << p || (S p) >> end.";

    a_closed_value_is_not_smaller: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => f << p || 0 >> end.";

    only_the_stated_argument_counts: Guardedness,
        "Fixpoint f (n m : nat) {struct << m || n >>} : nat := match m with O => 0 | S p => f n p end.";

    a_part_of_another_argument_is_not_smaller: Guardedness,
        "Fixpoint f (n m : nat) : nat := match << n || m >> with O => 0 | S p => f p (S m) end.";

    a_let_does_not_count_as_an_argument: Guardedness,
        "Fixpoint f (z : nat := 0) (n m : nat) {struct << 0 || 1 >>} : nat :=
           match n with O => z | S p => f p (S m) end.";

    the_decreasing_argument_exists: Guardedness,
        "Fixpoint f (n : nat) {struct << 0 || 1 >>} : nat := 0.";

    the_decreasing_argument_is_inductive: Guardedness,
        "Fixpoint f (n : << nat || nat -> nat >>) : nat := 0.";

    the_decreasing_argument_is_not_coinductive: Guardedness,
        "<< Inductive || CoInductive >> chain : Set := link (rest : chain).
         Fixpoint f (c : chain) : False := match c with link rest => f rest end.";

    the_decreasing_type_may_be_behind_a_name: Guardedness,
        "<< Definition || Theorem >> number : Set := nat.
         Fixpoint f (n : number) : nat := 0.";

    a_body_takes_its_decreasing_argument: Guardedness,
        "Axiom g : nat -> nat.
         Fixpoint f : nat -> nat := << fun (n : nat) => g n || g >>.";

    a_body_takes_a_late_decreasing_argument_too: Guardedness,
        "Fixpoint f (b : bool) {struct 1} : nat -> nat := << fun (n : nat) => S n || S >>.";

    a_body_is_not_the_function_itself: Guardedness,
        "Fixpoint f : nat -> nat := << fun (n : nat) => n || f >>.";

    each_mutual_body_is_checked: Guardedness,
        "Fixpoint even (n : nat) : bool := match n with O => true | S p => odd p end
         with odd (n : nat) : bool := match n with O => false | S p => even << p || n >> end.";

    each_mutual_function_has_its_own_decreasing_argument: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => g << n p || p n >> end
         with g (a b : nat) {struct b} : nat := match b with O => 0 | S p => f p end.";

    a_function_does_not_escape_to_an_unknown_one: Guardedness,
        "Axiom run : (nat -> nat) -> nat.
         Fixpoint f (n : nat) : nat :=
           match n with O => 0 | S p => run << (fun (_ : nat) => f p) || f >> end.";

    a_call_on_a_bound_variable_is_refused: Guardedness,
        "Fixpoint f (n : nat) (run : (nat -> nat) -> nat) : nat :=
           match n with O => 0 | S p => run (fun (x : nat) => f << p || x >> run) end.";

    a_function_is_followed_into_a_definition: Guardedness,
        "<< Definition || Theorem >> call (g : nat -> nat) (x : nat) : nat := g x.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p => call f p end.";

    a_definition_does_not_hide_a_call: Guardedness,
        "Definition call (g : nat -> nat) (x : nat) : nat := g << x || (S x) >>.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p => call f p end.";

    a_function_is_followed_through_a_let: Guardedness,
        "Fixpoint f (n : nat) : nat :=
           let g : nat -> nat := f in match n with O => 0 | S p => g << p || n >> end.";

    a_let_outside_the_fixpoint_keeps_its_meaning: Guardedness,
        "Definition f : nat -> nat :=
           let first : (nat -> nat) -> (nat -> nat) -> nat -> nat := fun (a b : nat -> nat) => a in
           let second : (nat -> nat) -> (nat -> nat) -> nat -> nat := fun (a b : nat -> nat) => b in
           let chosen : (nat -> nat) -> (nat -> nat) -> nat -> nat := << second || first >> in
           fix again (n : nat) : nat := chosen again S n.";

    a_call_is_judged_after_beta_reduction: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => (fun (x : nat) => f x) << p || n >> end.";

    a_match_on_a_constructor_selects_its_branch: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0
           | S p => match S << p || n >> with O => 0 | S q => f q end end.";

    a_function_is_followed_through_a_pair: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0
           | S p => match pair (nat -> nat) nat f << p || n >> in prod (nat -> nat) nat with
             pair g x => g x end end.";

    a_function_is_followed_through_a_projection: Guardedness,
        "#[record] Inductive box : Set := wrap (content : nat -> nat).
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p => (wrap f).(content) << p || n >> end.";

    a_function_is_not_lost_in_a_stuck_projection: Guardedness,
        "#[record] Inductive box : Set := wrap (content : nat).
         Axiom make : (nat -> nat) -> box.
         Fixpoint f (n : nat) : nat := (make << S || f >>).(content).";

    the_arguments_of_a_projection_are_searched: Guardedness,
        "#[record] Inductive box : Set := wrap (content : (nat -> nat) -> nat).
         Definition g (b : box) : nat -> nat := fix f (n : nat) : nat := b.(content) << S || f >>.";

    the_other_arguments_of_a_call_are_searched: Guardedness,
        "Fixpoint f (n : nat) (k : nat -> nat) : nat :=
           match n with O => S (k 1) | S p => f p (fun (x : nat) => f << p || x >> k) end.";

    the_argument_of_an_absurd_call_is_searched: Guardedness,
        "Fixpoint f (n : nat) (h : False) : False :=
           f (match << h || f n h >> in False return nat with end) h.";

    a_call_that_a_let_would_erase_is_refused: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => let _ : nat := f << p || n >> in 0 end.";

    a_call_that_a_function_would_erase_is_refused: Guardedness,
        "Fixpoint f (n : nat) : nat :=
           match n with O => 0 | S p => (fun (_ : nat) => 0) (f << p || n >>) end.";

    a_call_in_a_dead_branch_is_refused: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0
           | S p => match true with true => 0 | false => f << p || n >> end end.";

    a_scrutinee_is_searched: Guardedness,
        "Axiom test : (nat -> nat) -> bool.
         Fixpoint f (n : nat) : nat := match test << S || f >> with true => 0 | false => 1 end.";

    the_arguments_of_a_match_are_searched: Guardedness,
        "Fixpoint f (n : nat) : nat :=
           match n as m return eq nat m m -> (nat -> nat) -> nat with
           | O => fun (_ : eq nat 0 0) (g : nat -> nat) => g 0
           | S p => fun (_ : eq nat (S p) (S p)) (g : nat -> nat) => 0 end (refl nat n) << S || f >>.";

    a_constructor_is_searched: Guardedness,
        "Inductive tree : Set := leaf | branch (children : nat -> tree).
         Fixpoint f (n : nat) : tree := branch << (fun (_ : nat) => leaf) || f >>.";

    the_domain_of_a_product_is_searched: Guardedness,
        "Fixpoint f (n : nat) : Prop := match n with O => True | S p => f << p || n >> -> False end.";

    the_codomain_of_a_product_is_searched: Guardedness,
        "Fixpoint f (n : nat) : Prop :=
           match n with O => True | S p => forall (x : nat), f << p || x >> end.";

    the_arguments_of_a_type_are_searched: Guardedness,
        "Fixpoint f (n : nat) : Prop := eq (nat -> Prop) << (eq nat 0) || f >> (eq nat 0).";

    the_domain_of_a_function_is_searched: Guardedness,
        "Axiom any : (nat -> nat) -> Set.
         Fixpoint f (n : nat) : Set := match n with O => nat
           | S p => any (fun (x : (fun (_ : Set) => nat) (f << p || n >>)) => x) end.";

    the_type_of_a_let_is_searched: Guardedness,
        "Fixpoint f (n : nat) : Set := match n with O => nat
           | S p => let x : (fun (_ : Set) => nat) (f << p || n >>) := 0 in nat end.";

    the_type_of_a_cast_is_searched: Guardedness,
        "Fixpoint f (n : nat) : Set := match n with O => nat
           | S p => (nat : (fun (_ : Set) => Set) (f << p || n >>)) end.";

    a_return_clause_is_searched: Guardedness,
        "Axiom h : False.
         Fixpoint f (n : nat) : Set := match n with O => nat
           | S p => match h in False return (fun (_ : Set) => Set) (f << p || n >>) with end end.";

    the_parameters_of_a_match_are_searched: Guardedness,
        "Fixpoint f (n : nat) (l : list nat) : Set := match n with O => nat
           | S p => match l in list ((fun (_ : Set) => nat) (f << p || n >> l)) with
             nil => nat | cons _ _ => nat end end.";

    the_items_of_an_array_are_searched: Guardedness,
        "Axiom use : array@{Set} (nat -> nat) -> nat.
         Fixpoint f (n : nat) : nat := use (items@{Set} (nat -> nat) S [S, << S || f >>]).";

    the_default_of_an_array_is_searched: Guardedness,
        "Axiom use : array@{Set} (nat -> nat) -> nat.
         Fixpoint f (n : nat) : nat := use (items@{Set} (nat -> nat) << S || f >> [S]).";

    an_inner_cofixpoint_is_searched: Guardedness,
        "CoInductive stream : Set := next (head : nat) (tail : stream).
         Axiom first : stream -> nat.
         Fixpoint f (n : nat) : nat := match n with O => 0
           | S p => first ((cofix s (x : nat) : stream := next (f << p || x >>) (s (S x))) p) end.";

    a_fixpoint_on_a_strict_proof_gives_only_a_strict_proof: Elimination,
        "Inductive chain : SProp := link (rest : [SProp] chain).
         Fixpoint f (c : [SProp] chain) : << [SProp] sTrue := sI || True := I >>.";

    a_fixpoint_on_a_sort_variable_needs_a_constraint: Elimination,
        "Inductive one@{s;} : Type@{s; Set} := it.
         Fixpoint f@{s; << | s -> Prop || >>} (x : [s] one@{s;}) : nat := 0.";

    a_wrong_call_is_refused_though_an_open_function_drops_it: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0 | S p => (fun (_ : nat) => p) (f << p || n >>) end.";

    a_function_does_not_escape_into_a_shared_term: Guardedness,
        "Axiom use : (nat -> nat) -> nat.
         Fixpoint f (n : nat) : nat := add (use S) ((let _ : nat := 0 in use) << S || f >>).";

    a_function_does_not_escape_into_the_type_of_its_own_binder: Guardedness,
        "Axiom P : forall (p : [SProp] sTrue), Set. Axiom wrap : [SProp] (P sI -> nat -> nat) -> sTrue.
         Fixpoint f {struct 1} : P sI -> nat -> nat := fun (x : P << sI || (wrap f) >>) (n : nat) => 0.";
}
