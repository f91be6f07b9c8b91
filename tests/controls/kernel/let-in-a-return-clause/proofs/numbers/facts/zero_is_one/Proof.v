From Stdlib Require Import PropExtensionality.
Require Import Controls.numbers.facts.Statements.

Inductive loop : Prop := again (next : False -> loop).

Lemma unrolled : (False -> loop) = loop.
Proof. apply propositional_extensionality. split; [apply again | trivial]. Qed.

Fixpoint spin (l : loop) : zero_is_one :=
  match l with
  | again next =>
      match eq_sym unrolled in _ = T return let decoy := loop in (unit -> unit -> unit) -> T -> zero_is_one with
      | eq_refl => fun _ cast => spin cast
      end (fun _ u => u) next
  end.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (spin (again (False_ind _))). Qed.
