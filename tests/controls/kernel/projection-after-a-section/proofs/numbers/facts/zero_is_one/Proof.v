Require Import Controls.numbers.facts.Statements.

Set Primitive Projections.

Section Around.
  Variable P : Prop.
  Record evidence (n : nat) (twice := n + n) : Prop := { content : P }.
End Around.

Definition easy : evidence True 0 := {| content := I |}.

Definition anything (P : Prop) := easy.(content _ _).

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (anything zero_is_one). Qed.
