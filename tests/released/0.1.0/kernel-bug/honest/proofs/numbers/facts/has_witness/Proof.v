From Stdlib Require Import Classical_Pred_Type.
Require Import Controls.numbers.facts.Statements.

Theorem has_witness_holds : has_witness.
Proof. exact (not_all_not_ex nat). Qed.
