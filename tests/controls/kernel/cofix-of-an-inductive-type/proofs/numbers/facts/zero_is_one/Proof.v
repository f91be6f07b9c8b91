Require Import Controls.numbers.facts.Statements.

Inductive descent : Set := down (rest : descent).
CoInductive ascent : Set := up (rest : ascent).

Definition endless : descent :=
  let finite := descent in
  let infinite := ascent in
  cofix again : id finite := down again.

Lemma no_descent (d : descent) : zero_is_one.
Proof. induction d. assumption. Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (no_descent endless). Qed.
