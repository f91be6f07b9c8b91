From Stdlib Require Import Hurkens.
Require Import Controls.numbers.facts.Statements.

Polymorphic Cumulative Variant label@{a b | a < b} : Set := mark (named : Type@{b} := Type@{a}).

Polymorphic Definition meaning@{a b | a < b} (l : label@{a b}) : Type@{b} :=
  match l with mark named => named end.

Universes low middle high.
Constraint low < middle, middle < high.

Definition shrunk : Type@{middle} := meaning@{low middle} mark@{middle high}.

Theorem zero_is_one_holds : zero_is_one.
Proof. destruct (TypeNeqSmallType.paradox shrunk (@eq_refl Type@{high} Type@{middle})). Qed.
