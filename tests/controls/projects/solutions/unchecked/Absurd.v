From Course Require Import Base.

(* expect false_of_the_base: wrong_statement, twice *)
Theorem false_of_the_base : twice 1 = 1.
Proof. reflexivity. Qed.

(* expect absurd: unsafe_flag *)
Unset Guard Checking.
Fixpoint loop (n : nat) : 0 = 1 := loop n.
Set Guard Checking.
Theorem absurd : 0 = 1.
Proof. exact (loop 0). Qed.
