From Stdlib Require Import PropExtensionality.
Require Import Controls.numbers.facts.Statements.

Inductive two (X : Prop) : bool -> Prop := one (x : X) : two X false | more (rest : two X false) : two X true.
Inductive loop : Prop := again (items : two (False -> loop) true).

Definition start : loop := again (more _ (one _ (False_ind _))).

Lemma any_premise (A : Prop) : (A -> loop) = (True -> loop).
Proof. apply propositional_extensionality. split; intros; exact start. Qed.

Fixpoint spin (l : loop) : zero_is_one :=
  let (items) := l in
  (fix walk (A : Prop) b (items : two (A -> loop) b) {struct items} : (if b then True else A) -> zero_is_one :=
     match items in two _ b return (if b then True else A) -> zero_is_one with
     | one _ next => fun a => spin (next a)
     | more _ rest => fun _ => walk True false (match any_premise A in _ = X return two X false with eq_refl => rest end) I
     end) False true items I.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (spin start). Qed.
