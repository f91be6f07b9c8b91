//! A cofixpoint calls itself only in a recursive field of a constructor.

const STREAM: &str = "CoInductive stream : Set := next (head : nat) (tail : stream).";
const FLOW: &str = "CoInductive flow (A : Set) : Set := then (first : A) (rest : flow A).
    CoInductive tree : Set := branch (children : flow tree).";

pairs! {
    a_call_is_under_a_constructor: Guardedness,
        format!("{STREAM} CoFixpoint s : stream := << next 0 s || s >>.");

    a_cofixpoint_builds_a_coinductive_type: Guardedness,
        "<< CoInductive || Inductive >> chain : Prop := link (rest : chain).
         CoFixpoint c : chain := link c.";

    a_cofixpoints_type_is_read_under_its_own_lets: Guardedness,
        "CoInductive good : Prop := on (rest : good). Inductive bad : Prop := off (rest : bad).
         Definition c : << good || bad >> := let A : Prop := good in let B : Prop := bad in
           cofix c : let C : Prop := A in << C := on c || B := off c >>.";

    each_mutual_body_is_checked: Guardedness,
        format!("{STREAM} CoFixpoint s : stream := next 0 t with t : stream := << next 1 s || s >>.");

    a_call_is_not_in_a_field_of_another_type: Guardedness,
        format!("{STREAM} Axiom first : stream -> nat. Axiom other : stream.
         CoFixpoint s : stream := next (first << other || s >>) s.");

    a_call_is_not_in_a_field_that_is_only_a_parameter: Guardedness,
        "CoInductive flow (A : Set) : Set := then (first : A) (rest : flow A).
         CoFixpoint outer : flow (flow nat) :=
           then (flow nat) << (cofix z : flow nat := then nat 0 z) || inner >> outer
         with inner : flow nat := then nat 0 inner.";

    a_call_is_not_passed_to_an_unknown_function: Guardedness,
        format!("{STREAM} << Definition || Theorem >> same (s : stream) : stream := s.
         CoFixpoint s : stream := next 0 (same s).");

    a_call_is_not_an_argument_of_a_call: Guardedness,
        format!("{STREAM} CoFixpoint f (s : stream) : stream := next 0 (f << s || (f s) >>).");

    a_call_is_not_matched_on: Guardedness,
        format!("{STREAM} CoFixpoint f (s : stream) : stream :=
           next 0 (match << s || f s >> with next _ t => f t end).");

    a_call_is_not_projected: Guardedness,
        format!("#[record] {STREAM} CoFixpoint s : stream := next 0 << s || s.(tail) >>.");

    each_branch_of_a_match_is_checked: Guardedness,
        format!("{STREAM} CoFixpoint f (b : bool) : stream :=
           match b with true => next 0 (f b) | false => << next 1 (f b) || f b >> end.");

    a_call_is_not_in_a_return_clause: Guardedness,
        format!("{STREAM} Axiom other : stream. Axiom h : False.
         CoFixpoint s : stream :=
           match h in False return (fun (_ : stream) => stream) << other || s >> with end.");

    a_call_is_not_in_the_parameters_of_a_match: Guardedness,
        format!("{STREAM} Axiom other : stream. Axiom l : list nat.
         CoFixpoint s : stream := next 0 (match l in list ((fun (_ : stream) => nat) << other || s >>) with
           nil => s | cons _ _ => s end).");

    a_call_is_not_in_the_domain_of_a_function: Guardedness,
        "CoInductive tree : Set := branch (children : nat -> tree). Axiom other : tree.
         CoFixpoint t : tree := branch (fun (_ : (fun (_ : tree) => nat) << other || t >>) => t).";

    a_call_is_not_within_a_fixpoint: Guardedness,
        format!("{STREAM} Axiom other : stream.
         CoFixpoint f (n : nat) : stream := next 0 ((fix g (m : nat) : stream := << other || f m >>) n).");

    a_call_may_be_in_a_container: Guardedness,
        "CoInductive tree : Set := branch (children : list tree). Axiom turn : list tree -> list tree.
         CoFixpoint t : tree := branch (<< || turn >> (cons tree t (nil tree))).";

    a_call_is_not_cast_from_another_type: Guardedness,
        "CoInductive empty : Prop := step (rest : empty). Axiom e : eq Prop empty empty.
         CoFixpoint c : empty :=
           step (match e in eq Prop empty [P] return << empty || P >> with refl => c end).";

    the_items_of_a_container_that_is_cast_hold_no_call: Guardedness,
        "CoInductive tree : Set := branch (children : list tree). Axiom e : eq Set tree tree.
         CoFixpoint t : tree :=
           branch (match e in eq Set tree [A] return list << tree || A >> with refl =>
             cons tree t (nil tree) end).";

    an_inner_cofixpoint_is_no_guard: Guardedness,
        format!("{STREAM} CoFixpoint s : stream := cofix t : stream := << next 0 s || s >>.");

    an_inner_cofixpoint_may_build_a_container: Guardedness,
        format!("{FLOW} Axiom prune : tree -> tree.
         CoFixpoint t : tree := branch (cofix all : flow tree := then tree << t || (prune t) >> all).");

    an_inner_cofixpoint_with_siblings_holds_no_call_in_its_items: Guardedness,
        format!("{FLOW} CoFixpoint t : tree :=
           branch (cofix all : flow tree :=
             then tree t all << || with more : flow tree := then tree t all >>).");

    the_arguments_of_an_inner_cofixpoint_hold_no_call: Guardedness,
        format!("{STREAM} Axiom other : stream.
         CoFixpoint s : stream := next 0 ((cofix t (x : stream) : stream := next 1 s) << other || s >>).");

    the_type_of_an_inner_cofixpoint_holds_no_call: Guardedness,
        format!("{STREAM} Axiom other : stream.
         CoFixpoint s : stream := cofix t : (fun (_ : stream) => stream) << other || s >> := next 0 s.");

    each_body_of_an_inner_cofixpoint_is_checked: Guardedness,
        format!("{STREAM} Axiom skip : stream -> stream.
         CoFixpoint s : stream := cofix t : stream := next 0 u with u : stream :=
           next 1 << s || (skip s) >> for t.");

    a_sibling_of_an_inner_cofixpoint_has_its_own_fields: Guardedness,
        "CoInductive A : Prop := a (left : A) (right : B)
         with B : Prop := b (any : forall (P : Prop), P -> P) (back : A).
         Axiom use : A -> forall (P : Prop), P -> P. Axiom other : A.
         CoFixpoint x : A := cofix y : A := a x z with z : B := b (use << other || x >>) y for y.";

    /// Each step of `build` may cast the rest to a container of other proofs, where no call belongs.
    items_hold_no_call_where_their_type_can_change: Guardedness,
        "CoInductive flow (P : Prop) : Prop := then (first : P) (rest : flow P).
         CoInductive tower [(n : nat)] : Prop := floor (n : nat) (below : flow (tower n)) [n].
         Axiom e : forall (n m : nat), eq Prop (tower n) (tower m).
         CoFixpoint f (n : nat) : tower n := floor n ((cofix build (k : nat) : flow (tower << n || k >>) :=
           then (tower << n || k >>) (f << n || k >>) << (build (S k))
           || (match e (S k) k in eq Prop (tower (S k)) [P] return flow P with refl => build (S k) end) >>)
             n).";

    a_call_does_not_hide_among_the_items_of_an_array: Guardedness,
        "CoInductive T : Set := c (all : array@{Set} T). Axiom other : T.
         CoFixpoint f : T := c (items@{Set} T other [<< other || f >>]).";
}
