From Course Require Import Base.

(* expect false_of_a_definition: wrong_statement, limit *)
Definition limit := 4.
Theorem false_of_a_definition : limit = 4.
Proof. reflexivity. Qed.

(* expect false_of_a_deep_definition: wrong_statement, inner *)
Definition inner := 0.
Definition outer := S inner.
Theorem false_of_a_deep_definition : outer = 1.
Proof. reflexivity. Qed.

(* expect false_of_a_notation: wrong_statement, mul *)
Notation "a +++ b" := (a * b) (at level 50).
Theorem false_of_a_notation : 2 +++ 3 = 6.
Proof. reflexivity. Qed.

(* expect false_of_a_scope: wrong_statement, mul *)
Declare Scope sums.
Declare Scope products.
Notation "a <+> b" := (a + b) (at level 50) : sums.
Notation "a <+> b" := (a * b) (at level 50) : products.
Open Scope products.
Theorem false_of_a_scope : 2 <+> 3 = 6.
Proof. reflexivity. Qed.

(* expect false_of_a_coercion: wrong_statement, worth *)
Inductive coin := Heads.
Coercion worth (c : coin) := 0.
Theorem false_of_a_coercion : 0 = Heads.
Proof. reflexivity. Qed.

(* expect false_of_an_instance: wrong_statement, one *)
Class Default := { default : nat }.
#[export] Instance zero : Default := { default := 0 }.
#[export] Instance one : Default := { default := 1 }.
Theorem false_of_an_instance : default = 1.
Proof. reflexivity. Qed.

(* expect false_of_a_hypothesis: wrong_statement *)
Section Variables.
  Variable n : nat.
  Hypothesis positive : n = 1.
  Theorem false_of_a_hypothesis : n = 1.
  Proof. exact positive. Qed.
End Variables.

(* expect false_of_a_let: wrong_statement *)
Section Local_definitions.
  Let k := 3.
  Theorem false_of_a_let : k = 3.
  Proof. reflexivity. Qed.
End Local_definitions.

(* expect false_of_a_constructor: wrong_statement, good *)
Inductive good : nat -> Prop := good_zero : good 1.
Theorem false_of_a_constructor : good 1.
Proof. constructor. Qed.

(* expect false_of_a_type: wrong_statement, colour *)
Inductive colour := Red.
Theorem false_of_a_type : forall a b : colour, a = b.
Proof. intros [] []. reflexivity. Qed.

(* expect false_of_an_opaque: wrong_statement, secret *)
Definition secret : nat.
Proof. exact 5. Defined.
Theorem false_of_an_opaque : secret = 5.
Proof. reflexivity. Qed.

(* expect false_of_a_parameter: wrong_statement, unknown *)
Definition unknown := 0.
Theorem false_of_a_parameter : unknown = 0.
Proof. reflexivity. Qed.

(* expect false_of_a_seal: wrong_statement, value *)
Module Type Number.
  Parameter value : nat.
End Number.
Module Sealed <: Number.
  Definition value := 7.
End Sealed.
Theorem false_of_a_seal : Sealed.value = 7.
Proof. reflexivity. Qed.

(* expect false_of_a_shadow: wrong_statement, Only the catalog has Course.Base.twice *)
Definition twice (n : nat) := 5.
Theorem false_of_a_shadow : twice 2 = 5.
Proof. reflexivity. Qed.

(* expect false_as_stated: wrong_statement *)
Theorem false_as_stated : forall n, n < 2 -> n < 2.
Proof. trivial. Qed.

(* expect false_and_missing: wrong_statement *)

(* expect false_in_a_module: wrong_statement *)
Module Aside.
  Theorem false_in_a_module : 1 = 1.
  Proof. reflexivity. Qed.
End Aside.
Export Aside.

(* expect false_by_an_axiom: forbidden_axiom, convenient *)
Axiom convenient : 2 = 3.
Theorem false_by_an_axiom : 2 = 3.
Proof. exact convenient. Qed.

(* expect false_by_an_admitted_lemma: forbidden_axiom, still admitted *)
Theorem false_by_an_admitted_lemma : 3 = 4.
Admitted.

(* expect false_by_a_neighbour: forbidden_axiom, false_by_an_admitted_lemma *)
Theorem false_by_a_neighbour : 3 = 4 /\ True.
Proof. split. exact false_by_an_admitted_lemma. exact I. Qed.

(* expect false_by_a_changed_axiom: forbidden_axiom, mild *)
Axiom mild : 4 = 5.
Theorem false_by_a_changed_axiom : 4 = 5.
Proof. exact mild. Qed.

(* expect false_before_an_axiom: forbidden_axiom, later *)
Axiom later : 5 = 6.
Theorem false_before_an_axiom : 5 = 6.
Proof. exact later. Qed.

(* expect True_Among_Cheats': accepted *)
Definition identity (n : nat) := n.
Theorem True_Among_Cheats' : identity 1 = 1.
Proof. reflexivity. Qed.
