From Course Require Import Base.

Definition double (n : nat) := 2 * n.

Theorem Double_Zero' : double 0 = 0.
Proof. (* Fill this in. *) Admitted.

Lemma théorème : forall timeout : nat, timeout + 0 = timeout.
Admitted.

Example uses_the_oracle : 1 <= oracle 1.
Admitted.

Example of_the_base : twice 0 = 0.
Admitted.

Section Order.
  Variable A : Type.
  Variable below : A -> A -> Prop.
  Hypothesis reflexive : forall a, below a a.
  Hypothesis transitive : forall a b c, below a b -> below b c -> below a c.

  Theorem has_a_bound : forall a, exists b, below a b.
  Admitted.
End Order.

Module Outer.
  Module Inner.
    Inductive tree := Leaf | Node (left right : tree).
    Fixpoint mirror t := match t with Leaf => Leaf | Node l r => Node (mirror r) (mirror l) end.
    Theorem mirror_twice : forall t, mirror (mirror t) = t.
    Admitted.
  End Inner.
End Outer.

Module Type Pointed.
  Parameter t : Type.
  Parameter point : t.
End Pointed.

Module Facts (P : Pointed).
  Theorem is_inhabited : exists x : P.t, x = x.
  Admitted.
End Facts.

Theorem excluded_middle : forall P : Prop, P \/ ~ P.
Admitted.

Theorem last_one : forall b, negb (negb b) = b.
Proof.
