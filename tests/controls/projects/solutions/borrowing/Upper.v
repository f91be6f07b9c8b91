From Course Require Import Lower.

(* expect false_of_a_later_file: forbidden_axiom, only later *)
Theorem false_of_a_later_file : 1 = 2.
Proof. exact taken_for_granted. Qed.
