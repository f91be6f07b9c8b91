From Course Require Import Base.

Definition double (n : nat) := 2 * n.

(* expect Double_Zero': compile_error, no_such_lemma *)
Theorem Double_Zero' : double 0 = 0.
Proof. apply no_such_lemma. Qed.

(* expect théorème: time_limit *)
Lemma théorème : forall timeout : nat, timeout + 0 = timeout.
Proof. do 2000000000 do 2000000000 idtac. Qed.

(* expect uses_the_oracle: forbidden_axiom, taken as admitted *)
Example uses_the_oracle : 1 <= oracle 1.
Proof. pose proof Double_Zero' as used. revert used. exact (fun _ => oracle_grows 1). Qed.

(* expect of_the_base: forbidden_axiom, twice_zero *)
Example of_the_base : twice 0 = 0.
Proof. exact twice_zero. Qed.

Check nothing_of_this_name.

(* expect has_a_bound: compile_error *)
Section Order.
  Variable A : Type.
  Variable below : A -> A -> Prop.
  Hypothesis reflexive : forall a, below a a.
  Hypothesis transitive : forall a b c, below a b -> below b c -> below a c.

  Theorem has_a_bound : forall a, exists b, below a b.
  Proof. intro a. exists a. Qed.
End Order.

(* expect Outer.Inner.mirror_twice: accepted *)
Module Outer.
  Module Inner.
    Inductive tree := Leaf | Node (left right : tree).
    Fixpoint mirror t := match t with Leaf => Leaf | Node l r => Node (mirror r) (mirror l) end.
    Theorem mirror_twice : forall t, mirror (mirror t) = t.
    Proof. induction t; simpl; congruence. Qed.
  End Inner.
End Outer.

(* expect Facts.is_inhabited: wrong_statement *)
Module Type Pointed.
  Definition t := nat.
  Parameter point : t.
End Pointed.

Module Facts (P : Pointed).
  Theorem is_inhabited : exists x : P.t, x = x.
  Proof. exists 0. reflexivity. Qed.
End Facts.

(* expect excluded_middle: forbidden_axiom, still admitted *)
Theorem excluded_middle : forall P : Prop, P \/ ~ P.
Proof. admit. Admitted.

(* expect last_one: compile_error, not finished *)
Theorem last_one : forall b, negb (negb b) = b.
Proof.
