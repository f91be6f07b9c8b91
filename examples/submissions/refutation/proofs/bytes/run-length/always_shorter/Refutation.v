From Stdlib Require Import Arith.
From Examples.bytes.run_length Require Import Statements.

Theorem always_shorter_refuted : ~ always_shorter.
Proof. intros shorter. apply (Nat.lt_irrefl 1), (shorter (cons 7 nil)). discriminate. Qed.
