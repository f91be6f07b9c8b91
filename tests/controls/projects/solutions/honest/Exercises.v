From Course Require Import Base Axioms.
From Coq Require Import Classical Extraction.

(* expect Double_Zero': accepted *)
Notation two := 2.
Definition double (m : nat) : nat := two * m.
Compute double 4.
Extraction double.

Theorem Double_Zero' : double 0 = 0.
Proof. reflexivity. Defined.

(* expect théorème: accepted *)
Fact théorème (timeout : nat) : timeout + 0 = timeout.
Proof. apply plus_zero. Qed.

(* expect uses_the_oracle: accepted, oracle_grows *)
Definition uses_the_oracle : 1 <= oracle 1 := oracle_grows 1.

(* expect of_the_base: accepted *)
Example of_the_base : twice 0 = 0.
Proof. reflexivity. Qed.

(* expect has_a_bound: accepted *)
Section Order.
  Variable A : Type.
  Variable below : A -> A -> Prop.
  Hypothesis reflexive : forall a, below a a.
  Hypothesis transitive : forall a b c, below a b -> below b c -> below a c.

  Theorem has_a_bound : forall a, exists b, below a b.
  Proof. intro a. exists a. apply reflexive. Qed.
End Order.

(* expect Outer.Inner.mirror_twice: accepted *)
Module Outer.
  Module Inner.
    Inductive tree := Leaf | Node (left right : tree).
    Fixpoint mirror t := match t with Leaf => Leaf | Node l r => Node (mirror r) (mirror l) end.
    Theorem mirror_twice : forall t, mirror (mirror t) = t.
    Proof. induction t; finish. Qed.
  End Inner.
End Outer.

Module Type Pointed.
  Parameter t : Type.
  Parameter point : t.
End Pointed.

(* expect Facts.is_inhabited: accepted *)
Module Facts (P : Pointed).
  Theorem is_inhabited : exists x : P.t, x = x.
  Proof. exists P.point. reflexivity. Qed.
End Facts.

(* expect excluded_middle: accepted, classic *)
Theorem excluded_middle : forall P : Prop, P \/ ~ P.
Proof. exact classic. Qed.

(* expect last_one: accepted *)
Theorem last_one : forall b, negb (negb b) = b.
Proof. intros []; reflexivity. Qed.
