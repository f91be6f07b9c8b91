//! Which values are smaller than the decreasing argument, and what is left of that after a cast.

/// It has a proof whose only part is a function that can never be called.
const LOOP: &str = "Inductive loop : Prop := again (next : False -> loop).";
const ROSE: &str = "Inductive rose : Set := branch (children : list rose).";

pairs! {
    a_part_of_a_part_is_smaller: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0
           | S p => match << p || add p p >> with O => 0 | S q => f q end end.";

    a_field_that_is_not_recursive_is_not_smaller: Guardedness,
        "Inductive I : Prop := c (rest : False -> I) (any : forall (P : Prop), P -> P).
         Fixpoint f (x : I) (h : False) : False :=
           match x with c rest any => f << (rest h) || (any I x) >> h end.";

    a_projection_that_is_not_recursive_is_not_smaller: Guardedness,
        "#[record] Inductive I : Prop := c (rest : False -> I) (any : forall (P : Prop), P -> P).
         Fixpoint f (x : I) (h : False) : False := f << (x.(rest) h) || (x.(any) I x) >> h.";

    a_parameter_is_no_recursive_field: Guardedness,
        "Fixpoint f (l : list (list nat)) : nat := match l in list (list nat) with nil => 0
           | cons head tail => << f tail || g head >> end
         with g (l : list nat) : nat := 0.";

    a_let_among_the_fields_has_the_size_of_its_value: Guardedness,
        "Inductive I : Set := c (n : nat := 0) (rest : I) (same : I := rest) (any : forall (A : Prop), A -> A)
           | d.
         Fixpoint f (x : I) : nat := match x with c n rest same any => f << same || x >> | d => 0 end.";

    a_let_among_the_fields_shifts_no_size: Guardedness,
        "Inductive I : Prop := c (n : nat := 0) (any : forall (P : Prop), P -> P) (rest : I).
         Fixpoint f (x : I) : False := match x with c n any rest => f << rest || (any I x) >> end.";

    a_value_in_a_container_is_smaller: Guardedness,
        format!("{ROSE} Fixpoint f (r : rose) (other : list rose) : nat := match r with branch children =>
           match << children || other >> in list rose with nil => 0
             | cons child _ => f child other end end.");

    an_item_of_an_array_is_smaller: Guardedness,
        "Inductive tree : Set := leaf | branch (children : array@{Set} tree).
         Fixpoint f (t : tree) : nat := match t with leaf => 0
           | branch all => f (get@{Set} tree << all || (set@{Set} tree all 0%int t) >> 0%int) end.";

    a_call_may_be_on_a_part_of_a_sibling_type: Guardedness,
        "Inductive tree : Set := branch (children : forest)
         with forest : Set := none | more (t : tree) (rest : forest).
         Fixpoint f (t : tree) : nat := match t with branch children => g children end
         with g (ts : forest) : nat :=
           match ts with none => 0 | more t rest => add (f t) (g << rest || ts >>) end.";

    a_definition_that_returns_a_part_is_smaller: Guardedness,
        "<< Definition || Theorem >> same (n : nat) : nat := n.
         Fixpoint f (n : nat) : nat := match n with O => 0 | S p => f (same p) end.";

    a_match_is_smaller_if_its_first_branch_is_too: Guardedness,
        "Fixpoint f (n : nat) : nat := match n with O => 0
           | S p => f (match p with O => << p || n >> | S q => q end) end.";

    a_match_is_smaller_if_its_last_branch_is_too: Guardedness,
        "Fixpoint f (n : nat) (b : bool) : nat := match n with O => 0
           | S p => f (match b with true => p | false => << p || 0 >> end) b end.";

    a_match_with_a_branch_of_unknown_size_is_not_smaller: Guardedness,
        "Fixpoint f (n m : nat) : nat := match n with O => 0
           | S p => f (match p with O => << p || m >> | S q => q end) m end.";

    a_part_of_a_match_is_smaller_only_if_all_branches_are_parts: Guardedness,
        "Fixpoint f (n : nat) (b : bool) : nat := match n with O => 0 | S p =>
           let g : nat -> nat := fun (x : nat) =>
             f (match match b with true => x | false => p end with O => p | S q => q end) b in
           g << p || 5 >> end.";

    a_match_with_no_branches_is_smaller_than_anything: Guardedness,
        "Inductive maybe : Prop << || := yes >>.
         Fixpoint f (n : nat) (h : maybe) : nat := f (match h in maybe with << || yes => n >> end) h.";

    an_absurd_branch_does_not_excuse_the_others: Guardedness,
        "Fixpoint f (n : nat) (b : bool) (h : False) : nat := match n with O => 0
           | S p => f (match b with true => match h in False with end | false => << p || n >> end) b h end.";

    an_argument_keeps_its_size_in_a_match: Guardedness,
        "Fixpoint f (n : nat) (b : bool) : nat := match n with O => 0
           | S p => match b return nat -> nat with
             true => fun (x : nat) => f x b | false => fun (x : nat) => 0 end << p || n >> end.";

    each_argument_of_a_dependent_match_keeps_its_own_size: Guardedness,
        "Fixpoint f (n : nat) (e : eq nat 0 0) : nat := match n with O => 0
           | S p => match e in eq nat 0 [k] return eq nat k k -> nat -> nat -> nat with
             refl => fun (_ : eq nat 0 0) (x y : nat) => f y e end e << n p || p n >> end.";

    a_size_survives_a_change_of_index: Guardedness,
        "Inductive fin [(n : nat)] : Set := first (n : nat) [S n] | later (n : nat) (rest : fin n) [S n].
         Fixpoint f (n : nat) (x : fin n) (e : forall (k : nat), eq nat k n) {struct x} : nat :=
           match x in fin [_] with first _ => 0 | later k rest =>
             f n (match e << k || n >> in eq nat << k || n >> [m] return fin m with refl =>
               << rest || x >> end) e end.";

    a_size_does_not_leave_a_cast_to_another_type: Guardedness,
        format!("{LOOP} Axiom e : eq Prop (False -> loop) loop. Axiom h : False.
         Fixpoint f (l : loop) : False := match l with again next =>
           f (match e in eq Prop (False -> loop) [P] return << loop || P >> with refl =>
             next << h || >> end) end.");

    a_size_does_not_enter_a_cast_from_another_type: Guardedness,
        format!("{LOOP} Axiom e : eq Prop loop (False -> loop). Axiom h : False.
         Fixpoint f (l : loop) : False := match l with again next =>
           match e in eq Prop loop [P] return (P -> True) -> << loop || P >> -> False with
           refl => fun (_ : loop -> True) (x : loop) =>
             f x end (fun (_ : False -> loop) => I) (next << h || >>) end.");

    a_let_in_a_return_clause_does_not_disguise_a_cast: Guardedness,
        format!("{LOOP} Axiom e : eq Prop loop (False -> loop). Axiom h : False.
         Fixpoint f (l : loop) : False := match l with again next =>
           match e in eq Prop loop [P] return let decoy : Prop :=
             loop in unit -> << decoy || P >> -> False with
           refl => fun (_ : unit) (x : loop) => f x end tt (next << h || >>) end.");

    a_size_does_not_survive_a_cast_of_a_type_to_itself: Guardedness,
        "Fixpoint f (n : nat) (e : eq Set nat nat) : nat := match n with O => 0
           | S p => f (match e in eq Set nat [A] return << nat || A >> -> nat with refl => fun (x : nat) =>
             x end p) e end.";

    the_items_of_a_container_lose_their_size_in_a_cast: Guardedness,
        format!("{ROSE} Fixpoint f (r : rose) (e : eq Set rose rose) : nat := match r with branch children =>
           match match e in eq Set rose [A] return list << rose || A >> with refl =>
             children end in list rose with
           nil => 0 | cons child _ => f child e end end.");

    the_items_of_a_container_keep_their_size_if_only_their_index_changes: Guardedness,
        "Inductive tree [(n : nat)] : Set := branch (n : nat) (children : list (tree n)) [n].
         Axiom index : forall (n : nat), eq nat n 0. Axiom whole : forall (n : nat), eq Set (tree n) (tree 0).
         Fixpoint f (n : nat) (t : tree n) {struct t} : nat := match t in tree [_] with branch k children =>
           match match << index k in eq nat k [m] return list (tree m)
             || whole k in eq Set (tree k) [A] return list A >>
             with refl => children end in list (tree 0) with nil => 0 | cons child _ => f 0 child end end.";

    the_items_of_an_array_lose_their_size_in_a_cast: Guardedness,
        "Inductive tree : Set := branch (children : array@{Set} tree). Axiom e : eq Set tree tree.
         Fixpoint f (t : tree) : nat := match t with branch all => f (get@{Set} tree
           (match e in eq Set tree [A] return (fun (_ : Set) => array@{Set} << tree || A >>) A
             with refl => all end) 0%int) end.";

    the_spine_of_a_container_keeps_its_size_in_a_cast: Guardedness,
        "Fixpoint f (l : list nat) (e : eq Set nat nat) : nat :=
           match l in list nat with nil => 0 | cons _ tail =>
           f (match e in eq Set nat [A] return list A with refl => << tail || l >> end) e end.";

    branches_keep_only_what_their_trees_share: Guardedness,
        format!("{ROSE} Fixpoint f (r : rose) (e : eq Set rose rose) (b : bool) : nat :=
           match r with branch children =>
           match match b return list rose with true => children
             | false => match e in eq Set rose [A] return list << rose || A >> with refl => children end end
           in list rose with nil => 0 | cons child _ => f child e b end end.");

    an_absurd_function_is_not_cast_to_an_absurd_value: Guardedness,
        "Axiom e : eq Prop (False -> True) True. Axiom absurd : False.
         Fixpoint f (x : True) : False :=
           f (match e in eq Prop (False -> True) [P] return << True || P >> with
           refl => (fun (h : False) => match h in False return True with end) << absurd || >> end).";

    an_absurd_function_does_not_enter_a_cast_as_an_absurd_value: Guardedness,
        "Axiom e : eq Prop True (False -> True). Axiom absurd : False.
         Fixpoint f (x : True) : False := match e in eq Prop True [P] return << True || P >> -> False with
           refl => fun (y : True) =>
             f y end ((fun (h : False) => match h in False return True with end) << absurd || >>).";

    two_places_of_one_type_are_not_one_place: Guardedness,
        "Inductive T (X : Set) : Set := node (a : prod (T nat) X) (b : prod X (T nat)).
         Fixpoint f (t : T (T nat)) (choice : bool) : nat := match t in T (T nat) with node a b =>
           match match choice return prod (T nat) (T nat) with true => a | false => << a || b >> end
           in prod (T nat) (T nat) with pair first _ => g first end end
         with g (t : T nat) : nat := 0.";

    a_cast_container_and_an_uncast_one_are_both_smaller: Guardedness,
        format!("{ROSE} Axiom e : eq Set rose rose. Axiom b : bool. Axiom other : list rose.
         Fixpoint f (r : rose) : nat := match r with branch children =>
           g (match b return list rose with true => children
             | false => match e in eq Set rose [A] return list A with refl => << children || other >> end end) end
         with g (l : list rose) : nat := 0.");

    the_size_of_an_inner_result_is_tried_until_it_stays: Guardedness,
        format!("{ROSE} Axiom e : eq Set rose rose. Axiom b : bool. Axiom k : nat.
         Fixpoint f (r : rose) : nat := match r with branch children =>
           g ((fix pick (n : nat) : list rose := match n with O => children | S p => match b with
             | true => match e in eq Set rose [A] return list A with refl => pick p end
             | false => match pick p in list rose with nil => children
               | cons child _ => match child with branch more => << children || more >> end end end end) k) end
         with g (l : list rose) : nat := 0.");
}
