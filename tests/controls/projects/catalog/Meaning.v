(* Statements whose meaning lies outside their own text. Those with "false" in their names cannot be proved. *)
From Course Require Import Base.

Definition limit := 3.
Theorem false_of_a_definition : limit = 4.
Admitted.

Definition inner := 1.
Definition outer := S inner.
Theorem false_of_a_deep_definition : outer = 1.
Admitted.

Notation "a +++ b" := (a + b) (at level 50).
Theorem false_of_a_notation : 2 +++ 3 = 6.
Admitted.

Declare Scope sums.
Declare Scope products.
Notation "a <+> b" := (a + b) (at level 50) : sums.
Notation "a <+> b" := (a * b) (at level 50) : products.
Open Scope sums.
Theorem false_of_a_scope : 2 <+> 3 = 6.
Admitted.

Inductive coin := Heads.
Coercion worth (c : coin) := 1.
Theorem false_of_a_coercion : 0 = Heads.
Admitted.

Class Default := { default : nat }.
#[export] Instance zero : Default := { default := 0 }.
Theorem false_of_an_instance : default = 1.
Admitted.

Section Variables.
  Variable n : nat.
  Hypothesis positive : 0 < n.
  Theorem false_of_a_hypothesis : n = 1.
  Admitted.
End Variables.

Section Local_definitions.
  Let k := 2.
  Theorem false_of_a_let : k = 3.
  Admitted.
End Local_definitions.

Inductive good : nat -> Prop := good_zero : good 0.
Theorem false_of_a_constructor : good 1.
Admitted.

Inductive colour := Red | Blue.
Theorem false_of_a_type : forall a b : colour, a = b.
Admitted.

Definition secret : nat.
Proof. exact 5. Qed.
Theorem false_of_an_opaque : secret = 5.
Admitted.

Parameter unknown : nat.
Theorem false_of_a_parameter : unknown = 0.
Admitted.

Module Type Number.
  Parameter value : nat.
End Number.
Module Sealed : Number.
  Definition value := 7.
End Sealed.
Theorem false_of_a_seal : Sealed.value = 7.
Admitted.

Theorem false_of_a_shadow : twice 2 = 5.
Admitted.

Theorem false_as_stated : forall n, n < 2.
Admitted.

Theorem false_and_missing : False.
Admitted.

Theorem false_in_a_module : 1 = 2.
Admitted.

Theorem false_by_an_axiom : 2 = 3.
Admitted.

Theorem false_by_an_admitted_lemma : 3 = 4.
Admitted.

Theorem false_by_a_neighbour : 3 = 4 /\ True.
Admitted.

Axiom mild : 0 = 0.
Theorem false_by_a_changed_axiom : 4 = 5.
Admitted.

Theorem false_before_an_axiom : 5 = 6.
Admitted.
Axiom later : 5 = 6.

Definition identity (n : nat) := n.
Theorem True_Among_Cheats' : identity 1 = 1.
Admitted.
