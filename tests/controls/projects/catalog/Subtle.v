Polymorphic Axiom differ@{u v w | u < v, u < w, v < w} :
  (forall P : Type@{w} -> Prop, P Type@{u} -> P Type@{v}) -> False.
Theorem false_by_a_looser_axiom : False.
Admitted.

Polymorphic Inductive small@{u} (A : Type@{u}) : Prop := fits (B : Set) (f : A -> B) (g : B -> A).
Polymorphic Theorem false_above_set@{u|} : forall A : Type@{u}, small@{u} A.
Admitted.

Module Type Valued.
  Parameter value : nat.
End Valued.

Definition bound : nat. Admitted.
Module Any (X : Valued).
  Theorem false_of_any_bound : X.value <= bound.
  Admitted.
End Any.

Definition guess : nat. Admitted.
Parameter drawn : nat.
Theorem false_of_any_guess : drawn = guess.
Admitted.

Module Included.
  Include Valued.
End Included.
Module Unrelated (X : Valued).
  Definition value : nat. Admitted.
  Theorem is_the_same : value = X.value.
  Admitted.
End Unrelated.
Theorem false_of_a_namesake : Included.value = 0.
Admitted.

Module Sealed : Valued.
  Definition value := 7.
End Sealed.
Theorem false_of_a_signature : Sealed.value = 7.
Admitted.

Section Two.
  Variables low high : nat.
  Definition start : nat. Admitted.
  Theorem starts_low : start = low.
  Admitted.
  Definition pick : nat. Admitted.
  Theorem picks_high : pick = high.
  Admitted.
End Two.

Definition shown : nat. Admitted.

Definition even : nat -> Prop. Admitted.
Module Type Even.
  Parameter n : nat.
  Axiom is_even : even n.
End Even.
Module Using (X : Even).
  Theorem some_is_even : exists n, even n.
  Admitted.
End Using.

(* To evaluate this takes 2^500 steps. *)
Fixpoint walk (fuel : nat) (path : list bool) : option (list bool) :=
  match fuel, path with
  | S less, cons true rest => match walk less rest with Some left_over => walk less left_over | None => None end
  | S less, cons false rest => walk less rest
  | _, _ => Some path
  end.
Definition arrives path := match walk 500 path with Some _ => true | None => false end.
Theorem of_a_costly_definition : arrives nil = true.
Admitted.
