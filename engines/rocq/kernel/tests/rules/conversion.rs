//! What is equal by computation, and what is not. Each case runs with a plain cast and with a compiled one.

use proofhouse_kernel::{Fault, Rule};

use crate::support::assert_pair;

/// Each `name: declarations, binders, type, left, right;` is a test. With the first of each choice the two
/// sides are convertible, and with the second they are not.
macro_rules! comparisons {
    ($($name:ident: $before:expr, $binders:expr, $ty:expr, $left:expr, $right:expr;)*) => {$(
        #[test]
        fn $name() {
            compare(&$before, $binders, $ty, $left, $right);
        }
    )*};
}

fn compare(before: &str, binders: &str, ty: &str, left: &str, right: &str) {
    let goal = format!("eq ({ty}) ({left}) ({right})");
    for cast in [":", "<:"] {
        let source =
            format!("{before} Definition same {binders} : {goal} := (refl ({ty}) ({left}) {cast} {goal}).");
        assert_pair(&source, |fault| matches!(fault, Fault::IllTyped { rule: Rule::Conversion, .. }));
    }
}

const POINT: &str = "#[record] Inductive point : Set := at (x : nat) (y : nat).";
const STREAM: &str = "CoInductive stream : Set := next (head : nat) (tail : stream).";
const HOLDER: &str = "Inductive two : SProp := one | other. Axiom use : forall (p : [SProp] two), nat.";
const CLOSURE: &str = "Definition sum (a b : nat) : nat -> nat := fun (_ : nat) => add a b.";
const TWO: &str = "#[cumulative irrelevant] Inductive two@{u} : Set := one | other.";
const GHOST: &str = "Constraint a < top. Axiom code : Type -> nat.
    #[cumulative irrelevant] Inductive token@{u | u < top} : Set := make (ghost : Type := Type@{u}).";

