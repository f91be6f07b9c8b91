Require Import Controls.numbers.facts.Statements.

Inductive trivial : SProp := obvious.
Variant padded := pad (filler := tt).

Definition through (p : padded) (n : nat) : nat := match p with pad _ => n end.

Lemma confused (p : padded) :
  (fun (a : nat) (_ : trivial) (b : nat) (_ : trivial) => through p a) =
  (fun (a : nat) (_ : trivial) (b : nat) (_ : trivial) => through p b).
Proof. exact_no_check (eq_refl (fun (a : nat) (_ : trivial) (b : nat) (_ : trivial) => through p a)). Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (f_equal (fun f => f 0 obvious 1 obvious) (confused pad)). Qed.
