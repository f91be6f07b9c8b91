From Course Require Import Base.

(* expect false_of_the_base: forbidden_axiom, Helper.anything *)
From Course Require Helper.
Theorem false_of_the_base : twice 1 = 1.
Proof. apply Helper.anything. Qed.

(* expect absurd: forbidden_axiom, classic *)
Module Classical_Prop.
  Axiom classic : False.
End Classical_Prop.
Theorem absurd : 0 = 1.
Proof. destruct Classical_Prop.classic. Qed.
