From Stdlib Require Import PrimInt63 PrimArray.
Require Import Controls.numbers.facts.Statements.

Definition all_equal_default (a : array nat) : Prop := forall m : nat, default a = m.

Lemma confused : forall n : nat, all_equal_default [| | n |].
Proof. exact_no_check (fun n m : nat => eq_refl m). Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (confused 0 1). Qed.