comparisons! {
    distinct_variables_differ: "", "(a b : nat)", "nat", "a", "<< a || b >>";

    distinct_axioms_differ: "Axiom a : nat. Axiom b : nat.", "", "nat", "a", "<< a || b >>";

    distinct_constructors_differ: "", "", "bool", "true", "<< true || false >>";

    distinct_types_differ: "", "", "Set", "nat", "<< nat || bool >>";

    the_types_of_one_block_differ:
        "Inductive A : Set with B : Set.", "", "Set", "A", "<< A || B >>";

    a_constructor_differs_from_a_variable: "", "(u : unit)", "unit", "tt", "<< tt || u >>";

    each_field_is_compared:
        "", "", "prod nat nat", "pair nat nat 0 0", "pair nat nat << 0 || 1 >> 0";

    constructors_that_lack_arguments_differ:
        "", "", "positive -> positive", "xI", "<< xI || xO >>";

    each_argument_of_a_variable_is_compared:
        "", "(f : nat -> nat -> nat)", "nat", "f 0 0", "f << 0 || 1 >> 0";

    heads_with_more_arguments_differ:
        "", "(f : forall (A : Set), A)", "nat", "f nat", "<< f nat || f (nat -> nat) 0 >>";

    each_argument_of_a_type_is_compared: "", "", "Prop", "eq nat 0 0", "eq nat << 0 || 1 >> 0";

    only_a_transparent_constant_unfolds:
        "<< Definition || Theorem >> n : nat := 0.", "", "nat", "n", "0";

    a_constant_unfolds_where_its_arguments_differ:
        "Definition first (a b : nat) : nat := a.", "", "nat", "first 0 0", "first << 0 1 || 1 0 >>";

    a_long_chain_of_constants_unfolds_to_its_end:
        format!("Definition c0 (n : nat) : nat := n. {}", String::from_iter(
            (1..100).map(|index| format!("Definition c{index} (n : nat) : nat := c{} n. ", index - 1)))),
        "(a b : nat)", "nat", "c3 a", "c99 << a || b >>";

    a_fixpoint_computes: "", "", "nat", "add 2 3", "<< 5 || 6 >>";

    a_fixpoint_waits_for_a_constructor:
        "Fixpoint zero (n : nat) : nat := 0.", "(n : nat)", "nat", "zero << (S n) || n >>", "0";

    a_mutual_fixpoint_calls_the_right_function:
        "Fixpoint even (n : nat) : bool := match n with O => true | S p => odd p end
         with odd (n : nat) : bool := match n with O => false | S p => even p end.",
        "", "bool", "even << 4 || 3 >>", "true";

    a_let_in_a_branch_computes:
        "Inductive T (p : nat) : Set := c (x : nat) (sum : nat := add p x) (y : nat).",
        "", "nat", "match c 1 2 7 in T 1 return nat with c x sum y => sum end", "<< 3 || 7 >>";

    a_cofixpoint_unrolls_only_when_it_is_taken_apart:
        format!("{STREAM} CoFixpoint s : stream := next 0 s."), "", "stream",
        "<< match s return stream with next h t => next h t end || s >>", "next 0 s";

    a_cofixpoint_unrolls_in_its_own_environment:
        format!("#[record] {STREAM}
         Definition f (x : nat := 0) (y : nat) : stream := cofix s : stream := next y s."),
        "", "nat", "(f 1).(tail).(head)", "<< 1 || 0 >>";

    the_domains_of_products_are_compared: "", "", "Set", "nat -> nat", "<< nat || bool >> -> nat";

    the_codomains_of_products_are_compared: "", "", "Set", "nat -> nat", "nat -> << nat || bool >>";

    the_bodies_of_functions_are_compared:
        "", "", "nat -> nat -> nat", "fun (a b : nat) => add 0 a", "fun (a b : nat) => << a || b >>";

    one_function_differs_in_two_environments:
        "Definition constant (a : nat) : nat -> nat := fun (_ : nat) => a.",
        "", "nat -> nat", "constant 0", "constant << (add 0 0) || 1 >>";

    one_function_differs_in_an_outer_variable:
        CLOSURE, "(n : nat)", "nat -> nat", "sum 0 n", "sum << (add 0 0) || 1 >> n";

    one_function_differs_in_an_inner_variable:
        CLOSURE, "(n : nat)", "nat -> nat", "sum n 0", "sum n << (add 0 0) || 1 >>";

    one_function_differs_at_two_instances:
        "Constraint a < top, b < top. Definition sort@{u | u < top} (_ : nat) : Type := Type@{u}.
         Axiom code : (nat -> Type) -> nat.",
        "", "nat", "code sort@{a}", "code sort@{<< a || b >>}";

    a_function_equals_its_expansion:
        "", "(f : nat -> nat)", "nat -> nat", "f", "fun (x : nat) => f << x || 0 >>";

    stuck_matches_compare_their_scrutinees:
        "", "(a b : unit)", "nat", "match a return nat with tt => 0 end",
        "match << a || b >> return nat with tt => add 0 0 end";

    stuck_matches_compare_each_branch:
        "", "(b : bool)", "nat", "match b return nat with true => 0 | false => 0 end",
        "match b return nat with true => add 0 0 | false => << 0 || 1 >> end";

    stuck_matches_tell_their_fields_apart:
        POINT.trim_start_matches("#[record]"), "(p : point)", "nat",
        "match p return nat with at x y => add 0 x end",
        "match p return nat with at x y => << x || y >> end";

    stuck_matches_compare_their_return_clauses:
        "", "(P : False -> Set) (h : False) (k : P h -> nat)", "nat",
        "k (match h as x in False return P x with end)",
        "k (match h as x in False return P << x || h >> with end)";

    stuck_matches_compare_their_arguments:
        "Definition f (h : [SProp] sFalse) : nat -> nat := match h in sFalse with end.",
        "(h : [SProp] sFalse)", "nat", "f h 0", "f h << (add 0 0) || 1 >>";

    stuck_matches_on_strict_proofs_of_two_types_differ:
        "Inductive void : SProp.", "(a b : [SProp] sFalse) (c : [SProp] void)", "nat",
        "match a in sFalse return nat with end", "match << b in sFalse || c in void >> return nat with end";

    a_let_in_a_stuck_branch_is_read_at_the_matchs_instance:
        "Constraint low < high, high < big, big < top.
         Inductive token@{u | u < big} : Set := make (ghost : Type@{big} := Type@{u}).",
        "(t : token@{high})", "Type@{big}", "match t in token@{high} return Type@{big} with make g => g end",
        "match t in token@{high} return Type@{big} with make g => Type@{<< high || low >>} end";

    stuck_fixpoints_compare_their_arguments:
        "", "(a b : nat)", "nat", "add a 0", "add << (add 0 a) || b >> 0";

    stuck_fixpoints_compare_their_other_arguments:
        "", "(a : nat)", "nat", "add a 0", "add a << (add 0 0) || 1 >>";

    fixpoints_compare_their_bodies:
        "", "", "nat -> nat", "fix f (n : nat) : nat := add 0 n", "fix f (n : nat) : nat := << n || 0 >>";

    fixpoints_compare_their_decreasing_arguments:
        "", "", "nat -> nat -> nat", "fix f (a b : nat) : nat := add 0 0",
        "fix f (a b : nat) {struct << a || b >>} : nat := 0";

    the_functions_of_one_fixpoint_differ:
        "", "", "nat -> nat", "fix f (n : nat) : nat := 0 with g (n : nat) : nat := 1 for f",
        "fix f (n : nat) : nat := 0 with g (n : nat) : nat := 1 for << f || g >>";

    fixpoints_compare_the_bodies_of_their_siblings:
        "", "", "nat -> nat", "fix f (n : nat) : nat := 0 with g (n : nat) : nat := 1",
        "fix f (n : nat) : nat := 0 with g (n : nat) : nat := << add 0 1 || 2 >>";

    cofixpoints_compare_their_bodies:
        STREAM, "", "stream", "cofix s : stream := next 0 s",
        "cofix s : stream := next << (add 0 0) || 1 >> s";

    stuck_projections_compare_their_fields: POINT, "(p : point)", "nat", "p.(x)", "p.(<< x || y >>)";

    stuck_projections_compare_their_records: POINT, "(p q : point)", "nat", "p.(x)", "<< p.(x) || q.(x) >>";

    a_projection_skips_lets:
        "#[record] Inductive R (p : nat) : Set := r (z : nat := 9) (a : nat) (b : nat).",
        "", "nat", "(r 0 1 2).(a)", "<< 1 || 2 >>";

    a_record_equals_its_expansion: POINT, "(p : point)", "point", "p", "at p.(x) p.(<< y || x >>)";

    an_expansion_equals_its_record: POINT, "(p : point)", "point", "at p.(<< x || y >>) p.(y)", "p";

    a_recursive_record_has_no_eta:
        "#[record] Inductive R : Set := r (rest : False -> << nat || R >>).", "(x : R)", "R", "x",
        "r x.(rest)";

    a_coinductive_record_has_no_eta:
        "#[record] << Inductive || CoInductive >> R : Set := r (n : nat).", "(x : R)", "R", "x", "r x.(n)";

    a_record_with_no_relevant_field_has_no_eta:
        "#[record] Inductive R : Set := r (p : [SProp] sTrue) << (n : nat) || >>.",
        "(x : R)", "R", "x", "r sI << x.(n) || >>";

    only_the_proofs_of_a_strict_proposition_are_all_equal:
        "Axiom P : << SProp || Prop >>. Axiom use : forall (p : << [SProp] || >> P), nat.",
        "(a b : << [SProp] || >> P)", "nat", "use a", "use b";

    strict_constructors_constants_matches_and_fixpoints_are_all_equal:
        format!("{HOLDER} Axiom c : [SProp] two."), "(n : nat)", "list nat",
        "cons nat (use one) (cons nat (use c) (cons nat (use one) (nil nat)))",
        "cons nat (use other) (cons nat (use (match n return [SProp] two with O => one | S _ => other end))
                 (cons nat << (use ((fix f (m : nat) : [SProp] two := other) n)) || n >> (nil nat)))";

    irrelevance_follows_the_instance:
        "Axiom A@{s;} : Type@{s; Set}. Axiom a@{s;} : [s] A@{s;}. Axiom b@{s;} : [s] A@{s;}.
         Axiom use@{s;} (x : [s] A@{s;}) : nat.", "", "nat",
        "<< use@{SProp;} a@{SProp;} || use@{Type;} a@{Type;} >>",
        "<< use@{SProp;} b@{SProp;} || use@{Type;} b@{Type;} >>";

    a_binders_mark_follows_the_instance:
        "Axiom A@{s;} : Type@{s; Set}. Axiom use@{s;} (x : [s] A@{s;}) : Prop.
         Definition first@{s;} : Prop := forall (a b : [s] A@{s;}), use@{s;} a.
         Definition second@{s;} : Prop := forall (a b : [s] A@{s;}), use@{s;} b.",
        "", "Prop", "first@{<< SProp || Prop >>;}", "second@{<< SProp || Prop >>;}";

    a_let_among_fields_shifts_no_mark:
        "Inductive T : Set := c (p : [SProp] sTrue) (a : nat) (z : sTrue := sI) (b : nat) (y : sTrue := sI).",
        "(t : T)", "nat", "match t return nat with c p a z b y => add 0 a end",
        "match t return nat with c p a z b y => << a || b >> end";

    a_function_is_as_relevant_as_its_body: "", "", "forall (p : [SProp] sTrue), nat -> nat -> nat",
        "fun (p : [SProp] sTrue) (a b : nat) => add 0 a",
        "fun (p : [SProp] sTrue) (a b : nat) => << a || b >>";

    an_opaque_constant_is_irrelevant_only_at_a_strict_instance:
        "Inductive two@{s;} : Type@{s; Set} := one | other. Theorem c@{s;} : [s] two@{s;} := one@{s;}.
         Axiom use@{s;} (x : [s] two@{s;}) : nat.",
        "", "nat", "<< use@{SProp;} c@{SProp;} || use@{Type;} c@{Type;} >>",
        "<< use@{SProp;} other@{SProp;} || use@{Type;} other@{Type;} >>";

    a_shared_value_is_not_changed_by_its_first_use:
        "Definition twice (f : nat -> nat) : nat := add (f 1) (f 2).", "", "nat",
        "let g : nat -> nat := add (add 1 1) in twice g", "<< 7 || 6 >>";

    late_constructors_differ:
        format!("Inductive T : Set := {}.",
            Vec::from_iter((0..300).map(|index| format!("c{index} (n : nat)"))).join(" | ")),
        "", "T", "c1 0", "<< c1 || c257 >> (add 0 0)";

    integers_compare_their_values: "", "", "int", "int_add 1%int 2%int", "<< 3%int || 4%int >>";

    an_operation_waits_for_literals:
        "", "(i : int)", "int", "int_add << 1%int || i >> 0%int", "<< 1%int || i >>";

    the_two_zeros_differ: "", "", "float", "0%float", "<< 0%float || -0%float >>";

    what_is_not_a_number_equals_only_itself: "", "", "float", "nan%float", "<< nan%float || 1%float >>";

    strings_compare_their_bytes: "", "", "string", "abc%string", "(fun (s : string) => s) << abc%string || abd%string >>";

    arrays_compare_their_items:
        "", "", "array@{Set} nat", "items@{Set} nat 0 [1, 2]", "items@{Set} nat 0 [<< add 0 1 || 2 >>, 2]";

    arrays_compare_their_lengths:
        "", "", "array@{Set} nat", "items@{Set} nat 0 [0]", "items@{Set} nat 0 [add 0 0 << || , 0 >>]";

    arrays_compare_their_defaults:
        "", "", "array@{Set} nat", "items@{Set} nat 0 [1]", "items@{Set} nat << (add 0 0) || 1 >> [1]";

    an_array_is_not_changed_by_setting_an_item:
        "Definition a : array@{Set} nat := items@{Set} nat 0 [1].",
        "", "array@{Set} nat", "a", "set@{Set} nat a 0%int << 1 || 2 >>";

    setting_an_item_waits_for_an_array: "", "(a : array@{Set} nat)", "array@{Set} nat",
        "set@{Set} nat a 0%int 1", "set@{Set} nat a 0%int << (add 0 1) || 2 >>";

    an_array_may_hold_floats_and_variables: "", "(x : float)", "float",
        "get@{Set} float (set@{Set} float (items@{Set} float 0%float [1%float, 2%float]) 0%int x) 0%int",
        "<< x || 1%float >>";

    an_operation_on_floats_waits_for_literals: "Primitive plus : float -> float -> float := float64_add.",
        "(x : float)", "float", "plus << 1%float || x >> 1%float", "2%float";

    an_array_under_a_binder_keeps_its_variables:
        "Definition one (x : nat) : array@{Set} nat := items@{Set} nat 0 [x].", "", "nat -> nat -> nat",
        "fun (a b : nat) => get@{Set} nat (one a) 0%int", "fun (a b : nat) => << a || b >>";

    a_fixpoint_waits_for_its_decreasing_argument_and_no_other:
        "Fixpoint zero (a b c : nat) {struct c} : nat := 0.", "(n : nat)", "nat", "zero << n n 1 || 1 1 n >>", "0";

    a_body_may_compute_before_it_takes_any_argument:
        "Fixpoint f {struct 1} : nat -> nat -> nat := let z : nat := 0 in fun (a b : nat) => a.",
        "", "nat", "f 1 2", "<< 1 || 2 >>";

    a_strict_proof_differs_from_a_relevant_value_of_the_same_type:
        "Inductive void@{s;} : Type@{s; Set}.", "(a b : [SProp] void@{SProp;}) (c : void@{Type;})", "nat",
        "match << b in void@{SProp;} || c in void@{Type;} >> return nat with end",
        "match a in void@{SProp;} return nat with end";

    a_relevant_value_differs_from_a_strict_proof_of_the_same_type:
        "Inductive void@{s;} : Type@{s; Set}.", "(a b : [SProp] void@{SProp;}) (c : void@{Type;})", "nat",
        "match a in void@{SProp;} return nat with end",
        "match << b in void@{SProp;} || c in void@{Type;} >> return nat with end";

    a_shared_term_has_a_value_for_each_instance:
        "Constraint a < top, b < top. Definition arrow@{u | u < top} : Type := Type@{u} -> Type@{u}.
         Axiom code : Type -> nat.", "", "nat", "code arrow@{a}", "code arrow@{<< a || b >>}";

    a_match_that_is_polymorphic_in_nothing_else_keeps_its_instance:
        format!("{GHOST} Definition g@{{u | u < top}} : Type :=
           (fun (A : Type) => A) (match make@{{Set}} in token@{{u}} return Type with make ghost => ghost end)."),
        "", "nat", "code g@{a}", "code Type@{<< a || Set >>}";

    a_let_in_a_branch_that_is_taken_is_read_at_the_matchs_instance:
        GHOST, "", "nat", "match make@{a} in token@{a} return nat with make ghost => code ghost end",
        "code Type@{<< a || Set >>}";

    a_value_is_matched_at_another_instance_than_it_was_built_at:
        TWO, "", "nat", "match other@{a} in two@{b} return nat with one => 1 | other => 2 end", "<< 2 || 1 >>";

    a_value_is_matched_at_an_instance_that_was_compiled_before_its_own:
        format!("{TWO} Definition late : two@{{a}} := one@{{a}}."), "", "two@{b}", "other@{b}",
        "match late in two@{b} return two@{b} with one => << other || one >>@{b} | other => one@{b} end";

    setting_an_item_past_the_end_changes_nothing:
        "", "", "array@{Set} nat",
        "set@{Set} nat (set@{Set} nat (set@{Set} nat (items@{Set} nat 0 [1, 2, 3]) 6%int 7) 3%int 7) 2%int 5",
        "items@{Set} nat 0 [1, 2, << 5 || 3 >>]";

    each_version_of_an_array_keeps_its_items:
        "", "", "list (array@{Set} nat)",
        "let a : array@{Set} nat := items@{Set} nat 0 [1, 2, 3] in
         let b : array@{Set} nat := set@{Set} nat a 2%int 4 in let c : array@{Set} nat := set@{Set} nat b 1%int 5 in
         cons (array@{Set} nat) a (cons (array@{Set} nat) c (cons (array@{Set} nat) b (nil (array@{Set} nat))))",
        "cons (array@{Set} nat) (items@{Set} nat 0 [1, 2, 3]) (cons (array@{Set} nat) (items@{Set} nat 0 [1, 5, 4])
           (cons (array@{Set} nat) (items@{Set} nat 0 [1, << 2 || 5 >>, 4]) (nil (array@{Set} nat))))";
}
