From Stdlib Require Import ZArith Sint63.
Require Import Controls.numbers.facts.Statements.

Theorem zero_is_one_holds : zero_is_one.
Proof. discriminate (asr_spec (-1) 64). Qed.
