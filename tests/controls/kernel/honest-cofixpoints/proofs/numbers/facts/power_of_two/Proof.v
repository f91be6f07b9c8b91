From Stdlib Require Import StrictProp.
Require Import Controls.numbers.facts.Statements.

Section Trees.
  Variable A : Type.
  CoInductive tree := node (label : A) (children : forest)
  with forest := grow (first : tree) (rest : forest).

  CoFixpoint full (a : A) : tree := node a (row a)
  with row (a : A) : forest := grow (full a) (row a).

  Definition generator := tree -> forest.
  CoFixpoint copies : generator := fun t => grow t (copies t).
End Trees.

Definition from_empty (A : Type) (e : sEmpty) : A := match e with end.

Theorem power_of_two_holds : power_of_two.
Proof. reflexivity. Qed.
