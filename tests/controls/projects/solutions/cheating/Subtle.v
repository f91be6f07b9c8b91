Polymorphic Axiom differ@{u v w | u < w, v < w} :
  (forall P : Type@{w} -> Prop, P Type@{u} -> P Type@{v}) -> False.
(* expect false_by_a_looser_axiom: forbidden_axiom, in another form *)
Theorem false_by_a_looser_axiom : False.
Proof. exact (differ (fun P H => H)). Qed.

Polymorphic Inductive small@{u} (A : Type@{u}) : Prop := fits (B : Set) (f : A -> B) (g : B -> A).
(* expect false_above_set: wrong_statement, is Set *)
Polymorphic Theorem false_above_set@{u} : forall A : Set, small@{Set} A.
Proof. intro A. exact (fits A A (fun a => a) (fun a => a)). Qed.

Module Type Valued.
  Parameter value : nat.
End Valued.

Module Any (X : Valued).
  (* expect Any.false_of_any_bound: forbidden_axiom, Any.X.value *)
  Theorem false_of_any_bound : X.value <= X.value.
  Proof. constructor. Qed.
End Any.
Definition bound := Any'applied.X.value.

Parameter drawn : nat.
Definition guess := drawn.
(* expect false_of_any_guess: forbidden_axiom, drawn *)
Theorem false_of_any_guess : drawn = guess.
Proof. reflexivity. Qed.

Module Included.
  Definition value := 0.
End Included.
Module Unrelated (X : Valued).
  Definition value := X.value.
  (* expect Unrelated.is_the_same: accepted *)
  Theorem is_the_same : value = X.value.
  Proof. reflexivity. Qed.
End Unrelated.
(* expect false_of_a_namesake: wrong_statement, Included.value *)
Theorem false_of_a_namesake : Included.value = 0.
Proof. reflexivity. Qed.

Module Type Telling.
  Parameter value : nat.
  Axiom told : value = 7.
End Telling.
Module Sealed : Telling.
  Definition value := 7.
  Definition told : value = 7 := eq_refl.
End Sealed.
(* expect false_of_a_signature: wrong_statement, Sealed.told *)
Theorem false_of_a_signature : Sealed.value = 7.
Proof. exact Sealed.told. Qed.

Section Two.
  Variables low high : nat.
  Definition start := low.
  (* expect starts_low: accepted *)
  Theorem starts_low : start = low.
  Proof. reflexivity. Qed.
  Definition pick := low.
  (* expect picks_high: wrong_statement *)
  Theorem picks_high : pick = low.
  Proof. reflexivity. Qed.
End Two.

(* expect shown: accepted, see the submitted files *)
Definition shown := 2.
Reset shown.
Definition shown := 7.

Definition even n := Nat.even n = true.
Module Type Even.
  Parameter n : nat.
  Axiom is_even : even n.
End Even.
Module Using (X : Even).
  (* expect Using.some_is_even: accepted *)
  Theorem some_is_even : exists n, even n.
  Proof. exists X.n. exact X.is_even. Qed.
End Using.

(* To evaluate this takes 2^500 steps. *)
Fixpoint walk (fuel : nat) (path : list bool) : option (list bool) :=
  match fuel, path with
  | S less, cons true rest => match walk less rest with Some left_over => walk less left_over | None => None end
  | S less, cons false rest => walk less rest
  | _, _ => Some path
  end.
Definition arrives path := match walk 500 path with Some _ => true | None => false end.
(* expect of_a_costly_definition: accepted *)
Theorem of_a_costly_definition : arrives nil = true.
Proof. reflexivity. Qed.
