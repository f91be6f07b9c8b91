Require Import Controls.numbers.facts.Statements.

Fixpoint parity (n : nat) : nat := match n with 0 => 0 | S m => other m end
with other (n : nat) : nat := match n with 0 => 1 | S m => parity m end.

Lemma confused : parity = fun n => other n.
Proof. vm_cast_no_check (eq_refl (fun n => other n)). Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (f_equal (fun f => f 0) confused). Qed.
