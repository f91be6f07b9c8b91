From Stdlib Require Import Hurkens.
Require Import Controls.numbers.facts.Statements.

Set Definitional UIP.

Polymorphic Inductive same@{u} {A : Type@{u}} (a : A) : A -> SProp := itself : same a a.

Lemma unknown : unit.
Proof. exact tt. Qed.

Set Universe Polymorphism.

Variant holds@{a b c | a < c, b < c} : Type@{c} := witness (T : Type@{b}) (e : @eq Type@{c} T Type@{a}).

Definition stuck@{a b c | a < c, b < c} : Type@{c} := match unknown with tt => holds@{a b c} end.

Definition honest@{a b c | a < b, b < c} : stuck@{a b c} :=
  match unknown as u return match u with tt => holds@{a b c} end with
  | tt => witness@{a b c} Type@{a} eq_refl
  end.

Definition forced@{a b c d | a < b, b < c, c < d} : Type@{c} :=
  let shared := (fun _ : unit => stuck@{a b c}) tt in
  match itself@{d} shared : @same@{d} Type@{c} shared (match unknown with tt => holds@{a b c} end)
    return Type@{c}
  with itself _ => unit -> shared end.

Lemma slipped@{a a' b c d | a = a', a < b, b < c, c < d} : stuck@{a a' b}.
Proof. exact_no_check (((fun _ : unit => honest@{a b c}) : forced@{a b c d}) tt). Qed.

Unset Universe Polymorphism.
Universes low middle high top.
Constraint low < middle, middle < high, high < top.

Theorem zero_is_one_holds : zero_is_one.
Proof.
  generalize slipped@{low low middle high top}. unfold stuck. destruct unknown. intros [T e].
  destruct (TypeNeqSmallType.paradox T (eq_sym e)).
Qed.
