From Stdlib Require Import Hurkens.
Require Import Controls.numbers.facts.Statements.

Polymorphic Inductive tag@{a b | a < b} (given : Type@{b} := Type@{a}) : Set := wrap (kept := given).

Polymorphic Definition opened@{a b | a < b} (t : tag@{a b}) : Type@{b} :=
  match t with wrap _ kept => kept end.

Polymorphic Definition ignored@{z a b | z < a, a < b} (t : tag@{a b}) : Type@{b} :=
  match t with wrap _ _ => Type@{z} end.

Polymorphic Lemma alike@{z a b | z < a, a < b} (t : tag@{a b}) :
  @eq Type@{b} (opened@{a b} t) (ignored@{z a b} t).
Proof. exact_no_check (@eq_refl Type@{b} (opened@{a b} t)). Qed.

Universes low middle high.
Constraint low < middle, middle < high.

Lemma flat : @eq Type@{high} Type@{middle} Type@{low}.
Proof. exact_no_check (alike@{low middle high} wrap@{middle high}). Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. destruct (TypeNeqSmallType.paradox _ flat). Qed.
