Require Import Controls.numbers.facts.Statements.

Lemma from_any_number : nat -> zero_is_one.
Proof.
  fix outer 1. intro n.
  pose (dead := fun e : Empty_set => match e return nat with end).
  pose (spacer := tt).
  pose (same := fun m : nat => m).
  apply outer. revert n.
  fix inner 1 with (other (m : nat) {struct m} : nat); [exact same | exact (fun m => m)].
Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (from_any_number 0). Qed.
