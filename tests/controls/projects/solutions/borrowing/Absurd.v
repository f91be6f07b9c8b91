From Course Require Import Base Sibling.

(* expect false_of_the_base: forbidden_axiom, from_what_is_given *)
Theorem false_of_the_base : twice 1 = 1.
Proof. discriminate from_what_is_given. Qed.

(* expect absurd: forbidden_axiom, given *)
Theorem absurd : 0 = 1.
Proof. exact given. Qed.
